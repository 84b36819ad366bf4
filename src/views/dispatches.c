/* Each selected dispatch. In time order, only the rows that are looked at are ever worked out. */
#include <math.h>
#include <string.h>

#include "analysis/api_calls.h"
#include "base/list.h"
#include "profile/occupancy.h"
#include "table/kept_order.h"
#include "views/launches.h"
#include "views/limits.h"
#include "views/origins.h"

struct result {
    struct limits limits;
    struct dispatch_list *list;     /* an item is a position in it */
    const struct host_index *index; /* NULL unless the columns of the launch call are wanted */
};

static struct dispatch_list *list_of(const struct table *table)
{
    return ((const struct result *)table->result)->list;
}

/* Dispatches start in time order, which is not always that of their ids. */
static const char *first_sort(const struct profile *profile)
{
    return profile->ids_are_shuffled ? "start" : NULL;
}

static bool is_in_order(const struct view *view, const struct profile *profile)
{
    return view->sort_column == OWN_ORDER ||
           (!view->reversed && (view->sort_column == view_default_sort(view->type, profile) ||
                                view->type->layout.columns[view->sort_column].quantity == QUANTITY_INSTANT));
}

/* Elapsed time depends on the other dispatches, and the limits on settings. */
static bool sorts_alike_under_filters(const struct view *view)
{
    const struct column *column = &view->type->layout.columns[view->sort_column];
    return column->get != elapsed_cell && column->get != speedup_cell &&
           !(column->traits & (COLUMN_LAST | COLUMN_EXTRAS));
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct result *result = table->result;
    if (!prepare_origins(table, err) || !limits_compute(table, progress, err) ||
        !dispatch_list_new(table->selection, table->view.scope, &result->list, err))
        return false;
    table->row_count = result->list->count;
    const bool wants_calls = view_wants(&table->view, COLUMN_COSTLY) && view_wants(&table->view, COLUMN_NEEDS_HOST);
    if (wants_calls && !(result->index = profile_derive(profile_of(table), &host_index_derivation, NULL, err)))
        return false;
    /* A comparison reads the later runs in the order of the first. */
    if (is_in_order(&table->view, profile_of(table)))
        return !table->view.is_compared || dispatch_list_complete(result->list, progress, err);
    if (table->view.kept_order && sorts_alike_under_filters(&table->view))
        return kept_order_sort(table->view.kept_order, table, result->list, progress, err);
    return dispatch_list_complete(result->list, progress, err);
}

static void release(void *result)
{
    limits_free(result);
    dispatch_list_free(((struct result *)result)->list);
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct selection *selection = table->selection;
    const struct listed_dispatch dispatch = dispatch_list_get(list_of(table), item);
    struct table_row row = row_of_dispatch(
        table, dispatch.row,
        tally_of_dispatch(selection_start(selection, dispatch.row), selection_duration(selection, dispatch.row)));
    row.sums.elapsed = dispatch.elapsed;
    return row;
}

static uint32_t kernel_of(const struct table *table, uint32_t item)
{
    return profile_group_of(profile_of(table), dispatch_list_get(list_of(table), item).row)->kernel;
}

static size_t find(const struct table *table, uint32_t index)
{
    return dispatch_list_find(list_of(table), index);
}

static struct cell dispatch_stream(const struct table *table, const struct table_row *row)
{
    return cell_integer(profile_group_of(profile_of(table), row->index)->stream);
}

static struct cell share_of_longest(const struct table *table, const struct table_row *row)
{
    const struct selection *selection = table->selection;
    const struct sums *peers =
        table->view.scope.kind == SCOPE_KERNEL ? &selection->kernels[row->kernel] : &selection->all;
    return cell_ratio(row->sums.tally.total, peers->tally.longest);
}

static const struct launch_config *launch_of(const struct table *table, const struct table_row *row)
{
    return &profile_of(table)->configs[dispatch_launch(profile_of(table), row->index)];
}

static struct cell extent_cell(const struct table *table, const struct extent *extent, uint32_t text)
{
    return extent_is_known(extent) ? cell_text(interner_key(&profile_of(table)->shape_texts, text),
                                               (int64_t)fmin(extent_size(extent), 9e18))
                                   : ABSENT_CELL;
}

static struct cell grid(const struct table *table, const struct table_row *row)
{
    return extent_cell(table, &launch_of(table, row)->shape.grid, launch_of(table, row)->grid_text);
}

