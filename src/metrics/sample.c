#include "metrics/sample.h"

#include <stdlib.h>

#include "profile/counter_names.h"

static bool group_is_in(const struct selection *selection, struct scope scope, uint32_t group)
{
    return selection->group_selected[group] &&
           scope_has_kernel(scope, selection->categories, selection->profile->groups[group].kernel);
}

struct visit {
    const struct selection *selection;
    struct scope scope;
    const uint8_t *wanted_groups; /* NULL for all */
    dispatch_visitor *visit;
    void *context;
};

static bool wants_group(const struct visit *visit, uint32_t group)
{
    return (!visit->wanted_groups || visit->wanted_groups[group]) && group_is_in(visit->selection, visit->scope, group);
}

static bool visit_members(const struct visit *visit, const struct index_block *block, struct members_span span,
                          bool is_wanted, struct error *err)
{
    for (uint32_t place = span.first; place < span.end; place++) {
        const uint32_t row = block->first + block->rows.members[place];
        if (selection_passes(visit->selection, row) &&
            (is_wanted || wants_group(visit, dispatch_group(visit->selection->profile, row))) &&
            !visit->visit(visit->context, row, err))
            return false;
    }
    return true;
}

/* Reads the block's rows only if some are wanted. */
static bool visit_block(const struct visit *visit, size_t number, struct error *err)
{
    const struct profile *profile = visit->selection->profile;
    const struct index_block *block = &profile->blocks[number];
    if (profile->is_summary || selection_coverage(visit->selection, block) == COVERS_NONE)
        return true;
    if (block->group_count == 0)
        return visit_members(visit, profile_block(profile, number),
                             visit->scope.kind == SCOPE_KERNEL ? profile_members_of(profile, number, visit->scope.index)
                                                               : (struct members_span){0, block->count},
                             false, err);
    struct members_span span = {0};
    for (uint32_t i = 0; i < block->group_count; i++) {
        span = (struct members_span){span.end, span.end + (uint32_t)block->tallies[i].calls};
        if (wants_group(visit, block->groups[i]) &&
            !visit_members(visit, profile_block(profile, number), span, true, err))
            return false;
    }
    return true;
}

bool visit_dispatches(const struct selection *selection, struct scope scope, const uint8_t *wanted_groups,
                      const struct progress *progress, dispatch_visitor *visit, void *context, struct error *err)
{
    const struct profile *profile = selection->profile;
    if (scope.kind == SCOPE_DISPATCH)
        return !wanted_groups[dispatch_group(profile, scope.index)] || visit(context, scope.index, err);
    bool ok = true;
    for (uint32_t number = 0; ok && number < profile->block_count; number++)
        ok = progress_cancelled(progress)
                 ? error_cancelled(err)
                 : visit_block(&(struct visit){selection, scope, wanted_groups, visit, context}, number, err);
    return ok;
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

struct counted {
    const struct profile *profile;
    struct count {
        int64_t calls, total;
    } * launches;
};

static bool count_dispatch(void *context, uint32_t dispatch, struct error *err)
{
    (void)err;
    const struct counted *counted = context;
    struct count *count = &counted->launches[dispatch_launch(counted->profile, dispatch)];
    count->calls++;
    count->total += dispatch_duration(counted->profile, dispatch);
    return true;
}

/* A fully selected block is counted from the tallies of its launch configs, wanted or not. */
static bool count_block(const struct visit *visit, size_t number, struct error *err)
{
    const struct counted *counted = visit->context;
    const struct index_block *block = &counted->profile->blocks[number];
    if (block->launch_count == 0 || selection_coverage(visit->selection, block) != COVERS_ALL)
        return visit_block(visit, number, err);
    const struct block_launch *tallies = profile_block(counted->profile, number)->rows.launch_tallies;
    for (const struct block_launch *tally = tallies; tally < tallies + block->launch_count; tally++) {
        counted->launches[tally->launch].calls += tally->calls;
        counted->launches[tally->launch].total += tally->total;
    }
    return true;
}

static bool gather_by_dispatch(const struct selection *selection, struct scope scope, const struct progress *progress,
                               struct sample *sample, struct error *err)
{
    const struct profile *profile = selection->profile;
    struct counted counted = {profile, array_new(profile->config_count, sizeof *counted.launches)};
    const struct visit visit = {selection, scope, NULL, count_dispatch, &counted};
    bool ok = counted.launches || error_no_memory(err);
    for (uint32_t i = 0; ok && i < profile->block_count; i++)
        ok = progress_cancelled(progress) ? error_cancelled(err) : count_block(&visit, i, err);
    for (uint32_t i = 0; ok && i < profile->config_count; i++)
        ok = counted.launches[i].calls == 0 || !wants_group(&visit, profile->configs[i].group) ||
             sample_add(sample, profile, i, counted.launches[i].calls, counted.launches[i].total) ||
             error_no_memory(err);
    free(counted.launches);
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
        return sample_add(sample, profile, dispatch_launch(profile, scope.index), 1,
                          dispatch_duration(profile, scope.index)) ||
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
