/* Each collective that could be matched across GPUs, and which of them arrived last. */
#include "views/communication.h"

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    const bool ok = ranks_compute(table->selection, progress, table->result, err);
    table->row_count = ranks_of(table)->collective_count;
    return ok;
}

/* A collective stands for its dispatch on the GPU that arrived last. */
static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct profile *profile = profile_of(table);
    const uint32_t last = ranks_of(table)->collectives[item].last;
    return row_of_dispatch(table, last,
                           tally_of_dispatch(dispatch_start(profile, last), dispatch_duration(profile, last)));
}

static struct cell collective_number(const struct table *table, const struct table_row *row)
{
    return cell_integer(ranks_of(table)->collectives[row->item].number);
}

static struct cell first_gpu(const struct table *table, const struct table_row *row)
{
    return gpu_cell(
        table,
        &(struct table_row){
            .gpu = profile_group_of(table->selection->profile, ranks_of(table)->collectives[row->item].first)->gpu});
}

static struct cell members(const struct table *table, const struct table_row *row)
{
    return cell_integer(ranks_of(table)->collectives[row->item].members);
}

static struct cell skew(const struct table *table, const struct table_row *row)
{
    return cell_integer(ranks_of(table)->collectives[row->item].skew);
}

static struct cell margin(const struct table *table, const struct table_row *row)
{
    return cell_integer(ranks_of(table)->collectives[row->item].margin);
}

static struct cell skew_share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(ranks_of(table)->collectives[row->item].skew, tally_span(&table->selection->all.tally));
}

static bool locate(const struct table *table, const struct table_row *row, struct row_place *out)
{
    const struct tally *last = &row->sums.tally;
    const int64_t first_start = dispatch_start(profile_of(table), ranks_of(table)->collectives[row->item].first);
    *out = (struct row_place){
        MIN(first_start, last->first_start), last->last_end, 0.75, last->first_start, row->index, ON_GPU};
    return true;
}

static const struct column columns[] = {
    {"number", "N", QUANTITY_ID, 2, collective_number, 0},
    {"kernel", "Kernel", QUANTITY_TEXT, 0, kernel_cell, COLUMN_NAME | COLUMN_KEY | COLUMN_BY_SPELLING},
    {"start", "Start", QUANTITY_INSTANT, IN_FILES, start_cell, 0},
    {"offset", "At", QUANTITY_INSTANT, 6, offset_cell, 0},
    {"gpus", "GPUs", QUANTITY_COUNT, 7, members, 0},
    {"first", "First", QUANTITY_TEXT, 3, first_gpu, 0},
    {"last", "Last", QUANTITY_TEXT, 0, gpu_cell, 0},
    {"skew", "Late by", QUANTITY_DURATION, 0, skew, COLUMN_SORTS | COLUMN_FIGURE},
    {"margin", "Margin", QUANTITY_DURATION, 5, margin, 0},
    {"duration", "Duration", QUANTITY_DURATION, 5, total_cell, 0},
    {"dispatch", "Dispatch", QUANTITY_ID, IN_FILES, dispatch_id_cell, 0},
};

const struct view_type collectives_view = {
    .name = "collectives",
    .title = "Collectives",
    .row_title = "Collective",
    .group = GROUP_TRACE,
    .tab = TAB_RANKS,
    .fed_by = HAS_STARTS | HAS_COMMUNICATION | HAS_SEVERAL_GPUS,
    .binding = {'C', .help = "Collectives: who is late"},
    .traits = VIEW_NEEDS_STARTS | VIEW_HAS_MANY_ROWS | VIEW_HAS_LONG_NAMES | VIEW_IS_BY_KERNEL | VIEW_ENTER_LOCATES,
    COLUMNS(columns),
    .bar = skew_share,
    .result_size = sizeof(struct ranks),
    .compute = compute,
    .release = release_ranks,
    .row = row_of,
    .summarise = summarise_communication,
    .warn = warn_of_matching,
    .locate = locate,
    .looks = {.bar_drop_order = 4},
};
