/* The one duration of a dispatch that several passes have timed. */
#pragma once

#include "read/amd/run.h"

/* A vote without a duration does not count. */
void amd_run_vote(struct amd_run *run, struct amd_vote vote);
/* Turns each dispatch's votes into its duration: their mean or, in the long form, their median. */
bool amd_settle_times(struct amd_run *run, struct error *err);
