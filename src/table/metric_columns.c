#include "table/metric_columns.h"

#include <string.h>

#include "table/table.h"
#include "table/time_columns.h"

static const struct reading *reading_of(const struct table *table, const struct table_row *row)
{
    return &table->readings.list[row->item];
}

static const struct metric *metric_of(const struct table *table, const struct table_row *row)
{
    return &table->view.metrics->list[row->index];
}

static const char *base_unit(const struct table *table, const struct table_row *row)
{
    if (table->view.kind == VIEW_COUNTERS)
        return counter_unit(&table->selection->profile->counters, row->index);
    return metric_of(table, row)->unit;
}

/* Raw counters stay in base units. Of metrics, only a time follows the time unit. */
static enum time_unit time_unit_of(const struct table *table, const struct table_row *row)
{
    const char *unit = base_unit(table, row);
    return table->view.kind == VIEW_METRICS && unit && (strcmp(unit, "ns") == 0 || strcasecmp(unit, "Nanoseconds") == 0)
               ? table->view.metric_time_unit
               : TIME_AUTO;
}

static struct cell in_unit(const struct table *table, const struct table_row *row, double value)
{
    return cell_real(value / (double)power_of_ten(time_unit_scale(time_unit_of(table, row))));
}

static struct cell unit(const struct table *table, const struct table_row *row)
{
    const char *name =
        time_unit_of(table, row) != TIME_AUTO ? time_unit_name(time_unit_of(table, row)) : base_unit(table, row);
    return cell_of_words(name);
}

static struct cell value(const struct table *table, const struct table_row *row)
{
    return in_unit(table, row, reading_of(table, row)->value);
}

static struct cell lowest(const struct table *table, const struct table_row *row)
{
    return in_unit(table, row, reading_of(table, row)->lowest);
}

static struct cell highest(const struct table *table, const struct table_row *row)
{
    return in_unit(table, row, reading_of(table, row)->highest);
}

static struct cell peak(const struct table *table, const struct table_row *row)
{
    return in_unit(table, row, reading_of(table, row)->peak);
}

static struct cell pct_of_peak(const struct table *table, const struct table_row *row)
{
    const struct reading *reading = reading_of(table, row);
    const struct metric *metric = metric_of(table, row);
    if (metric->summaries && metric->summaries[STATISTIC_PCT].formula.node_count > 0)
        return cell_real(reading->pct);
    return cell_real(reading->peak == 100 ? reading->value : 100 * reading->value / reading->peak);
}

static struct cell q1(const struct table *table, const struct table_row *row)
{
    return in_unit(table, row, reading_of(table, row)->q1);
}

static struct cell median(const struct table *table, const struct table_row *row)
{
    return in_unit(table, row, reading_of(table, row)->median);
}

static struct cell q3(const struct table *table, const struct table_row *row)
{
    return in_unit(table, row, reading_of(table, row)->q3);
}

static struct cell std_dev(const struct table *table, const struct table_row *row)
{
    return in_unit(table, row, reading_of(table, row)->std_dev);
}

static struct cell description(const struct table *table, const struct table_row *row)
{
    return cell_of_words(metric_of(table, row)->definition->texts[KEY_HELP]);
}

static struct cell formula(const struct table *table, const struct table_row *row)
{
    return cell_of_words(table->explanations ? table->explanations[row->item].formula : NULL);
}

static struct cell inputs(const struct table *table, const struct table_row *row)
{
    return cell_of_words(table->explanations ? table->explanations[row->item].inputs : NULL);
}

static struct cell dispatches(const struct table *table, const struct table_row *row)
{
    return cell_integer(reading_of(table, row)->calls);
}

static struct cell note(const struct table *table, const struct table_row *row)
{
    return cell_text(reading_of(table, row)->has_clamped ? CLAMPED_NOTE : reading_of(table, row)->text, 0);
}

/* All ids rank alike, so sorting by them keeps the order of the definitions. */
static struct cell metric_id(const struct table *table, const struct table_row *row)
{
    return cell_text(metric_of(table, row)->id, 0);
}

static struct cell metric_block(const struct table *table, const struct table_row *row)
{
    const struct metric *metric = metric_of(table, row);
    const char *panel = metric->table->texts[KEY_PANEL];
    return cell_text(panel ? panel : block_name(metric->block), metric->block);
}

static struct cell metric_table(const struct table *table, const struct table_row *row)
{
    return cell_text(metric_of(table, row)->table->name, RANK_BY_SPELLING);
}

static struct cell metric_name(const struct table *table, const struct table_row *row)
{
    return cell_text(metric_of(table, row)->name, RANK_BY_SPELLING);
}

static struct cell counter_name(const struct table *table, const struct table_row *row)
{
    return cell_text(counters_name(&table->selection->profile->counters, row->index), row->item);
}

static struct cell counter_value(const struct table *table, const struct table_row *row)
{
    return reading_of(table, row)->text ? note(table, row) : value(table, row);
}

static const struct roof_point *point_of(const struct table *table, const struct table_row *row)
{
    return &table->roofline.points[row->item];
}

static struct cell data_type(const struct table *table, const struct table_row *row)
{
    return cell_text(table->view.metrics->list[point_of(table, row)->work].name, point_of(table, row)->work);
}

static struct cell level(const struct table *table, const struct table_row *row)
{
    return cell_text(table->view.metrics->list[point_of(table, row)->traffic].name, point_of(table, row)->traffic);
}

static struct cell gflops(const struct table *table, const struct table_row *row)
{
    return cell_real(point_of(table, row)->flops / 1e9);
}

static struct cell intensity(const struct table *table, const struct table_row *row)
{
    return cell_real(point_of(table, row)->intensity);
}

