#include "table/trace_columns.h"

#include "table/table.h"
#include "table/time_columns.h"

static struct cell text_of(const struct table *table, uint32_t text)
{
    return text == NO_TEXT ? ABSENT_CELL : cell_of_words(origins_text(table->origins, text));
}

static struct cell name_of_frame(const struct table *table, uint32_t frame)
{
    return frame == NO_PARENT || frame < FIRST_REAL_RANGE
               ? ABSENT_CELL
               : text_of(table, table->origins->nodes[table->origins->frames[frame].node].name);
}

struct cell dispatch_operator_cell(const struct table *table, const struct table_row *row)
{
    return table->origins ? name_of_frame(table, origins_operator(table->origins, row->index)) : ABSENT_CELL;
}

struct cell dispatch_shapes_cell(const struct table *table, const struct table_row *row)
{
    const uint32_t frame = table->origins ? origins_operator(table->origins, row->index) : NO_PARENT;
    return frame == NO_PARENT ? ABSENT_CELL : text_of(table, table->origins->frames[frame].shapes);
}

struct cell dispatch_range_cell(const struct table *table, const struct table_row *row)
{
    return table->origins ? name_of_frame(table, table->origins->of_dispatch[row->index].frame) : ABSENT_CELL;
}

struct cell dispatch_step_cell(const struct table *table, const struct table_row *row)
{
    const uint32_t step = table->origins ? table->origins->of_dispatch[row->index].step : NO_STEP;
    return step == NO_STEP ? ABSENT_CELL : cell_integer(table->origins->steps[step].number);
}

static struct cell range_label(const struct table *table, const struct table_row *row)
{
    const struct range_row *range = &table->ranges.list[row->item];
    struct cell cell = text_of(table, range->label);
    cell.brief = range->indented ? range->indented : cell.brief;
    return cell;
}

static struct cell range_instances(const struct table *table, const struct table_row *row)
{
    return table->ranges.list[row->item].is_real ? cell_integer(table->ranges.list[row->item].instances) : ABSENT_CELL;
}

static struct cell range_depth(const struct table *table, const struct table_row *row)
{
    return table->ranges.list[row->item].path ? cell_integer(table->ranges.list[row->item].depth) : ABSENT_CELL;
}

static struct cell range_path(const struct table *table, const struct table_row *row)
{
    return cell_of_words(table->ranges.list[row->item].path);
}

static struct cell operator_name(const struct table *table, const struct table_row *row)
{
    return text_of(table, table->operators.list[row->item].name);
}

static struct cell operator_shapes(const struct table *table, const struct table_row *row)
{
    return text_of(table, table->operators.list[row->item].shapes);
}

/* The last row is of the work in no step. */
static bool is_step(const struct table *table, const struct table_row *row)
{
    return row->item < table->origins->step_count;
}

static struct cell step_number(const struct table *table, const struct table_row *row)
{
    return is_step(table, row) ? cell_integer(table->origins->steps[row->item].number) : ABSENT_CELL;
}

static struct cell step_note(const struct table *table, const struct table_row *row)
{
    if (!is_step(table, row))
        return cell_of_words("in no step");
    return table->steps[row->item].lost == 0
               ? ABSENT_CELL
               : cell_of_words(row->sums.tally.calls > 0 ? "some work not recorded" : "work not recorded");
}

static struct cell step_wall(const struct table *table, const struct table_row *row)
{
    return is_step(table, row) ? cell_integer(table->steps[row->item].wall) : ABSENT_CELL;
}

/* Of a step whose work was all lost, nothing is known but its range. */
static struct cell step_figure(const struct table_row *row, int64_t value)
{
    return row->sums.tally.calls > 0 ? cell_integer(value) : ABSENT_CELL;
}

static struct cell step_calls(const struct table *table, const struct table_row *row)
{
    (void)table;
    return step_figure(row, row->sums.tally.calls);
}

static struct cell step_busy(const struct table *table, const struct table_row *row)
{
    return step_figure(row, table->steps[row->item].busy);
}

static struct cell step_total(const struct table *table, const struct table_row *row)
{
    return step_figure(row, table->steps[row->item].total);
}

static struct cell step_span(const struct table *table, const struct table_row *row)
{
    return is_step(table, row) ? step_figure(row, table->steps[row->item].span) : ABSENT_CELL;
}

static struct cell step_idle(const struct table *table, const struct table_row *row)
{
    return is_step(table, row) ? step_figure(row, table->steps[row->item].span - row->sums.elapsed) : ABSENT_CELL;
}

