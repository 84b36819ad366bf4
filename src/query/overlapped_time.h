/* The hot path: finds how much of the selected dispatches' time is covered by earlier ones. It uses the trees of
 * profile/overlaps.h where they apply, and walks the dispatches elsewhere. */
#pragma once

#include "query/selection.h"

/* The fields of a group that the hot path needs. */
struct group_label {
    uint32_t kernel, category, gpu;
};

/* Sums of covered time. They are added to, and never cleared. */
struct covered {
    int64_t *kernels, *gpus; /* `gpus` is always on each GPU's own clock */
    /* By category, plus COVERED_SPARE_CATEGORIES: the part of its elapsed time in which another category also runs. */
    int64_t *shared;
};

enum { COVERED_SPARE_CATEGORIES = 2 }; /* for "none" and "several", so that adding needs no branch */

/* The selection's groups, rows and frontiers must be set. `sums` has parallel_workers(block_count) entries. */
bool overlapped_time_find(const struct selection *selection, const struct group_label *labels,
                          const struct covered *sums, const struct progress *progress, struct error *err);
