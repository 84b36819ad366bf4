/* The hot path: how much of the selected dispatches' time lies under earlier ones. It comes from the trees of
 * profile/overlaps.h where those apply, and elsewhere from a walk over the dispatches. */
#pragma once

#include "query/selection.h"

/* All that is needed here of a group. */
struct group_label {
    uint32_t kernel, category, gpu;
};

/* Added to, never cleared. */
struct covered {
    int64_t *kernels, *gpus; /* the second always on the GPU's own clock */
    int64_t *shared; /* by category, with COVERED_SPARE_CATEGORIES more: elapsed time during which another runs too */
};

enum { COVERED_SPARE_CATEGORIES = 2 }; /* for "none" and "several", so that adding needs no branch */

/* The selection has its groups, rows and frontiers. `sums` has an entry for each of parallel_workers(block_count). */
bool overlapped_time_find(const struct selection *selection, const struct group_label *labels,
                          const struct covered *sums, const struct progress *progress, struct error *err);
