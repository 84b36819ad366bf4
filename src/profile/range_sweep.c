/* Finds the ranges around every launch, in one pass over each thread with a stack of the ranges that are open. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/radix.h"
#include "profile/attribution.h"
#include "profile/autograd.h"
#include "profile/range_labels.h"

#define NOT_YET UINT32_MAX

enum { CALLS_PER_CANCEL_CHECK = 1 << 16 };

struct open_range {
    uint32_t range;
    uint32_t frame;       /* within the entries below it; NOT_YET until a launch needs it */
    int64_t earliest_end; /* of it and the entries below */
};

/* What a label comes to, worked out when a launch first lies in it. */
struct folded {
    uint64_t label; /* its place among the origins' labels, plus one */
    uint32_t name, shapes;
    bool is_operator;
};

struct sweeper {
    struct attribution *attribution;
    const struct host_events *events;
    struct folded *folded; /* by the events' text */
    uint32_t *instances;   /* by range, plus one */
    struct open_range *stack;
    size_t depth, capacity;
    struct text name, shapes;
};

static bool fold(struct sweeper *sweeper, uint32_t text)
{
    struct origins *origins = sweeper->attribution->origins;
    struct folded *folded = &sweeper->folded[text];
    if (folded->label > 0)
        return true;
    const char *label = interner_key(&sweeper->events->texts, text);
    *folded =
        (struct folded){origins->labels.length + 1, 0, NO_TEXT, label_fold(label, &sweeper->name, &sweeper->shapes)};
    text_append(&origins->labels, label, strlen(label) + 1);
    return !origins->labels.failed && !sweeper->name.failed &&
           interner_add_valid(&origins->texts, sweeper->name.length > 0 ? sweeper->name.data : "[unnamed]",
                              &folded->name) &&
           (sweeper->shapes.length == 0 || interner_add_valid(&origins->texts, sweeper->shapes.data, &folded->shapes));
}

/* Makes the frame of a range inside `*frame`, and puts it there. */
static bool add_frame(struct sweeper *sweeper, uint32_t place, uint32_t *frame)
{
    struct origins *origins = sweeper->attribution->origins;
    const struct host_range *range = &sweeper->events->ranges[place];
    const struct folded *folded = &sweeper->folded[range->label];
    if (!fold(sweeper, range->label))
        return false;
    const uint32_t key[] = {*frame == NO_PARENT ? NO_PARENT : origins->frames[*frame].node, folded->name};
    struct range_frame fresh = {*frame,
                                0,
                                0,
                                folded->shapes,
                                (folded->label - 1) & INT64_MAX,
                                folded->is_operator || range->kind == RANGE_OPERATOR};
    if (origins->frame_count + 1 >= NOT_YET ||
        !array_reserve(&origins->frames, &origins->frame_capacity, origins->frame_count + 1, sizeof fresh) ||
        !array_reserve(&origins->nodes, &origins->node_capacity, origins->node_count + 1, sizeof *origins->nodes) ||
        !interner_add(&sweeper->attribution->node_keys, key, sizeof key, &fresh.node) ||
        (range->shapes != NO_TEXT &&
         !interner_add_valid(&origins->texts, interner_key(&sweeper->events->texts, range->shapes), &fresh.shapes)))
        return false;
    fresh.node += FIRST_REAL_RANGE;
    if (fresh.node == origins->node_count)
        origins->nodes[origins->node_count++] = (struct range_node){key[0], key[1], key[1]};
    if (sweeper->instances[place] == 0)
        sweeper->instances[place] = ++origins->instance_count;
    fresh.instance = sweeper->instances[place] - 1;
    *frame = (uint32_t)origins->frame_count;
    origins->frames[origins->frame_count++] = fresh;
    return true;
}

static void put_on_top(struct sweeper *sweeper, uint32_t range)
{
    const int64_t below = sweeper->depth > 0 ? sweeper->stack[sweeper->depth - 1].earliest_end : INT64_MAX;
    sweeper->stack[sweeper->depth++] =
        (struct open_range){range, NOT_YET, MIN(below, sweeper->events->ranges[range].end)};
}

/* Ranges that nest end from the top. One that ends further down costs those above it their frames. */
static void close_before(struct sweeper *sweeper, int64_t time)
{
    const size_t depth = sweeper->depth;
    while (sweeper->depth > 0 && sweeper->stack[sweeper->depth - 1].earliest_end < time)
        sweeper->depth--;
    for (size_t i = sweeper->depth; i < depth; i++) {
        if (sweeper->events->ranges[sweeper->stack[i].range].end >= time)
            put_on_top(sweeper, sweeper->stack[i].range);
    }
}

