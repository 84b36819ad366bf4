#include "table/table.h"

#include <stdlib.h>
#include <string.h>

#include "query/medians.h"
#include "table/comparison.h"
#include "table/counter_rows.h"
#include "table/trace_rows.h"

/* `item` is an index, or for dispatches a position in their list. */
static struct table_row row_of_item(const struct table *table, uint32_t item)
{
    const struct selection *selection = table->selection;
    const struct verdict *verdicts = selection->categories->verdicts;
    if (view_is_of_trace(table->view.kind))
        return trace_row(table, item);
    if (view_is_of_counters(table->view.kind))
        return counter_row(table, item);
    if (table->view.kind == VIEW_DISPATCHES) {
        const struct profile *profile = selection->profile;
        const struct listed_dispatch dispatch = dispatch_list_get(table->dispatches, item);
        const struct group *group = profile_group_of(profile, dispatch.row);
        const struct tally tally =
            tally_of_dispatch(selection_start(selection, dispatch.row), selection_duration(selection, dispatch.row));
        return (struct table_row){.index = dispatch.row,
                                  .category = verdicts[group->kernel].category,
                                  .kernel = group->kernel,
                                  .gpu = group->gpu,
                                  .sums = {tally, dispatch.elapsed},
                                  .item = item};
    }
    if (item == IDLE_ROW)
        return (struct table_row){.index = IDLE_ROW, .sums = {TALLY_EMPTY, table->idle}};
    if (table->view.kind == VIEW_CATEGORIES)
        return (struct table_row){.index = item, .category = item, .sums = selection->category_sums[item].sums};
    if (table->view.kind == VIEW_KERNELS)
        return (struct table_row){
            .index = item, .category = verdicts[item].category, .kernel = item, .sums = selection->kernels[item]};
    return (struct table_row){.index = item, .gpu = item, .sums = selection->gpus[item]};
}

struct table_row table_row(const struct table *table, size_t position)
{
    const uint32_t item = table->order ? table->order[position] : (uint32_t)position;
    return table->comparison ? comparison_row(table->comparison, item) : row_of_item(table, item);
}

static bool adds_up_over_steps(const struct table *table, const struct column *column)
{
    static const char *const ids[] = {"elapsed", "exposed", "total", "calls",        "instances", "span",
                                      "busy",    "idle",    "comm",  "exposed_comm", "late",      "waited"};
    const enum view_kind kind = table->view.kind;
    return kind != VIEW_DISPATCHES && kind != VIEW_STEPS && !view_is_of_counters(kind) &&
           string_index(ids, COUNT_OF(ids), column->id) < COUNT_OF(ids);
}

struct cell table_cell(const struct table *table, const struct table_row *row, size_t column)
{
    if (table->comparison)
        return comparison_cell(table->comparison, row->match, column);
    const struct column *definition = &table->layout->columns[column];
    const bool is_unknown = definition->quantity == QUANTITY_DURATION && !table->selection->profile->has_durations;
    const struct cell cell = is_unknown ? ABSENT_CELL : definition->get(table, row);
    if (table->step_count == 0 || cell.kind != CELL_INTEGER || !adds_up_over_steps(table, definition))
        return cell;
    return cell_mean(cell.integer, table->step_count);
}

struct cell table_cell_named(const struct table *table, const struct table_row *row, const char *id)
{
    size_t column = 0;
    return layout_find_column(table->layout, id, &column) ? table_cell(table, row, column) : ABSENT_CELL;
}

const char *table_text_named(const struct table *table, const struct table_row *row, const char *id)
{
    const char *text = table_cell_named(table, row, id).text;
    return text ? text : "";
}

double table_bar(const struct table *table, const struct table_row *row)
{
    return cell_number(table->layout->bar ? table->layout->bar(table, row) : ABSENT_CELL);
}

bool table_hides_column(const struct table *table, size_t column)
{
    /* A clock that counts from 1970 or from boot gives starts too long to read. */
    const int64_t latest_readable = 10000 * power_of_ten(time_unit_scale(TIME_S));
    const struct profile *profile = table->selection->profile;
    const char *id = table->layout->columns[column].id;
    const bool is_far = profile->has_starts && profile->starts[0] > latest_readable;
    return table->view.kind == VIEW_DISPATCHES && strcmp(id, is_far ? "start" : "offset") == 0;
}