static struct cell peak_gflops(const struct table *table, const struct table_row *row)
{
    return cell_real(point_of(table, row)->peak_flops / 1e9);
}

static struct cell peak_gbps(const struct table *table, const struct table_row *row)
{
    return cell_real(point_of(table, row)->peak_bytes / 1e9);
}

static struct cell pct_of_roof(const struct table *table, const struct table_row *row)
{
    return cell_real(100 * point_of(table, row)->flops / roof_of(point_of(table, row)));
}

static struct cell bound(const struct table *table, const struct table_row *row)
{
    const struct roof_point *point = point_of(table, row);
    const bool by_memory = roof_of(point) < point->peak_flops;
    return isnan(roof_of(point)) ? ABSENT_CELL : cell_text(by_memory ? "memory" : "compute", by_memory);
}

static struct cell point_dispatch(const struct table *table, const struct table_row *row)
{
    const uint32_t dispatch = point_of(table, row)->dispatch;
    return dispatch == NO_DISPATCH ? ABSENT_CELL
                                   : cell_integer(profile_dispatch_id(table->selection->profile, dispatch));
}

static struct cell roofs(const struct table *table, const struct table_row *row)
{
    (void)row;
    return cell_of_words(roofs_origin(table->view.metrics));
}

static struct cell point_note(const struct table *table, const struct table_row *row)
{
    if (!point_is_above_roof(point_of(table, row)))
        return ABSENT_CELL;
    return cell_of_words(roofs_are_measured(table->view.metrics) ? "above its roof: it beats the benchmark"
                                                                 : "above its roof: counts, time and peak disagree");
}

static const struct column metric_columns[] = {
    {"id", "Id", QUANTITY_TEXT, METRIC_DETAIL, metric_id},
    {"block", "Block", QUANTITY_TEXT, 0, metric_block},
    {"table", "Table", QUANTITY_TEXT, METRIC_DETAIL, metric_table},
    {"metric", "Metric", QUANTITY_TEXT, 0, metric_name},
    {"value", "Value", QUANTITY_REAL, 0, value},
    {"min", "Min", QUANTITY_REAL, 3, lowest},
    {"max", "Max", QUANTITY_REAL, 3, highest},
    {"peak", "Peak", QUANTITY_REAL, 4, peak},
    {"pct_of_peak", "%Peak", QUANTITY_REAL, 2, pct_of_peak},
    {"unit", "Unit", QUANTITY_TEXT, 1, unit},
    {"dispatches", "Dispatches", QUANTITY_COUNT, 5, dispatches},
    {"note", "Note", QUANTITY_TEXT, METRIC_DETAIL, note},
    {"q1", "Q1", QUANTITY_REAL, METRIC_SPREAD, q1},
    {"median", "Median", QUANTITY_REAL, METRIC_SPREAD, median},
    {"q3", "Q3", QUANTITY_REAL, METRIC_SPREAD, q3},
    {"std_dev", "Std Dev", QUANTITY_REAL, METRIC_SPREAD, std_dev},
    {"description", "Description", QUANTITY_TEXT, ON_REQUEST, description},
    {"formula", "Formula", QUANTITY_TEXT, ON_REQUEST, formula},
    {"inputs", "Inputs", QUANTITY_TEXT, ON_REQUEST, inputs},
};

const struct view_layout metrics_layout = {
    .name = "metrics",
    .title = "Metrics",
    .row_title = "Metric",
    COLUMNS(metric_columns),
    .name_column = 3, /* metric */
    .default_sort = OWN_ORDER,
    .keys = " table metric ",
    .figure = "value",
};

static const struct column counter_columns[] = {
    {"counter", "Counter", QUANTITY_TEXT, 0, counter_name},
    {"value", "Value", QUANTITY_REAL, 0, counter_value},
    {"unit", "Unit", QUANTITY_TEXT, 0, unit},
    {"dispatches", "Dispatches", QUANTITY_COUNT, 2, dispatches},
    {"min", "Min", QUANTITY_REAL, 3, lowest},
    {"max", "Max", QUANTITY_REAL, 3, highest},
};

const struct view_layout counters_layout = {
    .name = "counters",
    .title = "Counters",
    .row_title = "Counter",
    COLUMNS(counter_columns),
    .name_column = 0,  /* counter */
    .default_sort = 0, /* counter */
    .keys = " counter ",
    .figure = "value",
};

static const struct column roofline_columns[] = {
    {"kernel", "Kernel", QUANTITY_TEXT, 0, kernel_cell},
    {"data_type", "Type", QUANTITY_TEXT, 2, data_type},
    {"level", "Level", QUANTITY_TEXT, 1, level},
    {"gflops", "GFLOP/s", QUANTITY_REAL, 0, gflops},
    {"intensity", "FLOP/B", QUANTITY_REAL, 3, intensity},
    {"peak_gflops", "Peak GFLOP/s", QUANTITY_REAL, 7, peak_gflops},
    {"peak_gbps", "Peak GB/s", QUANTITY_REAL, 7, peak_gbps},
    {"pct_of_roof", "%Roof", QUANTITY_REAL, 1, pct_of_roof},
    {"bound", "Bound", QUANTITY_TEXT, 5, bound},
    {"dispatch", "Dispatch", QUANTITY_ID, 1, point_dispatch},
    {"roofs", "Roofs", QUANTITY_TEXT, 8, roofs},
    {"note", "Note", QUANTITY_TEXT, 9, point_note},
};

const struct view_layout roofline_layout = {
    .name = "roofline",
    .title = "Roofline",
    .row_title = "Point",
    COLUMNS(roofline_columns),
    .name_column = 0, /* kernel */
    .default_sort = OWN_ORDER,
    .keys = " kernel data_type level ",
    .figure = "gflops",
};