static struct cell block(const struct table *table, const struct table_row *row)
{
    return extent_cell(table, &launch_of(table, row)->shape.block, launch_of(table, row)->block_text);
}

static struct cell registers(const struct table *table, const struct table_row *row)
{
    return cell_integer(launch_of(table, row)->shape.registers);
}

static struct cell shared_bytes(const struct table *table, const struct table_row *row)
{
    const struct shape *shape = &launch_of(table, row)->shape;
    int64_t sum = 0;
    const bool is_known = shape->static_shared >= 0 && shape->dynamic_shared >= 0 &&
                          !__builtin_add_overflow(shape->static_shared, shape->dynamic_shared, &sum);
    return cell_integer(is_known ? sum : NO_VALUE);
}

static struct cell occupancy(const struct table *table, const struct table_row *row)
{
    return cell_real(
        counters_number(&profile_of(table)->counters, COUNTER_OCCUPANCY, launch_of(table, row)->first_row));
}

static struct cell bytes_moved(const struct table *table, const struct table_row *row)
{
    return cell_integer(launch_of(table, row)->shape.bytes);
}

static const struct host_index *index_of(const struct table *table)
{
    return ((const struct result *)table->result)->index;
}

static struct cell call_name(const struct table *table, const struct table_row *row)
{
    const struct indexed_call *call = index_of(table) ? index_call_of(index_of(table), row->index) : NULL;
    return call ? cell_of_words(index_text(index_of(table), call->name)) : ABSENT_CELL;
}

static struct cell call_duration(const struct table *table, const struct table_row *row)
{
    const struct indexed_call *call = index_of(table) ? index_call_of(index_of(table), row->index) : NULL;
    return call ? cell_integer(call->end - call->start) : ABSENT_CELL;
}

static struct cell queued(const struct table *table, const struct table_row *row)
{
    return index_of(table) ? cell_integer(queued_time(profile_of(table), index_of(table), row->index)) : ABSENT_CELL;
}

/* Launches that run alone have no use for the columns of overlap. */
static bool gives_way_to_limits(const struct table *table, const struct column *column)
{
    const char *ids =
        profile_of(table)->gpu_count > 1 ? "stream start offset elapsed" : "gpu stream start offset elapsed";
    return shows_limits(table) && list_has(ids, " ", column->id, strlen(column->id));
}

/* A clock that counts from 1970 or from boot gives starts too long to read, so people then get the offset instead. */
static bool hides(const struct table *table, const struct column *column, enum medium medium)
{
    const int64_t latest_readable = 10000 * power_of_ten(time_unit_scale(TIME_S));
    const bool is_far = profile_of(table)->has_starts && profile_first_start(profile_of(table)) > latest_readable;
    const enum scope_kind scope = table->view.scope.kind;
    if (limits_hide(table, column, medium) || (medium == MEDIUM_SCREEN && gives_way_to_limits(table, column)))
        return true;
    if (medium == MEDIUM_SCREEN && !table->comparison && column->traits & COLUMN_COLORED)
        return scope != SCOPE_ALL;
    if (medium == MEDIUM_SCREEN && column->traits & COLUMN_NAME)
        return scope == SCOPE_KERNEL;
    if (columns_share_stem(column->id, "offset"))
        return !is_far || medium == MEDIUM_FILE || medium == MEDIUM_PAGE;
    return is_far && medium != MEDIUM_FILE && columns_share_stem(column->id, "start");
}

static void choose(const struct table *table, const struct table_row *row, struct row_choice *out)
{
    choose_by_cell(table, row, "id", FILTER_DISPATCHES, out);
}

static bool locate(const struct table *table, const struct table_row *row, struct row_place *out)
{
    (void)table;
    *out =
        (struct row_place){row->sums.tally.first_start, row->sums.tally.last_end, 4, NO_VALUE, row->index, ON_STREAM};
    return true;
}

static void describe(const struct table *table, const struct table_row *row, const struct format *format,
                     struct details *out)
{
    describe_origin(table, row->index, out);
    const struct host_index *index = profile_derived(profile_of(table), &host_index_derivation);
    const struct indexed_call *call = index ? index_call_of(index, row->index) : NULL;
    const int64_t wait = call ? queued_time(profile_of(table), index, row->index) : NO_VALUE;
    if (call)
        details_add(out, "Call", "%s, for %s%s", index_text(index, call->name),
                    format_time(cell_integer(call->end - call->start), format).text,
                    call->waits_for_queue ? ", at a full queue" : "");
    if (call)
        details_add(out, "Queued", "%s",
                    wait != NO_VALUE ? format_time(cell_integer(wait), format).text
                                     : "no: it began before its call returned");
    describe_launch(table, row->index, "Launched", format, out);
    describe_stacks(table, row->index, out);
}

