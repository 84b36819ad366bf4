/* Collectives by kind and size, with their bandwidth as nccl-tests defines it. */
#include "analysis/bandwidth.h"
#include "names/collective_names.h"
#include "views/common.h"

static const struct bandwidth *bandwidth_of(const struct table *table)
{
    return table->result;
}

static const struct bandwidth_row *row_at(const struct table *table, uint32_t item)
{
    return &((const struct bandwidth_row *)bandwidth_of(table)->rows.items)[item];
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    const bool ok = bandwidth_compute(table->derived, table->selection, progress, table->result, err);
    table->row_count = bandwidth_of(table)->rows.keys.count;
    return ok;
}

static void release(void *result)
{
    bandwidth_free(result);
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct bandwidth_row *row = row_at(table, item);
    const int64_t key[] = {index_of_key(row->collective, strlen(row->collective)), row->group_size, row->bytes};
    return (struct table_row){index_of_key(key, sizeof key), selection_category_of(table->selection, row->slowest),
                              .sums = plain_sums(row->instances, row->total, row->total)};
}

static struct cell collective(const struct table *table, const struct table_row *row)
{
    return cell_of_words(row_at(table, row->item)->collective);
}

static struct cell group_size(const struct table *table, const struct table_row *row)
{
    return cell_integer(row_at(table, row->item)->group_size);
}

static struct cell bytes(const struct table *table, const struct table_row *row)
{
    return cell_integer(row_at(table, row->item)->bytes);
}

/* A byte per nanosecond is 1 GB/s. */
static struct cell algorithm_rate(const struct table *table, const struct table_row *row)
{
    const struct bandwidth_row *own = row_at(table, row->item);
    return cell_real((double)own->bytes * (double)own->instances / (double)own->total);
}

static struct cell bus_rate(const struct table *table, const struct table_row *row)
{
    const struct bandwidth_row *own = row_at(table, row->item);
    const enum collective_kind kind = collective_kind_of(own->collective);
    return cell_real(
        cell_number(algorithm_rate(table, row)) *
        collective_bus_factor(own->is_uneven && kind != COLLECTIVE_ONE_WAY ? COLLECTIVE_OTHER : kind, own->group_size));
}

static struct cell best_rate(const struct table *table, const struct table_row *row)
{
    return cell_real((double)row_at(table, row->item)->bytes / (double)row_at(table, row->item)->shortest);
}

static struct cell waiting(const struct table *table, const struct table_row *row)
{
    const struct bandwidth_row *own = row_at(table, row->item);
    return own->matched > 0 ? cell_integer(llround(own->waiting)) : ABSENT_CELL;
}

static struct cell note(const struct table *table, const struct table_row *row)
{
    const struct bandwidth_row *own = row_at(table, row->item);
    static const char *const notes[2][3] = {
        {NULL, "largest rank's", "lower bound"},
        {"group assumed", "group assumed; largest rank's", "group assumed; includes waiting"}};
    return cell_of_words(
        notes[own->is_assumed && own->group_size != NO_VALUE][own->matched < own->instances ? 2 : own->is_uneven]);
}

/* Of the kind that takes the most time. */
static void add_main_kind(const struct table *table, const struct format *format, struct text *out)
{
    const uint32_t count = bandwidth_of(table)->rows.keys.count;
    const struct bandwidth_row *longest = row_at(table, 0);
    struct bandwidth_row sum = {0};
    for (uint32_t item = 1; item < count; item++)
        longest = row_at(table, item)->total > longest->total ? row_at(table, item) : longest;
    double moved = 0;
    for (const struct bandwidth_row *row = row_at(table, 0); row < row_at(table, 0) + count; row++) {
        if (row->collective != longest->collective)
            continue;
        sum.instances += row->instances;
        sum.total += row->total;
        moved += (double)row->bytes * (double)row->instances;
    }
    if (moved < LARGEST_WHOLE && sum.total > 0)
        text_printf(out, "%s: %s in all move%s %s bytes at %s.\n", longest->collective,
                    number_count(sum.instances).text, sum.instances == 1 ? "s" : "", number_count(llround(moved)).text,
                    format_measure(moved / (double)sum.total, "GB/s", format).text);
}

static void note_doubts(const struct table *table, struct text *out)
{
    bool is_alone = false;
    bool is_assumed = false;
    for (uint32_t item = 0; item < bandwidth_of(table)->rows.keys.count; item++) {
        is_alone |= row_at(table, item)->matched < row_at(table, item)->instances;
        is_assumed |= row_at(table, item)->is_assumed && row_at(table, item)->group_size != NO_VALUE;
    }
    if (is_alone)
        text_add(out, "One rank's kernel includes its wait for the others, so its rates are lower bounds; Best is the "
                      "fastest instance. The folder of all ranks tells the two apart.\n");
    else if (bandwidth_of(table)->lacks_ranks)
        text_add(out, "Some ranks are missing, so a time may still include waiting for them.\n");
    if (is_assumed)
        text_add(out, "Where the trace names no group, it is taken to be the whole job.\n");
}

