/* Multiplexed runs, in which the counter sets were distributed so that no dispatch has them all. */
#pragma once

#include "read/amd/run.h"

/* Iteration multiplexing: fills each missing counter from the kernel's nearest earlier launch, or else the nearest
 * later one. */
bool amd_fill_from_neighbours(struct amd_run *run, bool heeds_shape, struct error *err);
/* Spatial multiplexing: leaves one dispatch for each name, with each counter's first value and the median duration. */
bool amd_merge_by_name(struct amd_run *run, struct error *err);
/* Warns of dispatches that lack counters which others have. */
void amd_report_uneven_rows(struct amd_run *run);
