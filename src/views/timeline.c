/* The lanes of the timeline: each GPU and, when the view is unfolded, its streams. The explorer adds the host's,
 * and those of memory and samples. Its result is a struct timeline. */
#include "analysis/timeline.h"
#include "host/activity.h"
#include "host/module_index.h"
#include "views/common.h"

static const struct lane *lane_at(const struct table *table, uint32_t item)
{
    return &((const struct timeline *)table->result)->lanes[item];
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct timeline *timeline = table->result;
    const struct host_index *index =
        table->view.has_gains ? profile_derived(profile_of(table), &host_index_derivation) : NULL;
    const bool ok =
        timeline_build(table->selection, table->view.is_unfolded, progress, timeline, err) &&
        (!index ||
         (timeline_add_curves(timeline, profile_derived(profile_of(table), &memory_use_derivation),
                              profile_derived(profile_of(table), &gpu_samples_derivation)) &&
          timeline_add_host(timeline, index, profile_derived(profile_of(table), &module_index_derivation))) ||
         error_no_memory(err));
    table->row_count = timeline->count;
    return ok;
}

static void release(void *result)
{
    timeline_free(result);
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct lane *lane = lane_at(table, item);
    return (struct table_row){lane->id, .gpu = lane->gpu,
                              .sums = plain_sums(lane->calls, 0, lane->busy ? lane->busy[lane->count] : 0)};
}

/* A GPU that is alone starts open. */
static struct tree_node node_of(const struct table *table, uint32_t item)
{
    const struct lane *lane = lane_at(table, item);
    return (struct tree_node){NO_PARENT, lane->is_inside, lane->kind == LANE_GPU, profile_of(table)->gpu_count == 1};
}

static struct cell lane_stream(const struct table *table, const struct table_row *row)
{
    return cell_integer(lane_at(table, row->item)->stream);
}

static struct cell lane_kind(const struct table *table, const struct table_row *row)
{
    return cell_of_words(lane_at(table, row->item)->kind == LANE_STREAM ? "stream" : "GPU");
}

static const struct column columns[] = {
    {"lane", "Lane", QUANTITY_TEXT, 0, lane_kind, COLUMN_NAME | COLUMN_KEY},
    {"gpu", "GPU", QUANTITY_TEXT, 0, gpu_cell, 0},
    {"stream", "Stream", QUANTITY_ID, 0, lane_stream, 0},
    {"calls", "Calls", QUANTITY_COUNT, 1, calls_cell, COLUMN_SUM},
    {"busy", "Busy", QUANTITY_DURATION, 0, elapsed_cell, COLUMN_SUM | COLUMN_FIGURE},
};

const struct view_type timeline_view = {
    .name = "timeline",
    .title = "Timeline",
    .row_title = "Lane",
    .group = GROUP_TRACE,
    .tab = TAB_TIMELINE,
    .fed_by = HAS_STARTS,
    .binding = {'T', "Timeline, at this row", "timeline", 2},
    .traits = VIEW_NEEDS_STARTS | VIEW_IS_TIMELINE,
    .gains = {&activity_derivation, &module_index_derivation, &memory_use_derivation, &gpu_samples_derivation},
    COLUMNS(columns),
    .result_size = sizeof(struct timeline),
    .compute = compute,
    .release = release,
    .row = row_of,
    .node = node_of,
};
