/* A level counter is of use only as its integral over time, which the older profilers all call SQ_ACCUM_PREV_HIRES. */
#pragma once

#include "profile/counters.h"

/* For counters in the order of a file's columns. An accumulator that follows the level counter X is that one's, and is
 * copied as X_ACCUM. */
void amd_name_integrals(struct counters *counters);
/* Whether X_ACCUM is there. */
bool amd_has_integral(const struct counters *counters, const char *level);
