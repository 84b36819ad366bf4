/* The raw counters whose names match the view's search, in their base units. */
#include "views/readings.h"

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct counter_result *result = table->result;
    const struct reading_request request = reading_request_of(table, progress);
    const bool ok = read_counters(&request, *table->view.search ? table->view.search : NULL, &result->readings, err) &&
                    scale_readings(table, err);
    table->row_count = result->readings.count;
    return ok;
}

/* NULL for a counter. */
static const char *sampled_name(const struct table *table, const struct table_row *row)
{
    const uint32_t first = profile_of(table)->counters.names.count;
    return row->index < first ? NULL
                              : interner_key(&reading_request_of(table, NULL).samples->names, row->index - first);
}

static struct cell counter_name(const struct table *table, const struct table_row *row)
{
    const char *sampled = sampled_name(table, row);
    return cell_text(sampled ? sampled : counters_name(&profile_of(table)->counters, row->index), row->item);
}

static struct cell samples(const struct table *table, const struct table_row *row)
{
    return sampled_name(table, row) ? cell_integer(reading_of(table, row)->samples) : ABSENT_CELL;
}

static bool hides(const struct table *table, const struct column *column, enum medium medium)
{
    (void)medium;
    return columns_share_stem(column->id, "samples") && !profile_of(table)->recording.has_gpu_samples;
}

static struct cell value(const struct table *table, const struct table_row *row)
{
    return reading_of(table, row)->text ? reading_note_cell(table, row) : cell_real(reading_of(table, row)->value);
}

static struct cell unit(const struct table *table, const struct table_row *row)
{
    const char *sampled = sampled_name(table, row);
    return cell_of_words(sampled ? sampled_unit(sampled) : counter_unit(&profile_of(table)->counters, row->index));
}

static struct cell lowest(const struct table *table, const struct table_row *row)
{
    return cell_real(reading_of(table, row)->lowest);
}

static struct cell highest(const struct table *table, const struct table_row *row)
{
    return cell_real(reading_of(table, row)->highest);
}

static void explain(const struct table *table, enum medium medium, struct text *out)
{
    if (medium == MEDIUM_SCREEN)
        text_add(out, *table->view.search ? "No counter matches\n" : "No counters here\n");
}

static const struct column columns[] = {
    {"counter", "Counter", QUANTITY_TEXT, 0, counter_name,
     COLUMN_NAME | COLUMN_SORTS | COLUMN_KEY | COLUMN_BY_SPELLING},
    {"value", "Value", QUANTITY_REAL, 0, value, COLUMN_FIGURE},
    {"unit", "Unit", QUANTITY_TEXT, 0, unit, COLUMN_LABEL},
    {"dispatches", "Dispatches", QUANTITY_COUNT, 2, reading_calls_cell, 0},
    {"min", "Min", QUANTITY_REAL, 3, lowest, 0},
    {"max", "Max", QUANTITY_REAL, 3, highest, 0},
    {"samples", "Samples", QUANTITY_COUNT, 1, samples, COLUMN_LAST},
};

const struct view_type counters_view = {
    .name = "counters",
    .title = "Counters",
    .row_title = "Counter",
    .group = GROUP_COUNTERS,
    .tab = TAB_KERNEL,
    .fed_by = HAS_COUNTERS,
    .binding = {'9', .help = "Raw counters; / searches"},
    .traits = VIEW_TAKES_SCOPE | VIEW_HAS_READINGS | VIEW_HAS_LONG_NAMES | VIEW_SEARCHES | VIEW_MEETS_BASELINE,
    DRAWS_ON_TRACE,
    COLUMNS(columns),
    .result_size = sizeof(struct counter_result),
    .compute = compute,
    .release = release_readings,
    .row = reading_row,
    .warn = warn_of_samples,
    .explain = explain,
    .hides = hides,
    .spell = spell_average,
    .looks = {.name_width = NAME_WIDE, .hints = {{'/', NULL, "search", 1}, {'A', NULL, "average", 2}}},
    .comparing = {.sorts_by = COLUMN_CHANGE, .scale = reading_scale},
};