static void note_unsized(const struct table *table, struct text *out)
{
    const struct bandwidth *bandwidth = bandwidth_of(table);
    if (!bandwidth->has_category)
        text_add(out, "These rules have no category for communication.\n");
    else if (bandwidth->unsized_calls > 0 && table->row_count == 0)
        text_add(
            out,
            "This communication has no sizes. Recent PyTorch records them, and older with record_shapes=True; nsys "
            "has them in NCCL's NVTX ranges: in the report, or in an export with --include-blobs=true.\n");
    else if (bandwidth->unsized_calls > 0)
        text_printf(out, "%s kernel%s, with %s of the communication time, %s no size and no row.\n",
                    number_count(bandwidth->unsized_calls).text, bandwidth->unsized_calls == 1 ? "" : "s",
                    number_percent(bandwidth->unsized_total, bandwidth->total).text,
                    bandwidth->unsized_calls == 1 ? "has" : "have");
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    const struct bandwidth *bandwidth = bandwidth_of(table);
    const int64_t steps = MAX(table->step_count, 1);
    if (bandwidth->has_category && bandwidth->unsized_calls == 0 && table->row_count == 0)
        text_add(out, filter_is_empty(&table->selection->filter) ? "This run has no communication kernels.\n"
                                                                 : "No communication is selected.\n");
    if (bandwidth->transfer + bandwidth->waiting > 0)
        text_printf(out, "Added over the GPUs, collectives transfer for %s%s and wait for %s (%s).\n",
                    format_time(cell_ratio(bandwidth->transfer, steps), format).text, steps > 1 ? " a step" : "",
                    format_time(cell_ratio(bandwidth->waiting, steps), format).text,
                    number_percent(bandwidth->waiting, bandwidth->transfer + bandwidth->waiting).text);
    if (table->row_count > 0)
        add_main_kind(table, format, out);
    note_unsized(table, out);
    note_doubts(table, out);
}

static void explain(const struct table *table, enum medium medium, struct text *out)
{
    if (medium == MEDIUM_FILE)
        note_unsized(table, out);
}

static void warn(const struct table *table, struct text *out)
{
    text_add(out, text_string(&bandwidth_of(table)->warnings));
}

static bool hides(const struct table *table, const struct column *column, enum medium medium)
{
    return medium != MEDIUM_FILE && columns_share_stem(column->id, "wait") && profile_of(table)->gpu_count < 2;
}

/* A row stands for its slowest instance. */
static bool locate(const struct table *table, const struct table_row *row, struct row_place *out)
{
    const uint32_t slowest = row_at(table, row->item)->slowest;
    const int64_t start = dispatch_start(profile_of(table), slowest);
    *out = (struct row_place){start,    start + dispatch_duration(profile_of(table), slowest), 1, NO_VALUE, slowest,
                              ON_STREAM};
    return true;
}

static const char *sizes(const struct table *table, const struct table_row *row)
{
    return row_at(table, row->item)->sizes;
}

static int compared_drop_order(const struct column *column)
{
    return column->get == bus_rate ? 2 : 0;
}

static const struct column columns[] = {
    {"collective", "Collective", QUANTITY_TEXT, 0, collective, COLUMN_NAME | COLUMN_KEY},
    {"group_size", "Ranks", QUANTITY_COUNT, 3, group_size, COLUMN_LABEL},
    {"bytes", "Bytes", QUANTITY_COUNT, 0, bytes, COLUMN_LABEL},
    {"instances", "Count", QUANTITY_COUNT, 3, calls_cell, COLUMN_SUM},
    {"total", "Total", QUANTITY_DURATION, 0, total_cell, COLUMN_SORTS | COLUMN_SUM | COLUMN_FIGURE},
    {"algbw_gbps", "Alg GB/s", QUANTITY_REAL, 1, algorithm_rate, 0},
    {"busbw_gbps", "Bus GB/s", QUANTITY_REAL, 1, bus_rate, 0},
    {"best_gbps", "Best", QUANTITY_REAL, 4, best_rate, 0},
    {"wait", "Wait/GPU", QUANTITY_DURATION, 2, waiting, COLUMN_SUM},
    {"note", "Note", QUANTITY_TEXT, IN_FILES, note, COLUMN_REMARK},
};

const struct view_type bandwidth_view = {
    .name = "bandwidth",
    .title = "Bandwidth",
    .row_title = "Collective",
    .group = GROUP_TRACE,
    .tab = TAB_RANKS,
    .fed_by = HAS_STARTS | HAS_COMMUNICATION,
    .binding = {'J', .help = "Collectives: sizes and bandwidth"},
    .traits = VIEW_NEEDS_STARTS | VIEW_HAS_MANY_ROWS | VIEW_ENTER_LOCATES,
    .needs = &estimates_derivation,
    COLUMNS(columns),
    .result_size = sizeof(struct bandwidth),
    .compute = compute,
    .release = release,
    .row = row_of,
    .summarise = summarise,
    .warn = warn,
    .explain = explain,
    .hides = hides,
    .locate = locate,
    .looks = {.name_width = NAME_NO_WIDER_THAN_ITS_TEXT},
    .comparing = {.sorts_by = COLUMN_CHANGE,
                  .summarises_each_run = true,
                  .key = sizes,
                  .drop_order = compared_drop_order},
};
