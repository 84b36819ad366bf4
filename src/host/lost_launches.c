#include "host/lost_launches.h"

#include <float.h>
#include <stdlib.h>

#include "base/array.h"
#include "host/blocking_calls.h"

enum {
    LAUNCHES_FOR_ONE_FAILURE = 200,
    KERNELS_IN_A_GRAPH = 200, /* as in one step of a language model */
    STOPPING_NS = 100000,
};

struct search {
    struct host_events *events;
    /* Each with a process for its owner. */
    struct blocking_calls capture_edges; /* `name` is the kind of call */
    struct blocking_calls
        proofs;         /* that the GPU got to what was launched by then: recorded work, or a synchronisation */
    bool outlasts_work; /* the recording went on for longer than one more kernel would have run */
    int64_t last_call;
};

static int64_t process_of(const struct host_events *events, const struct host_call *call)
{
    return host_thread_at(events, call->thread)->process;
}

/* A capture may have begun before the recording, or on another thread. Several may be open at once. */
static void count_open_captures(struct blocking_calls *edges)
{
    for (size_t i = 0; i < edges->count; i++) {
        const int64_t before = i > 0 && edges->list[i - 1].owner == edges->list[i].owner ? edges->list[i - 1].end : 0;
        edges->list[i].end = edges->list[i].name == CALL_BEGIN_CAPTURE ? before + 1 : MAX(before - 1, 0);
    }
}

static bool is_captured(const struct search *search, const struct host_call *call)
{
    const struct blocking_calls *edges = &search->capture_edges;
    const int64_t process = process_of(search->events, call);
    const size_t next = blocking_calls_seek(edges, process, NO_VALUE, call->start);
    return (next > 0 && edges->list[next - 1].owner == process && edges->list[next - 1].end > 0) ||
           (next < edges->count && edges->list[next].owner == process && edges->list[next].name == CALL_END_CAPTURE);
}

/* The last launches of a recording may still have been queued when it ended. */
static bool had_time_to_run(const struct search *search, const struct host_call *call)
{
    const int64_t process = process_of(search->events, call);
    const size_t next = blocking_calls_seek(&search->proofs, process, NO_VALUE, call->start);
    return search->events->launch_count == 0 ||
           (search->outlasts_work && (double)search->last_call - (double)call->start > STOPPING_NS) ||
           (next < search->proofs.count && search->proofs.list[next].owner == process);
}

/* The runtime's call holds the driver's, and the work names only one of them. */
static bool is_part_of_another(const struct host_events *events, const struct host_call *call)
{
    size_t next = 0;
    if (host_has_launch(events, call->thread, call->start, MAX(call->end - 1, call->start), &next))
        return true;
    return next > 0 && events->calls[next - 1].thread == call->thread && events->calls[next - 1].end >= call->end;
}

static void compare_ends(struct search *search)
{
    const struct host_events *events = search->events;
    double last_end = -DBL_MAX;
    double longest = 0;
    for (const struct host_link *link = events->links; link < events->links + events->link_count; link++) {
        last_end = MAX(last_end, (double)link->start + (double)link->duration);
        longest = MAX(longest, (double)link->duration);
    }
    search->outlasts_work = (double)search->last_call - last_end > 2 * longest + STOPPING_NS;
}

static bool gather(struct search *search)
{
    struct host_events *events = search->events;
    int64_t *latest = array_new(events->threads.count, sizeof *latest); /* proof, by thread */
    bool ok = latest != NULL;
    for (uint32_t thread = 0; ok && thread < events->threads.count; thread++)
        latest[thread] = NO_VALUE;
    for (size_t i = 0; ok && i < events->call_count; i++) {
        const struct host_call *call = &events->calls[i];
        const enum call_kind kind = host_call_kind(events, call);
        if (!call_may_launch(kind))
            continue;
        if (kind == CALL_BEGIN_CAPTURE || kind == CALL_END_CAPTURE)
            ok = blocking_calls_add(&search->capture_edges,
                                    (struct blocking_call){process_of(events, call), NO_VALUE, call->start, 0, kind});
        search->last_call = MAX(search->last_call, call->end);
        if (i < events->launch_count || kind == CALL_SYNCHRONISING)
            latest[call->thread] = MAX(latest[call->thread], call->start);
    }
    for (uint32_t thread = 0; ok && thread < events->threads.count; thread++)
        ok = blocking_calls_add(&search->proofs, (struct blocking_call){host_thread_at(events, thread)->process,
                                                                        NO_VALUE, latest[thread], 0, 0});
    free(latest);
    blocking_calls_sort(&search->capture_edges);
    blocking_calls_sort(&search->proofs);
    count_open_captures(&search->capture_edges);
    compare_ends(search);
    return ok;
}

bool lost_launches_find(struct host_events *events)
{
    struct search search = {.events = events, .last_call = INT64_MIN};
    bool ok = true;
    bool has_gathered = false;
    for (size_t i = events->launch_count; ok && !events->has_ambiguous_keys && i < events->call_count; i++) {
        const struct host_call *call = &events->calls[i];
        const enum call_kind kind = host_call_kind(events, call);
        if ((kind != CALL_LAUNCH && kind != CALL_GRAPH_LAUNCH) || is_part_of_another(events, call))
            continue;
        ok = has_gathered || gather(&search);
        has_gathered = true;
        if (!ok || is_captured(&search, call) || !had_time_to_run(&search, call))
            continue;
        ok = array_reserve(&events->lost, &events->lost_capacity, events->lost_count + 1, sizeof *call);
        if (ok)
            events->lost[events->lost_count++] = *call;
    }
    free(search.capture_edges.list);
    free(search.proofs.list);
    return ok;
}

uint64_t lost_launches_weigh(const struct host_events *events)
{
    uint64_t weight = 0;
    for (const struct host_call *call = events->lost; call < events->lost + events->lost_count; call++)
        weight += call_kind_of(interner_key(&events->texts, call->name)) == CALL_GRAPH_LAUNCH ? KERNELS_IN_A_GRAPH : 1;
    return weight;
}

bool lost_launches_matter(uint64_t weight, uint64_t recorded)
{
    return weight > recorded / LAUNCHES_FOR_ONE_FAILURE;
}
