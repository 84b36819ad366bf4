/* How the values of many dispatches become one. */
#pragma once

#include "base/array.h"
#include "metrics/sample.h"
#include "metrics/series.h"
#include "profile/counter_names.h"

/* The sums from which any way of combining follows. */
struct accumulator {
    double calls, plain;     /* plain: each value times its calls */
    double weight, weighted; /* weighted: each value times its weight */
    double lowest, highest;
};

#define NO_SUMS ((struct accumulator){.lowest = HUGE_VAL, .highest = -HUGE_VAL})

static inline void accumulate(struct accumulator *sums, double value, double calls, double weight)
{
    sums->calls += calls;
    sums->plain += value * calls;
    sums->weight += weight;
    sums->weighted += value * weight;
    sums->lowest = MIN(sums->lowest, value);
    sums->highest = MAX(sums->highest, value);
}

/* By the first weight that every launch with a value has, since weights of two kinds cannot be mixed; else by time. */
struct accumulator add_up_weighted(const struct sample *sample, struct series values, const struct series *weights,
                                   size_t count, bool heeds_bounds);

/* NaN without values, and for a setting on which they differ. */
double accumulator_value(const struct accumulator *sums, enum combination combination, enum average average);
