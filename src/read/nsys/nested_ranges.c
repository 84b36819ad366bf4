#include "read/nsys/nested_ranges.h"

#include <stdlib.h>

#include "base/array.h"

enum { MOST_TRIED = 64 }; /* outer ranges tried for one range; PyTorch names a new range for each call */

/* The rows of one range, by kernel. */
struct range {
    const struct range_tally *rows;
    size_t count;
    int64_t calls;
    long double total;
};

/* The largest of the ranges kept so far that list one kernel. */
struct holders {
    const struct range *list[MOST_TRIED];
    uint32_t count;
    struct tally sum; /* of all those ranges */
};

static int compare_rows(const void *first, const void *second)
{
    const struct range_tally *a = first;
    const struct range_tally *b = second;
    return a->range != b->range ? COMPARE(a->range, b->range) : COMPARE(a->kernel, b->kernel);
}

static int compare_sizes(const void *first, const void *second)
{
    const struct range *a = first;
    const struct range *b = second;
    if (a->total != b->total)
        return COMPARE(b->total, a->total);
    return a->calls != b->calls ? COMPARE(b->calls, a->calls) : COMPARE(a->rows, b->rows);
}

/* Whether the calls of `inner` can be a subset of those of `outer`. The remaining calls must account for the remaining
 * time. */
static bool tally_fits(const struct tally *inner, const struct tally *outer)
{
    const long double calls = (long double)(outer->calls - inner->calls);
    const long double total = (long double)(outer->total - inner->total);
    if (!tally_has_extremes(inner) || !tally_has_extremes(outer))
        return calls > 0 ? total >= 0 : calls == 0 && total == 0;
    return calls >= 0 && outer->shortest <= inner->shortest && outer->longest >= inner->longest &&
           total >= calls * (long double)outer->shortest && total <= calls * (long double)outer->longest;
}

static bool range_fits(const struct range *inner, const struct range *outer)
{
    for (const struct range_tally *row = inner->rows; row < inner->rows + inner->count; row++) {
        size_t place = 0;
        BISECT(place, outer->count, outer->rows[place].kernel < row->kernel);
        if (place == outer->count || outer->rows[place].kernel != row->kernel ||
            !tally_fits(&row->tally, &outer->rows[place].tally))
            return false;
    }
    return true;
}

/* Fills `ranges`, the largest first, and returns how many there are. */
static size_t list_ranges(struct range_tallies *rows, struct range *ranges)
{
    size_t count = 0;
    qsort(rows->list, rows->count, sizeof *rows->list, compare_rows);
    for (const struct range_tally *row = rows->list; row < rows->list + rows->count; row++) {
        if (row == rows->list || row->range != row[-1].range)
            ranges[count++].rows = row;
        struct range *range = &ranges[count - 1];
        range->count++;
        range->calls += MIN(row->tally.calls, INT64_MAX - range->calls);
        range->total += (long double)row->tally.total;
    }
    qsort(ranges, count, sizeof *ranges, compare_sizes);
    return count;
}

/* A range may be nested partly in one range and partly in another. The evidence is a kernel whose calls in those ranges
 * all belong to this one. */
static bool fits_several(const struct range *range, const struct holders *by_kernel)
{
    bool is_shown = false;
    for (const struct range_tally *row = range->rows; row < range->rows + range->count; row++) {
        const struct holders *holders = &by_kernel[row->kernel];
        if (holders->count == 0 || !tally_fits(&row->tally, &holders->sum))
            return false;
        is_shown |= row->tally.calls == holders->sum.calls;
    }
    return is_shown;
}

/* Ranges with exactly the same kernels are adjacent in size order, so the previous range is tried too. */
static bool is_nested(const struct range *ranges, const struct range *range, const struct holders *holders)
{
    for (uint32_t i = 0; i < holders->count; i++) {
        if (range_fits(range, holders->list[i]))
            return true;
    }
    return range > ranges && range_fits(range, range - 1);
}

bool nested_ranges_add(struct range_tallies *rows, struct builder *out, struct error *err)
{
    if (rows->count == 0)
        return true;
    uint32_t kernel_count = 0;
    for (size_t i = 0; i < rows->count; i++)
        kernel_count = MAX(kernel_count, rows->list[i].kernel + 1);
    struct range *ranges = array_new(rows->count, sizeof *ranges);
    struct holders *by_kernel = array_new(kernel_count, sizeof *by_kernel);
    bool ok = (ranges && by_kernel) || error_no_memory(err);
    const size_t count = ok ? list_ranges(rows, ranges) : 0;
    for (const struct range *range = ranges; ok && range < ranges + count; range++) {
        if (is_nested(ranges, range, &by_kernel[range->rows->kernel]) || fits_several(range, by_kernel))
            continue;
        for (const struct range_tally *row = range->rows; ok && row < range->rows + range->count; row++) {
            struct holders *holders = &by_kernel[row->kernel];
            /* The builder refuses sums that overflow. */
            ok = builder_add_summary(out, row->group, &row->tally, err);
            holders->sum = holders->count == 0 ? TALLY_EMPTY : holders->sum;
            tally_add(&holders->sum, ok ? &row->tally : &TALLY_EMPTY);
            if (holders->count < MOST_TRIED)
                holders->list[holders->count++] = range;
        }
    }
    if (ok && (rows->count > kernel_count || rows->has_repeats)) {
        builder_recording(out)->total_is_unknown = true;
        builder_note(out, NOTE_WARNING,
                     "it lists kernels under several NVTX ranges and does not say which of these nest, so the run's "
                     "total is unknown; each range whose kernels fit into another's was taken to lie in it. For exact "
                     "sums, open the export or its cuda_gpu_kern_sum");
    }
    free(ranges);
    free(by_kernel);
    return ok;
}
