/* A level counter is useful only as its integral over time. The older profilers name every such integral
 * SQ_ACCUM_PREV_HIRES. */
#pragma once

#include "profile/counters.h"

/* Copies each accumulator that follows a level counter X to a column X_ACCUM. The counters must be in the file's column
 * order. */
void amd_name_integrals(struct counters *counters);
/* Whether X_ACCUM is there. */
bool amd_has_integral(const struct counters *counters, const char *level);
