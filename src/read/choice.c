#include "read/choice.h"

int64_t choice_number(const char *wanted)
{
    int64_t number = 0;
    return wanted && number_parse_integer(wanted, &number) && number > 0 ? number : 0;
}

bool choice_settle(const char *wanted, int64_t taken, int64_t count, const char *things, struct builder *out,
                   struct error *err)
{
    if (count <= 1)
        return true;
    if (wanted && choice_number(wanted) != taken)
        return error_set(err, "it holds %lld %s; --workload takes a number from 1 to %lld", (long long)count, things,
                         (long long)count);
    builder_recording(out)->choices = count;
    builder_note(out, wanted ? NOTE_REMARK : NOTE_WARNING,
                 "it holds %lld %s, and this is number %lld; --workload N opens another", (long long)count, things,
                 (long long)taken);
    return true;
}
