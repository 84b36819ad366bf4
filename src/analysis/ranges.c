#include "analysis/ranges.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/range_times.h"
#include "base/array.h"
#include "base/text.h"
#include "host/range_labels.h"
#include "host/range_overlaps.h"
#include "os/parallel.h"
#include "query/row_filter.h"

#define NO_ROW UINT32_MAX

enum { FAN_OUT = 8 };

struct adder {
    const struct selection *selection;
    const struct launch_contexts *contexts;
    enum range_grouping grouping;
    const struct interner *texts; /* this and the next are the index's, or else the launch contexts' */
    const struct range_node *tree;
    size_t node_count;
    struct work_sums *nodes; /* of the launches without a number */
    /* Of each numbered launch, then of each FAN_OUT of those, and so on, so that a long span takes few additions. */
    struct work_sums *launches;
    uint8_t *frame_is_used, *node_is_used;
};

static bool add_dispatch(void *context, struct listed_dispatch dispatch)
{
    const struct adder *adder = context;
    const uint32_t frame = adder->contexts->of_dispatch[dispatch.row].frame;
    const uint32_t number = contexts_launch_number(adder->contexts, dispatch.row);
    const struct work_sums work = work_sums_of(adder->selection, dispatch);
    adder->frame_is_used[frame] = 1;
    work_sums_add(number != NO_LAUNCH_NUMBER ? &adder->launches[number]
                                             : &adder->nodes[adder->contexts->frames[frame].node],
                  &work);
    return true;
}

static void sum_launches(const struct adder *adder)
{
    struct work_sums *level = adder->launches;
    for (size_t size = adder->contexts->numbered_launches; size >= FAN_OUT; level += size, size /= FAN_OUT) {
        for (size_t i = 0; i < size - size % FAN_OUT; i++)
            work_sums_add(&level[size + i / FAN_OUT], &level[i]);
    }
}

static struct work_sums work_between(const struct adder *adder, uint32_t first, uint32_t end)
{
    struct work_sums sum = {0};
    const struct work_sums *level = adder->launches;
    for (size_t size = adder->contexts->numbered_launches; first < end; level += size, size /= FAN_OUT) {
        while (first < end && first % FAN_OUT != 0)
            work_sums_add(&sum, &level[first++]);
        while (first < end && end % FAN_OUT != 0)
            work_sums_add(&sum, &level[--end]);
        first /= FAN_OUT;
        end /= FAN_OUT;
    }
    return sum;
}

/* Children come after their parents, so one pass backwards carries everything up. */
static void carry_upwards(const struct adder *adder)
{
    const struct launch_contexts *contexts = adder->contexts;
    for (size_t node = contexts->node_count; node-- > 0;) {
        if (contexts->nodes[node].parent != NO_PARENT)
            work_sums_add(&adder->nodes[contexts->nodes[node].parent], &adder->nodes[node]);
    }
    sum_launches(adder);
    for (size_t i = 0; i < contexts->span_count; i++) {
        const struct range_span *span = &contexts->spans[i];
        adder->frame_is_used[span->frame] =
            adder->frame_is_used[span->frame] || work_between(adder, span->first, span->end).calls > 0;
    }
    for (size_t frame = contexts->frame_count; frame-- > 0;) {
        adder->node_is_used[contexts->frames[frame].node] |= adder->frame_is_used[frame];
        if (contexts->frames[frame].parent != NO_PARENT)
            adder->frame_is_used[contexts->frames[frame].parent] |= adder->frame_is_used[frame];
    }
}

static uint32_t label_of(const struct adder *adder, uint32_t place)
{
    const struct range_node *node = &adder->tree[place];
    const bool folds =
        adder->grouping == RANGES_BY_PLACE || (adder->grouping == RANGES_ACROSS_RUNS && node->family != node->name &&
                                               label_numbers_a_step(interner_key(adder->texts, node->name)));
    return folds ? node->family : node->name;
}

static bool add_row(struct range_rows *out, uint32_t label, uint32_t parent, bool is_real)
{
    if (!array_reserve(&out->list, &out->capacity, out->count + 1, sizeof *out->list))
        return false;
    const uint32_t depth = parent == NO_PARENT ? 0 : out->list[parent].depth + 1;
    out->list[out->count++] =
        (struct range_row){label, parent, depth, .is_real = is_real, .host = NO_VALUE, .gpu_idle = NO_VALUE};
    if (parent != NO_PARENT)
        out->list[parent].has_children = true;
    return true;
}

