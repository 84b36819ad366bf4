/* GPU time by kernel. */
#include <stdlib.h>
#include <string.h>

#include "analysis/api_calls.h"
#include "analysis/medians.h"
#include "views/launches.h"
#include "views/limits.h"

struct result {
    struct limits limits;
    int64_t *doubled_medians;      /* by kernel; NULL unless they are wanted */
    struct launch_times *launches; /* likewise */
};

static bool is_listed(const struct table *table, uint32_t kernel)
{
    return table->selection->kernels[kernel].tally.calls > 0 &&
           scope_has_kernel(table->view.scope, table->selection->categories, kernel);
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct result *result = table->result;
    if (!table_list_items(table, profile_of(table)->kernel_count, is_listed, err) ||
        !limits_compute(table, progress, err))
        return false;
    list_idle_row(table);
    if (!view_wants(&table->view, COLUMN_COSTLY))
        return true;
    const struct host_index *index = view_wants(&table->view, COLUMN_NEEDS_HOST)
                                         ? profile_derive(profile_of(table), &host_index_derivation, NULL, err)
                                         : NULL;
    return (!view_wants(&table->view, COLUMN_NEEDS_HOST) ||
            (index && launch_times_compute(table->selection, index, progress, &result->launches, err))) &&
           medians_compute(table->selection, progress, &result->doubled_medians, err);
}

static void release(void *result)
{
    limits_free(result);
    free(((struct result *)result)->doubled_medians);
    free(((struct result *)result)->launches);
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct selection *selection = table->selection;
    if (item == IDLE_ROW)
        return idle_row(table);
    return (struct table_row){item, selection->categories->verdicts[item].category, item,
                              .sums = selection->kernels[item]};
}

static struct cell kernel_id(const struct table *table, const struct table_row *row)
{
    return unless_idle(row, profile_of(table)->kernels[row->kernel].id);
}

static struct cell shortest(const struct table *table, const struct table_row *row)
{
    (void)table;
    return tally_has_extremes(&row->sums.tally) ? cell_integer(row->sums.tally.shortest) : ABSENT_CELL;
}

static struct cell longest(const struct table *table, const struct table_row *row)
{
    (void)table;
    return tally_has_extremes(&row->sums.tally) ? cell_integer(row->sums.tally.longest) : ABSENT_CELL;
}

static struct cell median(const struct table *table, const struct table_row *row)
{
    const struct result *result = table->result;
    const int64_t doubled =
        result->doubled_medians && row->index != IDLE_ROW ? result->doubled_medians[row->kernel] : NO_VALUE;
    return doubled == NO_VALUE ? ABSENT_CELL : cell_mean(doubled, 2);
}

static struct cell total_share(const struct table *table, const struct table_row *row)
{
    return row->index == IDLE_ROW ? ABSENT_CELL : cell_ratio(row->sums.tally.total, table->selection->all.tally.total);
}

/* Empty where nothing is known. */
static const struct launch_times *times_of(const struct table *table, const struct table_row *row)
{
    static const struct launch_times unknown = {{0, 0, NO_VALUE, NO_VALUE, NO_VALUE, 0},
                                                {0, 0, NO_VALUE, NO_VALUE, NO_VALUE, 0}};
    const struct result *result = table->result;
    return result->launches && row->index != IDLE_ROW ? &result->launches[row->kernel] : &unknown;
}

static struct cell mean_call(const struct table *table, const struct table_row *row)
{
    return spread_mean(&times_of(table, row)->calls);
}

static struct cell median_call(const struct table *table, const struct table_row *row)
{
    return spread_median(&times_of(table, row)->calls);
}

static struct cell min_call(const struct table *table, const struct table_row *row)
{
    return cell_integer(times_of(table, row)->calls.shortest);
}

static struct cell max_call(const struct table *table, const struct table_row *row)
{
    return cell_integer(times_of(table, row)->calls.longest);
}

static struct cell mean_queued(const struct table *table, const struct table_row *row)
{
    return spread_mean(&times_of(table, row)->queued);
}

static struct cell median_queued(const struct table *table, const struct table_row *row)
{
    return spread_median(&times_of(table, row)->queued);
}

static struct cell min_queued(const struct table *table, const struct table_row *row)
{
    return cell_integer(times_of(table, row)->queued.shortest);
}

static struct cell max_queued(const struct table *table, const struct table_row *row)
{
    return cell_integer(times_of(table, row)->queued.longest);
}

static struct cell queued_calls(const struct table *table, const struct table_row *row)
{
    return times_of(table, row)->calls.count > 0 ? cell_integer(times_of(table, row)->queued.count) : ABSENT_CELL;
}

