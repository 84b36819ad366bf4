#include "metrics/accumulator.h"

/* Weights by time if `weights` is NULL. A summary's minimum and maximum rows are valid bounds only for a plain counter,
 * not for a formula, so they count only with `heeds_bounds`. */
static struct accumulator add_up(const struct sample *sample, struct series values, const struct series *weights,
                                 bool heeds_bounds)
{
    struct accumulator sums = NO_SUMS;
    for (size_t i = 0; i < sample->count && !series_is_missing(&values); i++) {
        const struct sample_item *item = &sample->items[i];
        const double value = series_at(&values, item->row);
        if (!isfinite(value) || (item->calls == 0 && !heeds_bounds))
            continue;
        accumulate(&sums, value, item->calls, weights ? series_at(weights, item->row) * item->calls : item->ns);
    }
    return sums;
}

struct accumulator add_up_weighted(const struct sample *sample, struct series values, const struct series *weights,
                                   size_t count, bool heeds_bounds)
{
    for (size_t i = 0; i < count; i++) {
        const struct accumulator sums =
            series_is_missing(&weights[i]) ? NO_SUMS : add_up(sample, values, &weights[i], heeds_bounds);
        if (sums.calls > 0 && !isnan(sums.weight))
            return sums;
    }
    return add_up(sample, values, NULL, heeds_bounds);
}

double accumulator_value(const struct accumulator *sums, enum combination combination, enum average average)
{
    if (sums->calls == 0 || (combination == COMBINE_SAME && sums->lowest != sums->highest))
        return NO_READING;
    if (combination == COMBINE_SUM && average == AVERAGE_WEIGHTED)
        return sums->plain;
    if (sums->lowest == sums->highest)
        return sums->lowest; /* exact, whereas a division might round */
    return average == AVERAGE_WEIGHTED && sums->weight > 0 ? sums->weighted / sums->weight : sums->plain / sums->calls;
}
