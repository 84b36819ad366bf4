#include "analysis/step_flops.h"

#include "analysis/ranks.h"
#include "base/array.h"

struct adder {
    const struct estimates *estimates;
    const struct selection *selection;
    uint32_t communication; /* a category, or UINT32_MAX */
    struct step_flops *steps;
};

static bool add_dispatch(void *context, struct listed_dispatch dispatch)
{
    const struct adder *adder = context;
    const struct estimates *estimates = adder->estimates;
    const struct profile *profile = adder->selection->profile;
    const uint32_t place = profile_known_contexts(profile)->of_dispatch[dispatch.row].step;
    const int64_t duration = selection_duration(adder->selection, dispatch.row);
    const bool is_covered = estimates_cover(estimates, dispatch.row);
    const bool only_moves = selection_category_of(adder->selection, dispatch.row) == adder->communication ||
                            profile->configs[dispatch_launch(profile, dispatch.row)].shape.bytes != NO_VALUE;
    if (place == NO_STEP || (!is_covered && only_moves))
        return true;
    struct step_flops *step = &adder->steps[place];
    step->total += duration;
    if (!is_covered)
        return true;
    const struct estimated_call *call = &estimates->calls[estimates->call_of[dispatch.row]];
    const double flops = estimates->list[call->estimate].flops *
                         (double)estimates_working_time(estimates, dispatch.row, duration) / (double)call->working;
    step->covered += duration;
    if (call->math != MATH_VECTOR) {
        step->flops += flops;
        step->at_peak_ns += flops / estimates->peaks[call->gpu].flops[call->math];
    }
    return true;
}

bool step_flops_compute(const struct estimates *estimates, const struct selection *selection,
                        const struct progress *progress, struct step_flops **out, struct error *err)
{
    struct adder adder = {estimates, selection, 0,
                          *out = array_new(profile_known_contexts(selection->profile)->step_count, sizeof **out)};
    if (!find_communication_category(selection->categories->rules, &adder.communication))
        adder.communication = UINT32_MAX;
    return (*out || error_no_memory(err)) &&
           each_listed_dispatch(selection, (struct scope){.kind = SCOPE_ALL}, progress, add_dispatch, &adder, err);
}
