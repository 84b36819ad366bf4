/* The histogram also finds the quantiles: the few bins that hold them are counted again, more finely. */
#include "analysis/distribution.h"

#include <stdlib.h>
#include <string.h>

#include "os/parallel.h"

enum { LOGARITHMIC_FROM_RATIO = 8, QUANTILE_COUNT = 3, FINE_BITS = 13, FINE_BINS = 1 << FINE_BITS, AT_ONCE = 1024 };

struct scale {
    bool is_logarithmic;
    int64_t origin;
    double bins_per_step;
};

/* Bounds on a quantile: it is less than 2^bits above `lowest`, and has `rank` among the durations from `lowest` on. */
struct bracket {
    int64_t lowest;
    int bits;
    size_t rank;
};

struct census {
    const struct selection *selection;
    uint32_t kernel;
    bool is_whole; /* all its groups are selected */
    struct scale scale;
    const struct bracket *brackets; /* NULL for the first count */
    size_t bracket_count;
    struct counts {
        uint32_t bins[QUANTILE_COUNT][FINE_BINS];
    } * counts; /* by worker */
};

/* The bits of a double, read as an integer, are a piecewise linear approximation of its logarithm. That is monotonic,
 * close enough for a histogram, and costs one instruction. */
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

static int shift_of(const struct bracket *bracket)
{
    return MAX(bracket->bits - FINE_BITS, 0);
}

static void count_durations(const struct census *census, struct counts *counts, const int64_t *durations, size_t count)
{
    const struct scale scale = census->scale;
    /* Consecutive durations often share a bin. Alternating between two sets of bins halves the stalls on its last
     * update. */
    for (size_t i = 0; !census->brackets && i < count; i++)
        counts->bins[i % 2][bin_on(scale, durations[i])]++;
    for (size_t place = 0; census->brackets && place < census->bracket_count; place++) {
        const int64_t lowest = census->brackets[place].lowest;
        const int shift = shift_of(&census->brackets[place]);
        uint16_t inside[AT_ONCE];
        size_t inside_count = 0;
        for (size_t i = 0; i < count; i++) {
            const uint64_t bin = (uint64_t)(durations[i] - lowest) >> shift;
            inside[inside_count] = (uint16_t)bin;
            inside_count += (bin < FINE_BINS) & (durations[i] >= lowest);
        }
        for (size_t i = 0; i < inside_count; i++)
            counts->bins[place][inside[i]]++;
    }
}

/* Reads the durations of the selected dispatches among `count` members of a block. Returns how many there are. */
static size_t read_durations(const struct census *census, const struct index_block *block, size_t first, size_t count,
                             int64_t *restrict durations)
{
    const struct selection *selection = census->selection;
    const uint16_t *members = block->rows.members + first;
    const uint32_t *groups = selection->profile->launch_groups;
    size_t kept = 0;
    if (selection_coverage(selection, block) != COVERS_ALL) {
        for (size_t i = 0; i < count; i++) {
            if (selection_has(selection, block->first + members[i]))
                durations[kept++] = selection_duration(selection, block->first + members[i]);
        }
    } else if (census->is_whole ||
               groups[block_launch_at(block, members[0])] == groups[block_launch_at(block, members[count - 1])]) {
        count = selection->group_selected[groups[block_launch_at(block, members[0])]] ? count : 0;
        for (; kept < count; kept++)
            durations[kept] = block_duration_at(block, members[kept]);
    } else {
        for (size_t i = 0; i < count; i++) {
            durations[kept] = block_duration_at(block, members[i]);
            kept += selection->group_selected[groups[block_launch_at(block, members[i])]];
        }
    }
    return kept;
}

static bool count_block(void *context, size_t task, size_t worker, struct error *err)
{
    (void)err;
    const struct census *census = context;
    const struct profile *profile = census->selection->profile;
    if (selection_coverage(census->selection, &profile->blocks[task]) == COVERS_NONE)
        return true;
    const struct members_span span = profile_members_of(profile, task, census->kernel);
    int64_t durations[AT_ONCE];
    memset(durations, 0, MIN(AT_ONCE, span.end - span.first) * sizeof *durations);
    for (size_t first = span.first; first < span.end; first += AT_ONCE)
        count_durations(
            census, &census->counts[worker], durations,
            read_durations(census, &profile->blocks[task], first, MIN(AT_ONCE, span.end - first), durations));
    return true;
}

