/* Why the GPUs were idle. Flat, it has a row for each cause and detail. As a tree, a cause opens to its details and
 * each of those to its longest gaps, as many as the view's row limit. */
#include <stdio.h>
#include <string.h>

#include "analysis/idle.h"
#include "analysis/tracks.h"
#include "host/range_labels.h"
#include "views/kept_sums.h"
#include "views/launches.h"

#define NO_ROW UINT32_MAX

enum { USUAL_LATENCY_NS = 100000 }; /* far above the time from a launch to its start */

struct result {
    struct idle_rows rows;
    bool is_borrowed;
    struct tree_items items; /* that of a cause has the cause in place of an instance, and NO_ROW */
};

static const char *const meanings[IDLE_CAUSE_COUNT] = {"not launched yet", "in the launch call",
                                                       "launched, not started", "of unknown cause"};

static const struct result *result_of(const struct table *table)
{
    return table->result;
}

static const struct tree_item *item_at(const struct table *table, uint32_t item)
{
    return &result_of(table)->items.list[item];
}

/* NULL for the row of a cause. */
static const struct idle_row *detail_at(const struct table *table, uint32_t item)
{
    return item_at(table, item)->row == NO_ROW ? NULL : &result_of(table)->rows.list[item_at(table, item)->row];
}

static bool is_gap(const struct table *table, uint32_t item)
{
    return detail_at(table, item) && item_at(table, item)->instance != NO_INSTANCE;
}

/* The gap itself, or a detail's longest. NULL for the row of a cause. */
static const struct instance *gap_at(const struct table *table, uint32_t item)
{
    return detail_at(table, item)
               ? &detail_at(table, item)->longest.list[is_gap(table, item) ? item_at(table, item)->instance : 0]
               : NULL;
}

static enum idle_cause cause_at(const struct table *table, uint32_t item)
{
    return detail_at(table, item) ? detail_at(table, item)->cause : (enum idle_cause)item_at(table, item)->instance;
}

static bool list_detail(const struct table *table, struct result *result, uint32_t place, uint32_t parent)
{
    const struct idle_row *row = &result->rows.list[place];
    const struct profile *profile = profile_of(table);
    const uint32_t own = (uint32_t)result->items.count;
    const char *unnamed = row->cause == IDLE_QUEUED ? "no wait recorded" : meanings[row->cause];
    bool ok = tree_items_add(&result->items, (struct tree_item){{.parent = parent}, place, .instance = NO_INSTANCE}, "",
                             row->detail ? label_brief(row->detail) : unnamed);
    for (uint32_t i = 0; ok && parent != NO_PARENT && i < row->longest.count; i++)
        ok = tree_items_add(&result->items, (struct tree_item){{.parent = own}, place, .instance = i}, "until ",
                            profile->kernels[profile_group_of(profile, row->longest.list[i].place)->kernel].short_name);
    return ok;
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct result *result = table->result;
    const bool is_tree = table->view.form == FORM_TREE;
    if (!table_idle_sums(table, progress, &result->rows, &result->is_borrowed, err))
        return false;
    bool ok = true;
    for (enum idle_cause cause = 0; ok && cause < IDLE_CAUSE_COUNT; cause++) {
        const uint32_t parent = is_tree ? (uint32_t)result->items.count : NO_PARENT;
        const struct tree_node node = {NO_PARENT, .starts_open = result->rows.by_cause[cause] > result->rows.total / 3};
        char prefix[16];
        snprintf(prefix, sizeof prefix, "%s: ", idle_cause_name(cause));
        if (is_tree && result->rows.by_cause[cause] > 0)
            ok = tree_items_add(&result->items, (struct tree_item){node, NO_ROW, .instance = cause},
                                cause == IDLE_UNKNOWN ? "" : prefix,
                                cause == IDLE_UNKNOWN ? "unknown" : meanings[cause]);
        for (uint32_t place = 0; ok && place < result->rows.count; place++)
            ok = result->rows.list[place].cause != cause || list_detail(table, result, place, parent);
    }
    table->row_count = result->items.count;
    return ok || error_no_memory(err);
}

static void release(void *context)
{
    struct result *result = context;
    if (!result->is_borrowed)
        idle_rows_free(&result->rows);
    tree_items_free(&result->items);
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct idle_row *detail = detail_at(table, item);
    const struct instance *gap = gap_at(table, item);
    const uint64_t key[] = {cause_at(table, item),
                            !detail          ? 0
                            : detail->detail ? hash_bytes(detail->detail, strlen(detail->detail))
                                             : 1,
                            is_gap(table, item) ? gap->place : NO_DISPATCH};
    struct table_row row =
        gap ? row_of_dispatch(table, gap->place, tally_of_dispatch(gap->start, gap->end - gap->start))
            : (struct table_row){0};
    row.index = index_of_key(key, sizeof key);
    row.sums.elapsed = is_gap(table, item) ? gap->weight
                       : detail            ? detail->idle
                                           : result_of(table)->rows.by_cause[cause_at(table, item)];
    return row;
}

