#include "analysis/idle_curves.h"

#include <stdlib.h>

#include "base/gallop.h"

struct maker {
    const struct selection *selection;
    struct idle_curves *out;
};

static bool add_gap(void *context, struct gap gap)
{
    const struct maker *maker = context;
    struct idle_curve *curve =
        &maker->out->gpus[maker->out->is_merged ? 0 : profile_group_of(maker->selection->profile, gap.after)->gpu];
    if (!array_reserve(&curve->points, &curve->capacity, curve->count + 1, sizeof *curve->points))
        return false;
    const int64_t end = gap.start + gap.duration;
    curve->points[curve->count] =
        (struct idle_point){end, (curve->count > 0 ? curve->points[curve->count - 1].idle : 0) + gap.duration};
    curve->count++;
    return true;
}

bool idle_curves_make(const struct selection *selection, const struct host_index *index,
                      const struct progress *progress, struct idle_curves *out, struct error *err)
{
    *out = (struct idle_curves){index, selection->overlap == OVERLAP_MERGED, 0,
                                array_new(selection->profile->gpu_count, sizeof *out->gpus)};
    out->gpu_count = out->gpus ? selection->profile->gpu_count : 0;
    return (out->gpus || error_no_memory(err)) &&
           gaps_walk(selection, selection->overlap, BETWEEN_ANY_WORK, GAPS_UNEXPLAINED, progress, add_gap,
                     &(struct maker){selection, out}, err);
}

void idle_curves_free(struct idle_curves *curves)
{
    for (uint32_t gpu = 0; gpu < curves->gpu_count; gpu++)
        free(curves->gpus[gpu].points);
    free(curves->gpus);
}

static int64_t idle_until(const struct idle_curve *curve, int64_t time, size_t *hint)
{
    size_t next = *hint;
    GALLOP(next, 0, curve->count, curve->points[next].end <= time);
    *hint = next;
    const int64_t before = next > 0 ? curve->points[next - 1].idle : 0;
    return next < curve->count ? MAX(before, curve->points[next].idle - (curve->points[next].end - time)) : before;
}

int64_t idle_between(struct idle_curves *curves, uint32_t process, int64_t from, int64_t to)
{
    const struct extent_in gpus = curves->index->process_gpus[process];
    int64_t idle = gpus.end > gpus.first ? 0 : NO_VALUE;
    for (uint32_t i = gpus.first; i < (curves->is_merged ? MIN(gpus.first + 1, gpus.end) : gpus.end); i++) {
        struct idle_curve *curve = &curves->gpus[curves->is_merged ? 0 : curves->index->gpus[i]];
        const int64_t before = idle_until(curve, from, &curve->hint);
        idle += idle_until(curve, to, &(size_t){curve->hint}) - before;
    }
    return idle;
}
