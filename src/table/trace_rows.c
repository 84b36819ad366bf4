#include "table/trace_rows.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static struct table_row row_of_dispatch(const struct table *table, uint32_t dispatch, struct tally tally)
{
    const struct group *group = profile_group_of(table->selection->profile, dispatch);
    return (struct table_row){dispatch, table->selection->categories->verdicts[group->kernel].category, group->kernel,
                              group->gpu, .sums = {tally, tally.total}};
}

static struct sums plain_sums(int64_t calls, int64_t total, int64_t elapsed)
{
    struct sums sums = {TALLY_EMPTY, elapsed};
    sums.tally.calls = calls;
    sums.tally.total = total;
    return sums;
}

/* Clear of IDLE_ROW. */
static uint32_t index_of_key(const void *key, size_t length)
{
    return (uint32_t)(hash_bytes(key, length) >> 33);
}

static struct table_row row_without_item(const struct table *table, uint32_t item)
{
    const struct selection *selection = table->selection;
    switch (table->view.kind) {
    case VIEW_RANGES: {
        const struct range_row *range = &table->ranges.list[item];
        return (struct table_row){range->path ? index_of_key(range->path, strlen(range->path)) : range->label,
                                  range->category, .sums = plain_sums(range->calls, range->total, range->elapsed)};
    }
    case VIEW_OPERATORS: {
        const struct operator_row *use = &table->operators.list[item];
        const uint32_t key[] = {use->name, use->shapes, use->kernel};
        return (struct table_row){index_of_key(key, sizeof key), selection->categories->verdicts[use->kernel].category,
                                  use->kernel, .sums = use->sums};
    }
    case VIEW_STEPS: {
        const struct step_sums *step = &table->steps[item];
        struct table_row row = {item, .sums = plain_sums(step->calls, step->total, step->busy)};
        row.sums.tally.first_start = step->first_start;
        return row;
    }
    case VIEW_TIMELINE: {
        const struct lane *lane = &table->timeline.lanes[item];
        return (struct table_row){lane->id, .gpu = lane->gpu,
                                  .sums = plain_sums(lane->calls, 0, lane->busy[lane->count])};
    }
    case VIEW_GAPS:
        return row_of_dispatch(table, table->gaps.list[item].after,
                               tally_of_dispatch(table->gaps.list[item].start, table->gaps.list[item].duration));
    case VIEW_COLLECTIVES: {
        const uint32_t last = table->ranks.collectives[item].last;
        return row_of_dispatch(
            table, last, tally_of_dispatch(selection->profile->starts[last], selection->profile->durations[last]));
    }
    default:
        return (struct table_row){item, .gpu = item, .sums = selection->gpus[item]};
    }
}

struct table_row trace_row(const struct table *table, uint32_t item)
{
    struct table_row row = row_without_item(table, item);
    row.item = item;
    return row;
}

/* Puts each row of a sorted table under its parent, where its siblings keep their order. */
static bool arrange_as_tree(struct table *table, struct error *err)
{
    const struct range_row *ranges = table->ranges.list;
    const uint32_t top = (uint32_t)table->row_count;
    struct links {
        uint32_t first_child, next; /* each a row plus one */
    } *links = array_new(table->row_count + 1, sizeof *links);
    if (!links)
        return error_no_memory(err);
    for (size_t position = table->row_count; position-- > 0;) {
        const uint32_t row = table->order[position];
        struct links *parent = &links[MIN(ranges[row].parent, top)];
        links[row].next = parent->first_child;
        parent->first_child = row + 1;
    }
    size_t position = 0;
    for (uint32_t next = links[top].first_child; next > 0;) {
        uint32_t row = table->order[position++] = next - 1;
        next = links[row].first_child;
        for (; next == 0 && row != NO_PARENT; row = ranges[row].parent)
            next = links[row].next;
    }
    free(links);
    return true;
}

/* Steps and GPUs without selected work have no rows, unless that work was lost. */
static void drop_empty_rows(struct table *table)
{
    size_t kept = 0;
    for (size_t position = 0; position < table->row_count; position++) {
        const uint32_t item = table->order[position];
        if (trace_row(table, item).sums.tally.calls > 0 ||
            (table->view.kind == VIEW_STEPS && table->steps[item].lost > 0))
            table->order[kept++] = table->order[position];
    }
    table->row_count = kept;
}

static int compare_labels(const void *first, const void *second, void *context)
{
    const struct table *table = context;
    return strcmp(origins_text(table->origins, table->ranges.list[*(const uint32_t *)first].label),
                  origins_text(table->origins, table->ranges.list[*(const uint32_t *)second].label));
}

/* So that names break ties. */
static bool order_by_label(struct table *table, struct error *err)
{
    table->order = array_new(table->ranges.count, sizeof *table->order);
    if (!table->order)
        return error_no_memory(err);
    for (uint32_t row = 0; row < table->ranges.count; row++)
        table->order[row] = row;
    qsort_r(table->order, table->ranges.count, sizeof *table->order, compare_labels, table);
    return true;
}

static enum range_grouping range_grouping_of(const struct view *view)
{
    if (view->is_compared)
        return RANGES_ACROSS_RUNS;
    return view->range_form == RANGES_FLAT ? RANGES_BY_NAME : RANGES_BY_PLACE;
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    const struct selection *selection = table->selection;
    const struct view *view = &table->view;
    bool ok = true;
    switch (view->kind) {
    case VIEW_RANGES:
        ok = ranges_compute(selection, view->scope, range_grouping_of(view), progress, &table->ranges, err) &&
             order_by_label(table, err);
        table->row_count = table->ranges.count;
        break;
    case VIEW_OPERATORS:
        ok = operators_compute(selection, view->scope, progress, &table->operators, err);
        table->row_count = table->operators.count;
        break;
    case VIEW_STEPS:
        ok = steps_compute(selection, progress, &table->steps, err);
        table->row_count = table->origins->step_count + (table->origins->step_count > 0);
        break;
    case VIEW_TIMELINE:
        ok = timeline_build(selection, view->opens_streams, progress, &table->timeline, err);
        table->row_count = table->timeline.count;
        break;
    case VIEW_GAPS:
        ok = gaps_compute(selection, view->gap_limit, progress, &table->gaps, err);
        table->row_count = table->gaps.count;
        break;
    default:
        ok = ranks_compute(selection, progress, &table->ranks, err);
        if (view->kind == VIEW_COLLECTIVES)
            table->row_count = table->ranks.collective_count;
        else
            table->row_count = selection->profile->is_summary ? 0 : selection->profile->gpu_count;
    }
    return ok;
}

bool trace_list(struct table *table, const struct progress *progress, struct error *err)
{
    const enum view_kind kind = table->view.kind;
    if (!compute(table, progress, err) || !table_sort(table, progress, err))
        return false;
    if (kind == VIEW_STEPS || kind == VIEW_RANKS)
        drop_empty_rows(table);
    return kind != VIEW_RANGES || table->view.range_form == RANGES_FLAT || arrange_as_tree(table, err);
}

void trace_rows_free(struct table *table)
{
    range_rows_free(&table->ranges);
    free(table->operators.list);
    free(table->steps);
    timeline_free(&table->timeline);
    free(table->gaps.list);
    ranks_free(&table->ranks);
}
