#include "host/activity.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/gallop.h"
#include "base/radix.h"
#include "base/utf8.h"
#include "host/autograd.h"
#include "host/host.h"

/* Something that a thread did, before it is flattened. Its owner is a thread, a process or a source. */
struct interval {
    int64_t start, end;
    uint32_t owner, activity;
};

struct intervals {
    struct interval *list;
    size_t count, capacity;
};

struct flattener {
    struct activities *out;
    struct text key;
    uint32_t *by_text; /* LAYER_COUNT for each of the index's texts: an activity plus one */
    struct intervals open;
    uint32_t first_mark;
    bool failed;
};

static void add_interval(struct flattener *flattener, struct intervals *intervals, struct interval interval)
{
    flattener->failed = flattener->failed || intervals->count + 1 >= UINT32_MAX ||
                        !array_reserve(&intervals->list, &intervals->capacity, intervals->count + 1, sizeof interval);
    if (!flattener->failed)
        intervals->list[intervals->count++] = interval;
}

static uint32_t name_activity(struct flattener *flattener, const char *kind, const char *name)
{
    uint32_t activity = 0;
    text_truncate(&flattener->key, 0);
    text_add_terminated(&flattener->key, kind);
    utf8_add_valid(&flattener->key, name);
    flattener->failed = flattener->failed || flattener->key.failed ||
                        !interner_add(&flattener->out->names, flattener->key.data, flattener->key.length, &activity);
    return activity;
}

static uint32_t activity_of_text(struct flattener *flattener, enum activity_layer layer, uint32_t text)
{
    static const char *const kinds[LAYER_COUNT] = {"profiler", "loading", NULL, "os", "range"};
    uint32_t *known = &flattener->by_text[(size_t)text * LAYER_COUNT + layer];
    if (*known == 0) {
        const char *name = index_text(flattener->out->index, text);
        const bool is_operator = layer == LAYER_CODE && strstr(name, "::");
        *known = 1 + name_activity(flattener,
                                   layer == LAYER_CALLS ? call_purpose(name)
                                   : is_operator        ? "operator"
                                                        : kinds[layer],
                                   name);
    }
    return *known - 1;
}

/* Without what tells one object from the next: "<built-in method to of Tensor object at 0x7f12>", "nn.Module:
 * Linear_3".
 */
static uint32_t activity_of_frame(struct flattener *flattener, const char *name)
{
    const char *address = name[0] == '<' ? strstr(name, " at 0x") : NULL;
    const char *number = string_starts_with(name, "nn.Module: ") ? strrchr(name, '_') : NULL;
    const char *end = address                                                   ? address
                      : number && !number[1 + strspn(number + 1, "0123456789")] ? number
                                                                                : strchr(name, '\0');
    char *plain = string_printf("%.*s%s", (int)(end - name), name, address ? ">" : "");
    flattener->failed |= !plain;
    const uint32_t activity = name_activity(flattener, "python", plain ? plain : "");
    free(plain);
    return activity;
}

static void mark(struct flattener *flattener, int64_t start, uint32_t activity)
{
    struct activities *out = flattener->out;
    if (out->mark_count > flattener->first_mark && out->marks[out->mark_count - 1].start == start)
        out->mark_count--;
    flattener->failed = flattener->failed || out->mark_count + 1 >= UINT32_MAX ||
                        !array_reserve(&out->marks, &out->mark_capacity, out->mark_count + 1, sizeof *out->marks);
    if (!flattener->failed)
        out->marks[out->mark_count++] = (struct activity_mark){start, activity};
}

/* As each interval ends, the latest to start of those that are still open takes over. */
static void close_until(struct flattener *flattener, int64_t time)
{
    struct intervals *open = &flattener->open;
    while (open->count > 0 && open->list[open->count - 1].end <= time) {
        const int64_t end = open->list[open->count - 1].end;
        while (open->count > 0 && open->list[open->count - 1].end <= end)
            open->count--;
        mark(flattener, end, open->count > 0 ? open->list[open->count - 1].activity : NOTHING_RECORDED);
    }
}

/* Intervals come by start, and the outer first. */
static void enter(struct flattener *flattener, struct interval interval)
{
    if (interval.start == interval.end)
        return;
    close_until(flattener, interval.start);
    add_interval(flattener, &flattener->open, interval);
    mark(flattener, interval.start, interval.activity);
}

static struct extent_in finish_layer(struct flattener *flattener)
{
    close_until(flattener, INT64_MAX);
    const struct extent_in marks = {flattener->first_mark, (uint32_t)flattener->out->mark_count};
    flattener->first_mark = marks.end;
    return marks;
}

static uint64_t sort_key(const void *list, uint32_t place, int pass)
{
    const struct interval *interval = (const struct interval *)list + place;
    return pass == 0 ? ~radix_key_of(interval->end) : pass == 1 ? radix_key_of(interval->start) : interval->owner;
}