/* Fills `rows`, by node. The used nodes make the rows. Any other then joins a row that it shares a name with. */
static bool gather_rows(const struct adder *adder, uint32_t *rows, struct range_rows *out)
{
    const bool is_flat = adder->grouping != RANGES_BY_PLACE;
    struct interner keys = {0};
    bool ok = true;
    for (int is_used = 1; is_used >= 0; is_used--) {
        for (uint32_t place = 0; ok && place < adder->node_count; place++) {
            if (adder->node_is_used[place] != is_used)
                continue;
            const struct range_node *node = &adder->tree[place];
            const uint32_t parent = is_flat || node->parent == NO_PARENT ? NO_PARENT : rows[node->parent];
            const uint32_t key[] = {parent, label_of(adder, place), place >= FIRST_REAL_RANGE};
            rows[place] = NO_ROW;
            if (!is_flat && node->parent != NO_PARENT &&
                (parent == NO_ROW || out->list[parent].depth + 1 == DEEPEST_RANGE))
                continue;
            if (!is_used) {
                rows[place] = interner_find(&keys, key, sizeof key, &rows[place]) ? rows[place] : NO_ROW;
                continue;
            }
            ok = interner_add(&keys, key, sizeof key, &rows[place]) &&
                 (rows[place] < out->count || add_row(out, key[1], parent, key[2]));
        }
    }
    interner_free(&keys);
    return ok;
}

/* A range inside another of the same row adds no time to that row. Numbered depth first, the nodes inside a node are
 * those that follow it directly, so each row need only remember where its last node ends. */
static bool add_nodes(const struct adder *adder, const uint32_t *rows, struct range_rows *out)
{
    const struct range_node *nodes = adder->contexts->nodes;
    const uint32_t count = (uint32_t)adder->contexts->node_count;
    uint32_t *sizes = array_new(count, sizeof *sizes);
    uint32_t *ends = array_new(count, sizeof *ends);
    uint32_t *depth_first = array_new(count, sizeof *depth_first);
    uint32_t *counted_until = array_new(out->count, sizeof *counted_until);
    const bool ok = sizes && ends && depth_first && counted_until;
    for (uint32_t node = count; ok && node-- > 0;) {
        sizes[node]++;
        if (nodes[node].parent != NO_PARENT)
            sizes[nodes[node].parent] += sizes[node];
    }
    for (uint32_t node = 0, top_end = 0; ok && node < count; node++) {
        uint32_t *next = nodes[node].parent == NO_PARENT ? &top_end : &ends[nodes[node].parent];
        depth_first[*next] = node;
        ends[node] = *next + 1;
        *next += sizes[node];
    }
    for (uint32_t place = 0; ok && place < count; place++) {
        const uint32_t node = depth_first[place];
        if (rows[node] == NO_ROW || place < counted_until[rows[node]])
            continue;
        work_sums_add(&out->list[rows[node]].sums, &adder->nodes[node]);
        counted_until[rows[node]] = ends[node];
    }
    free(sizes);
    free(ends);
    free(depth_first);
    free(counted_until);
    return ok;
}

/* Likewise a numbered launch counts once in a row, however many of the row's ranges hold it. */
static bool add_spans(const struct adder *adder, const uint32_t *rows, struct range_rows *out)
{
    const struct launch_contexts *contexts = adder->contexts;
    uint32_t *counted_until = array_new(out->count, sizeof *counted_until);
    if (!counted_until)
        return false;
    for (size_t i = 0; i < contexts->span_count; i++) {
        const struct range_span *span = &contexts->spans[i];
        const uint32_t row = rows[contexts->frames[span->frame].node];
        if (row == NO_ROW || span->end <= counted_until[row])
            continue;
        const struct work_sums work = work_between(adder, MAX(span->first, counted_until[row]), span->end);
        work_sums_add(&out->list[row].sums, &work);
        counted_until[row] = span->end;
    }
    free(counted_until);
    return true;
}

