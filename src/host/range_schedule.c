#include "host/range_schedule.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/radix.h"
#include "host/autograd.h"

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

static bool schedule_add(struct range_schedule *schedule, uint32_t thread, uint32_t range)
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

/* By thread. Two kinds of linked list run through these, each ending in NO_THREAD. */
struct audience {
    uint32_t first_launcher, next_launcher; /* the threads that launch work, from the first thread of their process */
    uint32_t first_worker, next_worker;     /* the threads that run backward passes, from the one that waits */
};

static bool schedule_range(const struct host_events *events, const struct audience *audience, const uint32_t *processes,
                           uint32_t place, struct range_schedule *schedule)
{
    const struct host_range *range = &events->ranges[place];
    bool ok = true;
    if (range->kind == RANGE_OF_PROCESS) {
        for (uint32_t thread = audience[processes[range->thread]].first_launcher; ok && thread != NO_THREAD;
             thread = audience[thread].next_launcher)
            ok = schedule_add(schedule, thread, place);
        return ok;
    }
    uint32_t worker = audience[range->thread].first_worker;
    if (worker != NO_THREAD && autograd_passes_on(interner_key(&events->texts, range->label))) {
        for (; ok && worker != NO_THREAD; worker = audience[worker].next_worker)
            ok = schedule_add(schedule, worker, place);
    }
    return ok && schedule_add(schedule, range->thread, place);
}

static void link_audience(const struct host_events *events, const uint32_t *processes, const uint32_t *waiters,
                          struct audience *audience)
{
    for (uint32_t thread = 0; thread < events->threads.count; thread++)
        audience[thread] = (struct audience){NO_THREAD, NO_THREAD, NO_THREAD, NO_THREAD};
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

bool range_schedule_make(const struct host_events *events, struct range_schedule *schedule)
{
    struct audience *audience = array_new(events->threads.count, sizeof *audience);
    uint32_t *processes = host_group_threads(events);
    uint32_t *waiters = autograd_find_waiters(events);
    uint32_t *places = sort_by_start(events);
    *schedule = (struct range_schedule){array_new_bulk(events->range_count, sizeof *schedule->threads),
                                        array_new_bulk(events->range_count, sizeof *schedule->ranges), 0,
                                        events->range_count, events->range_count};
    bool ok = audience && processes && waiters && places && schedule->threads && schedule->ranges;
    if (ok)
        link_audience(events, processes, waiters, audience);
    for (size_t i = 0; ok && i < events->range_count; i++)
        ok = schedule_range(events, audience, processes, places[i], schedule);
    free(audience);
    free(processes);
    free(waiters);
    free(places);
    struct error ignored;
    return ok && radix_sort(schedule->threads, schedule->ranges, schedule->count, NULL, &ignored);
}

void range_schedule_free(struct range_schedule *schedule)
{
    free(schedule->threads);
    free(schedule->ranges);
}
