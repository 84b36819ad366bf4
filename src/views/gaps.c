/* The times in which a GPU was idle, and why. The view's row limit is of the gaps of each GPU. */
#include <stdlib.h>
#include <string.h>

#include "analysis/gaps.h"
#include "analysis/tracks.h"
#include "host/range_labels.h"
#include "views/launches.h"

static const struct gap *gap_at(const struct table *table, uint32_t item)
{
    return &((const struct gaps *)table->result)->list[item];
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct gaps *gaps = table->result;
    const bool ok = gaps_compute(table->selection, table->view.row_limit, progress, gaps, err);
    table->row_count = gaps->count;
    return ok;
}

static void release(void *result)
{
    free(((struct gaps *)result)->list);
}

/* A gap has its own times, and stands for the dispatch that ends it. */
static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct gap *gap = gap_at(table, item);
    return row_of_dispatch(table, gap->after, tally_of_dispatch(gap->start, gap->duration));
}

static struct cell gap_before(const struct table *table, const struct table_row *row)
{
    return kernel_cell(
        table, &(struct table_row){
                   .kernel = profile_group_of(table->selection->profile, gap_at(table, row->item)->before)->kernel});
}

static struct cell gap_before_id(const struct table *table, const struct table_row *row)
{
    return cell_integer(profile_dispatch_id(table->selection->profile, gap_at(table, row->item)->before));
}

static struct cell gap_cause(const struct table *table, const struct table_row *row)
{
    const enum gap_cause cause = gap_at(table, row->item)->cause;
    return cell_text(gap_cause_name(cause), cause);
}

static struct cell gap_call(const struct table *table, const struct table_row *row)
{
    return context_text_cell(table, gap_at(table, row->item)->call);
}

/* From the start of the gap to that of the call: below 0 for work that was already queued. */
static struct cell gap_launched(const struct table *table, const struct table_row *row)
{
    const int64_t launched = table->contexts->of_dispatch[row->index].launched;
    return launched == NO_VALUE ? ABSENT_CELL : cell_integer(launched - row->sums.tally.first_start);
}

static struct cell gap_share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(row->sums.tally.total, tally_span(&table->selection->all.tally));
}

/* The largest first. */
static void add_causes(const struct gaps *gaps, int64_t idle, struct text *out)
{
    int64_t unlisted[GAP_CAUSE_COUNT];
    memcpy(unlisted, gaps->by_cause, sizeof unlisted);
    for (const char *mark = ":";; mark = ",") {
        enum gap_cause largest = 0;
        for (enum gap_cause cause = 1; cause < GAP_CAUSE_COUNT; cause++)
            largest = unlisted[cause] > unlisted[largest] ? cause : largest;
        if (unlisted[largest] <= 0)
            return;
        text_printf(out, "%s %s %s", mark, number_percent(unlisted[largest], idle).text, gap_cause_name(largest));
        unlisted[largest] = 0;
    }
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    const struct gaps *gaps = table->result;
    int64_t idle = 0;
    for (enum gap_cause cause = 0; cause < GAP_CAUSE_COUNT; cause++)
        idle += gaps->by_cause[cause];
    if (idle == 0) {
        text_printf(out, "No GPU is idle between its first and its last selected work%s.\n",
                    table->selection->uncut_bits ? ", within the time window" : "");
        return;
    }
    text_printf(out, "Idle for %s in %s gap%s", format_time(cell_integer(idle), format).text,
                number_count(gaps->whole_count).text, gaps->whole_count == 1 ? "" : "s");
    add_causes(gaps, idle, out);
    text_add(out, ".");
    if ((int64_t)gaps->count < gaps->whole_count)
        text_printf(out, " Listed: the %s longest of each GPU.", number_count((int64_t)table->view.row_limit).text);
    text_add(out, table->contexts->launched_count == 0
                      ? " Causes need launch calls, which this profile lacks.\n"
                      : " A gap counts whole under its main cause; the idle view splits it.\n");
}

static struct cell during(const struct table *table, const struct table_row *row)
{
    struct cell cell = cell_of_words(
        range_during_gap(table->derived, row->index, row->sums.tally.first_start, row->sums.tally.last_end));
    if (cell.kind != CELL_ABSENT)
        cell.brief = label_brief(cell.text);
    return cell;
}

static bool locate(const struct table *table, const struct table_row *row, struct row_place *out)
{
    (void)table;
    *out =
        (struct row_place){row->sums.tally.first_start, row->sums.tally.last_end, 0.75, NO_VALUE, row->index, ON_GPU};
    return true;
}

static void describe(const struct table *table, const struct table_row *row, const struct format *format,
                     struct details *out)
{
    describe_launch(table, row->index, "Work launched", format, out);
}

/* Two runs' kernels and causes just fit 80 columns, with the commonest cause whole. */
static int text_width(const struct table *table, const struct column *column)
{
    if (!table->comparison)
        return 0;
    return columns_share_stem(column->id, "cause") ? (int)strlen(gap_cause_name(GAP_LATE_LAUNCH)) : 12;
}

/* Gaps are paired only by their length, so their change says less than their cause and the work that ended them. */
enum { CHANGE_DROP_ORDER = 4 };

static int compared_drop_order(const struct column *column)
{
    if (column->drop_order == 0)
        return column->traits & COLUMN_NAME ? 2 : 1;
    return column->drop_order <= 2 ? CHANGE_DROP_ORDER + 1 : 0;
}

static const struct column columns[] = {
    {"gpu", "GPU", QUANTITY_TEXT, 2, gpu_cell, 0},
    {"start", "Start", QUANTITY_INSTANT, IN_FILES, start_cell, 0},
    {"duration", "Duration", QUANTITY_DURATION, 0, total_cell, COLUMN_SORTS | COLUMN_FIGURE},
    {"before", "Before", QUANTITY_TEXT, 1, gap_before, 0},
    {"after", "After", QUANTITY_TEXT, 0, kernel_cell, COLUMN_NAME},
    {"cause", "Cause", QUANTITY_TEXT, 0, gap_cause, 0},
    {"offset", "At", QUANTITY_INSTANT, 3, offset_cell, 0},
    {"launched", "Launched", QUANTITY_DURATION, IN_FILES, gap_launched, 0},
    {"call", "Call", QUANTITY_TEXT, IN_FILES, gap_call, 0},
    {"range", "Launched in", QUANTITY_TEXT, 5, dispatch_range_cell, 0},
    {"before_id", "Id before", QUANTITY_ID, IN_FILES, gap_before_id, 0},
    {"after_id", "Id after", QUANTITY_ID, IN_FILES, dispatch_id_cell, 0},
    {"during", "Host was in", QUANTITY_TEXT, 4, during, 0},
};

const struct view_type gaps_view = {
    .name = "gaps",
    .title = "Gaps",
    .row_title = "Gap",
    .group = GROUP_TRACE,
    .tab = TAB_HOST,
    .fed_by = HAS_STARTS,
    .binding = {'G', "Idle gaps and their causes", "gaps", 5},
    .traits = VIEW_NEEDS_STARTS | VIEW_ENTER_LOCATES,
    .needs = &host_index_derivation,
    COLUMNS(columns),
    .bar = gap_share,
    .result_size = sizeof(struct gaps),
    .compute = compute,
    .release = release,
    .row = row_of,
    .summarise = summarise,
    .choose = choose_gpu,
    .locate = locate,
    .describe = describe,
    .looks = {.bar_drop_order = 4, .is_colorless = true, .text_width = text_width},
    .comparing = {.summarises_each_run = true,
                  .change_drop_order = CHANGE_DROP_ORDER,
                  .drop_order = compared_drop_order},
};