static struct cell step_busy_share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(row->sums.elapsed, is_step(table, row) ? table->steps[row->item].span : 0);
}

static struct cell lane_stream(const struct table *table, const struct table_row *row)
{
    return cell_integer(table->timeline.lanes[row->item].stream);
}

static struct cell lane_kind(const struct table *table, const struct table_row *row)
{
    return cell_of_words(table->timeline.lanes[row->item].is_stream ? "stream" : "GPU");
}

static struct cell gap_before(const struct table *table, const struct table_row *row)
{
    return kernel_cell(
        table, &(struct table_row){
                   .kernel = profile_group_of(table->selection->profile, table->gaps.list[row->item].before)->kernel});
}

static struct cell gap_before_id(const struct table *table, const struct table_row *row)
{
    return cell_integer(profile_dispatch_id(table->selection->profile, table->gaps.list[row->item].before));
}

static struct cell gap_cause(const struct table *table, const struct table_row *row)
{
    const enum gap_cause cause = table->gaps.list[row->item].cause;
    return cell_text(gap_cause_name(cause), cause);
}

static struct cell gap_call(const struct table *table, const struct table_row *row)
{
    return text_of(table, table->gaps.list[row->item].call);
}

/* From the start of the gap to that of the call: below 0 for work that was already queued. */
static struct cell gap_launched(const struct table *table, const struct table_row *row)
{
    const int64_t launched = table->origins->of_dispatch[row->index].launched;
    return launched == NO_VALUE ? ABSENT_CELL : cell_integer(launched - row->sums.tally.first_start);
}

static struct cell gap_share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(row->sums.tally.total, tally_span(&table->selection->all.tally));
}

/* Without start times, nothing is known of overlap or of arrivals. */
static struct cell rank_figure(const struct table *table, int64_t value)
{
    return table->ranks.has_category && table->selection->profile->has_starts ? cell_integer(value) : ABSENT_CELL;
}

static struct cell arrival_figure(const struct table *table, const struct table_row *row, int64_t value)
{
    return table->ranks.gpus[row->gpu].collectives > 0 ? cell_integer(value) : ABSENT_CELL;
}

static struct cell communication(const struct table *table, const struct table_row *row)
{
    return table->ranks.has_category ? cell_integer(table->ranks.gpus[row->gpu].communication) : ABSENT_CELL;
}

static struct cell exposed(const struct table *table, const struct table_row *row)
{
    return rank_figure(table, table->ranks.gpus[row->gpu].exposed);
}

static struct cell exposed_share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(exposed(table, row).kind == CELL_ABSENT ? NO_VALUE : table->ranks.gpus[row->gpu].exposed,
                      table->ranks.gpus[row->gpu].communication);
}

static struct cell collectives(const struct table *table, const struct table_row *row)
{
    return arrival_figure(table, row, table->ranks.gpus[row->gpu].collectives);
}

static struct cell times_last(const struct table *table, const struct table_row *row)
{
    return arrival_figure(table, row, table->ranks.gpus[row->gpu].last);
}

static struct cell share_last(const struct table *table, const struct table_row *row)
{
    return cell_ratio(table->ranks.gpus[row->gpu].last, table->ranks.gpus[row->gpu].collectives);
}

static struct cell late(const struct table *table, const struct table_row *row)
{
    return arrival_figure(table, row, table->ranks.gpus[row->gpu].late);
}

static struct cell median_late(const struct table *table, const struct table_row *row)
{
    const struct rank_sums *sums = &table->ranks.gpus[row->gpu];
    return sums->last > 0 ? cell_ratio(sums->middle_two_late, 2) : ABSENT_CELL;
}

static struct cell mean_late(const struct table *table, const struct table_row *row)
{
    return cell_ratio(table->ranks.gpus[row->gpu].late, table->ranks.gpus[row->gpu].last);
}

static struct cell waited(const struct table *table, const struct table_row *row)
{
    return arrival_figure(table, row, table->ranks.gpus[row->gpu].waited);
}

static struct cell collective_number(const struct table *table, const struct table_row *row)
{
    return cell_integer(table->ranks.collectives[row->item].number);
}

static struct cell first_gpu(const struct table *table, const struct table_row *row)
{
    return gpu_cell(
        table, &(struct table_row){
                   .gpu = profile_group_of(table->selection->profile, table->ranks.collectives[row->item].first)->gpu});
}

static struct cell members(const struct table *table, const struct table_row *row)
{
    return cell_integer(table->ranks.collectives[row->item].members);
}

