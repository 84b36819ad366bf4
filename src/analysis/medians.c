#include "analysis/medians.h"

#include <stdlib.h>

#include "analysis/distribution.h"
#include "base/array.h"
#include "base/quantile.h"
#include "os/parallel.h"
#include "profile/index_blocks.h"

enum { FREQUENT_PER_BLOCK = 256, FEWEST_FREQUENT = 16384 };

struct finder {
    const struct selection *selection;
    double *durations; /* kernel by kernel; exact up to 104 days */
    size_t *ends;      /* by kernel: where its durations end, once they are all in */
    int64_t *doubled;
};

static bool find_median(void *context, size_t kernel, size_t worker, struct error *err)
{
    (void)worker;
    (void)err;
    const struct finder *finder = context;
    const size_t count = finder->ends[kernel] - (kernel > 0 ? finder->ends[kernel - 1] : 0);
    const double doubled = 2 * quantile_of(finder->durations + finder->ends[kernel] - count, count, 0.5);
    finder->doubled[kernel] = doubled < 9e18 ? (int64_t)doubled : NO_VALUE; /* too large, or NaN for none */
    return true;
}

/* A frequent kernel's durations are counted where they lie, on all cores. Those of the others are gathered. */
static bool is_frequent(const struct selection *selection, uint32_t kernel)
{
    return selection->kernels[kernel].tally.calls >=
           MAX((int64_t)selection->profile->block_count * FREQUENT_PER_BLOCK, FEWEST_FREQUENT);
}

static bool gather(struct finder *finder)
{
    const struct selection *selection = finder->selection;
    const struct profile *profile = selection->profile;
    size_t count = 0;
    for (uint32_t kernel = 0; !profile->is_summary && kernel < profile->kernel_count; kernel++) {
        finder->ends[kernel] = count;
        count += is_frequent(selection, kernel) ? 0 : (size_t)selection->kernels[kernel].tally.calls;
    }
    uint8_t *is_gathered = array_new(profile->group_count, 1);
    finder->durations = is_gathered ? array_new_bulk(count, sizeof *finder->durations) : NULL;
    for (uint32_t group = 0; is_gathered && group < profile->group_count; group++)
        is_gathered[group] = selection->group_selected[group] && !is_frequent(selection, profile->groups[group].kernel);
    for (const struct index_block *block = profile->blocks;
         finder->durations && count > 0 && block < profile->blocks + profile->block_count; block++) {
        for (struct stretch stretch = {0}; selection_next_stretch(selection, block, &stretch);) {
            for (uint32_t row = stretch.first; row < stretch.end; row++) {
                const struct selected_row own = selection_row(selection, block, row);
                if (is_gathered[own.group])
                    finder->durations[finder->ends[profile->groups[own.group].kernel]++] =
                        (double)(own.end - own.start);
            }
        }
    }
    free(is_gathered);
    return finder->durations != NULL;
}

bool medians_compute(const struct selection *selection, const struct progress *progress, int64_t **doubled,
                     struct error *err)
{
    const struct profile *profile = selection->profile;
    struct finder finder = {selection, NULL, array_new(profile->kernel_count, sizeof *finder.ends),
                            array_new(profile->kernel_count, sizeof *finder.doubled)};
    bool ok = ((finder.ends && finder.doubled && gather(&finder)) || error_no_memory(err)) &&
              parallel_run(profile->kernel_count, find_median, &finder, progress, err);
    for (uint32_t kernel = 0; ok && !profile->is_summary && kernel < profile->kernel_count; kernel++) {
        struct distribution counted;
        if (is_frequent(selection, kernel) && (ok = distribution_compute(selection, kernel, progress, &counted, err)))
            finder.doubled[kernel] =
                counted.middle[1] < INT64_MAX / 2 ? counted.middle[0] + counted.middle[1] : NO_VALUE;
    }
    free(finder.durations);
    free(finder.ends);
    *doubled = finder.doubled;
    return ok;
}
