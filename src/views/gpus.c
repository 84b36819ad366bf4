/* How busy each GPU is. */
#include "views/common.h"

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    (void)progress;
    return list_gpus(table, err);
}

static struct cell busy_share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(row->sums.elapsed, MAX(selection_gpu_span(table->selection, row->gpu), 0));
}

static void describe(const struct table *table, const struct table_row *row, const struct format *format,
                     struct details *out)
{
    (void)format;
    const struct profile *profile = profile_of(table);
    enum { MOST_LISTED = 200 };
    struct text streams = {0};
    int64_t previous = NO_VALUE;
    for (int listed = 0; listed <= MOST_LISTED; listed++) {
        int64_t next = INT64_MAX;
        for (const struct group *group = profile->groups; group < profile->groups + profile->group_count; group++)
            next = group->gpu == row->gpu && group->stream > previous ? MIN(next, group->stream) : next;
        if (next == INT64_MAX)
            break;
        text_printf(&streams, "%s%s", listed > 0 ? ", " : "",
                    listed < MOST_LISTED ? number_scaled(next, 0, 0).text : "...");
        previous = next;
    }
    if (streams.length > 0)
        details_add(out, "All streams", "%s", streams.data);
    text_free(&streams);
}

static const struct column columns[] = {
    {"gpu", "GPU", QUANTITY_TEXT, 0, gpu_cell, COLUMN_SORTS},
    {"name", "Name", QUANTITY_TEXT, 3, gpu_model_cell, COLUMN_NAME},
    {"rank", "Rank", QUANTITY_ID, 6, rank_cell, 0},
    {"calls", "Calls", QUANTITY_COUNT, 4, calls_cell, COLUMN_SUM},
    {"span", "Span", QUANTITY_DURATION, 5, span_cell, COLUMN_SUM},
    {"busy", "Busy", QUANTITY_DURATION, 0, elapsed_cell, COLUMN_SUM | COLUMN_FIGURE},
    {"idle", "Idle", QUANTITY_DURATION, 2, idle_cell, COLUMN_SUM},
    {"busy_pct", "Busy%", QUANTITY_PERCENT, 1, busy_share, 0},
};

const struct view_type gpus_view = {
    .name = "gpus",
    .title = "GPUs",
    .row_title = "GPU",
    .group = GROUP_MAIN,
    .binding = {.key = '4'},
    .traits = VIEW_IS_OF_SUMS,
    COLUMNS(columns),
    .bar = busy_share,
    .compute = compute,
    .row = gpu_row,
    .lacks = summary_lacks,
    .choose = choose_gpu,
    .describe = describe,
    .looks = {.bar_drop_order = 4, .bar_is_absolute = true, .is_colorless = true},
    .comparing = {.pairs_ranks = true},
};
