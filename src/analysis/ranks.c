#include "analysis/ranks.h"

#include <stdlib.h>

#include "analysis/collective_matches.h"
#include "base/array.h"

struct clock {
    int64_t any_end, communication_end, other_end;
};

/* Returns the length of start..end that lies after `*latest`, and advances `*latest`. */
static int64_t extend(int64_t *latest, int64_t start, int64_t end)
{
    const int64_t added = end > *latest ? end - MAX(start, *latest) : 0;
    *latest = MAX(*latest, end);
    return added;
}

static bool add_communication(const struct selection *selection, uint32_t category, const struct progress *progress,
                              struct ranks *out, struct error *err)
{
    const struct profile *profile = selection->profile;
    struct clock *clocks = array_new(profile->gpu_count, sizeof *clocks);
    bool ok = clocks || error_no_memory(err);
    for (uint32_t gpu = 0; ok && gpu < profile->gpu_count; gpu++)
        clocks[gpu] = (struct clock){INT64_MIN, INT64_MIN, INT64_MIN};
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        ok = row % BLOCK_MAX_DISPATCHES != 0 || !progress_cancelled(progress) || error_cancelled(err);
        if (!selection_has(selection, row))
            continue;
        const struct group *group = profile_group_of(profile, row);
        const bool communicates = selection_category_of(selection, row) == category;
        struct clock *clock = &clocks[group->gpu];
        struct rank_sums *sums = &out->gpus[group->gpu];
        const int64_t start = selection_start(selection, row);
        const int64_t end = selection_end(selection, row);
        /* Exposed time is the busy time minus the busy time of all other work. */
        sums->exposed +=
            extend(&clock->any_end, start, end) - (communicates ? 0 : extend(&clock->other_end, start, end));
        sums->communication += communicates ? extend(&clock->communication_end, start, end) : 0;
    }
    free(clocks);
    return ok;
}

static uint32_t row_at(const struct collective_match *match, size_t member)
{
    return match->members[member].row;
}

static bool has_selected_member(const struct selection *selection, const struct collective_match *match)
{
    for (size_t i = 0; i < match->count; i++) {
        if (selection_has(selection, row_at(match, i)))
            return true;
    }
    return false;
}

/* Without a common clock, the kernels are taken to end together: the shortest then arrived last. */
static int64_t arrival_of(const struct profile *profile, uint32_t row, bool trusts_clocks)
{
    return trusts_clocks ? dispatch_start(profile, row) : -dispatch_duration(profile, row);
}

/* Overlapping collectives count the same time more than once, so these sums can overflow. */
static void add_wait(int64_t *sum, int64_t time, struct ranks *out)
{
    if (*sum == NO_VALUE || !__builtin_add_overflow(*sum, time, sum))
        return;
    *sum = NO_VALUE;
    if (!out->has_overflowed)
        text_add(&out->warnings, "a GPU's waits add up to more than 292 years, so they are left empty\n");
    out->has_overflowed = true;
}

static bool add_collective(const struct profile *profile, const struct collective_match *match, bool trusts_clocks,
                           struct ranks *out)
{
    size_t first = 0;
    size_t last = 0;
    int64_t runner_up = INT64_MIN;
    for (size_t i = 1; i < match->count; i++) {
        const int64_t arrival = arrival_of(profile, row_at(match, i), trusts_clocks);
        const int64_t latest = arrival_of(profile, row_at(match, last), trusts_clocks);
        runner_up = MAX(runner_up, MIN(arrival, latest));
        last = arrival > latest ? i : last;
        first = arrival < arrival_of(profile, row_at(match, first), trusts_clocks) ? i : first;
    }
    const int64_t latest = arrival_of(profile, row_at(match, last), trusts_clocks);
    const struct collective collective = {row_at(match, first),
                                          row_at(match, last),
                                          match->members[last].number,
                                          match->count,
                                          latest - arrival_of(profile, row_at(match, first), trusts_clocks),
                                          latest - runner_up};
    for (size_t i = 0; i < match->count; i++) {
        struct rank_sums *sums = &out->gpus[profile_group_of(profile, row_at(match, i))->gpu];
        const bool is_last = i == last && collective.skew > 0;
        sums->collectives++;
        sums->last += is_last;
        add_wait(&sums->late, is_last ? collective.skew : 0, out);
        add_wait(&sums->waited, latest - arrival_of(profile, row_at(match, i), trusts_clocks), out);
    }
    if (!array_reserve(&out->collectives, &out->collective_capacity, out->collective_count + 1, sizeof collective))
        return false;
    out->collectives[out->collective_count++] = collective;
    return true;
}

