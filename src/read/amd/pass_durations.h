/* Combines the durations that several passes measured for one dispatch. */
#pragma once

#include "read/amd/run.h"

/* A pass that has no duration does not count. */
void amd_run_add_pass_duration(struct amd_run *run, struct pass_duration timed);
/* Sets each dispatch's duration to the mean of its pass durations or, in the long form, their median. */
bool amd_settle_times(struct amd_run *run, struct error *err);
