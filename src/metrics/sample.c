#include "metrics/sample.h"

#include <stdlib.h>

#include "profile/counter_names.h"

static bool group_is_in(const struct selection *selection, struct scope scope, uint32_t group)
{
    return selection->group_selected[group] &&
           scope_has_kernel(scope, selection->categories, selection->profile->groups[group].kernel);
}

static bool visit_members(const struct selection *selection, const struct index_block *block, uint32_t place,
                          dispatch_visitor *visit, void *context, struct error *err)
{
    const bool is_whole = selection_coverage(selection, block) == COVERS_ALL;
    const uint16_t *member = block->members + block->groups[place].first_member;
    for (const uint16_t *end = member + block->tallies[place].calls; member < end; member++) {
        if ((is_whole || selection_passes(selection, block->first + *member)) &&
            !visit(context, block->first + *member, err))
            return false;
    }
    return true;
}

bool visit_dispatches(const struct selection *selection, struct scope scope, const uint8_t *wanted_groups,
                      const struct progress *progress, dispatch_visitor *visit, void *context, struct error *err)
{
    const struct profile *profile = selection->profile;
    if (scope.kind == SCOPE_DISPATCH)
        return !wanted_groups[profile->dispatch_groups[scope.index]] || visit(context, scope.index, err);
    for (const struct index_block *block = profile->blocks;
         !profile->is_summary && block < profile->blocks + profile->block_count; block++) {
        if (progress_cancelled(progress))
            return error_cancelled(err);
        const uint32_t count = selection_coverage(selection, block) == COVERS_NONE ? 0 : block->group_count;
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t group = block->groups[i].group;
            if (wanted_groups[group] && group_is_in(selection, scope, group) &&
                !visit_members(selection, block, i, visit, context, err))
                return false;
        }
    }
    return true;
}

/* Where the counters say how long each measurement took: NVIDIA's duration, or AMD's start and end. */
struct time_columns {
    uint32_t duration, start, end;
};

/* They are not needed for a launch config with a single row. */
static struct time_columns find_time_columns(const struct counters *counters, const struct launch_config *launch)
{
    if (launch->row_count <= 1)
        return (struct time_columns){NO_COUNTER, NO_COUNTER, NO_COUNTER};
    return (struct time_columns){counters_find(counters, COUNTER_DURATION), counters_find(counters, AMD_START),
                                 counters_find(counters, AMD_END)};
}

/* How long a row's launch took when it was measured, times its share. The shares alone if that is unknown. */
static double measured_time(const struct counters *counters, struct time_columns columns, uint32_t row)
{
    const double ns = columns.duration != NO_COUNTER
                          ? counters_get(counters, columns.duration, row)
                          : counters_get(counters, columns.end, row) - counters_get(counters, columns.start, row);
    return counters->shares[row] * (ns > 0 ? ns : 1);
}

bool sample_add(struct sample *sample, const struct profile *profile, uint32_t launch_index, int64_t calls,
                int64_t total)
{
    const struct counters *counters = &profile->counters;
    const struct launch_config *launch = &profile->configs[launch_index];
    if (!array_reserve(&sample->items, &sample->capacity, sample->count + launch->row_count, sizeof *sample->items))
        return false;
    sample->calls += calls;
    sample->total += total;
    sample->measured_total += launch->is_measured ? total : 0;

    /* Several measurements share the time in proportion to their measured durations. */
    const struct time_columns columns = find_time_columns(counters, launch);
    const uint32_t end = launch->first_row + launch->row_count;
    double whole = 0;
    for (uint32_t row = launch->first_row; row < end; row++)
        whole += measured_time(counters, columns, row);
    for (uint32_t row = launch->first_row; row < end; row++)
        sample->items[sample->count++] = (struct sample_item){
            row,
            profile->groups[launch->group].kernel,
            (double)calls * counters->shares[row],
            (double)(profile->has_durations ? total : calls) * (measured_time(counters, columns, row) / whole),
        };
    return true;
}

#define NO_LAUNCH UINT32_MAX
#define SEVERAL_LAUNCHES (UINT32_MAX - 1)

struct counted {
    const struct profile *profile;
    struct count {
        int64_t calls, total;
    } * launches;
    bool *is_wanted; /* by launch config */
};

static bool count_dispatch(void *context, uint32_t dispatch, struct error *err)
{
    (void)err;
    const struct counted *counted = context;
    struct count *count = &counted->launches[counted->profile->dispatch_configs[dispatch]];
    count->calls++;
    count->total += counted->profile->durations[dispatch];
    return true;
}

