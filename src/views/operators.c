/* GPU time by operator, input shapes and kernel. */
#include <stdlib.h>

#include "analysis/operators.h"
#include "views/launches.h"

static const struct operator_row *operator_at(const struct table *table, uint32_t item)
{
    return &((const struct operator_rows *)table->result)->list[item];
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct operator_rows *operators = table->result;
    const bool ok = operators_compute(table->selection, table->view.scope, progress, operators, err);
    table->row_count = operators->count;
    return ok;
}

static void release(void *result)
{
    free(((struct operator_rows *)result)->list);
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct operator_row *use = operator_at(table, item);
    const uint32_t key[] = {use->name, use->shapes, use->kernel};
    return (struct table_row){index_of_key(key, sizeof key),
                              table->selection->categories->verdicts[use->kernel].category, use->kernel,
                              .sums = use->sums};
}

static struct cell operator_name(const struct table *table, const struct table_row *row)
{
    return context_text_cell(table, operator_at(table, row->item)->name);
}

static struct cell operator_shapes(const struct table *table, const struct table_row *row)
{
    return context_text_cell(table, operator_at(table, row->item)->shapes);
}

static void choose(const struct table *table, const struct table_row *row, struct row_choice *out)
{
    choose_by_cell(table, row, "operator", FILTER_RANGE, out);
}

static int text_width(const struct table *table, const struct column *column)
{
    (void)column;
    return table->comparison ? 0 : 24;
}

static const struct column columns[] = {
    {"operator", "Operator", QUANTITY_TEXT, 0, operator_name, COLUMN_KEY},
    {"shapes", "Input shapes", QUANTITY_TEXT, 3, operator_shapes, COLUMN_KEY},
    {"kernel", "Kernel", QUANTITY_TEXT, 0, kernel_cell, COLUMN_NAME | COLUMN_KEY | COLUMN_BY_SPELLING},
    {"elapsed", "Elapsed", QUANTITY_DURATION, 0, elapsed_cell, COLUMN_SORTS | COLUMN_SUM | COLUMN_FIGURE},
    {"elapsed_pct", "%", QUANTITY_PERCENT, 4, elapsed_share_cell, 0},
    {"total", "Total", QUANTITY_DURATION, 7, total_cell, COLUMN_SUM},
    {"calls", "Calls", QUANTITY_COUNT, 2, calls_cell, COLUMN_SUM},
    {"mean", "Mean", QUANTITY_DURATION, 5, mean_cell, COLUMN_AVERAGE},
};

const struct view_type operators_view = {
    .name = "operators",
    .title = "Operators",
    .row_title = "Operator",
    .group = GROUP_TRACE,
    .binding = {'O', .help = "Operators and input shapes"},
    .traits = VIEW_NEEDS_HOST | VIEW_TAKES_SCOPE | VIEW_HAS_MANY_ROWS | VIEW_HAS_LONG_NAMES | VIEW_IS_BY_KERNEL,
    COLUMNS(columns),
    .bar = elapsed_share_cell,
    .result_size = sizeof(struct operator_rows),
    .compute = compute,
    .release = release,
    .row = row_of,
    .summarise = summarise_launches,
    .choose = choose,
    .looks = {.bar_drop_order = 3, .text_width = text_width},
    .comparing = {.sorts_by = COLUMN_CHANGE},
};