/* A range with several frames counts once in each row. Few have more than one row, so only those are looked up. */
static bool count_instances(const struct adder *adder, const uint32_t *rows, struct range_rows *out)
{
    const struct launch_contexts *contexts = adder->contexts;
    struct interner pairs = {0};
    uint32_t *first_rows = array_new(contexts->instance_count, sizeof *first_rows); /* plus one */
    bool ok = first_rows != NULL;
    for (size_t frame = 0; ok && frame < contexts->frame_count; frame++) {
        const uint32_t pair[] = {contexts->frames[frame].instance, rows[contexts->frames[frame].node]};
        const uint32_t known = pairs.count;
        uint32_t id = known;
        if (!adder->frame_is_used[frame] || pair[1] == NO_ROW || first_rows[pair[0]] == pair[1] + 1)
            continue;
        if (first_rows[pair[0]] == 0)
            first_rows[pair[0]] = pair[1] + 1;
        else
            ok = interner_add(&pairs, pair, sizeof pair, &id);
        out->list[pair[1]].instances += id == known;
    }
    interner_free(&pairs);
    free(first_rows);
    return ok;
}

static bool spell_tree(const struct interner *texts, struct range_rows *rows)
{
    for (struct range_row *row = rows->list; row < rows->list + rows->count; row++) {
        const char *label = interner_key(texts, row->label);
        row->path = row->parent == NO_PARENT
                        ? string_copy(label)
                        : string_printf("%s" RANGE_PATH_SEPARATOR "%s", rows->list[row->parent].path, label);
        row->indented = string_printf("%*s%s", 2 * (int)row->depth, "", label_brief(label));
        if (!row->path || !row->indented)
            return false;
    }
    return true;
}

static bool make_room(struct adder *adder, const struct host_index *index)
{
    const struct launch_contexts *contexts = adder->contexts;
    adder->texts = index ? &index->texts : &contexts->texts;
    adder->tree = index ? index->nodes : contexts->nodes;
    adder->node_count = index ? index->node_count : contexts->node_count;
    adder->nodes = array_new(contexts->node_count, sizeof *adder->nodes);
    adder->frame_is_used = array_new(contexts->frame_count, 1);
    adder->node_is_used = array_new(adder->node_count, 1);
    adder->launches = array_new((size_t)contexts->numbered_launches * FAN_OUT / (FAN_OUT - 1), sizeof *adder->launches);
    return adder->nodes && adder->frame_is_used && adder->node_is_used && adder->launches;
}

struct halves {
    struct adder *adder;
    struct range_timer *timer;
    struct scope scope;
    const struct host_index *index;
    const struct progress *progress;
};

/* The GPU's side and the host's do not depend on each other. */
static bool work_out_half(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    const struct halves *halves = context;
    const struct selection *selection = halves->adder->selection;
    if (task == 1)
        return range_timer_begin(halves->timer, selection, halves->scope, halves->index, halves->progress, err);
    if (!each_listed_dispatch(selection, halves->scope, halves->progress, add_dispatch, halves->adder, err))
        return false;
    carry_upwards(halves->adder);
    return true;
}

bool ranges_compute(const struct selection *selection, struct scope scope, const struct host_index *index,
                    enum range_grouping grouping, const struct progress *progress, struct range_rows *out,
                    struct error *err)
{
    struct adder adder = {.selection = selection, .grouping = grouping};
    struct range_timer timer = {0};
    if (!profile_launch_contexts(selection->profile, NULL, &adder.contexts, err))
        return false;
    const bool has_times = index && index->pruning.length == 0;
    uint32_t *rows = make_room(&adder, index) ? array_new(adder.node_count, sizeof *rows) : NULL;
    bool ok = (rows || error_no_memory(err)) &&
              parallel_run(has_times ? 2 : 1, work_out_half, &(struct halves){&adder, &timer, scope, index, progress},
                           progress, err);
    if (ok && has_times)
        range_timer_mark_idle_nodes(&timer, adder.node_is_used);
    ok = ok && ((gather_rows(&adder, rows, out) && add_nodes(&adder, rows, out) && add_spans(&adder, rows, out) &&
                 count_instances(&adder, rows, out) &&
                 (!has_times || range_timer_add(&timer, adder.frame_is_used, rows, out)) &&
                 (grouping != RANGES_BY_PLACE || spell_tree(adder.texts, out))) ||
                error_no_memory(err));
    range_timer_free(&timer);
    free(adder.nodes);
    free(adder.launches);
    free(adder.node_is_used);
    free(adder.frame_is_used);
    free(rows);
    return ok;
}

void range_rows_free(struct range_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        free(rows->list[i].path);
        free(rows->list[i].indented);
    }
    free(rows->list);
    *rows = (struct range_rows){0};
}
