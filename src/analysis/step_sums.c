#include "analysis/step_sums.h"

#include <stdlib.h>

#include "base/array.h"
#include "query/dispatch_list.h"
#include "query/step_times.h"

struct step_adder {
    const struct selection *selection;
    const struct launch_contexts *contexts;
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
    const uint32_t key[] = {MIN(adder->contexts->of_dispatch[dispatch.row].step, adder->contexts->step_count),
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

/* Nothing says which kernels were lost, or on which GPU, so a step without any work is listed only without such
 * filters. */
static bool add_walls_and_losses(const struct selection *selection, const struct launch_contexts *contexts,
                                 struct step_sums *steps, struct error *err)
{
    char *const *values = selection->filter.values;
    const bool lists_lost = !filter_splits_steps(&selection->filter) && !values[FILTER_GPUS] && !values[FILTER_RANKS];
    struct id_set numbers;
    struct step_time *walls = steps_times(selection, contexts);
    const bool ok = id_set_parse(values[FILTER_STEPS], &numbers, err) && (walls || error_no_memory(err));
    for (uint32_t place = 0; ok && place < contexts->step_count; place++) {
        const struct step *step = &contexts->steps[place];
        struct step_sums *sums = &steps[place];
        const bool is_listed =
            sums->calls > 0 || (lists_lost && id_set_contains(&numbers, step->number) &&
                                step->first_lost >= selection->from && step->first_lost < selection->to);
        sums->lost = is_listed ? step->lost : 0;
        sums->wall = sums->calls > 0 ? walls[place].wall : step->longest_range;
        if (__builtin_mul_overflow(sums->wall, walls[place].gpus, &sums->room))
            sums->room = NO_VALUE;
        sums->first_start = sums->calls == 0 && sums->lost > 0 ? step->first_lost : sums->first_start;
    }
    id_set_free(&numbers);
    free(walls);
    return ok;
}

bool steps_compute(const struct selection *selection, const struct progress *progress, struct step_sums **out,
                   struct error *err)
{
    struct step_adder adder = {.selection = selection};
    if (!profile_launch_contexts(selection->profile, NULL, &adder.contexts, err))
        return false;
    *out = adder.steps = array_new((size_t)adder.contexts->step_count + 1, sizeof *adder.steps);
    const bool ok =
        (adder.steps || error_no_memory(err)) &&
        each_listed_dispatch(selection, (struct scope){.kind = SCOPE_ALL}, progress, add_to_step, &adder, err) &&
        add_walls_and_losses(selection, adder.contexts, adder.steps, err);
    interner_free(&adder.clocks);
    free(adder.latest_ends);
    return ok;
}
