/* Keeps the longest gaps of each GPU. */
#include <stdlib.h>

#include "analysis/gaps.h"
#include "base/array.h"

struct lister {
    const struct profile *profile;
    size_t limit;
    struct share {
        size_t kept;   /* of its gaps, in the list */
        int64_t least; /* a gap has to be longer to be kept */
    } * gpus;
    struct gaps *out;
};

static int compare_by_length(const void *first, const void *second)
{
    const struct gap *a = first;
    const struct gap *b = second;
    return a->duration != b->duration ? COMPARE(b->duration, a->duration) : COMPARE(a->after, b->after);
}

static int compare_by_start(const void *first, const void *second)
{
    const struct gap *a = first;
    const struct gap *b = second;
    return COMPARE(a->after, b->after);
}

/* Leaves each GPU its longest, and raises what it takes to join them. */
static void prune(const struct lister *lister)
{
    const struct profile *profile = lister->profile;
    struct gaps *out = lister->out;
    qsort(out->list, out->count, sizeof *out->list, compare_by_length);
    for (uint32_t gpu = 0; gpu < profile->gpu_count; gpu++)
        lister->gpus[gpu].kept = 0;
    size_t count = 0;
    for (size_t i = 0; i < out->count; i++) {
        struct share *gpu = &lister->gpus[profile_group_of(profile, out->list[i].after)->gpu];
        if (gpu->kept == lister->limit)
            continue;
        gpu->least = ++gpu->kept == lister->limit ? out->list[i].duration : gpu->least;
        out->list[count++] = out->list[i];
    }
    out->count = count;
}

static bool list_gap(void *context, struct gap gap)
{
    const struct lister *lister = context;
    struct gaps *out = lister->out;
    out->whole_count++;
    out->by_cause[gap.cause] += gap.duration;
    if (gap.duration <= lister->gpus[profile_group_of(lister->profile, gap.after)->gpu].least)
        return true;
    if (!array_reserve(&out->list, &out->capacity, out->count + 1, sizeof gap))
        return false;
    out->list[out->count++] = gap;
    if (lister->limit > 0 && out->count / 2 / lister->profile->gpu_count > lister->limit)
        prune(lister);
    return true;
}

bool gaps_compute(const struct selection *selection, size_t limit, const struct progress *progress, struct gaps *out,
                  struct error *err)
{
    struct lister lister = {selection->profile, limit, array_new(selection->profile->gpu_count, sizeof *lister.gpus),
                            out};
    const bool ok =
        (lister.gpus || error_no_memory(err)) &&
        gaps_walk(selection, OVERLAP_GPU, BETWEEN_SELECTED_WORK, GAPS_EXPLAINED, progress, list_gap, &lister, err);
    if (ok && limit > 0 && out->count > 0) {
        prune(&lister);
        qsort(out->list, out->count, sizeof *out->list, compare_by_start);
    }
    free(lister.gpus);
    return ok;
}
