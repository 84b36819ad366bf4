#include "query/step_sums.h"

#include <stdlib.h>

#include "base/array.h"
#include "query/dispatch_list.h"

struct step_adder {
    const struct selection *selection;
    const struct origins *origins;
    struct step_sums *steps;
    struct interner clocks; /* a step and a GPU */
    int64_t *latest_ends;   /* like `clocks` */
    size_t capacity;
};

/* Each step is walked by itself, so that its row has what selecting it would show. */
static bool add_to_step(void *context, struct listed_dispatch dispatch)
{
    struct step_adder *adder = context;
    const struct selection *selection = adder->selection;
    const uint32_t key[] = {MIN(adder->origins->of_dispatch[dispatch.row].step, adder->origins->step_count),
                            selection->overlap == OVERLAP_GPU ? profile_group_of(selection->profile, dispatch.row)->gpu
                                                              : 0};
    const uint32_t known = adder->clocks.count;
    uint32_t clock = 0;
    if (!array_reserve(&adder->latest_ends, &adder->capacity, (size_t)known + 1, sizeof *adder->latest_ends) ||
        !interner_add(&adder->clocks, key, sizeof key, &clock))
        return false;
    const int64_t start = selection_start(selection, dispatch.row);
    const int64_t before = clock == known ? start : adder->latest_ends[clock];
    const int64_t end = MAX(selection_end(selection, dispatch.row), before);
    struct step_sums *step = &adder->steps[key[0]];
    step->first_start = step->calls++ == 0 ? start : step->first_start;
    step->total += selection_duration(selection, dispatch.row);
    step->busy += end - MAX(start, before);
    step->span += end - before;
    adder->latest_ends[clock] = end;
    return true;
}

bool steps_compute(const struct selection *selection, const struct progress *progress, struct step_sums **out,
                   struct error *err)
{
    struct step_adder adder = {.selection = selection};
    if (!profile_origins(selection->profile, NULL, &adder.origins, err))
        return false;
    *out = adder.steps = array_new((size_t)adder.origins->step_count + 1, sizeof *adder.steps);
    const bool ok =
        (adder.steps || error_no_memory(err)) &&
        each_listed_dispatch(selection, (struct scope){.kind = SCOPE_ALL}, progress, add_to_step, &adder, err);
    interner_free(&adder.clocks);
    free(adder.latest_ends);
    return ok;
}
