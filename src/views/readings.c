#include "views/readings.h"

#include <stdlib.h>
#include <string.h>

void release_readings(void *result)
{
    struct counter_result *own = result;
    for (size_t i = 0; own->explanations && i < own->readings.count; i++) {
        free(own->explanations[i].formula);
        free(own->explanations[i].inputs);
    }
    free(own->explanations);
    readings_free(&own->readings);
    roofline_free(&own->roofline);
}

struct reading_request reading_request_of(const struct table *table, const struct progress *progress)
{
    return (struct reading_request){table->selection, table->view.scope, table->view.counters.average, progress,
                                    table->drawn[0],  table->drawn[1],   table_has_means(table)};
}

static const struct counter_result *result_of(const struct table *table)
{
    static const struct counter_result empty;
    return table->result && table->view.type->traits & VIEW_HAS_READINGS ? table->result : &empty;
}

const struct readings *table_readings(const struct table *table)
{
    return &result_of(table)->readings;
}

const struct roofline *table_roofline(const struct table *table)
{
    return &result_of(table)->roofline;
}

struct table_row reading_row(const struct table *table, uint32_t item)
{
    return (struct table_row){.index = table_readings(table)->list[item].source};
}

struct cell reading_calls_cell(const struct table *table, const struct table_row *row)
{
    return cell_integer(reading_of(table, row)->calls);
}

struct cell reading_note_cell(const struct table *table, const struct table_row *row)
{
    return cell_text(reading_of(table, row)->has_clamped ? CLAMPED_NOTE : reading_of(table, row)->text, 0);
}

void note_clamped(const struct table *table, struct text *out)
{
    size_t clamped = 0;
    for (size_t i = 0; i < table_readings(table)->count; i++)
        clamped += table_readings(table)->list[i].has_clamped;
    if (clamped > 0)
        text_printf(out, "in %zu metric%s, %s\n", clamped, clamped == 1 ? "" : "s", CLAMPED_NOTE);
}

void warn_of_samples(const struct table *table, struct text *out)
{
    const struct sampled_basis *basis = &table_readings(table)->sampled;
    if (basis->samples > 0 && basis->short_ns > basis->total / 5)
        text_printf(out,
                    "%s of this time is in dispatches shorter than the sampling period, so samples mix them with their "
                    "neighbours\n",
                    number_percent(basis->short_ns, basis->total).text);
    if (basis->samples > 0 && basis->overlapped_ns > basis->total / 5)
        text_printf(out, "%s of this time is in dispatches that overlap others, and a sample is of the whole GPU\n",
                    number_percent(basis->overlapped_ns, basis->total).text);
}

enum metric_source table_source_of_block(const struct table *table, enum metric_block block)
{
    const struct readings *readings = table_readings(table);
    for (const struct reading *reading = readings->list; reading < readings->list + readings->count; reading++) {
        const struct metric *metric = &table->view.counters.metrics->list[reading->source];
        if (metric->block == block)
            return metric->table->source;
    }
    return SOURCE_COUNTERS;
}

void spell_average(const struct view *view, struct text *out)
{
    if (view->counters.average == AVERAGE_MEAN)
        text_add(out, " --average mean");
}

bool scale_readings(struct table *table, struct error *err)
{
    struct readings *readings = &((struct counter_result *)table->result)->readings;
    size_t column = 0;
    if (!table->view.is_compared || !layout_find_column(table->layout, "unit", &column))
        return true;
    struct interner units = {0};
    uint32_t *ids = array_new(readings->count, sizeof *ids);
    double *largest = array_new(readings->count, sizeof *largest);
    bool ok = ids && largest;
    for (uint32_t i = 0; ok && i < readings->count; i++) {
        const struct table_row row = table_row_of_item(table, i);
        const char *unit = table_cell(table, &row, column).text;
        ok = interner_add(&units, unit ? unit : "", unit ? strlen(unit) : 0, &ids[i]);
        largest[ids[i]] = fmax(largest[ids[i]], fabs(readings->list[i].value));
    }
    for (uint32_t i = 0; ok && i < readings->count; i++) {
        struct reading *reading = &readings->list[i];
        const char *unit = interner_key(&units, ids[i]);
        const bool is_time =
            strcmp(unit, "ns") == 0 || strcmp(unit, time_unit_name(table->view.counters.time_unit)) == 0;
        const double peak = strcmp(unit, "%") == 0 ? 100 : reading->peak;
        /* Time is what the rest explains, so it counts double. What has no peak to judge by counts a quarter. */
        if (is_time)
            reading->scale =
                largest[ids[i]] / 2 /
                (strcmp(unit, "ns") == 0 ? 1 : (double)power_of_ten(time_unit_scale(table->view.counters.time_unit)));
        else
            reading->scale = peak > 0 ? fmax(peak, reading->value) : 4 * largest[ids[i]];
    }
    interner_free(&units);
    free(ids);
    free(largest);
    return ok || error_no_memory(err);
}

double reading_scale(const struct table *table, const struct table_row *row)
{
    return reading_of(table, row)->scale;
}
