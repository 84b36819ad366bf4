/* The metrics of the chosen blocks, over the dispatches in the scope. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "metrics/explain.h"
#include "views/missing.h"
#include "views/readings.h"

/* Drop orders of the columns that text and pages leave out unless there is a reason to have them. */
enum {
    METRIC_SPREAD = 6, /* quartiles and the like */
    METRIC_DETAIL = 9, /* the id, the table and the note */
};

static bool explain_readings(struct table *table, const struct progress *progress, struct error *err)
{
    const struct metric_set *set = table->view.counters.metrics;
    struct counter_result *result = table->result;
    struct sample sample = {0};
    result->explanations = array_new(result->readings.count, sizeof *result->explanations);
    bool ok = (result->explanations || error_no_memory(err)) &&
              sample_gather(table->selection, table->view.scope, progress, &sample, err);
    for (size_t i = 0; ok && i < result->readings.count; i++) {
        struct text text = {0};
        explain_formula(set, &set->list[result->readings.list[i].source], &text);
        result->explanations[i].formula = text_take(&text);
        if (set->list[result->readings.list[i].source].table->source == SOURCE_COUNTERS)
            explain_inputs(set, &set->list[result->readings.list[i].source], &sample, &text);
        result->explanations[i].inputs = text_take(&text);
        ok = (result->explanations[i].formula && result->explanations[i].inputs) || error_no_memory(err);
    }
    sample_free(&sample);
    return ok;
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct counter_result *result = table->result;
    const struct counter_choices *choices = &table->view.counters;
    const struct reading_request request = reading_request_of(table, progress);
    const bool explains = view_wants(&table->view, COLUMN_COSTLY);
    const struct metric_choice metrics = {choices->blocks, choices->metric_ids, choices->keeps_empty || explains,
                                          choices->keeps_empty && !choices->skips_channels};
    const bool ok = read_metrics(&request, choices->metrics, &metrics, &result->readings, err) &&
                    (!explains || explain_readings(table, progress, err)) && scale_readings(table, err);
    table->row_count = result->readings.count;
    return ok;
}

static const struct metric *metric_of(const struct table *table, const struct table_row *row)
{
    return &table->view.counters.metrics->list[row->index];
}

/* Only a metric that is a time follows the time unit. */
static enum time_unit time_unit_of(const struct table *table, const struct table_row *row)
{
    const char *unit = metric_of(table, row)->unit;
    return unit && (strcmp(unit, "ns") == 0 || strcasecmp(unit, "Nanoseconds") == 0) ? table->view.counters.time_unit
                                                                                     : TIME_AUTO;
}

static struct cell in_unit(const struct table *table, const struct table_row *row, double value)
{
    return cell_real(value / (double)power_of_ten(time_unit_scale(time_unit_of(table, row))));
}

static struct cell unit(const struct table *table, const struct table_row *row)
{
    const char *name =
        time_unit_of(table, row) != TIME_AUTO ? time_unit_name(time_unit_of(table, row)) : metric_of(table, row)->unit;
    return cell_of_words(name);
}

static struct cell value(const struct table *table, const struct table_row *row)
{
    struct cell cell = in_unit(table, row, reading_of(table, row)->value);
    cell.brief = reading_of(table, row)->text;
    return cell;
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
    const struct counter_result *result = table->result;
    return cell_of_words(result->explanations ? result->explanations[row->item].formula : NULL);
}