static bool list_dispatches(struct table *table, const struct progress *progress, struct error *err)
{
    if (!dispatch_list_new(table->selection, table->view.scope, &table->dispatches, err))
        return false;
    table->row_count = table->dispatches->count;
    if (!view_is_slow(&table->view, table->selection->profile))
        return true; /* they are in order already */
    return dispatch_list_complete(table->dispatches, progress, err) && table_sort(table, progress, err);
}

static uint32_t candidate_count(const struct table *table)
{
    const struct profile *profile = table->selection->profile;
    if (table->view.kind == VIEW_CATEGORIES)
        return table->selection->categories->rules->category_count;
    if (table->view.kind == VIEW_KERNELS)
        return profile->kernel_count;
    return profile->is_summary ? 0 : profile->gpu_count;
}

static bool list_sums(struct table *table, const struct progress *progress, struct error *err)
{
    const struct view *view = &table->view;
    const uint32_t candidates = candidate_count(table);
    table->order = array_new((size_t)candidates + 1, sizeof *table->order);
    if (!table->order)
        return error_no_memory(err);
    if (view->shows_idle && view->kind != VIEW_GPUS && view->scope.kind == SCOPE_ALL)
        table->order[table->row_count++] = IDLE_ROW;
    for (uint32_t index = 0; index < candidates; index++) {
        const bool in_scope =
            view->kind != VIEW_KERNELS || scope_has_kernel(view->scope, table->selection->categories, index);
        if (in_scope && row_of_item(table, index).sums.tally.calls > 0)
            table->order[table->row_count++] = index;
    }
    return (!view_needs_medians(view) || medians_compute(table->selection, progress, &table->doubled_medians, err)) &&
           table_sort(table, progress, err);
}

static bool list_rows(struct table *table, const struct progress *progress, struct error *err)
{
    if (view_is_of_trace(table->view.kind))
        return trace_list(table, progress, err);
    if (view_is_of_counters(table->view.kind))
        return counter_list(table, progress, err);
    return table->view.kind == VIEW_DISPATCHES ? list_dispatches(table, progress, err)
                                               : list_sums(table, progress, err);
}

bool table_new(const struct selection *selection, const struct view *view, const struct progress *progress,
               struct table **out, struct error *err)
{
    struct table *table = malloc(sizeof *table);
    if (!table)
        return error_no_memory(err);
    const int64_t idle = view->shows_idle ? selection_idle(selection, view->wall_ns) : NO_VALUE;
    *table = (struct table){
        .selection = selection,
        .view = *view,
        .layout = view_layout(view->kind),
        .idle = idle,
        .whole = selection->all.elapsed + MAX(idle, 0),
        .step_count = view->per_step ? selection->steps.count : 0,
    };
    const bool ok = (!view_needs_origins(view) || profile_origins(selection->profile, NULL, &table->origins, err)) &&
                    list_rows(table, progress, err);
    if (ok)
        *out = table;
    else
        table_free(table);
    return ok;
}

void table_free(struct table *table)
{
    if (!table)
        return;
    dispatch_list_free(table->dispatches);
    free(table->doubled_medians);
    trace_rows_free(table);
    counter_rows_free(table);
    comparison_free(table->comparison);
    free(table->order);
    free(table);
}

size_t table_find_of_side(const struct table *table, uint32_t side, uint32_t index)
{
    if (!table->comparison)
        return table_find(table, index);
    size_t position = 0;
    for (struct table_row ours; position < table->row_count; position++) {
        const struct table_row row = table_row(table, position);
        if (table_row_of_side(table, &row, side, &ours) && ours.index == index)
            break;
    }
    return position;
}

size_t table_find(const struct table *table, uint32_t index)
{
    const size_t item = table->dispatches ? dispatch_list_find(table->dispatches, index) : index;
    if (table->dispatches && !table->order)
        return item;
    size_t position = 0;
    while (position < table->row_count &&
           (table->dispatches ? table->order[position] : table_row(table, position).index) != item)
        position++;
    return position;
}
