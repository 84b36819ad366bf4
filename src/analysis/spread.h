/* The statistics of some lengths of time, as NVIDIA's summaries give them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Without values, all but the count and the total are NO_VALUE or NaN. */
struct spread {
    int64_t count;
    int64_t total; /* NO_VALUE if it does not fit */
    int64_t shortest, longest;
    int64_t doubled_median;
    double deviation; /* with the divisor n - 1; 0 for one value */
};

/* It overwrites the values, which are allocated and not negative. */
struct spread spread_of(int64_t *values, size_t count);
