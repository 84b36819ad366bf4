#include "host/call_order.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/radix.h"
#include "host/near_sort.h"
#include "os/parallel.h"

struct sorter {
    const uint32_t *turns;
    const struct progress *progress;
    const struct call_order *order;
    uint64_t *starts; /* like the order's places */
};

static int compare_turns(const void *first, const void *second, void *context)
{
    const uint32_t *turns = ((const struct sorter *)context)->turns;
    return COMPARE(turns[*(const uint32_t *)first], turns[*(const uint32_t *)second]);
}

static bool sort_thread(void *context, size_t thread, size_t worker, struct error *err)
{
    (void)worker;
    const struct sorter *sorter = context;
    const uint32_t *firsts = sorter->order->firsts + thread;
    const size_t count = firsts[1] - firsts[0];
    uint64_t *starts = sorter->starts + firsts[0];
    uint32_t *places = sorter->order->places + firsts[0];
    if (!near_sort(starts, places, count, sorter->progress))
        return error_no_memory(err);
    if (sorter->turns)
        sort_ties(starts, places, count, compare_turns, context);
    return true;
}

bool call_order_make(const struct host_events *events, const uint32_t *turns, const struct progress *progress,
                     struct call_order *order)
{
    struct error ignored;
    const size_t thread_count = events->threads.count;
    uint32_t *firsts = array_new(thread_count + 1, sizeof *firsts);
    *order = (struct call_order){NULL, firsts};
    if (!firsts)
        return false;
    for (size_t i = 0; i < events->call_count; i++)
        firsts[events->calls[i].thread] += !turns || turns[i] > 0;
    for (size_t thread = 0; thread < thread_count; thread++)
        firsts[thread + 1] += firsts[thread];
    struct sorter sorter = {turns, progress, order, array_new_bulk(firsts[thread_count], sizeof *sorter.starts)};
    order->places = array_new_bulk(firsts[thread_count], sizeof *order->places);
    bool ok = sorter.starts && order->places;
    for (size_t i = events->call_count; ok && i-- > 0;) {
        if (turns && turns[i] == 0)
            continue;
        const uint32_t place = --firsts[events->calls[i].thread];
        order->places[place] = (uint32_t)i;
        sorter.starts[place] = radix_key_of(events->calls[i].start);
    }
    ok = ok && parallel_run(thread_count, sort_thread, &sorter, progress, &ignored);
    free(sorter.starts);
    return ok;
}

void call_order_free(struct call_order *order)
{
    free(order->places);
    free(order->firsts);
}