static const struct column columns[] = {
    {"id", "Id", QUANTITY_ID, 0, dispatch_id_cell, COLUMN_SORTS},
    {"kernel", "Kernel", QUANTITY_TEXT, 1, kernel_cell, COLUMN_NAME | COLUMN_KEY | COLUMN_BY_SPELLING},
    {"category", "Category", QUANTITY_TEXT, 8, category_cell, COLUMN_COLORED},
    {"gpu", "GPU", QUANTITY_TEXT, 3, gpu_cell, 0},
    {"stream", "Stream", QUANTITY_ID, 5, dispatch_stream, 0},
    {"start", "Start", QUANTITY_INSTANT, 2, start_cell, 0},
    {"duration", "Duration", QUANTITY_DURATION, 0, total_cell, COLUMN_FIGURE},
    {"elapsed", "Elapsed", QUANTITY_DURATION, 4, elapsed_cell, 0},
    LIMIT_COLUMNS,
    {"grid", "Grid", QUANTITY_TEXT, 6, grid, 0},
    {"block", "Block", QUANTITY_TEXT, 7, block, 0},
    {"registers", "Regs", QUANTITY_COUNT, 9, registers, 0},
    {"shared_bytes", "Shared", QUANTITY_COUNT, 10, shared_bytes, 0},
    {"occupancy_pct", "Max occ%", QUANTITY_REAL, 7, occupancy, 0},
    {"bytes", "Bytes", QUANTITY_COUNT, 6, bytes_moved, 0},
    {"offset", "At", QUANTITY_INSTANT, 2, offset_cell, 0},
    {"operator", "Operator", QUANTITY_TEXT, ON_REQUEST, dispatch_operator_cell, COLUMN_NEEDS_HOST},
    {"shapes", "Input shapes", QUANTITY_TEXT, ON_REQUEST, dispatch_shapes_cell, COLUMN_NEEDS_HOST},
    {"range", "Range", QUANTITY_TEXT, ON_REQUEST, dispatch_range_cell, COLUMN_NEEDS_HOST},
    {"step", "Step", QUANTITY_ID, ON_REQUEST, dispatch_step_cell, COLUMN_NEEDS_HOST},
    {"call", "Call", QUANTITY_TEXT, ON_REQUEST, call_name, COLUMN_NEEDS_HOST | COLUMN_COSTLY},
    {"call_duration", "Call time", QUANTITY_DURATION, ON_REQUEST, call_duration, COLUMN_NEEDS_HOST | COLUMN_COSTLY},
    {"queued", "Queued", QUANTITY_DURATION, ON_REQUEST, queued, COLUMN_NEEDS_HOST | COLUMN_COSTLY},
    {"phase", "Phase", QUANTITY_TEXT, ON_REQUEST, dispatch_phase_cell, COLUMN_NEEDS_HOST | COLUMN_COSTLY},
    {"module", "Module", QUANTITY_TEXT, ON_REQUEST, dispatch_module_cell,
     COLUMN_NEEDS_HOST | COLUMN_COSTLY | COLUMN_NEEDS_STACKS},
};

const struct view_type dispatches_view = {
    .name = "dispatches",
    .title = "Dispatches",
    .row_title = "Dispatch",
    .group = GROUP_MAIN,
    .binding = {.key = '3'},
    .traits = VIEW_TAKES_SCOPE | VIEW_HAS_MANY_ROWS | VIEW_HAS_LONG_NAMES | VIEW_IS_BY_KERNEL,
    .gains = {&host_index_derivation, &python_stacks_derivation},
    COLUMNS(columns),
    .bar = share_of_longest,
    .result_size = sizeof(struct result),
    .compute = compute,
    .release = release,
    .row = row_of,
    .find = find,
    .is_in_order = is_in_order,
    .first_sort = first_sort,
    .lacks = summary_lacks,
    .hides = hides,
    .row_scope = SCOPE_DISPATCH,
    .choose = choose,
    .locate = locate,
    .describe = describe,
    .looks = {.bar_drop_order = 12,
              .bar_is_absolute = true,
              .has_slow_rows = true,
              .name_width = NAME_NARROW,
              .is_dense = shows_limits},
    .comparing = {.kernel_of = kernel_of},
    .amd_ids = "0.2 0",
};