/* Flattens the intervals of each owner into `layers[owner][layer]`, and empties the list. Of twins, the later wins. */
static void flatten(struct flattener *flattener, struct intervals *intervals, struct extent_in (*layers)[LAYER_COUNT],
                    enum activity_layer layer)
{
    const struct interval *list = intervals->list;
    const size_t count = intervals->count;
    uint32_t *order = radix_order(list, count, sort_key, 3);
    for (size_t i = 0; order && i < count; i++) {
        const uint32_t owner = list[order[i]].owner;
        enter(flattener, list[order[i]]);
        if (i + 1 == count || list[order[i + 1]].owner != owner)
            layers[owner][layer] = finish_layer(flattener);
    }
    flattener->failed |= !order;
    intervals->count = 0;
    free(order);
}

/* A process that is not known stands for all those of its file, which are owners from `process_count` on. */
static void add_interruptions(struct flattener *flattener, enum interruption_kind kind, enum activity_layer layer,
                              struct intervals *intervals)
{
    const struct host_index *index = flattener->out->index;
    const struct launch_contexts *contexts = index->contexts;
    const size_t source_count = contexts->threads[contexts->thread_count - 1].source + (size_t)1;
    const bool is_of_thread = layer == LAYER_OS_CALLS;
    struct extent_in(*shared)[LAYER_COUNT] =
        is_of_thread ? NULL : array_new(index->process_count + source_count, sizeof *shared);
    flattener->failed |= !is_of_thread && !shared;
    for (const struct host_interruption *one = index->interruptions;
         one < index->interruptions + index->interruption_count; one++) {
        const struct context_thread *thread = &contexts->threads[one->thread];
        const uint32_t process = thread->id.process < 0 ? index->process_count + thread->source : thread->process;
        if (one->kind == kind && (!is_of_thread || index->threads[one->thread].launches))
            add_interval(flattener, intervals,
                         (struct interval){one->start, one->end, is_of_thread ? one->thread : process,
                                           activity_of_text(flattener, layer, one->name)});
    }
    if (!flattener->failed)
        flatten(flattener, intervals, is_of_thread ? flattener->out->layers : shared, layer);
    for (size_t thread = 0; shared && thread < contexts->thread_count; thread++) {
        const struct extent_in own = shared[contexts->threads[thread].process][layer];
        flattener->out->layers[thread][layer] =
            own.end > 0 ? own : shared[index->process_count + contexts->threads[thread].source][layer];
    }
    free(shared);
}

/* A runtime call may make a driver call. The outer one is what the program called. */
static void add_calls(struct flattener *flattener, uint32_t thread)
{
    const struct host_index *index = flattener->out->index;
    const struct extent_in calls = index->threads[thread].calls;
    int64_t end = INT64_MIN;
    for (const struct indexed_call *call = index->calls + calls.first; call < index->calls + calls.end; call++) {
        if (call->end > end)
            enter(flattener, (struct interval){call->start, call->end, thread,
                                               activity_of_text(flattener, LAYER_CALLS, call->name)});
        end = MAX(end, call->end);
    }
    flattener->out->layers[thread][LAYER_CALLS] = finish_layer(flattener);
}

/* With Python frames, the ranges have to be sorted among them. Alone they are in order already. */
static void add_ranges(struct flattener *flattener, uint32_t thread, struct intervals *with_frames)
{
    const struct host_index *index = flattener->out->index;
    const struct extent_in ranges = index->threads[thread].ranges;
    for (const struct indexed_range *range = index->ranges + ranges.first; range < index->ranges + ranges.end;
         range++) {
        const struct interval interval = {range->start, range->end, thread,
                                          activity_of_text(flattener, LAYER_CODE, index->nodes[range->node].family)};
        if (with_frames)
            add_interval(flattener, with_frames, interval);
        else
            enter(flattener, interval);
    }
    flattener->out->layers[thread][LAYER_CODE] = finish_layer(flattener);
}

static void add_frames(struct flattener *flattener, const struct host_sources *host, struct intervals *intervals)
{
    const struct host_index *index = flattener->out->index;
    for (uint32_t number = 0, next = 0; !flattener->failed && number < host->count; number++) {
        const struct host_events *events = &host->list[number].events;
        uint32_t *threads = index_map_threads(index->contexts, events, number, &next);
        uint32_t *known = array_new(events->python_names.count, sizeof *known); /* plus one */
        flattener->failed |= !threads || !known;
        for (size_t i = 0; threads && known && i < events->python_frame_count; i++) {
            const struct python_frame *frame = &events->python_frames[i];
            struct interval interval = {frame->start, frame->end, threads[frame->thread], 0};
            if (interval.owner == NO_THREAD || !index->threads[interval.owner].launches ||
                !index_move_times(host->list[number].shift, &interval.start, &interval.end))
                continue;
            if (known[frame->name] == 0)
                known[frame->name] = 1 + activity_of_frame(flattener, interner_key(&events->python_names, frame->name));
            interval.activity = known[frame->name] - 1;
            add_interval(flattener, intervals, interval);
        }
        free(threads);
        free(known);
    }
}