/* The frame of the open ranges that last until `end`. */
static bool frame_until(struct sweeper *sweeper, int64_t end, uint32_t *frame)
{
    struct open_range *stack = sweeper->stack;
    size_t known = sweeper->depth;
    while (known > 0 && (stack[known - 1].frame == NOT_YET || stack[known - 1].earliest_end < end))
        known--;
    *frame = known > 0 ? stack[known - 1].frame : NO_PARENT;
    for (size_t i = known; i < sweeper->depth; i++) {
        if (sweeper->events->ranges[stack[i].range].end >= end && !add_frame(sweeper, stack[i].range, frame))
            return false;
        if (stack[i].earliest_end >= end)
            stack[i].frame = *frame;
    }
    *frame = *frame == NO_PARENT ? IN_NO_RANGE : *frame;
    return true;
}

/* The ranges of each thread, outer ones first. A range of a whole process is listed for each of its threads,
 * and one of a thread that waits for a backward pass also for the threads that run it. */
struct schedule {
    uint64_t *threads;
    uint32_t *ranges;
    size_t count, thread_capacity, range_capacity;
};

static int compare_twins(const void *first, const void *second, void *context)
{
    const struct host_events *events = context;
    const uint32_t a = *(const uint32_t *)first;
    const uint32_t b = *(const uint32_t *)second;
    const struct host_range *ranges = events->ranges;
    if (ranges[a].end != ranges[b].end)
        return COMPARE(ranges[b].end, ranges[a].end);
    const int by_kind = (ranges[b].kind == RANGE_OF_PROCESS) - (ranges[a].kind == RANGE_OF_PROCESS);
    return by_kind != 0 ? by_kind : COMPARE(a, b);
}

/* A new array of the ranges' places, by start and then the longer first. */
static uint32_t *sort_by_start(const struct host_events *events)
{
    struct error ignored;
    struct host_events context = *events;
    uint64_t *keys = array_new_bulk(events->range_count, sizeof *keys);
    uint32_t *places = array_new_bulk(events->range_count, sizeof *places);
    bool ok = keys && places;
    bool is_sorted = true;
    for (size_t i = 0; ok && i < events->range_count; i++) {
        keys[i] = radix_key_of(events->ranges[i].start);
        places[i] = (uint32_t)i;
        is_sorted &= i == 0 || keys[i - 1] <= keys[i];
    }
    ok = ok && (is_sorted || radix_sort(keys, places, events->range_count, NULL, &ignored));
    for (size_t first = 0, end = 0; ok && first < events->range_count; first = end) {
        while (end < events->range_count && keys[end] == keys[first])
            end++;
        if (end - first > 1)
            qsort_r(places + first, end - first, sizeof *places, compare_twins, &context);
    }
    free(keys);
    if (!ok)
        free(places);
    return ok ? places : NULL;
}

static bool schedule_add(struct schedule *schedule, uint32_t thread, uint32_t range)
{
    if (schedule->count == schedule->range_capacity &&
        !(array_reserve(&schedule->ranges, &schedule->range_capacity, schedule->count + 1, sizeof range) &&
          array_reserve(&schedule->threads, &schedule->thread_capacity, schedule->range_capacity,
                        sizeof *schedule->threads)))
        return false;
    schedule->threads[schedule->count] = thread;
    schedule->ranges[schedule->count++] = range;
    return true;
}

/* The threads that launch work, and those of them that run backward passes. */
struct audience {
    uint32_t *launching, *workers, *waiters;
    size_t launching_count, worker_count;
};

static bool schedule_range(const struct host_events *events, const struct audience *audience, uint32_t place,
                           struct schedule *schedule)
{
    const struct host_range *range = &events->ranges[place];
    bool ok = true;
    if (range->kind == RANGE_OF_PROCESS) {
        for (size_t i = 0; ok && i < audience->launching_count; i++) {
            const uint32_t thread = audience->launching[i];
            ok = host_thread_at(events, thread)->process != host_thread_at(events, range->thread)->process ||
                 schedule_add(schedule, thread, place);
        }
        return ok;
    }
    for (size_t i = 0; ok && i < audience->worker_count; i++) {
        const uint32_t worker = audience->workers[i];
        ok = audience->waiters[worker] != range->thread ||
             !autograd_passes_on(interner_key(&events->texts, range->label)) || schedule_add(schedule, worker, place);
    }
    return ok && schedule_add(schedule, range->thread, place);
}

