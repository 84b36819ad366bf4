/* Ties the calls of a host index to the dispatches that they launched. */
#include <stdlib.h>

#include "base/array.h"
#include "base/gallop.h"
#include "base/radix.h"
#include "host/host_index.h"
#include "profile/streams.h"

enum { MOST_TIES = 1024 };

/* Several calls may start in one tick of a coarse clock. `hint` is where the last search on that thread ended. */
static uint32_t find_call(const struct host_index *index, const struct launch_context *launch, size_t *hint)
{
    const struct extent_in calls = index->threads[launch->thread].calls;
    size_t place = *hint;
    GALLOP(place, calls.first, calls.end, index->calls[place].start < launch->launched);
    *hint = place;
    uint32_t found = NO_CALL;
    for (const size_t end = MIN(place + MOST_TIES, calls.end);
         place < end && index->calls[place].start == launch->launched; place++) {
        const struct indexed_call *call = &index->calls[place];
        if (!call->launches || MIN(call->end - call->start, UINT32_MAX) != launch->call_ns)
            continue;
        found = (uint32_t)place;
        if (call->around.last_launch == NO_DISPATCH)
            break;
    }
    return found;
}

static bool link_calls(struct host_index *index, const struct profile *profile)
{
    size_t *hints = array_new(index->contexts->thread_count, sizeof *hints);
    index->call_of_dispatch = array_new_bulk(profile->dispatch_count, sizeof *index->call_of_dispatch);
    const bool ok = hints && index->call_of_dispatch;
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        const struct launch_context *launch = &index->contexts->of_dispatch[row];
        const uint32_t call = launch->launched == NO_VALUE ? NO_CALL : find_call(index, launch, &hints[launch->thread]);
        index->call_of_dispatch[row] = call;
        if (call == NO_CALL)
            continue;
        struct indexed_thread *thread = &index->threads[launch->thread];
        const uint32_t gpu = profile_group_of(profile, row)->gpu;
        index->calls[call].around.last_launch = MIN(index->calls[call].around.last_launch, row);
        thread->gpu = thread->launches ? thread->gpu : gpu;
        thread->has_several_gpus |= gpu != thread->gpu;
        thread->launches = true;
    }
    free(hints);
    return ok;
}

static void pass_on_launches(struct host_index *index, const struct indexed_thread *thread)
{
    uint32_t last = NO_DISPATCH;
    uint32_t range = thread->ranges.first;
    for (struct indexed_call *call = index->calls + thread->calls.first; call < index->calls + thread->calls.end;
         call++) {
        for (; range < thread->ranges.end && index->ranges[range].start <= call->start; range++)
            index->ranges[range].around.last_launch = last;
        call->launches = call->around.last_launch != NO_DISPATCH;
        last = call->around.last_launch = call->launches ? call->around.last_launch : last;
    }
    for (; range < thread->ranges.end; range++)
        index->ranges[range].around.last_launch = last;
}

static bool list_gpus_of_processes(struct host_index *index, const struct profile *profile)
{
    struct interner pairs = {0};
    struct error ignored;
    uint32_t *last = array_new(profile->gpu_count, sizeof *last); /* by GPU: its latest process, plus one */
    bool ok = last != NULL;
    for (uint32_t row = 0, id = 0; ok && row < profile->dispatch_count; row++) {
        if (index->call_of_dispatch[row] == NO_CALL)
            continue;
        const uint32_t process = index->contexts->threads[index->contexts->of_dispatch[row].thread].process;
        const uint32_t gpu = profile_group_of(profile, row)->gpu;
        const uint64_t pair = (uint64_t)process << 32 | gpu;
        ok = last[gpu] == process + 1 || interner_add(&pairs, &pair, sizeof pair, &id);
        last[gpu] = process + 1;
    }
    free(last);
    uint64_t *keys = array_new(pairs.count, sizeof *keys);
    index->gpus = array_new(pairs.count, sizeof *index->gpus);
    index->process_gpus = array_new(index->process_count, sizeof *index->process_gpus);
    ok = ok && keys && index->gpus && index->process_gpus;
    for (uint32_t i = 0; ok && i < pairs.count; i++)
        keys[i] = *(const uint64_t *)interner_key(&pairs, i);
    ok = ok && radix_sort(keys, NULL, pairs.count, NULL, &ignored);
    for (uint32_t i = 0; ok && i < pairs.count; i++) {
        struct extent_in *own = &index->process_gpus[keys[i] >> 32];
        *own = (struct extent_in){own->end > 0 ? own->first : i, i + 1};
        index->gpus[i] = (uint32_t)keys[i];
    }
    free(keys);
    interner_free(&pairs);
    return ok;
}

/* A stream runs its kernels in the order of their launches. So its queue was full at a launch if the kernel FULL_QUEUE
 * launches earlier had not started yet. A graph counts as one launch. */
static bool mark_full_queues(struct host_index *index, const struct profile *profile)
{
    struct streams streams = {0};
    bool ok = streams_list(profile, &streams);
    struct queue {
        int64_t *starts; /* a ring of the latest */
        size_t count, capacity;
    } *queues = ok ? array_new(streams.count, sizeof *queues) : NULL;
    ok = queues != NULL;
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        struct indexed_call *call =
            index->call_of_dispatch[row] == NO_CALL ? NULL : &index->calls[index->call_of_dispatch[row]];
        if (!call || call->around.last_launch != row ||
            profile->configs[dispatch_launch(profile, row)].shape.bytes != NO_VALUE)
            continue;
        struct queue *queue = &queues[streams.of_group[dispatch_group(profile, row)]];
        ok = array_reserve(&queue->starts, &queue->capacity, MIN(queue->count + 1, FULL_QUEUE), sizeof *queue->starts);
        if (!ok)
            break;
        call->waits_for_queue = queue->count >= FULL_QUEUE && queue->starts[queue->count % FULL_QUEUE] > call->start;
        queue->starts[queue->count++ % FULL_QUEUE] = dispatch_start(profile, row);
    }
    for (uint32_t stream = 0; queues && stream < streams.count; stream++)
        free(queues[stream].starts);
    free(queues);
    streams_free(&streams);
    return ok;
}

bool index_link_launches(struct host_index *index, const struct profile *profile)
{
    if (!link_calls(index, profile))
        return false;
    for (size_t thread = 0; thread < index->contexts->thread_count; thread++)
        pass_on_launches(index, &index->threads[thread]);
    return list_gpus_of_processes(index, profile) && mark_full_queues(index, profile);
}
