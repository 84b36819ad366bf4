#include "host/step_cuts.h"

#include <stdlib.h>

#include "base/array.h"
#include "host/repeats.h"
#include "names/copy_names.h"
#include "profile/streams.h"

/* The kernels of one stream, in order. */
struct sequence {
    uint32_t *rows, *kernels;
    uint32_t count;
};

static bool is_kernel(const struct profile *profile, const struct group *group)
{
    return !name_is_of_copy_or_memset(profile->kernels[group->kernel].name);
}

/* Sets each GPU's stream and its count of kernels. Of streams with as many, the lowest wins. */
static bool choose_streams(const struct profile *profile, struct step_cuts *cuts)
{
    struct streams streams = {0};
    uint32_t *counts = array_new(profile->group_count, sizeof *counts);
    const bool ok = streams_list(profile, &streams) && counts;
    for (uint32_t config = 0; ok && config < profile->config_count; config++) {
        const struct group *group = &profile->groups[profile->configs[config].group];
        const uint32_t id = streams.of_group[profile->configs[config].group];
        if (!is_kernel(profile, group))
            continue;
        counts[id] += (uint32_t)profile->configs[config].calls;
        struct step_cuts *own = &cuts[group->gpu];
        if (counts[id] > own->kernel_count || (counts[id] == own->kernel_count && group->stream < own->stream))
            *own = (struct step_cuts){.stream = group->stream, .kernel_count = counts[id]};
    }
    free(counts);
    streams_free(&streams);
    return ok;
}

/* Fills a sequence for each GPU, in one pass. */
static bool list_kernels(const struct profile *profile, const struct step_cuts *cuts, struct sequence *sequences)
{
    bool *is_listed = array_new(profile->group_count, sizeof *is_listed);
    bool ok = is_listed != NULL;
    for (uint32_t id = 0; ok && id < profile->group_count; id++) {
        const struct group *group = &profile->groups[id];
        is_listed[id] = group->stream == cuts[group->gpu].stream && is_kernel(profile, group);
    }
    for (uint32_t gpu = 0; ok && gpu < profile->gpu_count; gpu++) {
        sequences[gpu].rows = array_new_bulk(cuts[gpu].kernel_count, sizeof *sequences->rows);
        sequences[gpu].kernels = array_new_bulk(cuts[gpu].kernel_count, sizeof *sequences->kernels);
        ok = sequences[gpu].rows && sequences[gpu].kernels;
    }
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        const struct group *group = profile_group_of(profile, row);
        struct sequence *sequence = &sequences[group->gpu];
        if (!is_listed[dispatch_group(profile, row)] || sequence->count == cuts[group->gpu].kernel_count)
            continue;
        sequence->rows[sequence->count] = row;
        sequence->kernels[sequence->count++] = group->kernel;
    }
    free(is_listed);
    return ok;
}

static int64_t end_of(const struct profile *profile, uint32_t row)
{
    return dispatch_start(profile, row) + dispatch_duration(profile, row);
}

/* The stretch may start in the middle of a true step. Of the cuts that lose no whole repeat, this is the one after the
 * longest pauses, where the host most likely began anew. */
static uint32_t best_first(const struct profile *profile, const uint32_t *rows, struct repeats repeats)
{
    uint32_t best = repeats.first;
    uint64_t longest = 0;
    for (uint32_t first = repeats.first; first <= repeats.first + repeats.length % repeats.period; first++) {
        uint64_t pauses = 0;
        for (uint32_t repeat = 1; repeat < repeats.length / repeats.period; repeat++) {
            const uint32_t *row = &rows[first + repeat * repeats.period];
            pauses += (uint64_t)MAX(dispatch_start(profile, row[0]) - end_of(profile, row[-1]), 0);
        }
        best = pauses > longest ? first : best;
        longest = MAX(longest, pauses);
    }
    return best;
}

/* From the start of one kernel to a later time, less what lies between two captures. */
static int64_t recorded_time(const struct profile *profile, const uint32_t *rows, uint32_t count, int64_t end)
{
    int64_t time = end - dispatch_start(profile, rows[0]);
    if (profile->restart_count == 0)
        return time;
    for (uint32_t i = 1; i < count; i++) {
        if (profile_capture_of(profile, rows[i]) != profile_capture_of(profile, rows[i - 1]))
            time -= MAX(dispatch_start(profile, rows[i]) - end_of(profile, rows[i - 1]), 0);
    }
    return time;
}

static bool cut(const struct profile *profile, const struct launch_contexts *contexts, const struct sequence *sequence,
                struct step_cuts *cuts)
{
    struct repeats repeats;
    if (!repeats_find(sequence->kernels, sequence->count, &repeats))
        return false;
    if (repeats.period == 0)
        return true;
    const uint32_t count = repeats.length / repeats.period;
    const uint32_t first = best_first(profile, sequence->rows, repeats);
    const uint32_t end = first + count * repeats.period;
    struct step_cut *list = cuts->list = array_new((size_t)count + 1, sizeof *list);
    if (!list)
        return false;
    cuts->repeat_count = count;
    cuts->period = repeats.period;
    cuts->has_open_end = end == repeats.first + repeats.length;
    for (uint32_t repeat = 0; repeat < count + !cuts->has_open_end; repeat++) {
        const uint32_t row = sequence->rows[first + repeat * repeats.period];
        list[repeat] = (struct step_cut){row, dispatch_start(profile, row), contexts->of_dispatch[row].launched, 0};
    }
    if (cuts->has_open_end) {
        /* What is launched after the last kernel has ended, or after other kernels have begun, is another matter. */
        const uint32_t last = sequence->rows[end - 1];
        const int64_t next = end < sequence->count ? contexts->of_dispatch[sequence->rows[end]].launched : NO_VALUE;
        const int64_t ended = end_of(profile, last);
        list[count] = (struct step_cut){last + 1, ended, next == NO_VALUE ? ended : MIN(next, ended), 0};
    }
    cuts->launches_rise = true;
    for (uint32_t repeat = 0; repeat < count; repeat++) {
        const bool is_open = cuts->has_open_end && repeat + 1 == count;
        list[repeat].wall = recorded_time(profile, &sequence->rows[first + repeat * repeats.period],
                                          repeats.period + !is_open, list[repeat + 1].start);
        cuts->launches_rise &= list[repeat].launched != NO_VALUE && list[repeat].launched < list[repeat + 1].launched;
    }
    return true;
}

struct step_cuts *step_cuts_find(const struct profile *profile, const struct launch_contexts *contexts)
{
    struct step_cuts *cuts = array_new(profile->gpu_count, sizeof *cuts);
    struct sequence *sequences = array_new(profile->gpu_count, sizeof *sequences);
    bool ok = cuts && sequences && choose_streams(profile, cuts) && list_kernels(profile, cuts, sequences);
    for (uint32_t gpu = 0; sequences && gpu < profile->gpu_count; gpu++) {
        ok = ok && cut(profile, contexts, &sequences[gpu], &cuts[gpu]);
        free(sequences[gpu].rows);
        free(sequences[gpu].kernels);
    }
    free(sequences);
    if (!ok)
        step_cuts_free(cuts, profile->gpu_count);
    return ok ? cuts : NULL;
}

void step_cuts_free(struct step_cuts *cuts, uint32_t gpu_count)
{
    for (uint32_t gpu = 0; cuts && gpu < gpu_count; gpu++)
        free(cuts[gpu].list);
    free(cuts);
}
