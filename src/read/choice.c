#include "read/choice.h"

int64_t choice_number(const char *wanted)
{
    int64_t number = 0;
    return wanted && number_parse_integer(wanted, &number) && number > 0 ? number : 0;
}

bool choice_settle(const char *wanted, struct choice choice, struct builder *out, struct error *err)
{
    const long long count = choice.count;
    if (count <= 1)
        return true;
    if (wanted && choice_number(wanted) != choice.taken)
        return error_set(err, "it holds %lld %s; --workload takes a number from 1 to %lld", count, choice.things,
                         count);
    builder_recording(out)->choices = count;
    builder_note(out, wanted || choice.is_plain ? NOTE_REMARK : NOTE_WARNING,
                 "it holds %lld %s, and only number %lld was read; --workload N opens another", count, choice.things,
                 (long long)choice.taken);
    return true;
}
