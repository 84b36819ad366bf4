/* GPU time by category of kernel. */
#include <stdio.h>

#include "views/common.h"

static bool has_work(const struct table *table, uint32_t category)
{
    return table->selection->category_sums[category].sums.tally.calls > 0;
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    (void)progress;
    if (!table_list_items(table, table->selection->categories->rules->category_count, has_work, err))
        return false;
    list_idle_row(table);
    return true;
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    if (item == IDLE_ROW)
        return idle_row(table);
    return (struct table_row){.index = item, .category = item, .sums = table->selection->category_sums[item].sums};
}

static struct cell category_exposed(const struct table *table, const struct table_row *row)
{
    /* Without start times there is no telling what ran alone. */
    if (row->index == IDLE_ROW || !profile_of(table)->has_starts)
        return ABSENT_CELL;
    return cell_integer(table->selection->category_sums[row->category].exposed);
}

static struct cell hidden_share(const struct table *table, const struct table_row *row)
{
    const struct cell exposed = category_exposed(table, row);
    return exposed.kind == CELL_ABSENT ? exposed : cell_ratio(row->sums.elapsed - exposed.integer, row->sums.elapsed);
}

static struct cell category_kernels(const struct table *table, const struct table_row *row)
{
    return unless_idle(row, table->selection->category_sums[row->category].kernel_count);
}

static void choose(const struct table *table, const struct table_row *row, struct row_choice *out)
{
    choose_by_cell(table, row, "category", FILTER_CATEGORIES, out);
}

static void describe(const struct table *table, const struct table_row *row, const struct format *format,
                     struct details *out)
{
    (void)format;
    const struct rules *rules = table->selection->categories->rules;
    details_add(out, NULL, "Rules%s", row->category == rules->fallback ? " (it also gets what no rule matches)" : "");
    for (const struct rule *rule = rules->list; rule < rules->list + rules->count; rule++) {
        char place[32];
        snprintf(place, sizeof place, "line %u", rule->line);
        if (rule->category == row->category)
            details_add(out, place, "%s", rule->expression);
    }
}

static const struct column columns[] = {
    {"category", "Category", QUANTITY_TEXT, 0, category_cell, COLUMN_NAME | COLUMN_KEY | COLUMN_COLORED},
    {"elapsed", "Elapsed", QUANTITY_DURATION, 0, elapsed_cell, COLUMN_SORTS | COLUMN_SUM | COLUMN_FIGURE},
    {"elapsed_pct", "%", QUANTITY_PERCENT, 1, elapsed_share_cell, 0},
    {"exposed", "Exposed", QUANTITY_DURATION, 2, category_exposed, COLUMN_SUM},
    {"total", "Total", QUANTITY_DURATION, 4, total_cell, COLUMN_SUM},
    {"calls", "Calls", QUANTITY_COUNT, 3, calls_cell, COLUMN_SUM},
    {"kernels", "Kernels", QUANTITY_COUNT, 5, category_kernels, 0},
};

const struct view_type categories_view = {
    .name = "categories",
    .title = "Categories",
    .row_title = "Category",
    .group = GROUP_MAIN,
    .binding = {'1', .help = "To that pane"},
    .traits = VIEW_IS_OF_SUMS,
    COLUMNS(columns),
    .bar = elapsed_share_cell,
    .shading = hidden_share,
    .compute = compute,
    .row = row_of,
    .child = &kernels_view,
    .row_scope = SCOPE_CATEGORY,
    .choose = choose,
    .describe = describe,
    .looks = {.bar_drop_order = 2},
    .comparing = {.sorts_by = COLUMN_CHANGE},
};