static bool has_all_groups(const struct selection *selection, uint32_t kernel)
{
    const struct profile *profile = selection->profile;
    bool has_all = true;
    for (uint32_t launch = profile_first_launch_of(profile, kernel), end = profile_first_launch_of(profile, kernel + 1);
         launch < end; launch++)
        has_all &= selection->group_selected[profile->launch_groups[launch]];
    return has_all;
}

/* Leaves the sums in the first worker's counts. */
static bool count_all(struct census *census, const struct progress *progress, struct error *err)
{
    const uint32_t block_count = census->selection->profile->block_count;
    memset(census->counts, 0, parallel_workers(block_count) * sizeof *census->counts);
    if (!parallel_run(block_count, count_block, census, progress, err))
        return false;
    for (size_t worker = 1; worker < parallel_workers(block_count); worker++) {
        for (size_t set = 0; set < QUANTILE_COUNT; set++) {
            for (size_t bin = 0; bin < FINE_BINS; bin++)
                census->counts->bins[set][bin] += census->counts[worker].bins[set][bin];
        }
    }
    return true;
}

/* Returns the bin that holds `rank`, and changes `rank` to the rank within that bin. */
static size_t find_rank(const uint32_t *bins, size_t *rank)
{
    size_t bin = 0;
    while (*rank >= bins[bin])
        *rank -= bins[bin++];
    return bin;
}

/* The longest duration in a bin below `bin`, or just below the shortest. */
static int64_t last_below(const struct distribution *distribution, size_t bin)
{
    int64_t low = distribution->shortest - 1;
    int64_t high = distribution->longest;
    while (low < high) {
        const int64_t middle = high - (int64_t)(((uint64_t)high - (uint64_t)low) / 2);
        if (distribution_bin(distribution, middle) < bin)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static bool find_quantiles(struct census *census, struct distribution *out, const struct progress *progress,
                           struct error *err)
{
    const size_t count = (size_t)out->count;
    const size_t ranks[QUANTILE_COUNT] = {(count * 99 + 99) / 100 - 1, (count - 1) / 2, count / 2};
    struct bracket brackets[QUANTILE_COUNT];
    int widest = 0;
    for (size_t i = 0; i < QUANTILE_COUNT; i++) {
        brackets[i].rank = ranks[i];
        const size_t bin = find_rank(out->bins, &brackets[i].rank);
        brackets[i].lowest = last_below(out, bin) + 1;
        const uint64_t width = (uint64_t)(last_below(out, bin + 1) - brackets[i].lowest);
        brackets[i].bits = width == 0 ? 0 : 64 - __builtin_clzll(width);
        widest = MAX(widest, brackets[i].bits);
    }
    for (census->brackets = brackets; widest > 0; widest -= FINE_BITS) {
        /* The two middle values are usually in the same bracket, which is then counted once. */
        census->bracket_count = QUANTILE_COUNT - (brackets[1].lowest == brackets[2].lowest);
        if (!count_all(census, progress, err))
            break;
        for (size_t i = 0; i < QUANTILE_COUNT; i++) {
            brackets[i].bits = shift_of(&brackets[i]);
            brackets[i].lowest +=
                (int64_t)find_rank(census->counts->bins[MIN(i, census->bracket_count - 1)], &brackets[i].rank)
                << brackets[i].bits;
        }
    }
    census->brackets = NULL;
    out->p99 = brackets[0].lowest;
    out->middle[0] = brackets[1].lowest;
    out->middle[1] = brackets[2].lowest;
    return widest <= 0;
}

bool distribution_compute(const struct selection *selection, uint32_t kernel, const struct progress *progress,
                          struct distribution *out, struct error *err)
{
    const struct tally *tally = &selection->kernels[kernel].tally;
    *out = (struct distribution){0};
    if (!tally_has_times(tally) || !selection->profile->has_durations)
        return true;
    out->count = tally->calls;
    out->shortest = tally->shortest;
    out->longest = tally->longest;
    out->is_logarithmic = tally->longest / LOGARITHMIC_FROM_RATIO > tally->shortest;

    struct census census = {
        selection, kernel, has_all_groups(selection, kernel), scale_of(out),
        .counts = array_new_bulk(parallel_workers(selection->profile->block_count), sizeof *census.counts)};
    bool ok = census.counts ? count_all(&census, progress, err) : error_no_memory(err);
    for (size_t bin = 0; ok && bin < DISTRIBUTION_BINS; bin++)
        out->bins[bin] = census.counts->bins[0][bin] + census.counts->bins[1][bin];
    ok = ok && find_quantiles(&census, out, progress, err);
    free(census.counts);
    return ok;
}
