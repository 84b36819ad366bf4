/* Makes steps of the repeats in a run that marks none. The stream with the most kernels gives their number. */
#include <stdlib.h>

#include "base/array.h"
#include "host/attribution.h"
#include "host/step_cuts.h"

/* How the work of one GPU is divided. */
struct division {
    const struct step_cuts *cuts; /* its own, or those of the leading GPU */
    int64_t first_step;           /* of the first repeat; below 0 if that comes before the leader's */
    uint32_t passed;              /* the cuts so far, in the order of the dispatches */
};

/* The repeat that starts nearest to that time. */
static uint32_t nearest_repeat(const struct step_cuts *cuts, int64_t time)
{
    uint32_t after = 1;
    BISECT(after, cuts->repeat_count, cuts->list[after].start < time);
    return time - cuts->list[after - 1].start <= cuts->list[after].start - time ? after - 1 : after;
}

/* A GPU that repeats as often as the leader, or with its period, keeps its own cuts: the clocks of ranks may differ,
 * and the stages of a pipeline lag. Any other is cut when the leader is. */
static struct division division_of(const struct step_cuts *own, const struct step_cuts *leader)
{
    if (!own->list || (own->repeat_count != leader->repeat_count && own->period != leader->period))
        return (struct division){leader, 0, 0};
    const int64_t start = own->list[0].start;
    const int64_t leader_start = leader->list[0].start;
    if (own->repeat_count == leader->repeat_count || start >= leader->list[leader->repeat_count].start ||
        leader_start >= own->list[own->repeat_count].start)
        return (struct division){own, 0, 0};
    return (struct division){own,
                             start >= leader_start ? (int64_t)nearest_repeat(leader, start)
                                                   : -(int64_t)nearest_repeat(own, leader_start),
                             0};
}

/* How many cuts lie before a dispatch. Work beside the stream that was cut goes by the time of its launch, if known. */
static uint32_t cuts_before(struct division *division, uint32_t row, bool is_on_cut_stream, int64_t start,
                            int64_t launched)
{
    const struct step_cuts *cuts = division->cuts;
    while (division->passed <= cuts->repeat_count && cuts->list[division->passed].row <= row)
        division->passed++;
    if (is_on_cut_stream)
        return division->passed;
    const bool goes_by_launch = cuts->launches_rise && launched != NO_VALUE;
    uint32_t count = 0;
    BISECT(count, cuts->repeat_count + 1,
           goes_by_launch ? cuts->list[count].launched <= launched : cuts->list[count].start <= start);
    return count;
}

struct placer {
    struct launch_contexts *contexts;
    struct interner parts; /* the steps and GPUs that have a wall time */
    size_t wall_capacity;
    uint32_t *last_steps; /* by GPU, plus one */
};

static bool add_wall(struct placer *placer, uint32_t step, uint32_t gpu, const struct step_cuts *cuts, uint32_t repeat)
{
    struct launch_contexts *contexts = placer->contexts;
    uint32_t id = 0;
    if (placer->last_steps[gpu] == step + 1)
        return true;
    placer->last_steps[gpu] = step + 1;
    if (!array_reserve(&contexts->step_walls, &placer->wall_capacity, (size_t)contexts->step_wall_count + 1,
                       sizeof *contexts->step_walls) ||
        !interner_add(&placer->parts, (const uint32_t[]){step, gpu}, 2 * sizeof step, &id))
        return false;
    /* The wall times leave nothing between the steps, so there is no pace apart from them. */
    if (id == contexts->step_wall_count)
        contexts->step_walls[contexts->step_wall_count++] =
            (struct step_wall){step, gpu, cuts->list[repeat].wall, NO_VALUE};
    contexts->steps[step].has_open_end |= cuts->has_open_end && repeat + 1 == cuts->repeat_count;
    return true;
}

static bool place_dispatches(const struct profile *profile, const struct step_cuts *cuts, struct division *divisions,
                             struct launch_contexts *contexts)
{
    struct placer placer = {contexts, .last_steps = array_new(profile->gpu_count, sizeof *placer.last_steps)};
    bool ok = placer.last_steps != NULL;
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        const struct group *group = profile_group_of(profile, row);
        struct division *division = &divisions[group->gpu];
        const bool is_on_cut_stream = division->cuts == &cuts[group->gpu] && group->stream == division->cuts->stream;
        const uint32_t passed = cuts_before(division, row, is_on_cut_stream, dispatch_start(profile, row),
                                            contexts->of_dispatch[row].launched);
        const int64_t place = division->first_step + passed - 1;
        if (passed == 0 || passed > division->cuts->repeat_count || place < 0 || place >= contexts->step_count)
            continue;
        struct step *step = &contexts->steps[place];
        contexts->of_dispatch[row].step = (uint32_t)place;
        step->first_start = MIN(step->first_start, dispatch_start(profile, row));
        step->last_end = MAX(step->last_end, dispatch_start(profile, row) + dispatch_duration(profile, row));
        ok = add_wall(&placer, (uint32_t)place, group->gpu, division->cuts, passed - 1);
    }
    free(placer.last_steps);
    interner_free(&placer.parts);
    return ok;
}

static bool make_steps(const struct profile *profile, const struct step_cuts *cuts, const struct step_cuts *leader,
                       struct launch_contexts *contexts)
{
    struct division *divisions = array_new(profile->gpu_count, sizeof *divisions);
    contexts->steps = array_new(leader->repeat_count, sizeof *contexts->steps);
    bool ok = divisions && contexts->steps;
    for (uint32_t gpu = 0; ok && gpu < profile->gpu_count; gpu++)
        divisions[gpu] = division_of(&cuts[gpu], leader);
    for (uint32_t number = 0; ok && number < leader->repeat_count; number++)
        contexts->steps[contexts->step_count++] =
            (struct step){number, INT64_MAX, INT64_MIN, .first_lost = INT64_MAX, .label = NO_TEXT};
    contexts->steps_are_inferred = true;
    ok = ok && place_dispatches(profile, cuts, divisions, contexts);
    free(divisions);
    return ok;
}

bool infer_steps(const struct attribution *attribution)
{
    const struct profile *profile = attribution->profile;
    /* A counter profiler replays or serialises the kernels, so the time between them is its own. */
    if (profile->dispatch_count == 0 || !profile->has_starts || !profile->has_durations ||
        !attribution->has_plausible_times || (profile_is_measured(profile) && !profile->is_joined))
        return true;
    struct step_cuts *cuts = step_cuts_find(profile, attribution->contexts);
    const struct step_cuts *leader = NULL;
    for (uint32_t gpu = 0; cuts && gpu < profile->gpu_count; gpu++) {
        if (!leader || cuts[gpu].kernel_count > leader->kernel_count ||
            (cuts[gpu].kernel_count == leader->kernel_count && !leader->list))
            leader = &cuts[gpu];
    }
    const bool ok = cuts && (!leader || !leader->list || make_steps(profile, cuts, leader, attribution->contexts));
    step_cuts_free(cuts, profile->gpu_count);
    return ok;
}
