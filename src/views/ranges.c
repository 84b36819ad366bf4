/* GPU time by the host's ranges: a tree of them, or in the flat form a row for each name. */
#include <stdlib.h>
#include <string.h>

#include "views/kept_sums.h"
#include "views/launches.h"

struct result {
    struct range_rows rows;
    bool is_borrowed;
};

static const struct range_row *range_at(const struct table *table, uint32_t item)
{
    return &((const struct result *)table->result)->rows.list[item];
}

static int compare_labels(const void *first, const void *second, void *context)
{
    const struct table *table = context;
    return strcmp(index_text(table->derived, range_at(table, *(const uint32_t *)first)->label),
                  index_text(table->derived, range_at(table, *(const uint32_t *)second)->label));
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct result *result = table->result;
    if (!table_range_sums(table, progress, &result->rows, &result->is_borrowed, err) ||
        !table_list_items(table, (uint32_t)result->rows.count, NULL, err))
        return false;
    /* So that names break ties. */
    qsort_r(table->order, table->row_count, sizeof *table->order, compare_labels, table);
    return true;
}

static void release(void *context)
{
    struct result *result = context;
    if (!result->is_borrowed)
        range_rows_free(&result->rows);
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct range_row *range = range_at(table, item);
    return (struct table_row){range->path ? index_of_key(range->path, strlen(range->path)) : range->label,
                              range->sums.category,
                              .sums = plain_sums(range->sums.calls, range->sums.total, range->sums.elapsed)};
}

/* What holds a good part of the time starts open. */
static struct tree_node node_of(const struct table *table, uint32_t item)
{
    const struct range_row *range = range_at(table, item);
    return (struct tree_node){range->parent, range->depth, range->has_children, range->sums.elapsed > table->whole / 3};
}

static struct cell range_label(const struct table *table, const struct table_row *row)
{
    const struct range_row *range = range_at(table, row->item);
    struct cell cell = cell_of_words(index_text(table->derived, range->label));
    cell.brief = range->indented ? range->indented : cell.brief;
    return cell;
}

static struct cell range_instances(const struct table *table, const struct table_row *row)
{
    return range_at(table, row->item)->is_real ? cell_integer(range_at(table, row->item)->instances) : ABSENT_CELL;
}

static struct cell range_depth(const struct table *table, const struct table_row *row)
{
    return range_at(table, row->item)->path ? cell_integer(range_at(table, row->item)->depth) : ABSENT_CELL;
}

static struct cell range_path(const struct table *table, const struct table_row *row)
{
    return cell_of_words(range_at(table, row->item)->path);
}

static struct cell host_time(const struct table *table, const struct table_row *row)
{
    return cell_integer(range_at(table, row->item)->host);
}

static struct cell gpu_idle(const struct table *table, const struct table_row *row)
{
    return cell_integer(range_at(table, row->item)->gpu_idle);
}

static void warn(const struct table *table, struct text *out)
{
    warn_of_pruning(table, table->derived, out);
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    summarise_launches(table, format, out);
    if (table->contexts->node_count > FIRST_REAL_RANGE)
        note_added_idle(table, out);
    note_pruning(table->derived, "Host time is unknown.", out);
}

static void choose(const struct table *table, const struct table_row *row, struct row_choice *out)
{
    const struct range_row *range = range_at(table_of_run(table, row->run_index), row->item);
    if (range->sums.calls == 0)
        text_add(&out->problem, "It launches nothing to filter to. T shows it in the timeline, and v its figures");
    else
        choose_by_cell(table, row, range->path ? "path" : "range", range->path ? FILTER_RANGE_PATH : FILTER_RANGE, out);
}

/* The instance that holds the most idle time. */
static bool locate(const struct table *table, const struct table_row *row, struct row_place *out)
{
    const struct range_row *range = range_at(table, row->item);
    *out = (struct row_place){range->idlest_start, range->idlest_end, 0.25, NO_VALUE, NO_DISPATCH, ON_GPU};
    return range->idlest_start < range->idlest_end;
}

/* A range that launches nothing has no other figure that could change. */
static int compared_drop_order(const struct column *column)
{
    return column->get == gpu_idle ? 4 : 0;
}

static const struct column columns[] = {
    {"range", "Range", QUANTITY_TEXT, 0, range_label, COLUMN_NAME | COLUMN_KEY},
    {"instances", "Instances", QUANTITY_COUNT, 3, range_instances, COLUMN_SUM},
    {"calls", "Calls", QUANTITY_COUNT, 4, calls_cell, COLUMN_SUM},
    {"elapsed", "Elapsed", QUANTITY_DURATION, 0, elapsed_cell, COLUMN_SORTS | COLUMN_SUM | COLUMN_FIGURE},
    {"elapsed_pct", "%", QUANTITY_PERCENT, 1, elapsed_share_cell, 0},
    {"total", "Total", QUANTITY_DURATION, 5, total_cell, COLUMN_SUM},
    {"depth", "Depth", QUANTITY_ID, IN_FILES, range_depth, 0},
    {"path", "Path", QUANTITY_TEXT, IN_FILES, range_path, COLUMN_LABEL},
    {"host", "Host", QUANTITY_DURATION, 3, host_time, COLUMN_SUM},
    {"gpu_idle", "GPU idle", QUANTITY_DURATION, 2, gpu_idle, COLUMN_SUM},
};

const struct view_type ranges_view = {
    .name = "ranges",
    .title = "Ranges",
    .row_title = "Range",
    .group = GROUP_TRACE,
    .tab = TAB_MODEL,
    .fed_by = HAS_RANGES,
    .binding = {'H', "Host ranges, as a tree", "ranges", 3},
    .traits = VIEW_SEARCHES | VIEW_TAKES_SCOPE | VIEW_HAS_FORMS | VIEW_ENTER_CHOOSES | VIEW_HAS_MANY_ROWS |
              VIEW_HAS_LONG_NAMES,
    .needs = &host_index_derivation,
    COLUMNS(columns),
    .bar = elapsed_share_cell,
    .result_size = sizeof(struct result),
    .compute = compute,
    .release = release,
    .row = row_of,
    .node = node_of,
    .summarise = summarise,
    .warn = warn,
    .choose = choose,
    .locate = locate,
    .looks = {.bar_drop_order = 2, .name_width = NAME_WIDE},
    .comparing = {.sorts_by = COLUMN_CHANGE, .drop_order = compared_drop_order},
};
