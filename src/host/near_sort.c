#include "host/near_sort.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/radix.h"

enum {
    REACH = 32,
    FEW_RUNS = 16,
    SHORTEST_MEAN_RUN = 256, /* many that are shorter go faster by radix */
    MOST_WAITING = 66,       /* each run that waits is over twice as long as the next */
};

/* Sorts by insertion from `first` on, and stops at a key that belongs further back than REACH. */
static size_t extend_run(uint64_t *keys, uint32_t *items, size_t first, size_t count)
{
    for (size_t end = first + 1; end < count; end++) {
        const uint64_t key = keys[end];
        if (keys[end - 1] <= key)
            continue;
        if (end - first > REACH && keys[end - REACH - 1] > key)
            return end;
        const uint32_t item = items[end];
        size_t place = end;
        for (; place > first && keys[place - 1] > key; place--) {
            keys[place] = keys[place - 1];
            items[place] = items[place - 1];
        }
        keys[place] = key;
        items[place] = item;
    }
    return count;
}

/* From the back, so that only what the second run has below the first one's end needs a copy. */
static bool merge(uint64_t *keys, uint32_t *items, size_t middle, size_t end)
{
    size_t right = 0;
    BISECT(right, end - middle, keys[middle + right] < keys[middle - 1]);
    uint64_t *right_keys = array_new_bulk(right, sizeof *keys);
    uint32_t *right_items = array_new_bulk(right, sizeof *items);
    const bool ok = right_keys && right_items;
    if (ok) {
        memcpy(right_keys, keys + middle, right * sizeof *keys);
        memcpy(right_items, items + middle, right * sizeof *items);
    }
    for (size_t left = middle; ok && right > 0;) {
        const size_t place = left + right - 1;
        const bool takes_left = left > 0 && keys[left - 1] > right_keys[right - 1];
        keys[place] = takes_left ? keys[left - 1] : right_keys[right - 1];
        items[place] = takes_left ? items[left - 1] : right_items[right - 1];
        left -= takes_left;
        right -= !takes_left;
    }
    free(right_keys);
    free(right_items);
    return ok;
}

bool near_sort(uint64_t *keys, uint32_t *items, size_t count, const struct progress *progress)
{
    struct error ignored;
    size_t bounds[MOST_WAITING + 1] = {0}; /* of the runs that wait to be merged */
    size_t waiting = 0;
    bool ok = true;
    for (size_t run_count = 0; ok && bounds[waiting] < count; run_count++) {
        /* Equal keys have kept their order so far, so the result is stable either way. */
        if (run_count > FEW_RUNS + bounds[waiting] / SHORTEST_MEAN_RUN)
            return radix_sort(keys, items, count, progress, &ignored);
        const size_t end = extend_run(keys, items, bounds[waiting], count);
        for (; ok && waiting > 0; waiting--) {
            const size_t first = bounds[waiting - 1];
            const size_t middle = bounds[waiting];
            if (end < count && middle - first > 2 * (end - middle))
                break;
            ok = !progress_cancelled(progress) && merge(keys + first, items + first, middle - first, end - first);
        }
        bounds[++waiting] = end;
    }
    return ok;
}

void sort_ties(const uint64_t *keys, uint32_t *items, size_t count, int (*compare)(const void *, const void *, void *),
               void *context)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end] == keys[first])
            end++;
        if (end - first > 1)
            qsort_r(items + first, end - first, sizeof *items, compare, context);
    }
}