static struct cell skew(const struct table *table, const struct table_row *row)
{
    return cell_integer(table->ranks.collectives[row->item].skew);
}

static struct cell margin(const struct table *table, const struct table_row *row)
{
    return cell_integer(table->ranks.collectives[row->item].margin);
}

static struct cell skew_share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(table->ranks.collectives[row->item].skew, tally_span(&table->selection->all.tally));
}

static const struct column range_columns[] = {
    {"range", "Range", QUANTITY_TEXT, 0, range_label},
    {"instances", "Instances", QUANTITY_COUNT, 3, range_instances},
    {"calls", "Calls", QUANTITY_COUNT, 4, calls_cell},
    {"elapsed", "Elapsed", QUANTITY_DURATION, 0, elapsed_cell},
    {"elapsed_pct", "%", QUANTITY_PERCENT, 1, elapsed_share_cell},
    {"total", "Total", QUANTITY_DURATION, 5, total_cell},
    {"depth", "Depth", QUANTITY_ID, IN_FILES, range_depth},
    {"path", "Path", QUANTITY_TEXT, IN_FILES, range_path},
};

const struct view_layout ranges_layout = {
    .name = "ranges",
    .title = "Ranges",
    .row_title = "Range",
    COLUMNS(range_columns),
    .name_column = 0,  /* range */
    .default_sort = 3, /* elapsed */
    .bar = elapsed_share_cell,
    .keys = " range ",
    .figure = "elapsed",
};

static const struct column operator_columns[] = {
    {"operator", "Operator", QUANTITY_TEXT, 0, operator_name},
    {"shapes", "Input shapes", QUANTITY_TEXT, 3, operator_shapes},
    {"kernel", "Kernel", QUANTITY_TEXT, 0, kernel_cell},
    {"elapsed", "Elapsed", QUANTITY_DURATION, 0, elapsed_cell},
    {"elapsed_pct", "%", QUANTITY_PERCENT, 4, elapsed_share_cell},
    {"total", "Total", QUANTITY_DURATION, 7, total_cell},
    {"calls", "Calls", QUANTITY_COUNT, 2, calls_cell},
    {"mean", "Mean", QUANTITY_DURATION, 5, mean_cell},
};

const struct view_layout operators_layout = {
    .name = "operators",
    .title = "Operators",
    .row_title = "Operator",
    COLUMNS(operator_columns),
    .name_column = 2,  /* kernel */
    .default_sort = 3, /* elapsed */
    .bar = elapsed_share_cell,
    .keys = " operator shapes kernel ",
    .figure = "elapsed",
};

static const struct column step_columns[] = {
    {"step", "Step", QUANTITY_ID, 0, step_number},        {"offset", "At", QUANTITY_INSTANT, 5, offset_cell},
    {"wall", "Wall", QUANTITY_DURATION, 0, step_wall},    {"calls", "Calls", QUANTITY_COUNT, 4, step_calls},
    {"span", "Span", QUANTITY_DURATION, 5, step_span},    {"busy", "Busy", QUANTITY_DURATION, 0, step_busy},
    {"idle", "Idle", QUANTITY_DURATION, 2, step_idle},    {"busy_pct", "Busy%", QUANTITY_PERCENT, 3, step_busy_share},
    {"total", "Total", QUANTITY_DURATION, 6, step_total}, {"note", "", QUANTITY_TEXT, 1, step_note},
};

const struct view_layout steps_layout = {
    .name = "steps",
    .title = "Steps",
    .row_title = "Step",
    COLUMNS(step_columns),
    .name_column = 9,  /* note */
    .default_sort = 0, /* step */
    .bar = elapsed_share_cell,
    .keys = " note ",
    .last_in_files = " wall busy_delta_pct ",
    .figure = "wall",
};

static const struct column lane_columns[] = {
    {"lane", "Lane", QUANTITY_TEXT, 0, lane_kind},        {"gpu", "GPU", QUANTITY_TEXT, 0, gpu_cell},
    {"stream", "Stream", QUANTITY_ID, 0, lane_stream},    {"calls", "Calls", QUANTITY_COUNT, 1, calls_cell},
    {"busy", "Busy", QUANTITY_DURATION, 0, elapsed_cell},
};

const struct view_layout timeline_layout = {
    .name = "timeline",
    .title = "Timeline",
    .row_title = "Lane",
    COLUMNS(lane_columns),
    .name_column = 0, /* lane */
    .default_sort = OWN_ORDER,
    .keys = " lane ",
    .figure = "busy",
};

