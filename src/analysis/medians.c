#include "analysis/medians.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/quantile.h"
#include "os/parallel.h"
#include "profile/index_blocks.h"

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

bool medians_compute(const struct selection *selection, const struct progress *progress, int64_t **doubled,
                     struct error *err)
{
    const struct profile *profile = selection->profile;
    struct finder finder = {
        selection,
        array_new_bulk(profile->is_summary ? 0 : (size_t)selection->all.tally.calls, sizeof *finder.durations),
        array_new(profile->kernel_count, sizeof *finder.ends),
        array_new(profile->kernel_count, sizeof *finder.doubled)};
    bool ok = (finder.durations && finder.ends && finder.doubled) || error_no_memory(err);
    for (uint32_t kernel = 1; ok && !profile->is_summary && kernel < profile->kernel_count; kernel++)
        finder.ends[kernel] = finder.ends[kernel - 1] + (size_t)selection->kernels[kernel - 1].tally.calls;
    for (const struct index_block *block = profile->blocks; ok && block < profile->blocks + profile->block_count;
         block++) {
        for (struct stretch stretch = {0}; selection_next_stretch(selection, block, &stretch);) {
            for (uint32_t row = stretch.first; row < stretch.end; row++) {
                const uint32_t group = dispatch_group(profile, row);
                if (selection->group_selected[group])
                    finder.durations[finder.ends[profile->groups[group].kernel]++] =
                        (double)selection_duration(selection, row);
            }
        }
    }
    ok = ok && parallel_run(profile->kernel_count, find_median, &finder, progress, err);
    free(finder.durations);
    free(finder.ends);
    *doubled = finder.doubled;
    return ok;
}
