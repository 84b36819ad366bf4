/* Puts the host's lanes among those of a timeline. A thread goes with the GPU of its first launch. */
#include <stdlib.h>

#include "analysis/timeline.h"
#include "base/array.h"

/* Up to these counts, threads stand above their GPU. More would push the GPUs apart, so they fold into them. */
enum { FEW_GPUS = 2, FEW_THREADS = 6 };

struct placed_thread {
    uint32_t gpu, thread;
    int64_t first_call;
};

static int compare_threads(const void *first, const void *second)
{
    const struct placed_thread *a = first;
    const struct placed_thread *b = second;
    if (a->gpu != b->gpu)
        return COMPARE(a->gpu, b->gpu);
    return a->first_call != b->first_call ? COMPARE(a->first_call, b->first_call) : COMPARE(a->thread, b->thread);
}

/* Returns how many there are. `has_lane` is by GPU. */
static size_t place_threads(const struct timeline *timeline, const bool *has_lane, struct placed_thread *out)
{
    size_t count = 0;
    for (uint32_t i = 0; i < timeline->index->contexts->thread_count; i++) {
        const struct indexed_thread *thread = &timeline->index->threads[i];
        if (thread->launches && (has_lane[thread->gpu] || thread->has_several_gpus))
            out[count++] = (struct placed_thread){has_lane[thread->gpu] ? thread->gpu : timeline->lanes[0].gpu, i,
                                                  timeline->index->calls[thread->calls.first].start};
    }
    qsort(out, count, sizeof *out, compare_threads);
    return count;
}

static bool add_thread(struct timeline *timeline, struct placed_thread placed, bool is_inside)
{
    const size_t first = timeline->count;
    bool ok = true;
    for (enum lane_kind kind = LANE_MODULES; kind <= LANE_CALLS; kind++) {
        const struct host_index *index = kind == LANE_MODULES ? timeline->modules : timeline->index;
        struct lane lane = {host_lane_id(kind, placed.thread),
                            placed.gpu,
                            kind,
                            NO_VALUE,
                            .is_inside = is_inside,
                            .thread = placed.thread,
                            .is_first_of_thread = timeline->count == first,
                            .track_count = kind == LANE_CALLS ? 1 : index->threads[placed.thread].level_count,
                            .track = {.kind = TRACK_RANGES, .index = index}};
        if (kind == LANE_CALLS)
            ok = (lane.rows = track_of_calls(index, placed.thread, &lane.track)) != NULL;
        if (lane.track_count > 0)
            timeline->lanes[timeline->count++] = lane;
    }
    return ok;
}

static bool add_steps(struct timeline *timeline, uint32_t gpu)
{
    struct lane lane = {host_lane_id(LANE_STEPS, 0), gpu, LANE_STEPS, NO_VALUE, .track_count = 1};
    if (timeline->index->contexts->step_count == 0)
        return true;
    lane.rows = track_of_steps(timeline->index, &lane.track);
    timeline->lanes[timeline->count++] = lane;
    return lane.rows != NULL;
}

/* `timeline` starts empty, with room for all, and takes over the lanes of the devices even if this fails. */
static bool interleave(struct timeline *timeline, const struct lane *devices, size_t device_count,
                       const struct placed_thread *threads, size_t thread_count, bool are_inside)
{
    bool ok = add_steps(timeline, devices[0].gpu);
    size_t next = 0;
    for (size_t i = 0; i < device_count; i++) {
        const uint32_t gpu = devices[i].gpu;
        const bool is_last_of_gpu = i + 1 == device_count || devices[i + 1].gpu != gpu;
        for (; !are_inside && next < thread_count && threads[next].gpu == gpu; next++)
            ok = ok && add_thread(timeline, threads[next], false);
        timeline->lanes[timeline->count++] = devices[i];
        for (; is_last_of_gpu && next < thread_count && threads[next].gpu == gpu; next++)
            ok = ok && add_thread(timeline, threads[next], true);
    }
    return ok;
}

bool timeline_add_host(struct timeline *timeline, const struct host_index *index, const struct host_index *modules)
{
    struct lane *devices = timeline->lanes;
    const size_t device_count = timeline->count;
    if (device_count == 0)
        return true;
    bool *has_lane = array_new(timeline->selection->profile->gpu_count, sizeof *has_lane);
    struct placed_thread *threads = array_new(index->contexts->thread_count, sizeof *threads);
    struct lane *lanes = array_new(device_count + 1 + 3 * index->contexts->thread_count, sizeof *lanes);
    bool ok = has_lane && threads && lanes;
    if (ok) {
        size_t gpu_count = 0;
        for (size_t i = 0; i < device_count; i++) {
            has_lane[devices[i].gpu] = true;
            gpu_count += devices[i].kind == LANE_GPU;
        }
        timeline->index = index;
        timeline->modules = modules;
        const size_t thread_count = place_threads(timeline, has_lane, threads);
        timeline->lanes = lanes;
        timeline->count = 0;
        ok = interleave(timeline, devices, device_count, threads, thread_count,
                        gpu_count > FEW_GPUS || thread_count > FEW_THREADS);
    }
    free(timeline->lanes == lanes ? devices : lanes);
    free(has_lane);
    free(threads);
    return ok;
}
