/* The calls of CUDA or HIP by name. As a tree, each opens to its longest calls, as many as the view's row limit. */
#include <math.h>
#include <string.h>

#include "analysis/api_calls.h"
#include "views/kept_sums.h"
#include "views/launches.h"

struct result {
    struct api_rows rows;
    bool is_borrowed;
    struct tree_items items;
};

static const struct result *result_of(const struct table *table)
{
    return table->result;
}

static const struct api_row *sums_at(const struct table *table, uint32_t item)
{
    return &result_of(table)->rows.list[result_of(table)->items.list[item].row];
}

/* NULL for the row of a name. */
static const struct instance *call_at(const struct table *table, uint32_t item)
{
    const uint32_t instance = result_of(table)->items.list[item].instance;
    return instance == NO_INSTANCE ? NULL : &sums_at(table, item)->longest.list[instance];
}

/* A launch is told by its kernel, and any other call by the one that was launched before it. */
static bool list_call(const struct table *table, struct result *result, struct tree_item item)
{
    const struct host_index *index = table->derived;
    const struct profile *profile = profile_of(table);
    const struct indexed_call *call = &index->calls[result->rows.list[item.row].longest.list[item.instance].place];
    if (call->around.last_launch == NO_DISPATCH)
        return tree_items_add(&result->items, item, "", "before any launch");
    return tree_items_add(&result->items, item, call->launches ? "" : "after ",
                          profile->kernels[profile_group_of(profile, call->around.last_launch)->kernel].short_name);
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct result *result = table->result;
    const struct host_index *index = table->derived;
    const bool is_tree = table->view.form == FORM_TREE;
    if (index->pruning.length > 0)
        return true;
    if (!table_api_sums(table, progress, &result->rows, &result->is_borrowed, err))
        return false;
    bool ok = true;
    for (uint32_t place = 0; ok && place < result->rows.count; place++) {
        const struct api_row *row = &result->rows.list[place];
        const uint32_t own = (uint32_t)result->items.count;
        ok = tree_items_add(&result->items, (struct tree_item){{.parent = NO_PARENT}, place, .instance = NO_INSTANCE},
                            "", index_text(index, row->name));
        for (uint32_t i = 0; ok && is_tree && i < row->longest.count; i++)
            ok = list_call(table, result, (struct tree_item){{.parent = own}, place, .instance = i});
    }
    table->row_count = result->items.count;
    return ok || error_no_memory(err);
}

static void release(void *context)
{
    struct result *result = context;
    if (!result->is_borrowed)
        api_rows_free(&result->rows);
    tree_items_free(&result->items);
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct instance *call = call_at(table, item);
    const uint32_t key[] = {sums_at(table, item)->name, call ? call->place : NO_CALL};
    return (struct table_row){index_of_key(key, sizeof key),
                              .sums = call ? (struct sums){tally_of_dispatch(call->start, call->weight), 0}
                                           : plain_sums(0, sums_at(table, item)->durations.total, 0)};
}

static struct tree_node node_of(const struct table *table, uint32_t item)
{
    return result_of(table)->items.list[item].node;
}

/* A figure that single calls do not have. */
static struct cell of_name(const struct table *table, const struct table_row *row, struct cell cell)
{
    return call_at(table, row->item) ? ABSENT_CELL : cell;
}

static struct cell name(const struct table *table, const struct table_row *row)
{
    struct cell cell = cell_of_words(index_text(table->derived, sums_at(table, row->item)->name));
    cell.brief = result_of(table)->items.list[row->item].label;
    return cell;
}

static struct cell kind(const struct table *table, const struct table_row *row)
{
    return of_name(table, row, cell_of_words(call_purpose(name(table, row).text)));
}

static struct cell count(const struct table *table, const struct table_row *row)
{
    return of_name(table, row, cell_integer(sums_at(table, row->item)->durations.count));
}

static struct cell total(const struct table *table, const struct table_row *row)
{
    return call_at(table, row->item) ? single_time(table, row->sums.tally.total) : cell_integer(row->sums.tally.total);
}

static struct cell mean(const struct table *table, const struct table_row *row)
{
    return of_name(table, row, spread_mean(&sums_at(table, row->item)->durations));
}

static struct cell median(const struct table *table, const struct table_row *row)
{
    return of_name(table, row, spread_median(&sums_at(table, row->item)->durations));
}