static struct tree_node node_of(const struct table *table, uint32_t item)
{
    return item_at(table, item)->node;
}

static struct cell cause(const struct table *table, const struct table_row *row)
{
    return cell_text(idle_cause_name(cause_at(table, row->item)), cause_at(table, row->item));
}

static struct cell detail(const struct table *table, const struct table_row *row)
{
    struct cell cell = detail_at(table, row->item) ? cell_of_words(detail_at(table, row->item)->detail) : ABSENT_CELL;
    cell.brief = item_at(table, row->item)->label;
    return cell;
}

static struct cell idle_time(const struct table *table, const struct table_row *row)
{
    return is_gap(table, row->item) ? single_time(table, row->sums.elapsed) : cell_integer(row->sums.elapsed);
}

static struct cell share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(row->sums.elapsed, result_of(table)->rows.total);
}

static struct cell gap_count(const struct table *table, const struct table_row *row)
{
    const struct idle_row *own = detail_at(table, row->item);
    return is_gap(table, row->item)
               ? ABSENT_CELL
               : cell_integer(own ? own->gaps : result_of(table)->rows.gaps_by_cause[cause_at(table, row->item)]);
}

static struct cell kind(const struct table *table, const struct table_row *row)
{
    return detail_at(table, row->item) && !is_gap(table, row->item) ? cell_of_words(detail_at(table, row->item)->kind)
                                                                    : ABSENT_CELL;
}

static struct cell longest(const struct table *table, const struct table_row *row)
{
    return gap_at(table, row->item) && !is_gap(table, row->item) ? cell_integer(gap_at(table, row->item)->weight)
                                                                 : ABSENT_CELL;
}

static struct cell gap_offset(const struct table *table, const struct table_row *row)
{
    return is_gap(table, row->item) ? offset_cell(table, row) : ABSENT_CELL;
}

static struct cell gap_gpu(const struct table *table, const struct table_row *row)
{
    return is_gap(table, row->item) ? gpu_cell(table, row) : ABSENT_CELL;
}

static struct cell depth(const struct table *table, const struct table_row *row)
{
    return cell_integer(item_at(table, row->item)->node.depth);
}

/* People read a tree's causes in its rows. Only a tree has the last three columns. */
static bool hides(const struct table *table, const struct column *column, enum medium medium)
{
    const bool is_tree = table->view.form == FORM_TREE && !table->comparison;
    if (strcmp(column->id, "cause") == 0)
        return is_tree && medium != MEDIUM_FILE;
    if (columns_share_stem(column->id, "gpu"))
        return !is_tree || (medium != MEDIUM_FILE && profile_of(table)->gpu_count == 1);
    return !is_tree && (columns_share_stem(column->id, "offset") || columns_share_stem(column->id, "depth"));
}

static void advise(const struct table *table, struct text *out)
{
    const struct idle_rows *rows = &result_of(table)->rows;
    const struct host_index *index = ((const struct activities *)table->derived)->index;
    int64_t in_os_calls = 0;
    for (const struct idle_row *row = rows->list; row < rows->list + rows->count; row++) {
        in_os_calls += row->kind && strcmp(row->kind, "os") == 0 ? row->idle : 0;
        if (row->idle <= rows->total / 3)
            continue;
        if (row->cause == IDLE_QUEUED && !row->detail && row->idle / row->gaps > USUAL_LATENCY_NS)
            text_add(out, "Work that waits so long after its launch is held by something that the file does not show: "
                          "another stream or process, or the profiler.\n");
        if (row->detail && strcmp(row->detail, NOTHING_RECORDED_NAME) == 0)
            text_add(out, "To see more of what the host did, put NVTX or ROCTx ranges around that code, or record it "
                          "with PyTorch's with_stack=True or nsys -t osrt.\n");
    }
    if (in_os_calls > rows->total / 3 && index->range_count > 0)
        text_add(out, "The ranges view says in which code the thread waited on the operating system.\n");
    note_pruning(index, "What the host was doing is unknown.", out);
}

static int64_t filtered_out(const struct idle_rows *rows)
{
    for (const struct idle_row *row = rows->list; row < rows->list + rows->count; row++) {
        if (row->cause == IDLE_UNKNOWN && strcmp(row->detail, FILTERED_OUT_NAME) == 0)
            return row->idle;
    }
    return 0;
}

