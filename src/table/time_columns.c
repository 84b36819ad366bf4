#include "table/time_columns.h"

#include <math.h>
#include <string.h>

#include "profile/occupancy.h"
#include "table/table.h"
#include "table/trace_columns.h"

#define IDLE_CELL cell_text(IDLE_NAME, -1)

static const struct profile *profile_of(const struct table *table)
{
    return table->selection->profile;
}

/* The idle row has elapsed time and nothing else. */
static struct cell unless_idle(const struct table_row *row, int64_t value)
{
    return row->index == IDLE_ROW ? ABSENT_CELL : cell_integer(value);
}

struct cell elapsed_cell(const struct table *table, const struct table_row *row)
{
    (void)table;
    return cell_integer(row->sums.elapsed);
}

struct cell elapsed_share_cell(const struct table *table, const struct table_row *row)
{
    return cell_ratio(row->sums.elapsed, table->whole);
}

struct cell total_cell(const struct table *table, const struct table_row *row)
{
    (void)table;
    return unless_idle(row, row->sums.tally.total);
}

struct cell calls_cell(const struct table *table, const struct table_row *row)
{
    (void)table;
    return unless_idle(row, row->sums.tally.calls);
}

struct cell mean_cell(const struct table *table, const struct table_row *row)
{
    (void)table;
    return cell_ratio(row->sums.tally.total, row->sums.tally.calls);
}

static struct cell median(const struct table *table, const struct table_row *row)
{
    const int64_t doubled =
        table->doubled_medians && row->index != IDLE_ROW ? table->doubled_medians[row->kernel] : NO_VALUE;
    return doubled != NO_VALUE && doubled % 2 == 0 ? cell_integer(doubled / 2) : cell_ratio(doubled, 2);
}

static struct cell total_share(const struct table *table, const struct table_row *row)
{
    return row->index == IDLE_ROW ? ABSENT_CELL : cell_ratio(row->sums.tally.total, table->selection->all.tally.total);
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

static struct cell category_name(const struct table *table, const struct table_row *row)
{
    if (row->index == IDLE_ROW)
        return IDLE_CELL;
    return cell_text(table->selection->categories->rules->categories[row->category], row->category);
}

static struct cell category_exposed(const struct table *table, const struct table_row *row)
{
    /* Without start times there is no telling what ran alone. */
    if (row->index == IDLE_ROW || !profile_of(table)->has_starts)
        return ABSENT_CELL;
    return cell_integer(table->selection->category_sums[row->category].exposed);
}

static struct cell category_kernels(const struct table *table, const struct table_row *row)
{
    return unless_idle(row, table->selection->category_sums[row->category].kernel_count);
}

static struct cell kernel_id(const struct table *table, const struct table_row *row)
{
    return unless_idle(row, profile_of(table)->kernels[row->kernel].id);
}

struct cell kernel_cell(const struct table *table, const struct table_row *row)
{
    if (row->index == IDLE_ROW)
        return IDLE_CELL;
    const struct kernel *kernel = &profile_of(table)->kernels[row->kernel];
    struct cell cell = cell_text(kernel->name, row->kernel);
    cell.brief = kernel->short_name;
    return cell;
}

struct cell dispatch_id_cell(const struct table *table, const struct table_row *row)
{
    return cell_integer(profile_dispatch_id(profile_of(table), row->index));
}

static struct cell dispatch_stream(const struct table *table, const struct table_row *row)
{
    return cell_integer(profile_group_of(profile_of(table), row->index)->stream);
}

struct cell start_cell(const struct table *table, const struct table_row *row)
{
    return cell_integer(profile_of(table)->has_starts ? row->sums.tally.first_start : NO_VALUE);
}

/* From the run's first dispatch, as --from and --to count. */
struct cell offset_cell(const struct table *table, const struct table_row *row)
{
    const struct profile *profile = profile_of(table);
    return cell_integer(profile->has_starts ? row->sums.tally.first_start - profile->starts[0] : NO_VALUE);
}

static struct cell share_of_longest(const struct table *table, const struct table_row *row)
{
    const struct selection *selection = table->selection;
    const struct sums *peers =
        table->view.scope.kind == SCOPE_KERNEL ? &selection->kernels[row->kernel] : &selection->all;
    return cell_ratio(row->sums.tally.total, peers->tally.longest);
}

struct cell gpu_cell(const struct table *table, const struct table_row *row)
{
    return cell_text(profile_of(table)->gpus[row->gpu].label, row->gpu);
}

struct cell gpu_model_cell(const struct table *table, const struct table_row *row)
{
    const struct profile *profile = profile_of(table);
    const char *model = profile->gpus[row->gpu].model;
    int64_t rank = 0;
    for (uint32_t gpu = 0; model && gpu < profile->gpu_count; gpu++)
        rank += profile->gpus[gpu].model && strcmp(profile->gpus[gpu].model, model) < 0;
    struct cell cell = cell_text(model, rank);
    cell.brief = model ? gpu_short_model(model) : NULL;
    return cell;
}

struct cell rank_cell(const struct table *table, const struct table_row *row)
{
    return cell_integer(profile_of(table)->gpus[row->gpu].rank);
}

struct cell span_cell(const struct table *table, const struct table_row *row)
{
    return cell_integer(selection_gpu_span(table->selection, row->gpu));
}

struct cell idle_cell(const struct table *table, const struct table_row *row)
{
    return cell_integer(
        profile_of(table)->has_starts ? selection_gpu_span(table->selection, row->gpu) - row->sums.elapsed : NO_VALUE);
}

static struct cell busy_share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(row->sums.elapsed, MAX(selection_gpu_span(table->selection, row->gpu), 0));
}