static struct cell shortest(const struct table *table, const struct table_row *row)
{
    return of_name(table, row, cell_integer(sums_at(table, row->item)->durations.shortest));
}

static struct cell longest(const struct table *table, const struct table_row *row)
{
    return of_name(table, row, cell_integer(sums_at(table, row->item)->durations.longest));
}

static struct cell gpu_idle(const struct table *table, const struct table_row *row)
{
    const struct instance *call = call_at(table, row->item);
    return call ? single_time(table, call->extra) : cell_integer(sums_at(table, row->item)->gpu_idle);
}

static struct cell share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(row->sums.tally.total, MAX(result_of(table)->rows.total, 0));
}

/* It shows the figure that the rows are in the order of. */
static struct cell bar(const struct table *table, const struct table_row *row)
{
    const size_t sorted = table->view.sort_column;
    const struct cell idle = gpu_idle(table, row);
    return sorted < table->layout->column_count && table->layout->columns[sorted].get == gpu_idle &&
                   idle.kind != CELL_ABSENT
               ? cell_ratio(idle.integer, MAX(result_of(table)->rows.total, 0))
               : share(table, row);
}

static struct cell deviation(const struct table *table, const struct table_row *row)
{
    const double value = sums_at(table, row->item)->durations.deviation;
    return of_name(table, row, cell_integer(value < LARGEST_WHOLE ? llround(value) : NO_VALUE));
}

static struct cell held_up(const struct table *table, const struct table_row *row)
{
    const struct host_index *index = table->derived;
    const struct instance *call = call_at(table, row->item);
    const struct api_row *sums = sums_at(table, row->item);
    if (call)
        return index->calls[call->place].waits_for_queue ? single_time(table, call->weight) : ABSENT_CELL;
    return sums->held_up_calls > 0 ? cell_integer(sums->held_up) : ABSENT_CELL;
}

static struct cell mean_queued(const struct table *table, const struct table_row *row)
{
    return of_name(table, row, cell_ratio(sums_at(table, row->item)->queued, sums_at(table, row->item)->queued_count));
}

static struct cell call_offset(const struct table *table, const struct table_row *row)
{
    return call_at(table, row->item) && profile_of(table)->dispatch_count > 0 ? offset_cell(table, row) : ABSENT_CELL;
}

static struct cell depth(const struct table *table, const struct table_row *row)
{
    return cell_integer(node_of(table, row->item).depth);
}

/* Only a tree has the last two columns. */
static bool hides(const struct table *table, const struct column *column, enum medium medium)
{
    (void)medium;
    return (table->view.form != FORM_TREE || table->comparison) &&
           (columns_share_stem(column->id, "offset") || columns_share_stem(column->id, "depth"));
}

/* The limit of the queue is CUDA's. Where calls at that depth are no slower than the others, they did not wait. */
static bool were_held_up(const struct api_row *row)
{
    const int64_t others = row->durations.count - row->held_up_calls;
    return row->held_up_calls > 0 && row->held_up != NO_VALUE && row->durations.total != NO_VALUE &&
           (others == 0 || row->held_up / row->held_up_calls / 2 > (row->durations.total - row->held_up) / others);
}

static void warn(const struct table *table, struct text *out)
{
    warn_of_pruning(table, table->derived, out);
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    const struct host_index *index = table->derived;
    const struct api_rows *rows = &result_of(table)->rows;
    note_pruning(index, "Its calls cannot be added up.", out);
    if (index->call_count == 0 && index->pruning.length == 0)
        text_add(out, "This profile has no API calls; " HOW_TO_RECORD_CALLS ".\n");
    if (rows->count > 0) {
        text_add(out, "A call costs the GPU its GPU idle time. One that waits for the GPU also empties its queue, "
                      "which the findings weigh.\n");
        note_added_idle(table, out);
    }
    for (const struct api_row *row = rows->list; row < rows->list + rows->count; row++) {
        if (were_held_up(row))
            text_printf(out,
                        "%s calls of %s found the GPU's queue full, and waited for room. Their %s, or %s of its time, "
                        "is no launch overhead.\n",
                        number_count(row->held_up_calls).text, index_text(index, row->name),
                        format_time(cell_integer(row->held_up), format).text,
                        number_percent(row->held_up, row->durations.total).text);
    }
}