static const struct column gap_columns[] = {
    {"gpu", "GPU", QUANTITY_TEXT, 2, gpu_cell},
    {"start", "Start", QUANTITY_INSTANT, IN_FILES, start_cell},
    {"duration", "Duration", QUANTITY_DURATION, 0, total_cell},
    {"before", "Before", QUANTITY_TEXT, 1, gap_before},
    {"after", "After", QUANTITY_TEXT, 0, kernel_cell},
    {"cause", "Cause", QUANTITY_TEXT, 0, gap_cause},
    {"offset", "At", QUANTITY_INSTANT, 3, offset_cell},
    {"launched", "Launched", QUANTITY_DURATION, IN_FILES, gap_launched},
    {"call", "Call", QUANTITY_TEXT, IN_FILES, gap_call},
    {"range", "Launched in", QUANTITY_TEXT, 5, dispatch_range_cell},
    {"before_id", "Id before", QUANTITY_ID, IN_FILES, gap_before_id},
    {"after_id", "Id after", QUANTITY_ID, IN_FILES, dispatch_id_cell},
};

const struct view_layout gaps_layout = {
    .name = "gaps",
    .title = "Gaps",
    .row_title = "Gap",
    COLUMNS(gap_columns),
    .name_column = 4,  /* after */
    .default_sort = 2, /* duration */
    .bar = gap_share,
    .keys = "",
    .figure = "duration",
};

static const struct column rank_columns[] = {
    {"rank", "Rank", QUANTITY_ID, 7, rank_cell},
    {"gpu", "GPU", QUANTITY_TEXT, 0, gpu_cell},
    {"name", "Name", QUANTITY_TEXT, IN_FILES, gpu_model_cell},
    {"calls", "Calls", QUANTITY_COUNT, IN_FILES, calls_cell},
    {"span", "Span", QUANTITY_DURATION, IN_FILES, span_cell},
    {"busy", "Busy", QUANTITY_DURATION, 3, elapsed_cell},
    {"idle", "Idle", QUANTITY_DURATION, 3, idle_cell},
    {"comm", "Comm", QUANTITY_DURATION, 1, communication},
    {"exposed_comm", "Exposed", QUANTITY_DURATION, 0, exposed},
    {"exposed_pct", "Exposed%", QUANTITY_PERCENT, 6, exposed_share},
    {"collectives", "Collectives", QUANTITY_COUNT, 8, collectives},
    {"last", "Last", QUANTITY_COUNT, 1, times_last},
    {"last_pct", "Last%", QUANTITY_PERCENT, IN_FILES, share_last},
    {"late", "Late sum", QUANTITY_DURATION, 2, late},
    {"waited", "Waited", QUANTITY_DURATION, 5, waited},
    {"mean_late", "Mean late", QUANTITY_DURATION, IN_FILES, mean_late},
    {"median_late", "Median late", QUANTITY_DURATION, 4, median_late},
};

const struct view_layout ranks_layout = {
    .name = "ranks",
    .title = "Ranks",
    .row_title = "Rank",
    COLUMNS(rank_columns),
    .name_column = 1,  /* gpu */
    .default_sort = 1, /* gpu */
    .bar = share_last,
    .keys = "",
    .last_in_files = " mean_late median_late ",
    .figure = "exposed_comm",
};

static const struct column collective_columns[] = {
    {"number", "N", QUANTITY_ID, 2, collective_number},
    {"kernel", "Kernel", QUANTITY_TEXT, 0, kernel_cell},
    {"start", "Start", QUANTITY_INSTANT, IN_FILES, start_cell},
    {"offset", "At", QUANTITY_INSTANT, 6, offset_cell},
    {"gpus", "GPUs", QUANTITY_COUNT, 7, members},
    {"first", "First", QUANTITY_TEXT, 3, first_gpu},
    {"last", "Last", QUANTITY_TEXT, 0, gpu_cell},
    {"skew", "Late by", QUANTITY_DURATION, 0, skew},
    {"margin", "Margin", QUANTITY_DURATION, 5, margin},
    {"duration", "Duration", QUANTITY_DURATION, 5, total_cell},
    {"dispatch", "Dispatch", QUANTITY_ID, IN_FILES, dispatch_id_cell},
};

const struct view_layout collectives_layout = {
    .name = "collectives",
    .title = "Collectives",
    .row_title = "Collective",
    COLUMNS(collective_columns),
    .name_column = 1,  /* kernel */
    .default_sort = 7, /* skew */
    .bar = skew_share,
    .keys = " kernel ",
    .figure = "skew",
};