/* A fully selected block is counted from its tallies: those of its launch configs, or else those of groups with a
 * single config. */
static bool count_block(const struct selection *selection, const struct index_block *block, const uint32_t *only_launch,
                        struct counted *counted, struct error *err)
{
    const enum coverage coverage = selection_coverage(selection, block);
    const struct block_launches *known = coverage == COVERS_ALL ? block->launches : NULL;
    for (uint32_t i = 0; known && i < known->count; i++) {
        const struct block_launch *tally = &known->list[i];
        if (counted->is_wanted[tally->launch]) {
            counted->launches[tally->launch].calls += tally->calls;
            counted->launches[tally->launch].total += tally->total;
        }
    }
    if (known)
        return true;
    for (uint32_t i = 0; coverage != COVERS_NONE && i < block->group_count; i++) {
        const uint32_t launch = only_launch[block->groups[i].group];
        if (launch == NO_LAUNCH)
            continue;
        if (launch != SEVERAL_LAUNCHES && coverage == COVERS_ALL) {
            counted->launches[launch].calls += block->tallies[i].calls;
            counted->launches[launch].total += block->tallies[i].total;
        } else if (block->count > 0 && !visit_members(selection, block, i, count_dispatch, counted, err)) {
            return false;
        }
    }
    return true;
}

static bool gather_by_dispatch(const struct selection *selection, struct scope scope, const struct progress *progress,
                               struct sample *sample, struct error *err)
{
    const struct profile *profile = selection->profile;
    struct counted counted = {profile, array_new(profile->config_count, sizeof *counted.launches),
                              array_new(profile->config_count, sizeof(bool))};
    /* By group: its only launch config, SEVERAL_LAUNCHES, or NO_LAUNCH if it is not wanted. */
    uint32_t *only_launch = array_new(profile->group_count, sizeof *only_launch);
    bool ok = (counted.launches && counted.is_wanted && only_launch) || error_no_memory(err);
    for (uint32_t group = 0; ok && group < profile->group_count; group++)
        only_launch[group] = NO_LAUNCH;
    for (uint32_t i = 0; ok && i < profile->config_count; i++) {
        const uint32_t group = profile->configs[i].group;
        counted.is_wanted[i] = group_is_in(selection, scope, group);
        if (counted.is_wanted[i])
            only_launch[group] = only_launch[group] == NO_LAUNCH ? i : SEVERAL_LAUNCHES;
    }
    for (uint32_t i = 0; ok && i < profile->block_count; i++)
        ok = progress_cancelled(progress) ? error_cancelled(err)
                                          : count_block(selection, &profile->blocks[i], only_launch, &counted, err);
    for (uint32_t i = 0; ok && i < profile->config_count; i++)
        ok = counted.launches[i].calls == 0 ||
             sample_add(sample, profile, i, counted.launches[i].calls, counted.launches[i].total) ||
             error_no_memory(err);
    free(counted.launches);
    free(counted.is_wanted);
    free(only_launch);
    return ok;
}

struct config_range {
    uint32_t first, end;
};

/* Launch configs are in the order of their kernels. */
static struct config_range configs_in(const struct profile *profile, struct scope scope)
{
    if (scope.kind != SCOPE_KERNEL)
        return (struct config_range){0, profile->config_count};
    uint32_t first = 0;
    uint32_t end = 0;
    BISECT(first, profile->config_count, profile->groups[profile->configs[first].group].kernel < scope.index);
    BISECT(end, profile->config_count, profile->groups[profile->configs[end].group].kernel <= scope.index);
    return (struct config_range){first, end};
}

bool sample_gather(const struct selection *selection, struct scope scope, const struct progress *progress,
                   struct sample *sample, struct error *err)
{
    const struct profile *profile = selection->profile;
    if (scope.kind == SCOPE_DISPATCH)
        return sample_add(sample, profile, profile->dispatch_configs[scope.index], 1,
                          profile->durations[scope.index]) ||
               error_no_memory(err);
    if (selection->row_bits)
        return gather_by_dispatch(selection, scope, progress, sample, err);
    const struct config_range range = configs_in(profile, scope);
    for (uint32_t i = range.first; i < range.end; i++) {
        const struct launch_config *launch = &profile->configs[i];
        if (group_is_in(selection, scope, launch->group) &&
            !sample_add(sample, profile, i, launch->calls, launch->total))
            return error_no_memory(err);
    }
    return true;
}

void sample_free(struct sample *sample)
{
    free(sample->items);
    *sample = (struct sample){0};
}