/* A name stands for its longest call. */
static const struct instance *shown_call(const struct table *table, uint32_t item)
{
    return call_at(table, item) ? call_at(table, item) : sums_at(table, item)->longest.list;
}

static bool locate(const struct table *table, const struct table_row *row, struct row_place *out)
{
    const struct instance *call = shown_call(table, row->item);
    *out = (struct row_place){call->start, call->end, 1, NO_VALUE, NO_DISPATCH, ON_CALLS};
    out->dispatch = ((const struct host_index *)table->derived)->calls[call->place].around.last_launch;
    return true;
}

static void describe(const struct table *table, const struct table_row *row, const struct format *format,
                     struct details *out)
{
    const struct host_index *index = table->derived;
    const uint32_t place = shown_call(table, row->item)->place;
    const struct host_thread *thread = &index->contexts->threads[index_thread_of_call(index, place)].id;
    details_add(out, NULL, call_at(table, row->item) ? "This call" : "Its longest call");
    details_add(out, "Thread", "%lld of process %lld", (long long)thread->thread, (long long)thread->process);
    if (index->calls[place].launches)
        describe_launch(table, index->calls[place].around.last_launch, "Work launched", format, out);
}

static int text_width(const struct table *table, const struct column *column)
{
    return !table->comparison && column->traits & COLUMN_NAME ? 28 : 0;
}

static const struct column columns[] = {
    {"call", "Call", QUANTITY_TEXT, 0, name, COLUMN_NAME | COLUMN_KEY},
    {"kind", "Kind", QUANTITY_TEXT, 6, kind, COLUMN_LABEL | COLUMN_REMARK},
    {"count", "Count", QUANTITY_COUNT, 2, count, COLUMN_SUM | COLUMN_REMARK},
    {"total", "Total", QUANTITY_DURATION, 0, total, COLUMN_SORTS | COLUMN_SUM | COLUMN_FIGURE},
    {"mean", "Mean", QUANTITY_DURATION, 5, mean, COLUMN_AVERAGE | COLUMN_REMARK},
    {"median", "Median", QUANTITY_DURATION, 3, median, COLUMN_AVERAGE | COLUMN_REMARK},
    {"min", "Min", QUANTITY_DURATION, 8, shortest, COLUMN_REMARK},
    {"max", "Max", QUANTITY_DURATION, 7, longest, COLUMN_REMARK},
    {"gpu_idle", "GPU idle", QUANTITY_DURATION, 1, gpu_idle, COLUMN_SUM},
    {"total_pct", "Total%", QUANTITY_PERCENT, IN_FILES, share, 0},
    {"std_dev", "Std Dev", QUANTITY_DURATION, IN_FILES, deviation, 0},
    {"queue_full", "Queue full", QUANTITY_DURATION, 4, held_up, COLUMN_SUM | COLUMN_REMARK},
    {"mean_queued", "Mean queued", QUANTITY_DURATION, IN_FILES, mean_queued, COLUMN_AVERAGE},
    {"offset", "At", QUANTITY_INSTANT, 2, call_offset, COLUMN_REMARK},
    {"depth", "Depth", QUANTITY_ID, IN_FILES, depth, 0},
};

const struct view_type api_view = {
    .name = "api",
    .title = "API calls",
    .row_title = "Call",
    .group = GROUP_TRACE,
    .tab = TAB_HOST,
    .fed_by = HAS_CALLS,
    .binding = {'L', .help = "Launches and other API calls"},
    .traits = VIEW_TAKES_SCOPE | VIEW_HAS_FORMS | VIEW_SEARCHES | VIEW_HAS_MANY_ROWS | VIEW_HAS_LONG_NAMES |
              VIEW_ENTER_LOCATES,
    .needs = &host_index_derivation,
    COLUMNS(columns),
    .bar = bar,
    .result_size = sizeof(struct result),
    .compute = compute,
    .release = release,
    .row = row_of,
    .node = node_of,
    .summarise = summarise,
    .warn = warn,
    .hides = hides,
    .locate = locate,
    .describe = describe,
    .looks = {.bar_drop_order = 3, .is_colorless = true, .text_width = text_width},
    .comparing = {.sorts_by = COLUMN_CHANGE},
};