static int compare_collectives(const void *first, const void *second)
{
    const struct collective *a = first;
    const struct collective *b = second;
    return COMPARE(a->last, b->last);
}

struct lateness {
    uint32_t gpu;
    int64_t skew;
};

static int compare_latenesses(const void *first, const void *second)
{
    const struct lateness *a = first;
    const struct lateness *b = second;
    return a->gpu != b->gpu ? COMPARE(a->gpu, b->gpu) : COMPARE(a->skew, b->skew);
}

/* One collective at the start of a run can make the mean many times the usual lateness. */
static bool find_medians(const struct profile *profile, struct ranks *out)
{
    struct lateness *list = array_new(out->collective_count, sizeof *list);
    if (!list)
        return false;
    size_t count = 0;
    for (const struct collective *one = out->collectives; one < out->collectives + out->collective_count; one++) {
        list[count] = (struct lateness){profile_group_of(profile, one->last)->gpu, one->skew};
        count += one->skew > 0;
    }
    qsort(list, count, sizeof *list, compare_latenesses);
    for (size_t first = 0; first < count; first += (size_t)out->gpus[list[first].gpu].last) {
        struct rank_sums *sums = &out->gpus[list[first].gpu];
        const struct lateness *own = list + first;
        if (__builtin_add_overflow(own[(sums->last - 1) / 2].skew, own[sums->last / 2].skew, &sums->middle_two_late))
            sums->middle_two_late = NO_VALUE;
    }
    free(list);
    return true;
}

static bool add_collectives(const struct selection *selection, uint32_t category, const struct progress *progress,
                            struct ranks *out, struct error *err)
{
    struct collective_matches matches = {0};
    bool ok = collective_matches_find(selection->profile, selection->categories, category, progress, &matches,
                                      &out->warnings, err);
    for (size_t i = 0; ok && i < matches.count; i++) {
        if (has_selected_member(selection, &matches.list[i]))
            ok = add_collective(selection->profile, &matches.list[i], matches.trusts_clocks, out) ||
                 error_no_memory(err);
    }
    if (out->collective_count > 0)
        qsort(out->collectives, out->collective_count, sizeof *out->collectives, compare_collectives);
    collective_matches_free(&matches);
    return ok && (find_medians(selection->profile, out) || error_no_memory(err));
}

bool ranks_compute(const struct selection *selection, const struct progress *progress, struct ranks *out,
                   struct error *err)
{
    uint32_t category = 0;
    out->gpus = array_new(selection->profile->gpu_count, sizeof *out->gpus);
    if (!out->gpus)
        return error_no_memory(err);
    out->has_category = find_communication_category(selection->categories->rules, &category);
    if (!out->has_category) {
        text_add(&out->warnings,
                 "these rules have no category " COMMUNICATION_CATEGORY ", so communication is unknown\n");
        return true;
    }
    return add_communication(selection, category, progress, out, err) &&
           (!selection->profile->has_starts || add_collectives(selection, category, progress, out, err));
}

void ranks_free(struct ranks *ranks)
{
    free(ranks->gpus);
    free(ranks->collectives);
    text_free(&ranks->warnings);
    *ranks = (struct ranks){0};
}

bool find_communication_category(const struct rules *rules, uint32_t *category)
{
    return rules_find_category(rules, COMMUNICATION_CATEGORY, category) ||
           rules_find_category(rules, "nccl_and_custom_ar", category);
}
