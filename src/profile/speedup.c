#include "profile/speedup.h"

#include <math.h>

double speedup_settle(struct speedup speedup, struct text *advice)
{
    if (!(speedup.pct > 0))
        return (double)NAN;
    if (speedup.kind == SPEEDUP_GLOBAL)
        return speedup.pct;
    text_printf(advice,
                speedup.kind == SPEEDUP_LOCAL
                    ? " Local speedup: %.0f%%, which is of one unit's efficiency and not time saved."
                    : " Estimated speedup: %.0f%%, not known to be time saved: it may be of one unit's efficiency.",
                speedup.pct);
    return (double)NAN;
}