static bool hides(const struct table *table, const struct column *column, enum medium medium)
{
    /* Kernels that run alone have one time, not two. */
    if (medium == MEDIUM_SCREEN && shows_limits(table) && strcmp(column->id, "total") == 0)
        return true;
    return limits_hide(table, column, medium) ||
           (medium == MEDIUM_SCREEN && column->traits & COLUMN_COLORED && table->view.scope.kind != SCOPE_ALL);
}

/* Each run has its own kernel ids, so in a comparison the name has to do. */
static void choose(const struct table *table, const struct table_row *row, struct row_choice *out)
{
    choose_by_cell(table, row, table->comparison ? "kernel" : "id", table->comparison ? FILTER_REGEX : FILTER_KERNELS,
                   out);
}

#define OF_LAUNCHES (COLUMN_NEEDS_HOST | COLUMN_COSTLY)

static const struct column columns[] = {
    {"id", "Id", QUANTITY_ID, 4, kernel_id, 0},
    {"kernel", "Kernel", QUANTITY_TEXT, 0, kernel_cell, COLUMN_NAME | COLUMN_KEY | COLUMN_BY_SPELLING},
    {"category", "Category", QUANTITY_TEXT, 6, category_cell, COLUMN_LABEL | COLUMN_COLORED},
    {"elapsed", "Elapsed", QUANTITY_DURATION, 0, elapsed_cell, COLUMN_SORTS | COLUMN_SUM | COLUMN_FIGURE},
    {"elapsed_pct", "%", QUANTITY_PERCENT, 1, elapsed_share_cell, 0},
    {"total", "Total", QUANTITY_DURATION, 5, total_cell, COLUMN_SUM},
    {"calls", "Calls", QUANTITY_COUNT, 2, calls_cell, COLUMN_SUM},
    {"mean", "Mean", QUANTITY_DURATION, 3, mean_cell, COLUMN_AVERAGE},
    {"min", "Min", QUANTITY_DURATION, 8, shortest, 0},
    {"max", "Max", QUANTITY_DURATION, 7, longest, 0},
    {"median", "Median", QUANTITY_DURATION, IN_TEXT_FOR_AMD, median, COLUMN_AVERAGE | COLUMN_COSTLY},
    {"total_pct", "Total%", QUANTITY_PERCENT, IN_FILES, total_share, 0},
    {"mean_call", "Mean call", QUANTITY_DURATION, ON_REQUEST, mean_call, OF_LAUNCHES | COLUMN_AVERAGE},
    {"median_call", "Median call", QUANTITY_DURATION, ON_REQUEST, median_call, OF_LAUNCHES | COLUMN_AVERAGE},
    {"min_call", "Min call", QUANTITY_DURATION, ON_REQUEST, min_call, OF_LAUNCHES},
    {"max_call", "Max call", QUANTITY_DURATION, ON_REQUEST, max_call, OF_LAUNCHES},
    {"mean_queued", "Mean queued", QUANTITY_DURATION, ON_REQUEST, mean_queued, OF_LAUNCHES | COLUMN_AVERAGE},
    {"median_queued", "Median queued", QUANTITY_DURATION, ON_REQUEST, median_queued, OF_LAUNCHES | COLUMN_AVERAGE},
    {"min_queued", "Min queued", QUANTITY_DURATION, ON_REQUEST, min_queued, OF_LAUNCHES},
    {"max_queued", "Max queued", QUANTITY_DURATION, ON_REQUEST, max_queued, OF_LAUNCHES},
    {"queued_calls", "Queued", QUANTITY_COUNT, ON_REQUEST, queued_calls, OF_LAUNCHES | COLUMN_SUM},
    LIMIT_COLUMNS,
};

const struct view_type kernels_view = {
    .name = "kernels",
    .title = "Kernels",
    .row_title = "Kernel",
    .group = GROUP_MAIN,
    .binding = {.key = '2'},
    .traits = VIEW_IS_OF_SUMS | VIEW_TAKES_SCOPE | VIEW_HAS_MANY_ROWS | VIEW_HAS_LONG_NAMES | VIEW_IS_BY_KERNEL,
    COLUMNS(columns),
    .bar = elapsed_share_cell,
    .result_size = sizeof(struct result),
    .compute = compute,
    .release = release,
    .row = row_of,
    .hides = hides,
    .child = &dispatches_view,
    .row_scope = SCOPE_KERNEL,
    .choose = choose,
    .looks = {.bar_drop_order = 4, .is_dense = shows_limits},
    .comparing = {.sorts_by = COLUMN_CHANGE},
    .amd_ids = "0.1 0",
};
