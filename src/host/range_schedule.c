#include "host/range_schedule.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/radix.h"
#include "host/autograd.h"
#include "host/label_forms.h"
#include "host/near_sort.h"
#include "os/parallel.h"

/* By thread. Two kinds of linked list run through these, each ending in NO_THREAD. */
struct audience {
    uint32_t first_launcher, next_launcher; /* the threads that launch work, from the first thread of their process */
    uint32_t first_worker, next_worker;     /* the threads that run backward passes, from the one that waits */
    size_t count;                           /* of its ranges so far */
    int64_t last_start;
    bool needs_sorting;
};

struct scheduler {
    const struct host_events *events;
    uint32_t *processes; /* see host_group_threads */
    struct audience *audience;
    struct range_schedule schedule; /* without `ranges` while those are counted */
};

static int compare_twins(const void *first, const void *second, void *context)
{
    const uint32_t a = *(const uint32_t *)first;
    const uint32_t b = *(const uint32_t *)second;
    const struct host_range *ranges = ((const struct scheduler *)context)->events->ranges;
    if (ranges[a].end != ranges[b].end)
        return COMPARE(ranges[b].end, ranges[a].end);
    const int by_kind = (ranges[b].kind == RANGE_OF_PROCESS) - (ranges[a].kind == RANGE_OF_PROCESS);
    return by_kind != 0 ? by_kind : COMPARE(a, b);
}

/* By start, and then the longer first. */
static bool sort_thread(void *context, size_t thread, size_t worker, struct error *err)
{
    (void)worker;
    const struct scheduler *scheduler = context;
    const struct audience *own = &scheduler->audience[thread];
    const struct host_range *ranges = scheduler->events->ranges;
    uint32_t *places = scheduler->schedule.ranges + scheduler->schedule.firsts[thread];
    if (!own->needs_sorting)
        return true;
    uint64_t *keys = array_new_bulk(own->count, sizeof *keys);
    for (size_t i = 0; keys && i < own->count; i++)
        keys[i] = radix_key_of(ranges[places[i]].start);
    const bool ok = (keys && near_sort(keys, places, own->count, NULL)) || error_no_memory(err);
    if (ok)
        sort_ties(keys, places, own->count, compare_twins, context);
    free(keys);
    return ok;
}

static inline void give(const struct scheduler *scheduler, uint32_t thread, uint32_t place)
{
    struct audience *own = &scheduler->audience[thread];
    if (scheduler->schedule.ranges) {
        const int64_t start = scheduler->events->ranges[place].start;
        scheduler->schedule.ranges[scheduler->schedule.firsts[thread] + own->count] = place;
        own->needs_sorting |= own->count > 0 && start <= own->last_start;
        own->last_start = start;
    }
    own->count++;
}

static void give_all(const struct scheduler *scheduler, uint8_t *passes_on)
{
    const struct host_events *events = scheduler->events;
    const struct audience *audience = scheduler->audience;
    for (uint32_t place = 0; place < events->range_count; place++) {
        const struct host_range *range = &events->ranges[place];
        if (range->kind == RANGE_OF_PROCESS) {
            for (uint32_t thread = audience[scheduler->processes[range->thread]].first_launcher; thread != NO_THREAD;
                 thread = audience[thread].next_launcher)
                give(scheduler, thread, place);
            continue;
        }
        uint32_t worker = audience[range->thread].first_worker;
        if (worker != NO_THREAD && form_is(events, range->label, autograd_passes_on, passes_on)) {
            for (; worker != NO_THREAD; worker = audience[worker].next_worker)
                give(scheduler, worker, place);
        }
        give(scheduler, range->thread, place);
    }
}

static void link_audience(const struct host_events *events, const uint32_t *processes, const uint32_t *waiters,
                          struct audience *audience)
{
    for (uint32_t thread = 0; thread < events->threads.count; thread++)
        audience[thread] = (struct audience){NO_THREAD, NO_THREAD, NO_THREAD, NO_THREAD, .count = 0};
    for (size_t i = 0; i < events->launch_count; i++) {
        const uint32_t thread = events->calls[i].thread;
        if (i > 0 && thread == events->calls[i - 1].thread)
            continue;
        audience[thread].next_launcher = audience[processes[thread]].first_launcher;
        audience[processes[thread]].first_launcher = thread;
        if (waiters[thread] != NO_THREAD) {
            audience[thread].next_worker = audience[waiters[thread]].first_worker;
            audience[waiters[thread]].first_worker = thread;
        }
    }
}

static bool fill(struct scheduler *scheduler, uint8_t *passes_on)
{
    struct error ignored;
    struct range_schedule *schedule = &scheduler->schedule;
    give_all(scheduler, passes_on);
    for (size_t thread = 0; thread < schedule->thread_count; thread++) {
        schedule->firsts[thread + 1] = schedule->firsts[thread] + scheduler->audience[thread].count;
        scheduler->audience[thread].count = 0;
    }
    schedule->ranges = array_new_bulk(schedule->firsts[schedule->thread_count], sizeof *schedule->ranges);
    if (!schedule->ranges)
        return false;
    give_all(scheduler, passes_on);
    return parallel_run(schedule->thread_count, sort_thread, scheduler, NULL, &ignored);
}

bool range_schedule_make(struct host_events *events)
{
    const size_t thread_count = events->threads.count;
    if (events->schedule.firsts && events->schedule.range_count == events->range_count &&
        events->schedule.thread_count == thread_count)
        return true;
    struct scheduler scheduler = {
        events,
        host_group_threads(events),
        array_new(thread_count, sizeof *scheduler.audience),
        {NULL, array_new(thread_count + 1, sizeof(size_t)), events->range_count, thread_count}};
    uint32_t *waiters = autograd_find_waiters(events);
    uint8_t *passes_on = array_new(events->texts.count, sizeof *passes_on);
    bool ok = scheduler.audience && scheduler.processes && scheduler.schedule.firsts && waiters && passes_on;
    if (ok)
        link_audience(events, scheduler.processes, waiters, scheduler.audience);
    ok = ok && fill(&scheduler, passes_on);
    const struct range_schedule unused = ok ? events->schedule : scheduler.schedule;
    if (ok)
        events->schedule = scheduler.schedule;
    free(unused.ranges);
    free(unused.firsts);
    free(scheduler.audience);
    free(scheduler.processes);
    free(waiters);
    free(passes_on);
    return ok;
}
