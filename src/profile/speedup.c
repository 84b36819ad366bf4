#include "profile/speedup.h"

#include <math.h>
#include <string.h>

#define LOCAL_WORDS " Local speedup: "
#define UNKNOWN_WORDS " Estimated speedup: "

size_t speedup_words_at(const char *advice)
{
    const char *words = strstr(advice, LOCAL_WORDS);
    words = words ? words : strstr(advice, UNKNOWN_WORDS);
    return words ? (size_t)(words - advice) : strlen(advice);
}

double speedup_settle(struct speedup speedup, struct text *advice)
{
    if (!(speedup.pct > 0))
        return (double)NAN;
    if (speedup.kind == SPEEDUP_GLOBAL)
        return speedup.pct;
    text_printf(advice,
                speedup.kind == SPEEDUP_LOCAL
                    ? LOCAL_WORDS "%.0f%%, which is of one unit's efficiency and not time saved."
                    : UNKNOWN_WORDS "%.0f%%, not known to be time saved: it may be of one unit's efficiency.",
                speedup.pct);
    return (double)NAN;
}