/* A step's wait for its data lies before its first work, and so outside its span. */
static void add_edges(const struct table *table, const struct format *format, struct text *out)
{
    const struct idle_rows *rows = &result_of(table)->rows;
    const struct idle_rows *edges = rows->edges;
    if (!edges || edges->total <= (rows->total - filtered_out(rows)) / 20)
        return;
    const struct idle_row *most = edges->list;
    for (const struct idle_row *row = edges->list; row < edges->list + edges->count; row++)
        most = row->idle > most->idle ? row : most;
    text_printf(out, "Outside the span, the GPU waits a further %s%s: %s of it in %s.\n",
                format_time(cell_integer(edges->total), format).text,
                table->selection->uncut_bits ? " in the time window" : " for the first selected work",
                number_percent(most->idle, edges->total).text,
                most->detail ? label_brief(most->detail) : meanings[most->cause]);
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    const struct idle_rows *rows = &result_of(table)->rows;
    if (rows->total == 0) {
        text_add(out, "No GPU is idle between its first and its last selected work.\n");
        add_edges(table, format, out);
        return;
    }
    const int64_t hidden = filtered_out(rows);
    const int64_t idle = rows->total - hidden;
    const int64_t steps = MAX(table->step_count, 1);
    text_printf(out, "Idle for %s%s, or %s of the span", format_time(cell_mean(idle, steps), format).text,
                table->step_count > 0 ? " a step" : "", number_percent(idle, selection_span(table->selection)).text);
    const char *mark = ":";
    for (enum idle_cause each = 0; each < IDLE_CAUSE_COUNT; each++) {
        const int64_t time = rows->by_cause[each] - (each == IDLE_UNKNOWN ? hidden : 0);
        if (time > 0) {
            text_printf(out, "%s %s %s", mark, number_percent(time, idle).text, meanings[each]);
            mark = ";";
        }
    }
    text_add(out, ".\n");
    add_edges(table, format, out);
    if (hidden > 0)
        text_printf(out, "In a further %s, the GPU runs work that is filtered out.\n",
                    format_time(cell_mean(hidden, steps), format).text);
    if (table->contexts->launched_count == 0)
        text_add(out, "Causes need launch calls: " HOW_TO_RECORD_CALLS ".\n");
    advise(table, out);
}

static void warn(const struct table *table, struct text *out)
{
    warn_of_pruning(table, ((const struct activities *)table->derived)->index, out);
}

static bool locate(const struct table *table, const struct table_row *row, struct row_place *out)
{
    const struct instance *gap = gap_at(table, row->item);
    if (gap)
        *out = (struct row_place){gap->start, gap->end, 0.25, gap->extra, gap->place, ON_GPU};
    return gap != NULL;
}

static void describe(const struct table *table, const struct table_row *row, const struct format *format,
                     struct details *out)
{
    const struct instance *gap = gap_at(table, row->item);
    if (!gap)
        return;
    details_add(out, NULL, is_gap(table, row->item) ? "The whole gap" : "Its longest gap");
    details_add(out, "Duration", "%s", format_time(cell_integer(gap->end - gap->start), format).text);
    const char *range =
        range_during_gap(((const struct activities *)table->derived)->index, gap->place, gap->start, gap->end);
    if (range)
        details_add(out, "Host was in", "%s", range);
    details_add(out, "Ended by", "%s", profile_of(table)->kernels[row->kernel].short_name);
    describe_launch(table, gap->place, "Launched", format, out);
}

static int text_width(const struct table *table, const struct column *column)
{
    return !table->comparison && column->traits & COLUMN_NAME ? 40 : 0;
}

static const struct column columns[] = {
    {"cause", "Cause", QUANTITY_TEXT, 0, cause, COLUMN_KEY},
    {"detail", "Detail", QUANTITY_TEXT, 0, detail, COLUMN_NAME | COLUMN_KEY},
    {"idle", "Idle", QUANTITY_DURATION, 0, idle_time, COLUMN_SORTS | COLUMN_SUM | COLUMN_FIGURE},
    {"idle_pct", "%", QUANTITY_PERCENT, 1, share, 0},
    {"gaps", "Gaps", QUANTITY_COUNT, 3, gap_count, COLUMN_SUM | COLUMN_REMARK},
    {"kind", "Kind", QUANTITY_TEXT, 4, kind, COLUMN_LABEL | COLUMN_REMARK},
    {"longest", "Longest", QUANTITY_DURATION, 5, longest, COLUMN_REMARK},
    {"gpu", "GPU", QUANTITY_TEXT, 3, gap_gpu, COLUMN_REMARK},
    {"offset", "At", QUANTITY_INSTANT, 2, gap_offset, COLUMN_REMARK},
    {"depth", "Depth", QUANTITY_ID, IN_FILES, depth, 0},
};

const struct view_type idle_view = {
    .name = "idle",
    .title = "Idle time",
    .row_title = "Idle time",
    .group = GROUP_TRACE,
    .tab = TAB_HOST,
    .fed_by = HAS_STARTS,
    .binding = {'Y', "Why is the GPU idle?", "idle", 2},
    .traits = VIEW_NEEDS_STARTS | VIEW_HAS_FORMS | VIEW_SEARCHES | VIEW_HAS_MANY_ROWS | VIEW_HAS_LONG_NAMES |
              VIEW_ENTER_LOCATES,
    .needs = &activity_derivation,
    COLUMNS(columns),
    .bar = share,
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
    .looks = {.bar_drop_order = 3, .is_colorless = true, .name_width = NAME_WIDE, .text_width = text_width},
    .comparing = {.sorts_by = COLUMN_CHANGE},
};
