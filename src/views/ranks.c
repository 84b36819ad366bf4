/* Each GPU's communication, how much of it is exposed, and how often that GPU arrives last. */
#include "views/communication.h"

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    return ranks_compute(table->selection, progress, table->result, err) && list_gpus(table, err);
}

/* Without start times, nothing is known of overlap or of arrivals. */
static struct cell rank_figure(const struct table *table, int64_t value)
{
    return ranks_of(table)->has_category && table->selection->profile->has_starts ? cell_integer(value) : ABSENT_CELL;
}

static struct cell arrival_figure(const struct table *table, const struct table_row *row, int64_t value)
{
    return ranks_of(table)->gpus[row->gpu].collectives > 0 ? cell_integer(value) : ABSENT_CELL;
}

static struct cell communication(const struct table *table, const struct table_row *row)
{
    return ranks_of(table)->has_category ? cell_integer(ranks_of(table)->gpus[row->gpu].communication) : ABSENT_CELL;
}

static struct cell exposed(const struct table *table, const struct table_row *row)
{
    return rank_figure(table, ranks_of(table)->gpus[row->gpu].exposed);
}

static struct cell exposed_share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(exposed(table, row).kind == CELL_ABSENT ? NO_VALUE : ranks_of(table)->gpus[row->gpu].exposed,
                      ranks_of(table)->gpus[row->gpu].communication);
}

static struct cell collectives(const struct table *table, const struct table_row *row)
{
    return arrival_figure(table, row, ranks_of(table)->gpus[row->gpu].collectives);
}

static struct cell times_last(const struct table *table, const struct table_row *row)
{
    return arrival_figure(table, row, ranks_of(table)->gpus[row->gpu].last);
}

static struct cell share_last(const struct table *table, const struct table_row *row)
{
    return cell_ratio(ranks_of(table)->gpus[row->gpu].last, ranks_of(table)->gpus[row->gpu].collectives);
}

static struct cell late(const struct table *table, const struct table_row *row)
{
    return arrival_figure(table, row, ranks_of(table)->gpus[row->gpu].late);
}

static struct cell median_late(const struct table *table, const struct table_row *row)
{
    const struct rank_sums *sums = &ranks_of(table)->gpus[row->gpu];
    return sums->last > 0 ? cell_ratio(sums->middle_two_late, 2) : ABSENT_CELL;
}

static struct cell mean_late(const struct table *table, const struct table_row *row)
{
    return cell_ratio(ranks_of(table)->gpus[row->gpu].late, ranks_of(table)->gpus[row->gpu].last);
}

static struct cell waited(const struct table *table, const struct table_row *row)
{
    return arrival_figure(table, row, ranks_of(table)->gpus[row->gpu].waited);
}

static const struct column columns[] = {
    {"rank", "Rank", QUANTITY_ID, 7, rank_cell, 0},
    {"gpu", "GPU", QUANTITY_TEXT, 0, gpu_cell, COLUMN_NAME | COLUMN_SORTS},
    {"name", "Name", QUANTITY_TEXT, IN_FILES, gpu_model_cell, 0},
    {"calls", "Calls", QUANTITY_COUNT, IN_FILES, calls_cell, COLUMN_SUM},
    {"span", "Span", QUANTITY_DURATION, IN_FILES, span_cell, COLUMN_SUM},
    {"busy", "Busy", QUANTITY_DURATION, 3, elapsed_cell, COLUMN_SUM},
    {"idle", "Idle", QUANTITY_DURATION, 3, idle_cell, COLUMN_SUM},
    {"comm", "Comm", QUANTITY_DURATION, 1, communication, COLUMN_SUM},
    {"exposed_comm", "Exposed", QUANTITY_DURATION, 0, exposed, COLUMN_SUM | COLUMN_FIGURE},
    {"exposed_pct", "Exposed%", QUANTITY_PERCENT, 6, exposed_share, 0},
    {"collectives", "Collectives", QUANTITY_COUNT, 8, collectives, 0},
    {"last", "Last", QUANTITY_COUNT, 1, times_last, 0},
    {"last_pct", "Last%", QUANTITY_PERCENT, IN_FILES, share_last, 0},
    {"late", "Late sum", QUANTITY_DURATION, 2, late, COLUMN_SUM},
    {"waited", "Waited", QUANTITY_DURATION, 5, waited, COLUMN_SUM},
    {"mean_late", "Mean late", QUANTITY_DURATION, IN_FILES, mean_late, COLUMN_AVERAGE | COLUMN_LAST},
    {"median_late", "Median late", QUANTITY_DURATION, 4, median_late, COLUMN_AVERAGE | COLUMN_LAST},
};

const struct view_type ranks_view = {
    .name = "ranks",
    .title = "Ranks",
    .row_title = "Rank",
    .group = GROUP_TRACE,
    .tab = TAB_RANKS,
    .fed_by = HAS_STARTS | HAS_COMMUNICATION,
    .binding = {'K', "Ranks and communication", "ranks", 6},
    .traits = VIEW_NEEDS_STARTS,
    COLUMNS(columns),
    .bar = share_last,
    .result_size = sizeof(struct ranks),
    .compute = compute,
    .release = release_ranks,
    .row = gpu_row,
    .summarise = summarise_communication,
    .warn = warn_of_matching,
    .choose = choose_gpu,
    .looks = {.bar_drop_order = 4, .is_colorless = true},
    .comparing = {.pairs_ranks = true},
};
