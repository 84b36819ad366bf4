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

    /* From shortest to longest: in equal steps, or in about equal ratios when those are far apart. */
    bool is_logarithmic;
    uint32_t bins[DISTRIBUTION_BINS];
};

/* Of the selected dispatches of one kernel. The count is 0 if it has none, as in a summary. Uses all cores. */
bool distribution_compute(const struct selection *selection, uint32_t kernel, const struct progress *progress,
                          struct distribution *out, struct error *err);

/* The bin of a duration from shortest to longest. */
size_t distribution_bin(const struct distribution *distribution, int64_t duration);
