/* GPU time by operator, input shapes and kernel. */
#include <stdlib.h>
#include <string.h>

#include "analysis/operators.h"
#include "views/launches.h"

static const struct operator_row *operator_at(const struct table *table, uint32_t item)
{
    return &((const struct operator_rows *)table->result)->list[item];
}

#define NO_OPERATOR_NAME "[no operator]"

static enum view_grouping grouping_of(const struct table *table)
{
    return view_grouping(&table->view, table->view.is_compared || table->comparison);
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct operator_rows *operators = table->result;
    const struct operator_split split = {grouping_of(table) >= GROUPING_SHAPES, grouping_of(table) == GROUPING_KERNEL};
    const bool ok = operators_compute(table->selection, table->view.scope, split, progress, operators, err);
    if (!split.by_kernel)
        layout_find_column(table->layout, "operator", &table->name_column);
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
    const uint32_t key[] = {use->name, use->shapes, grouping_of(table) == GROUPING_KERNEL ? use->kernel : 0};
    return (struct table_row){index_of_key(key, sizeof key),
                              table->selection->categories->verdicts[use->kernel].category, use->kernel,
                              .sums = use->sums};
}

static struct cell operator_name(const struct table *table, const struct table_row *row)
{
    const uint32_t name = operator_at(table, row->item)->name;
    /* Without a kernel beside it, the row would have no name at all. */
    if (name == NO_TEXT && grouping_of(table) != GROUPING_KERNEL)
        return cell_of_words(NO_OPERATOR_NAME);
    return context_text_cell(table, name);
}

static struct cell operator_kernel(const struct table *table, const struct table_row *row)
{
    return grouping_of(table) == GROUPING_KERNEL ? kernel_cell(table, row) : ABSENT_CELL;
}

static struct cell operator_shapes(const struct table *table, const struct table_row *row)
{
    return context_text_cell(table, operator_at(table, row->item)->shapes);
}

static struct cell operator_instances(const struct table *table, const struct table_row *row)
{
    const int64_t instances = operator_at(table, row->item)->instances;
    return instances > 0 ? cell_integer(instances) : ABSENT_CELL;
}

static void choose(const struct table *table, const struct table_row *row, struct row_choice *out)
{
    out->kind = FILTER_RANGE;
    if (operator_at(table_of_run(table, row->run_index), row->item)->name != NO_TEXT)
        choose_by_cell(table, row, "operator", FILTER_RANGE, out);
}

/* Files keep the columns that a grouping leaves empty, so that scripts find them in their places. */
static bool hides(const struct table *table, const struct column *column, enum medium medium)
{
    if (columns_share_stem(column->id, "instances"))
        return grouping_of(table) == GROUPING_KERNEL;
    return medium != MEDIUM_FILE && ((grouping_of(table) < GROUPING_KERNEL && strcmp(column->id, "kernel") == 0) ||
                                     (grouping_of(table) < GROUPING_SHAPES && strcmp(column->id, "shapes") == 0));
}

static void warn(const struct table *table, struct text *out)
{
    if (grouping_of(table) != GROUPING_KERNEL && table->row_count == 1 && operator_at(table, 0)->name == NO_TEXT)
        text_printf(out, "%s: no selected work has an operator; --group-by kernel lists its kernels\n",
                    profile_of(table)->title);
}

static int text_width(const struct table *table, const struct column *column)
{
    (void)column;
    return table->comparison ? 0 : 24;
}

/* One vendor's operator may launch two dispatches where another's launches one, so the calls alone would mislead. */
static int compared_drop_order(const struct column *column)
{
    return column->get == operator_instances ? 4 : 0;
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    const struct operator_rows *operators = table->result;
    bool has_operators = false;
    bool has_shapes = false;
    for (const struct operator_row *use = operators->list; use < operators->list + operators->count; use++) {
        has_operators |= use->name != NO_TEXT;
        has_shapes |= use->shapes != NO_TEXT;
    }
    summarise_launches(table, format, out);
    note_replays(table, "operators", table->contexts->replays.operator_count, out);
    if (has_operators && !has_shapes && grouping_of(table) == GROUPING_SHAPES)
        text_add(out, "These operators have no shapes; PyTorch records them with record_shapes=True.\n");
}

static void explain(const struct table *table, enum medium medium, struct text *out)
{
    if (medium == MEDIUM_FILE && table->contexts->replays.operator_count > 0)
        note_replays(table, "operators", table->contexts->replays.operator_count, out);
}

static const struct column columns[] = {
    {"operator", "Operator", QUANTITY_TEXT, 0, operator_name, COLUMN_KEY},
    {"shapes", "Input shapes", QUANTITY_TEXT, 3, operator_shapes, COLUMN_KEY},
    {"kernel", "Kernel", QUANTITY_TEXT, 0, operator_kernel, COLUMN_NAME | COLUMN_KEY | COLUMN_BY_SPELLING},
    {"elapsed", "Elapsed", QUANTITY_DURATION, 0, elapsed_cell, COLUMN_SORTS | COLUMN_SUM | COLUMN_FIGURE},
    {"elapsed_pct", "%", QUANTITY_PERCENT, 4, elapsed_share_cell, 0},
    {"total", "Total", QUANTITY_DURATION, 7, total_cell, COLUMN_SUM},
    {"calls", "Calls", QUANTITY_COUNT, 2, calls_cell, COLUMN_SUM},
    {"mean", "Mean", QUANTITY_DURATION, 5, mean_cell, COLUMN_AVERAGE},
    {"instances", "Instances", QUANTITY_COUNT, 2, operator_instances, COLUMN_SUM | COLUMN_LAST},
};

const struct view_type operators_view = {
    .name = "operators",
    .title = "Operators",
    .row_title = "Operator",
    .group = GROUP_TRACE,
    .tab = TAB_MODEL,
    .fed_by = HAS_OPERATORS,
    .binding = {'O', .help = "Operators and input shapes"},
    .traits = VIEW_NEEDS_HOST | VIEW_TAKES_SCOPE | VIEW_HAS_MANY_ROWS | VIEW_HAS_LONG_NAMES | VIEW_IS_BY_KERNEL |
              VIEW_HAS_GROUPINGS,
    .groupings = 1U << GROUPING_OPERATOR | 1U << GROUPING_SHAPES | 1U << GROUPING_KERNEL,
    COLUMNS(columns),
    .bar = elapsed_share_cell,
    .result_size = sizeof(struct operator_rows),
    .compute = compute,
    .release = release,
    .row = row_of,
    .summarise = summarise,
    .warn = warn,
    .explain = explain,
    .spell = spell_grouping,
    .hides = hides,
    .choose = choose,
    .looks = {.bar_drop_order = 3, .text_width = text_width, .hints = {{'F', NULL, "group", 1}}},
    .comparing = {.sorts_by = COLUMN_CHANGE, .keeps_keys = true, .drop_order = compared_drop_order},
};
