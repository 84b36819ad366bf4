/* The figures of the memory chart: what moved between the kernel, its caches and DRAM. */
#include <string.h>

#include "views/memory_chart.h"
#include "views/readings.h"

static bool is_flow(const struct metric *metric)
{
    return metric->definition->kind == DEFINE_FLOW;
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct counter_result *result = table->result;
    const struct reading_request request = reading_request_of(table, progress);
    const bool ok = read_some(&request, table->view.counters.metrics, is_flow, &result->readings, err);
    table->row_count = result->readings.count;
    return ok;
}

static struct cell flow(const struct table *table, const struct table_row *row)
{
    return cell_text(table->view.counters.metrics->list[row->index].name, RANK_BY_SPELLING);
}

static struct cell value(const struct table *table, const struct table_row *row)
{
    return cell_real(reading_of(table, row)->value);
}

static struct cell unit(const struct table *table, const struct table_row *row)
{
    return cell_of_words(table->view.counters.metrics->list[row->index].unit);
}

static const char *lacks(const struct profile *profile)
{
    return profile_is_measured(profile) ? NULL
                                        : "it has no hardware counters; `gpuscope profile -b memory` collects them";
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    enum { HIGHEST_PLAUSIBLE_PCT = 110 };
    const struct readings *readings = table_readings(table);
    bool is_partial = false;
    bool is_faulty = false;
    if (!memory_chart_has_arrows(table))
        return;
    for (const struct reading *reading = readings->list; reading < readings->list + readings->count; reading++) {
        const struct metric *metric = &table->view.counters.metrics->list[reading->source];
        is_partial |= metric->definition->combination == COMBINE_SUM && reading->calls < readings->calls;
        is_faulty |= reading->value < 0 || (strcmp(metric->unit, "%") == 0 && reading->value > HIGHEST_PLAUSIBLE_PCT);
        if (strcmp(metric->name, "L1 to Shared") == 0 && reading->value > 0)
            text_printf(out, "Asynchronous copies also moved %s from L1 to shared memory.\n",
                        format_measure(reading->value, metric->unit, format).text);
    }
    if (is_faulty)
        text_add(out, "Some figures are impossible, so the counters of this profile are faulty.\n");
    if (is_partial)
        text_add(out, "Some dispatches lack these counters, and are in none of the sums.\n");
    if (profile_is_of_amd(profile_of(table)))
        text_add(out, "DRAM stands for all beyond L2, such as the Infinity Cache and other GPUs.\n");
    text_printf(out, "Amounts are %s. A percentage on an arrow is of its peak.\n",
                table->view.counters.average == AVERAGE_MEAN ? "means of a launch" : "totals");
}

static void explain(const struct table *table, enum medium medium, struct text *out)
{
    const struct profile *profile = profile_of(table);
    if (medium == MEDIUM_CONSOLE || lacks(profile) || memory_chart_has_arrows(table))
        return;
    if (table_readings(table)->calls == 0)
        text_add(out, "No GPU work is selected\n");
    else if (profile_is_of_amd(profile) && !profile_has_raw_amd_counters(profile))
        text_add(out, "This database has no raw counters to draw from; -b 3 lists the chart that it stored\n");
    else
        text_add(out, "No traffic was counted here; `gpuscope profile -b memory` collects it\n");
}

static const struct column columns[] = {
    {"flow", "Flow", QUANTITY_TEXT, 0, flow, COLUMN_NAME | COLUMN_KEY},
    {"value", "Value", QUANTITY_REAL, 0, value, COLUMN_FIGURE},
    {"unit", "Unit", QUANTITY_TEXT, 0, unit, COLUMN_LABEL},
    {"dispatches", "Dispatches", QUANTITY_COUNT, 2, reading_calls_cell, 0},
};

const struct view_type traffic_view = {
    .name = "traffic",
    .title = "Memory chart",
    .row_title = "Flow",
    .group = GROUP_COUNTERS,
    .tab = TAB_KERNEL,
    .binding = {'^', .help = "The memory chart"},
    .traits = VIEW_TAKES_SCOPE | VIEW_HAS_READINGS | VIEW_MEETS_BASELINE,
    COLUMNS(columns),
    .result_size = sizeof(struct counter_result),
    .compute = compute,
    .release = release_readings,
    .row = reading_row,
    .summarise = summarise,
    .explain = explain,
    .lacks = lacks,
    .spell = spell_average,
    .looks = {.hints = {{'b', NULL, "next block", 1}}},
};
