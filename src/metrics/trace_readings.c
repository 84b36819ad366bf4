#include "metrics/trace_readings.h"

#include <string.h>

#include "base/array.h"
#include "metrics/shapes/totals.h"

#define SAMPLED_PREFIX "sampled."

struct sources {
    const struct reading_request *request;
    struct totals totals;
    struct sampled_sum *sums; /* NULL without samples */
    struct sampled_basis basis;
};

static bool gather(struct sources *sources, struct error *err)
{
    const struct reading_request *request = sources->request;
    const struct estimates *estimates = request->estimates;
    struct portion *portions = NULL;
    const bool ok = (!estimates || portions_gather(estimates, request->selection, request->scope, request->progress,
                                                   &portions, err)) &&
                    (!request->samples || sampled_gather(request->samples, request->selection, request->scope,
                                                         request->progress, &sources->sums, &sources->basis, err));
    for (uint32_t cell = 0; ok && estimates && cell < estimates->cell_count; cell++) {
        if (portions[cell].dispatches > 0)
            totals_add_cell(&sources->totals, estimates, request->selection->profile, cell, portions[cell]);
    }
    for (size_t i = 0; request->per_launch && sources->totals.dispatches > 0 && i < TOTAL_COUNT; i++)
        sources->totals.of[i] /= (double)sources->totals.dispatches;
    free(portions);
    return ok;
}

static double read_name(const struct sources *sources, const char *name)
{
    if (strcmp(name, "samples") == 0)
        return (double)sources->basis.samples;
    if (!string_starts_with(name, SAMPLED_PREFIX))
        return totals_named(&sources->totals, name);
    for (uint32_t id = 0; sources->sums && id < sources->request->samples->names.count; id++) {
        if (sources->sums[id].count > 0 &&
            sampled_name_is(interner_key(&sources->request->samples->names, id), name + strlen(SAMPLED_PREFIX)))
            return sampled_mean(&sources->sums[id]);
    }
    return NO_READING;
}

static bool evaluate(const struct sources *sources, const struct metric *metric, enum formula_key key, double *value,
                     struct error *err)
{
    struct expression expression = {0};
    struct series result = NO_SERIES;
    bool ok = true;
    for (char *const *text = metric->definition->formulas[key]; ok && *text; text++)
        ok = expression_compile(&expression, *text, err);
    struct series *inputs = array_new(expression.names.count, sizeof *inputs);
    for (uint32_t id = 0; inputs && id < expression.names.count; id++)
        inputs[id].rest = read_name(sources, interner_key(&expression.names, id));
    ok = ok && (inputs || error_no_memory(err)) && expression_evaluate(&expression, inputs, NULL, &result, err);
    *value = isfinite(result.rest) ? result.rest : NO_READING;
    free(inputs);
    expression_free(&expression);
    return ok;
}

/* `place` moves on past the reading, if there is one. */
static bool insert(const struct sources *sources, const struct metric_set *set, uint32_t source, size_t *place,
                   struct readings *readings, struct error *err)
{
    const struct metric *metric = &set->list[source];
    const bool is_sampled = metric->table->source == SOURCE_SAMPLES;
    struct reading reading = blank_reading(source, is_sampled ? sources->basis.dispatches : sources->totals.dispatches);
    if (reading.calls == 0)
        return true;
    if (!evaluate(sources, metric, KEY_VALUE, &reading.value, err) ||
        !evaluate(sources, metric, KEY_PEAK, &reading.peak, err))
        return false;
    if (isnan(reading.value))
        return true;
    if (reading.value >= 0 && reading.value < MAX_WORDS && metric->words[(size_t)reading.value]) {
        reading.text = metric->words[(size_t)reading.value] + strlen(MOSTLY);
        reading.value = NO_READING;
    }
    if (is_sampled)
        readings->sampled = sources->basis;
    else
        readings->estimated_total = sources->totals.total;
    memmove(readings->list + *place + 1, readings->list + *place, (readings->count++ - *place) * sizeof reading);
    readings->list[(*place)++] = reading;
    return true;
}

static bool is_measured(const struct readings *readings, const struct metric_set *set, enum metric_block block)
{
    struct text sections = {0};
    const bool has_any = readings->measured_total > 0 &&
                         (set->context.vendor == VENDOR_AMD || find_missing_sections(readings, set, block, &sections));
    text_free(&sections);
    return has_any;
}

bool add_trace_readings(const struct reading_request *request, const struct metric_set *set, unsigned blocks,
                        struct readings *readings, struct error *err)
{
    if (!request->estimates && !request->samples)
        return true;
    struct sources sources = {.request = request};
    bool ok = gather(&sources, err);
    for (enum metric_block block = 0; ok && block < BLOCK_COUNT; block++) {
        size_t place = 0;
        while (place < readings->count && set->list[readings->list[place].source].block < block)
            place++;
        const bool is_wanted = blocks >> block & 1 && !is_measured(readings, set, block);
        for (uint32_t i = 0; ok && is_wanted && i < set->count; i++) {
            if (set->list[i].table && set->list[i].table->source != SOURCE_COUNTERS && set->list[i].block == block)
                ok = insert(&sources, set, i, &place, readings, err);
        }
    }
    free(sources.sums);
    return ok;
}
