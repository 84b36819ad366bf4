/* The one duration of a dispatch that several passes have timed. */
#pragma once

#include "read/amd/run.h"

/* A pass that has no duration does not count. */
void amd_run_add_pass_duration(struct amd_run *run, struct pass_duration timed);
/* Turns each dispatch's durations by pass into its duration: their mean or, in the long form, their median. */
bool amd_settle_times(struct amd_run *run, struct error *err);
