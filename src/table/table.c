#include "table/table.h"

#include <stdlib.h>

#include "base/radix.h"

enum { ROWS_PER_CANCEL_CHECK = 1 << 14 };

/* `item` is an index, or for dispatches a position in their list. */
static struct table_row row_of_item(const struct table *table, uint32_t item)
{
    const struct selection *selection = table->selection;
    const struct verdict *verdicts = selection->categories->verdicts;
    if (table->view.kind == VIEW_DISPATCHES) {
        const struct profile *profile = selection->profile;
        const struct listed_dispatch dispatch = dispatch_list_get(table->dispatches, item);
        const struct group *group = profile_group_of(profile, dispatch.row);
        const struct tally tally = tally_of_dispatch(profile->starts[dispatch.row], profile->durations[dispatch.row]);
        return (struct table_row){
            dispatch.row, verdicts[group->kernel].category, group->kernel, group->gpu, {tally, dispatch.elapsed}};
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
    return row_of_item(table, table->order ? table->order[position] : (uint32_t)position);
}

struct cell table_cell(const struct table *table, const struct table_row *row, size_t column)
{
    return table->layout->columns[column].get(table, row);
}

/* Rows start in name order, and the sort is stable, so names break ties. */
static bool sort_rows(struct table *table, const struct progress *progress, struct error *err)
{
    const size_t column = table->view.sort_column;
    const bool descending = column_sorts_descending(&table->layout->columns[column]) != table->view.reversed;
    uint64_t *keys = array_new_bulk(table->row_count, sizeof *keys);
    bool ok = keys || error_no_memory(err);
    for (size_t position = 0; ok && position < table->row_count; position++) {
        const struct table_row row = table_row(table, position);
        const struct cell cell = table_cell(table, &row, column);
        const uint64_t flip = descending ? UINT64_MAX : 0;
        keys[position] = cell.kind == CELL_ABSENT ? UINT64_MAX : cell_sort_key(cell) ^ flip;
        if (position % ROWS_PER_CANCEL_CHECK == 0 && progress_cancelled(progress))
            ok = error_cancelled(err);
    }
    ok = ok && radix_sort(keys, table->order, table->row_count, progress, err);
    free(keys);
    return ok;
}

bool view_is_slow(const struct view *view)
{
    const enum quantity quantity = view_layout(view->kind)->columns[view->sort_column].quantity;
    const bool in_own_order =
        view->sort_column == view_layout(view->kind)->default_sort || quantity == QUANTITY_INSTANT;
    return view->kind == VIEW_DISPATCHES && (view->reversed || !in_own_order);
}

static bool list_dispatches(struct table *table, const struct progress *progress, struct error *err)
{
    if (!dispatch_list_new(table->selection, table->view.scope, &table->dispatches, err))
        return false;
    table->row_count = table->dispatches->count;
    if (!view_is_slow(&table->view))
        return true;
    table->order = array_new_bulk(table->row_count, sizeof *table->order);
    if (!table->order)
        return error_no_memory(err);
    for (size_t position = 0; position < table->row_count; position++)
        table->order[position] = (uint32_t)position;
    return dispatch_list_complete(table->dispatches, progress, err) && sort_rows(table, progress, err);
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
    return sort_rows(table, progress, err);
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
    };
    const bool ok =
        view->kind == VIEW_DISPATCHES ? list_dispatches(table, progress, err) : list_sums(table, progress, err);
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
    free(table->order);
    free(table);
}

size_t table_find(const struct table *table, uint32_t index)
{
    const size_t item = table->dispatches ? dispatch_list_find(table->dispatches, index) : index;
    if (!table->order)
        return item;
    size_t position = 0;
    while (position < table->row_count && table->order[position] != item)
        position++;
    return position;
}

bool view_equal(const struct view *a, const struct view *b)
{
    return a->kind == b->kind && a->scope.kind == b->scope.kind && a->scope.index == b->scope.index &&
           a->sort_column == b->sort_column && a->reversed == b->reversed && a->shows_idle == b->shows_idle &&
           a->wall_ns == b->wall_ns;
}

void view_describe(const struct view *view, const struct selection *selection, struct text *out)
{
    static const char *const titles[VIEW_KIND_COUNT] = {"Categories", "Kernels", "Dispatches", "GPUs"};
    text_add(out, titles[view->kind]);
    if (view->scope.kind == SCOPE_CATEGORY)
        text_printf(out, " in %s", selection->categories->rules->categories[view->scope.index]);
    else if (view->scope.kind == SCOPE_KERNEL)
        text_printf(out, " of %s", selection->profile->kernels[view->scope.index].short_name);
}