static bool make_schedule(const struct host_events *events, struct schedule *schedule)
{
    struct audience audience = {.launching = array_new(events->threads.count, sizeof *audience.launching),
                                .workers = array_new(events->threads.count, sizeof *audience.workers),
                                .waiters = autograd_find_waiters(events)};
    uint32_t *places = sort_by_start(events);
    *schedule = (struct schedule){array_new_bulk(events->range_count, sizeof *schedule->threads),
                                  array_new_bulk(events->range_count, sizeof *schedule->ranges), 0, events->range_count,
                                  events->range_count};
    bool ok =
        audience.launching && audience.workers && audience.waiters && places && schedule->threads && schedule->ranges;
    for (size_t i = 0; ok && i < events->call_count; i++) {
        const uint32_t thread = events->calls[i].thread;
        if (i > 0 && thread == events->calls[i - 1].thread)
            continue;
        audience.launching[audience.launching_count++] = thread;
        if (audience.waiters[thread] != NO_THREAD)
            audience.workers[audience.worker_count++] = thread;
    }
    for (size_t i = 0; ok && i < events->range_count; i++)
        ok = schedule_range(events, &audience, places[i], schedule);
    free(audience.launching);
    free(audience.workers);
    free(audience.waiters);
    free(places);
    struct error ignored;
    return ok && radix_sort(schedule->threads, schedule->ranges, schedule->count, NULL, &ignored);
}

/* Numbers the instances that come in pieces. */
static bool join_pieces(const struct sweeper *sweeper)
{
    const struct host_events *events = sweeper->events;
    struct origins *origins = sweeper->attribution->origins;
    struct interner instances = {0};
    bool ok = true;
    for (const struct host_piece *piece = events->pieces; ok && piece < events->pieces + events->piece_count; piece++) {
        uint32_t id = 0;
        ok = interner_add(&instances, &piece->instance, sizeof piece->instance, &id);
        sweeper->instances[piece->range] = origins->instance_count + id + 1;
    }
    origins->instance_count += instances.count;
    interner_free(&instances);
    return ok;
}

/* Opens the ranges of the call's thread that start by then, from place `*next` in the schedule. */
static bool open_until(struct sweeper *sweeper, const struct schedule *schedule, const struct host_call *call,
                       size_t *next)
{
    const struct host_range *ranges = sweeper->events->ranges;
    while (*next < schedule->count && schedule->threads[*next] < call->thread)
        ++*next;
    close_before(sweeper, call->start);
    for (; *next < schedule->count && schedule->threads[*next] == call->thread &&
           ranges[schedule->ranges[*next]].start <= call->start;
         ++*next) {
        if (!array_reserve(&sweeper->stack, &sweeper->capacity, sweeper->depth + 1, sizeof *sweeper->stack))
            return false;
        if (ranges[schedule->ranges[*next]].end >= call->start)
            put_on_top(sweeper, schedule->ranges[*next]);
    }
    return true;
}

bool find_frames(struct attribution *attribution, const struct host_events *events, const struct progress *progress,
                 uint32_t *frames)
{
    struct sweeper sweeper = {attribution, events, array_new(events->texts.count, sizeof *sweeper.folded),
                              .instances = array_new(events->range_count, sizeof *sweeper.instances)};
    struct schedule schedule;
    bool ok = make_schedule(events, &schedule) && sweeper.folded && sweeper.instances && join_pieces(&sweeper);
    for (size_t i = 0, next = 0; ok && i < events->call_count; i++) {
        const struct host_call *call = &events->calls[i];
        sweeper.depth = i > 0 && call->thread == call[-1].thread ? sweeper.depth : 0;
        /* Where times are whole microseconds, a call may start just as a range ends. It is inside only if it has no
         * length. */
        const int64_t end = events->holds_by_start ? call->start + (call->end > call->start) : call->end;
        ok = open_until(&sweeper, &schedule, call, &next) && frame_until(&sweeper, end, &frames[i]) &&
             (i % CALLS_PER_CANCEL_CHECK != 0 || !progress_cancelled(progress));
    }
    free(schedule.threads);
    free(schedule.ranges);
    free(sweeper.folded);
    free(sweeper.instances);
    free(sweeper.stack);
    text_free(&sweeper.name);
    text_free(&sweeper.shapes);
    return ok;
}