static struct cell inputs(const struct table *table, const struct table_row *row)
{
    const struct counter_result *result = table->result;
    return cell_of_words(result->explanations ? result->explanations[row->item].inputs : NULL);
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

static struct cell share_of_peak(const struct table *table, const struct table_row *row)
{
    return cell_real(cell_number(pct_of_peak(table, row)) / 100);
}

/* In their own order, metrics stand under headings: on a page their block, and in text AMD's tables. */
static bool has_headings(const struct table *table, enum medium medium)
{
    return table->view.sort_column == OWN_ORDER && (medium == MEDIUM_PAGE || profile_is_of_amd(profile_of(table)));
}

static void heading(const struct table *table, const struct table_row *row, enum medium medium, struct text *out)
{
    const char *block = table_text_named(table, row, "block");
    const char *name = medium == MEDIUM_PAGE ? block : table_text_named(table, row, "table");
    const bool names_block = !*table->view.counters.metric_ids && strcmp(block, name) != 0;
    if (has_headings(table, medium))
        text_printf(out, "%s%s%s", names_block ? block : "", names_block ? ": " : "", name);
}

static bool hides(const struct table *table, const struct column *column, enum medium medium)
{
    const struct counter_choices *choices = &table->view.counters;
    if (strcmp(column->id, "block") == 0)
        return medium == MEDIUM_TEXT ? has_headings(table, medium) : medium != MEDIUM_FILE;
    if (medium == MEDIUM_PAGE)
        return column->drop_order >= METRIC_SPREAD && strcmp(column->id, "table") != 0;
    if (medium == MEDIUM_TEXT && column->drop_order == METRIC_DETAIL)
        return column->traits & COLUMN_ALWAYS ? !profile_is_of_amd(profile_of(table)) : true;
    return medium == MEDIUM_TEXT && column->drop_order == METRIC_SPREAD && !*choices->metric_ids &&
           !choices->metrics->config_dir;
}

static void explain(const struct table *table, enum medium medium, struct text *out)
{
    const struct counter_choices *choices = &table->view.counters;
    const bool keeps_empty = choices->keeps_empty || view_wants(&table->view, COLUMN_COSTLY);
    if (medium == MEDIUM_CONSOLE && *choices->metric_ids && table->row_count == 0 && table_readings(table)->calls > 0 &&
        !keeps_empty)
        text_add(out, "-b: none of those metrics has a value here; -g shows which inputs are missing\n");
    explain_blocks(table, choices->blocks, medium, out);
}

static void spell(const struct view *view, struct text *out)
{
    const struct counter_choices *choices = &view->counters;
    for (enum metric_block block = 0; choices->blocks != ALL_BLOCKS && block < BLOCK_COUNT; block++) {
        if (choices->blocks >> block & 1)
            text_add_shell_option(out, "-b", block_name(block));
    }
    if (*choices->metric_ids)
        text_add_shell_option(out, "-b", choices->metric_ids);
    spell_average(view, out);
}

static void describe(const struct table *table, const struct table_row *row, const struct format *format,
                     struct details *out)
{
    (void)format;
    const struct metric_set *set = table->view.counters.metrics;
    struct text text = {0};
    struct sample sample = {0};
    struct error ignored;
    details_add(out, "", "%s", "");
    explain_formula(set, &set->list[row->index], &text);
    details_add(out, "Formula", "%s", text_string(&text));
    text_truncate(&text, 0);
    if (set->list[row->index].table->source == SOURCE_COUNTERS &&
        sample_gather(table->selection, table->view.scope, NULL, &sample, &ignored)) {
        explain_inputs(set, &set->list[row->index], &sample, &text);
        details_add(out, sample.calls > 1 ? "Mean inputs" : "Inputs", "%s", text_string(&text));
    }
    text_free(&text);
    sample_free(&sample);
}

static const struct column columns[] = {
    {"id", "Id", QUANTITY_TEXT, METRIC_DETAIL, metric_id, COLUMN_LABEL | COLUMN_ALWAYS},
    {"block", "Block", QUANTITY_TEXT, 0, metric_block, COLUMN_LABEL},
    {"table", "Table", QUANTITY_TEXT, METRIC_DETAIL, metric_table, COLUMN_KEY},
    {"metric", "Metric", QUANTITY_TEXT, 0, metric_name, COLUMN_NAME | COLUMN_KEY},
    {"value", "Value", QUANTITY_REAL, 0, value, COLUMN_FIGURE},
    {"min", "Min", QUANTITY_REAL, 3, lowest, 0},
    {"max", "Max", QUANTITY_REAL, 3, highest, 0},
    {"peak", "Peak", QUANTITY_REAL, 4, peak, 0},
    {"pct_of_peak", "%Peak", QUANTITY_REAL, 2, pct_of_peak, 0},
    {"unit", "Unit", QUANTITY_TEXT, 1, unit, COLUMN_LABEL},
    {"dispatches", "Dispatches", QUANTITY_COUNT, 5, reading_calls_cell, 0},
    {"note", "Note", QUANTITY_TEXT, METRIC_DETAIL, reading_note_cell, COLUMN_REMARK},
    {"q1", "Q1", QUANTITY_REAL, METRIC_SPREAD, q1, 0},
    {"median", "Median", QUANTITY_REAL, METRIC_SPREAD, median, 0},
    {"q3", "Q3", QUANTITY_REAL, METRIC_SPREAD, q3, 0},
    {"std_dev", "Std Dev", QUANTITY_REAL, METRIC_SPREAD, std_dev, 0},
    {"description", "Description", QUANTITY_TEXT, ON_REQUEST, description, COLUMN_LABEL | COLUMN_BELOW},
    {"formula", "Formula", QUANTITY_TEXT, ON_REQUEST, formula, COLUMN_LABEL | COLUMN_BELOW | COLUMN_COSTLY},
    {"inputs", "Inputs", QUANTITY_TEXT, ON_REQUEST, inputs, COLUMN_BELOW | COLUMN_COSTLY},
};

const struct view_type metrics_view = {
    .name = "metrics",
    .title = "Metrics",
    .row_title = "Metric",
    .group = GROUP_COUNTERS,
    .tab = TAB_KERNEL,
    .traits = VIEW_TAKES_SCOPE | VIEW_HAS_READINGS | VIEW_MEETS_BASELINE,
    DRAWS_ON_TRACE,
    COLUMNS(columns),
    .bar = share_of_peak,
    .result_size = sizeof(struct counter_result),
    .compute = compute,
    .release = release_readings,
    .row = reading_row,
    .warn = warn_of_samples,
    .explain = explain,
    .spell = spell,
    .hides = hides,
    .heading = heading,
    .describe = describe,
    .looks = {.hints = {{'b', NULL, "next block", 1},
                        {'A', NULL, "average", 2},
                        {'v', NULL, "formula", 2},
                        {'*', NULL, "baseline", 2}}},
    .comparing = {.sorts_by = COLUMN_CHANGE, .scale = reading_scale},
    .numbered_columns = (const char *const[]){"metric", "value", "min", "max", "unit", "peak", "pct_of_peak", NULL},
};
