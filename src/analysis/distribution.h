/* How the durations of some dispatches are spread. */
#pragma once

#include <stdint.h>

#include "query/dispatch_list.h"

enum { DISTRIBUTION_BINS = 1024 };

struct distribution {
    int64_t count;
    int64_t shortest, longest;
    int64_t middle[2]; /* the median is their mean; they are one value when the count is odd */
    int64_t p99;       /* the shortest duration that 99% do not exceed */

    /* The bins run from the shortest to the longest duration, on a logarithmic scale if those are far apart. */
    bool is_logarithmic;
    uint32_t bins[DISTRIBUTION_BINS];
};

/* Covers the selected dispatches of one kernel, using all cores. The count is 0 if there are none, as in a summary. */
bool distribution_compute(const struct selection *selection, uint32_t kernel, const struct progress *progress,
                          struct distribution *out, struct error *err);

/* The bin of a duration, which must lie between the shortest and the longest. */
size_t distribution_bin(const struct distribution *distribution, int64_t duration);
