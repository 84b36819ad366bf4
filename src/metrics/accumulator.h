/* Combines the values of many dispatches into one. */
#pragma once

#include "base/array.h"
#include "metrics/sample.h"
#include "metrics/series.h"
#include "profile/counter_names.h"

/* Running sums, from which a sum, a plain mean or a weighted mean can be computed. */
struct accumulator {
    double calls, plain;     /* plain: the sum of each value times its calls */
    double weight, weighted; /* weighted: the sum of each value times its weight */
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

/* Weights by the first of `weights` that every launch with a value has, because different weights cannot be mixed. If
 * there is none, weights by time. */
struct accumulator add_up_weighted(const struct sample *sample, struct series values, const struct series *weights,
                                   size_t count, bool heeds_bounds);

/* NaN if there are no values, or if they are a setting and do not all agree. */
double accumulator_value(const struct accumulator *sums, enum combination combination, enum average average);