static void add_layers(struct flattener *flattener, const struct host_sources *host)
{
    const struct host_index *index = flattener->out->index;
    struct intervals intervals = {0};
    add_interruptions(flattener, INTERRUPTION_OF_PROFILER, LAYER_PROFILER, &intervals);
    add_interruptions(flattener, INTERRUPTION_LOADING, LAYER_LOADING, &intervals);
    add_interruptions(flattener, INTERRUPTION_OS_CALL, LAYER_OS_CALLS, &intervals);
    if (host)
        add_frames(flattener, host, &intervals);
    for (uint32_t thread = 0; thread < index->contexts->thread_count; thread++) {
        if (index->threads[thread].launches) {
            add_calls(flattener, thread);
            add_ranges(flattener, thread, host ? &intervals : NULL);
        }
    }
    flatten(flattener, &intervals, flattener->out->layers, LAYER_CODE);
    free(intervals.list);
}

static bool build(const struct profile *profile, struct progress *progress, void *out, struct error *err)
{
    struct activities *activities = out;
    const struct host_sources *host = NULL;
    const struct host_index *index = activities->index = profile_derive(profile, &host_index_derivation, progress, err);
    if (!index || (index->has_python_frames && !profile_host(profile, progress, &host, err)))
        return false;
    struct flattener flattener = {
        activities, .by_text = array_new((size_t)index->texts.count * LAYER_COUNT, sizeof *flattener.by_text)};
    activities->layers = array_new(index->contexts->thread_count, sizeof *activities->layers);
    flattener.failed = !flattener.by_text || !activities->layers;
    if (!flattener.failed && index->contexts->thread_count > 0)
        add_layers(&flattener, host);
    text_free(&flattener.key);
    free(flattener.by_text);
    free(flattener.open.list);
    return !flattener.failed || error_no_memory(err);
}

static void release(void *built)
{
    struct activities *activities = built;
    interner_free(&activities->names);
    free(activities->marks);
    free(activities->layers);
}

static void move(struct stash *stash, const struct profile *profile, void *result)
{
    struct activities *activities = result;
    activities->index = profile_derived(profile, &host_index_derivation);
    stash_move_interner(stash, &activities->names);
    STASH_ARRAY(stash, activities->marks, activities->mark_count);
    STASH_ARRAY(stash, activities->layers, profile_known_contexts(profile)->thread_count);
}

static const struct keepsake keepsake = {"activities", sizeof(struct activities), move, &host_index_derivation};

const struct derivation activity_derivation = {sizeof(struct activities), build, release, NULL, &keepsake};

const char *activity_kind(const struct activities *activities, uint32_t activity)
{
    return interner_key(&activities->names, activity);
}

const char *activity_name(const struct activities *activities, uint32_t activity)
{
    return strchr(activity_kind(activities, activity), '\0') + 1;
}

/* What one layer leaves open goes to the next. */
static void walk_layer(const struct activity_walk *walk, enum activity_layer layer, int64_t from, int64_t to)
{
    if (layer == LAYER_COUNT) {
        walk->take(walk->context, NOTHING_RECORDED, from, to);
        return;
    }
    const struct activity_mark *marks = walk->activities->marks;
    const struct extent_in own = walk->activities->layers[walk->thread][layer];
    size_t next = walk->hints->places[layer];
    GALLOP(next, own.first, own.end, marks[next].start <= from);
    for (; from < to; next++) {
        const uint32_t activity = next > own.first ? marks[next - 1].activity : NOTHING_RECORDED;
        const int64_t end = next < own.end ? MIN(marks[next].start, to) : to;
        if (activity == NOTHING_RECORDED)
            walk_layer(walk, layer + 1, from, end);
        else
            walk->take(walk->context, activity, from, end);
        from = end;
    }
    walk->hints->places[layer] = next;
}

void activities_walk(const struct activity_walk *walk, int64_t from, int64_t to)
{
    if (from < to)
        walk_layer(walk, 0, from, to);
}

static void keep_activity(void *kept, uint32_t activity, int64_t from, int64_t to)
{
    (void)from;
    (void)to;
    *(uint32_t *)kept = activity;
}

const char *activity_at(const struct activities *activities, uint32_t thread, int64_t time)
{
    uint32_t activity = NOTHING_RECORDED;
    activities_walk(
        &(struct activity_walk){activities, thread, &(struct activity_hints){{0}}, keep_activity, &activity}, time,
        time + 1);
    return activity == NOTHING_RECORDED ? NULL : activity_name(activities, activity);
}
