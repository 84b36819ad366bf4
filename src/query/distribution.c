/* The histogram also finds the quantiles: only the few bins that hold them need sorting. */
#include "query/distribution.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/radix.h"

enum { LOGARITHMIC_FROM_RATIO = 8, QUANTILE_COUNT = 3, PICKED_AT_ONCE = 1024 };

struct scale {
    bool is_logarithmic;
    int64_t origin;
    double bins_per_step;
};

struct gatherer {
    const struct dispatch_list *list;
    struct scale scale;
    uint64_t *durations;                 /* in list order */
    uint16_t *duration_bins;             /* likewise */
    uint32_t (*bins)[DISTRIBUTION_BINS]; /* by worker */
};

/* The bits of a double rise with its logarithm, in straight lines between powers of two. That is near enough for a
 * picture, never decreases, and costs one instruction. */
static int64_t position_on(bool is_logarithmic, int64_t duration)
{
    const double real = (double)duration + 1;
    int64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    return is_logarithmic ? bits : duration;
}

static struct scale scale_of(const struct distribution *distribution)
{
    const int64_t origin = position_on(distribution->is_logarithmic, distribution->shortest);
    const int64_t steps = position_on(distribution->is_logarithmic, distribution->longest) - origin;
    return (struct scale){distribution->is_logarithmic, origin,
                          steps > 0 ? (DISTRIBUTION_BINS - 0.5) / (double)steps : 0};
}

static uint16_t bin_on(struct scale scale, int64_t duration)
{
    return (uint16_t)((double)(position_on(scale.is_logarithmic, duration) - scale.origin) * scale.bins_per_step);
}

size_t distribution_bin(const struct distribution *distribution, int64_t duration)
{
    return bin_on(scale_of(distribution), duration);
}

static bool gather_block(void *context, size_t task, size_t worker, struct error *err)
{
    (void)err;
    const struct gatherer *gatherer = context;
    const struct dispatch_list *list = gatherer->list;
    const struct profile *profile = list->selection->profile;
    const uint8_t *group_listed = list->group_listed;
    const uint32_t *groups = profile->dispatch_groups;
    size_t place = list->block_starts[task];
    const size_t end_place = list->block_starts[task + 1];
    for (struct stretch stretch = {0};
         place < end_place && selection_next_stretch(list->selection, &profile->blocks[task], &stretch);) {
        for (uint32_t row = stretch.first; row < stretch.end;) {
            uint32_t picked[PICKED_AT_ONCE];
            size_t count = 0;
            for (const uint32_t end = MIN(stretch.end, row + PICKED_AT_ONCE); row < end; row++) {
                picked[count] = row;
                count += group_listed[groups[row]];
            }
            for (size_t i = 0; i < count; i++, place++) {
                const int64_t duration = profile->durations[picked[i]];
                const uint16_t bin = bin_on(gatherer->scale, duration);
                gatherer->durations[place] = (uint64_t)duration;
                gatherer->duration_bins[place] = bin;
                gatherer->bins[worker][bin]++;
            }
        }
    }
    return true;
}

static bool find_quantiles(const struct gatherer *gatherer, struct distribution *out, const struct progress *progress,
                           struct error *err)
{
    const size_t count = (size_t)out->count;
    const size_t ranks[QUANTILE_COUNT] = {(count - 1) / 2, count / 2, (count * 99 + 99) / 100 - 1};
    int64_t *const results[QUANTILE_COUNT] = {&out->middle[0], &out->middle[1], &out->p99};

    uint8_t is_wanted[DISTRIBUTION_BINS] = {0};
    size_t places[QUANTILE_COUNT] = {0}; /* of the ranks, among the durations in wanted bins */
    for (size_t bin = 0, below = 0, wanted_below = 0; bin < DISTRIBUTION_BINS; below += out->bins[bin++]) {
        for (size_t i = 0; i < QUANTILE_COUNT; i++) {
            if (ranks[i] >= below && ranks[i] < below + out->bins[bin]) {
                is_wanted[bin] = 1;
                places[i] = wanted_below + ranks[i] - below;
            }
        }
        wanted_below += is_wanted[bin] ? out->bins[bin] : 0;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_wanted[gatherer->duration_bins[i]])
            gatherer->durations[kept++] = gatherer->durations[i];
    }
    if (!radix_sort(gatherer->durations, NULL, kept, progress, err))
        return false;
    for (size_t i = 0; i < QUANTILE_COUNT; i++)
        *results[i] = (int64_t)gatherer->durations[places[i]];
    return true;
}

bool distribution_compute(const struct selection *selection, uint32_t kernel, const struct progress *progress,
                          struct distribution *out, struct error *err)
{
    const struct tally *tally = &selection->kernels[kernel].tally;
    *out = (struct distribution){0};
    if (!tally_has_times(tally))
        return true;
    struct dispatch_list *list = NULL;
    if (!dispatch_list_new(selection, (struct scope){SCOPE_KERNEL, kernel}, &list, err))
        return false;
    out->count = tally->calls;
    out->shortest = tally->shortest;
    out->longest = tally->longest;
    out->is_logarithmic = tally->longest / LOGARITHMIC_FROM_RATIO > tally->shortest;

    const size_t workers = parallel_workers(selection->profile->block_count);
    struct gatherer gatherer = {
        .list = list,
        .scale = scale_of(out),
        .durations = array_new_bulk(list->count, sizeof *gatherer.durations),
        .duration_bins = array_new_bulk(list->count, sizeof *gatherer.duration_bins),
        .bins = array_new(workers, sizeof *gatherer.bins),
    };
    bool ok = ((gatherer.durations && gatherer.duration_bins && gatherer.bins) || error_no_memory(err)) &&
              parallel_run(selection->profile->block_count, gather_block, &gatherer, progress, err);
    for (size_t worker = 0; ok && worker < workers; worker++) {
        for (size_t bin = 0; bin < DISTRIBUTION_BINS; bin++)
            out->bins[bin] += gatherer.bins[worker][bin];
    }
    ok = ok && find_quantiles(&gatherer, out, progress, err);
    free(gatherer.durations);
    free(gatherer.duration_bins);
    free(gatherer.bins);
    dispatch_list_free(list);
    return ok;
}
