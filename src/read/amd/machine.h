/* The GPU that a run was made on, and what the profiler got wrong about it. */
#pragma once

#include "read/amd/run.h"

/* Gathers the system info, corrects it from the user's options and the chip's specifications, and corrects the
 * launches' register counts. */
bool amd_settle_machine(struct amd_run *run, const struct load_options *options, struct error *err);
/* GFX_UNKNOWN if neither its agent nor the system says. */
int64_t amd_gfx_of_launch(const struct amd_run *run, const struct amd_launch *launch);
