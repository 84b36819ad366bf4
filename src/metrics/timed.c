#include "metrics/timed.h"

#include <stdlib.h>

enum { ITEMS_AT_ONCE = 2048 };

/* Dispatches are gathered into a chunk, so that the formula is still evaluated a column at a time. */
struct timed {
    const struct profile *profile;
    const struct metric *metric;
    struct sample chunk;
    struct accumulator sums;
};

static bool flush_timed(struct timed *timed, struct error *err)
{
    const struct metric *metric = timed->metric;
    const size_t count = timed->chunk.count;
    const uint32_t input_count = metric->formula.names.count;
    struct series *inputs = array_new(input_count, sizeof *inputs);
    double *columns = array_new_bulk(input_count * count, sizeof *columns);
    struct series values = NO_SERIES;
    bool ok = (inputs && columns) || error_no_memory(err);
    for (uint32_t input = 0; ok && input < input_count; input++) {
        double *column = columns + input * count;
        for (size_t i = 0; i < count; i++) {
            const struct sample_item *item = &timed->chunk.items[i];
            column[i] =
                input == metric->duration_input ? item->ns / item->calls : series_at(&metric->inputs[input], item->row);
        }
        inputs[input] = (struct series){column, count, NO_READING, NULL};
    }
    ok = ok && expression_evaluate(&metric->formula, inputs, NULL, &values, err);
    for (size_t i = 0; ok && i < count; i++) {
        if (isfinite(series_at(&values, i)) && timed->chunk.items[i].calls > 0)
            accumulate(&timed->sums, series_at(&values, i), timed->chunk.items[i].calls, timed->chunk.items[i].ns);
    }
    timed->chunk.count = 0;
    series_free(&values);
    free(inputs);
    free(columns);
    return ok;
}

static bool take_timed(void *context, uint32_t dispatch, struct error *err)
{
    struct timed *timed = context;
    if (!sample_add(&timed->chunk, timed->profile, dispatch_launch(timed->profile, dispatch), 1,
                    dispatch_duration(timed->profile, dispatch)))
        return error_no_memory(err);
    return timed->chunk.count < ITEMS_AT_ONCE || flush_timed(timed, err);
}

bool add_up_timed(const struct reading_request *request, const struct metric *metric, struct accumulator *sums,
                  struct error *err)
{
    const struct profile *profile = request->selection->profile;
    struct timed timed = {.profile = profile, .metric = metric, .sums = NO_SUMS};
    uint8_t *wanted = array_new(profile->group_count, 1);
    for (const struct launch_config *launch = profile->configs;
         wanted && launch < profile->configs + profile->config_count; launch++)
        wanted[launch->group] = wanted[launch->group] || !isnan(series_at(&metric->values, launch->first_row));
    const bool ok =
        (wanted || error_no_memory(err)) &&
        visit_dispatches(request->selection, request->scope, wanted, request->progress, take_timed, &timed, err) &&
        flush_timed(&timed, err);
    *sums = timed.sums;
    sample_free(&timed.chunk);
    free(wanted);
    return ok;
}