static const struct launch *launch_of(const struct table *table, const struct table_row *row)
{
    return &profile_of(table)->launches[profile_of(table)->dispatch_launches[row->index]];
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

static const struct column category_columns[] = {
    {"category", "Category", QUANTITY_TEXT, 0, category_name},
    {"elapsed", "Elapsed", QUANTITY_DURATION, 0, elapsed_cell},
    {"elapsed_pct", "%", QUANTITY_PERCENT, 1, elapsed_share_cell},
    {"exposed", "Exposed", QUANTITY_DURATION, 2, category_exposed},
    {"total", "Total", QUANTITY_DURATION, 4, total_cell},
    {"calls", "Calls", QUANTITY_COUNT, 3, calls_cell},
    {"kernels", "Kernels", QUANTITY_COUNT, 5, category_kernels},
};

const struct view_layout categories_layout = {
    .name = "categories",
    .title = "Categories",
    .row_title = "Category",
    COLUMNS(category_columns),
    .name_column = 0,  /* category */
    .default_sort = 1, /* elapsed */
    .bar = elapsed_share_cell,
    .keys = " category ",
    .figure = "elapsed",
};

static const struct column kernel_columns[] = {
    {"id", "Id", QUANTITY_ID, 4, kernel_id},
    {"kernel", "Kernel", QUANTITY_TEXT, 0, kernel_cell},
    {"category", "Category", QUANTITY_TEXT, 6, category_name},
    {"elapsed", "Elapsed", QUANTITY_DURATION, 0, elapsed_cell},
    {"elapsed_pct", "%", QUANTITY_PERCENT, 1, elapsed_share_cell},
    {"total", "Total", QUANTITY_DURATION, 5, total_cell},
    {"calls", "Calls", QUANTITY_COUNT, 2, calls_cell},
    {"mean", "Mean", QUANTITY_DURATION, 3, mean_cell},
    {"min", "Min", QUANTITY_DURATION, 8, shortest},
    {"max", "Max", QUANTITY_DURATION, 7, longest},
    {"median", "Median", QUANTITY_DURATION, IN_TEXT_FOR_AMD, median},
    {"total_pct", "Total%", QUANTITY_PERCENT, IN_FILES, total_share},
};

const struct view_layout kernels_layout = {
    .name = "kernels",
    .title = "Kernels",
    .row_title = "Kernel",
    COLUMNS(kernel_columns),
    .name_column = 1,  /* kernel */
    .default_sort = 3, /* elapsed */
    .bar = elapsed_share_cell,
    .keys = " kernel ",
    .figure = "elapsed",
};

static const struct column dispatch_columns[] = {
    {"id", "Id", QUANTITY_ID, 0, dispatch_id_cell},
    {"kernel", "Kernel", QUANTITY_TEXT, 1, kernel_cell},
    {"category", "Category", QUANTITY_TEXT, 8, category_name},
    {"gpu", "GPU", QUANTITY_TEXT, 3, gpu_cell},
    {"stream", "Stream", QUANTITY_ID, 5, dispatch_stream},
    {"start", "Start", QUANTITY_INSTANT, 2, start_cell},
    {"duration", "Duration", QUANTITY_DURATION, 0, total_cell},
    {"elapsed", "Elapsed", QUANTITY_DURATION, 4, elapsed_cell},
    {"grid", "Grid", QUANTITY_TEXT, 6, grid},
    {"block", "Block", QUANTITY_TEXT, 7, block},
    {"registers", "Regs", QUANTITY_COUNT, 9, registers},
    {"shared_bytes", "Shared", QUANTITY_COUNT, 10, shared_bytes},
    {"occupancy_pct", "Occ%", QUANTITY_REAL, 7, occupancy},
    {"bytes", "Bytes", QUANTITY_COUNT, 6, bytes_moved},
    {"offset", "At", QUANTITY_INSTANT, 2, offset_cell},
    {"operator", "Operator", QUANTITY_TEXT, ON_REQUEST, dispatch_operator_cell},
    {"shapes", "Input shapes", QUANTITY_TEXT, ON_REQUEST, dispatch_shapes_cell},
    {"range", "Range", QUANTITY_TEXT, ON_REQUEST, dispatch_range_cell},
    {"step", "Step", QUANTITY_ID, ON_REQUEST, dispatch_step_cell},
};

const struct view_layout dispatches_layout = {
    .name = "dispatches",
    .title = "Dispatches",
    .row_title = "Dispatch",
    COLUMNS(dispatch_columns),
    .name_column = 1,  /* kernel */
    .default_sort = 0, /* id */
    .bar = share_of_longest,
    .keys = " kernel ",
    .figure = "duration",
};

static const struct column gpu_columns[] = {
    {"gpu", "GPU", QUANTITY_TEXT, 0, gpu_cell},        {"name", "Name", QUANTITY_TEXT, 3, gpu_model_cell},
    {"rank", "Rank", QUANTITY_ID, 6, rank_cell},       {"calls", "Calls", QUANTITY_COUNT, 4, calls_cell},
    {"span", "Span", QUANTITY_DURATION, 5, span_cell}, {"busy", "Busy", QUANTITY_DURATION, 0, elapsed_cell},
    {"idle", "Idle", QUANTITY_DURATION, 2, idle_cell}, {"busy_pct", "Busy%", QUANTITY_PERCENT, 1, busy_share},
};

const struct view_layout gpus_layout = {
    .name = "gpus",
    .title = "GPUs",
    .row_title = "GPU",
    COLUMNS(gpu_columns),
    .name_column = 1,  /* name */
    .default_sort = 0, /* gpu */
    .bar = busy_share,
    .keys = "",
    .figure = "busy",
};
