/* Profilers write a few tables that are each in time order, or nearly. So time is cut into slices that fit a core's
 * cache, and each slice merges the runs that it finds: about one pass for such input, n log n for any other. */
#include "profile/order.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/radix.h"
#include "os/parallel.h"
#include "profile/dispatch_columns.h"

enum { SAMPLES_PER_SLICE = 32 };

/* One worker's memory. */
struct scratch {
    struct dispatch *gathered, *spare;
    size_t gathered_capacity, spare_capacity;
};

struct sorter {
    struct profile *profile;
    struct batch *batches;
    size_t batch_count;
    const uint32_t *final_launches;
    uint32_t *launch_groups; /* dense, to stay in the cache */
    uint32_t *tags;
    struct progress *progress;
    int64_t *slice_starts; /* ascending; a slice reaches to the start of the next */
    size_t slice_count;
    struct scratch scratch[PARALLEL_MAX_WORKERS];
};

/* By now `group` holds the launch config. Configs are numbered in order of name, so comparing them breaks ties by
 * name. */
static bool comes_before(const struct dispatch *a, const struct dispatch *b)
{
    if (a->start != b->start)
        return a->start < b->start;
    if (a->duration != b->duration)
        return a->duration > b->duration;
    return a->group != b->group ? a->group < b->group : a->tag < b->tag;
}

static size_t end_of_run(const struct dispatch *dispatches, size_t from, size_t count)
{
    if (from == count)
        return count;
    while (++from < count && !comes_before(&dispatches[from], &dispatches[from - 1]))
        continue;
    return from;
}

static void merge(const struct dispatch *left, const struct dispatch *middle, const struct dispatch *end,
                  struct dispatch *out)
{
    const struct dispatch *right = middle;
    while (left < middle && right < end)
        *out++ = comes_before(right, left) ? *right++ : *left++;
    memcpy(out, left, (size_t)(middle - left) * sizeof *out);
    memcpy(out + (middle - left), right, (size_t)(end - right) * sizeof *out);
}

/* Natural merge sort. Returns where the result lies, `dispatches` or the scratch; NULL when memory runs out. */
static const struct dispatch *merge_runs(struct dispatch *dispatches, size_t count, struct scratch *scratch)
{
    if (end_of_run(dispatches, 0, count) == count)
        return dispatches;
    if (!array_reserve(&scratch->spare, &scratch->spare_capacity, count, sizeof *scratch->spare))
        return NULL;
    struct dispatch *from = dispatches;
    struct dispatch *to = scratch->spare;
    for (;;) {
        size_t runs = 0;
        for (size_t first = 0; first < count; runs++) {
            const size_t middle = end_of_run(from, first, count);
            const size_t end = end_of_run(from, middle, count);
            merge(from + first, from + middle, from + end, to + first);
            first = end;
        }
        if (runs == 1)
            return to;
        struct dispatch *merged = to;
        to = from;
        from = merged;
    }
}

static bool sort_batch(void *context, size_t task, size_t worker, struct error *err)
{
    struct sorter *sorter = context;
    const struct batch *batch = &sorter->batches[task];
    for (struct dispatch *dispatch = batch->dispatches; dispatch < batch->dispatches + batch->count; dispatch++)
        dispatch->group = sorter->final_launches[dispatch->group];
    const struct dispatch *sorted = merge_runs(batch->dispatches, batch->count, &sorter->scratch[worker]);
    if (!sorted)
        return error_no_memory(err);
    if (sorted != batch->dispatches)
        memcpy(batch->dispatches, sorted, batch->count * sizeof *sorted);
    progress_advance(sorter->progress, batch->count);
    return true;
}

static bool choose_slices(struct sorter *sorter, size_t slice_size, struct error *err)
{
    const size_t stride = MAX(slice_size / SAMPLES_PER_SLICE, 1);
    const size_t most = sorter->profile->dispatch_count / stride + sorter->batch_count;
    uint64_t *samples = array_new(most, sizeof *samples);
    sorter->slice_starts = array_new(most / SAMPLES_PER_SLICE + 1, sizeof *sorter->slice_starts);
    bool ok = (samples && sorter->slice_starts) || error_no_memory(err);
    size_t count = 0;
    for (const struct batch *batch = sorter->batches; ok && batch < sorter->batches + sorter->batch_count; batch++) {
        for (size_t i = 0; i < batch->count; i += stride)
            samples[count++] = radix_key_of(batch->dispatches[i].start);
    }
    ok = ok && radix_sort(samples, NULL, count, NULL, err);
    /* Every batch's first start is a sample, so the first slice begins at the run's first start. */
    for (size_t i = 0; ok && i < count; i += SAMPLES_PER_SLICE)
        sorter->slice_starts[sorter->slice_count++] = radix_number_of(samples[i]);
    free(samples);
    return ok;
}

static size_t count_starting_before(const struct batch *batch, int64_t time)
{
    /* Most batches lie wholly outside a slice. */
    if (batch->dispatches[0].start >= time)
        return 0;
    if (batch->dispatches[batch->count - 1].start < time)
        return batch->count;
    size_t place = 0;
    BISECT(place, batch->count, batch->dispatches[place].start < time);
    return place;
}

static bool merge_slice(void *context, size_t slice, size_t worker, struct error *err)
{
    struct sorter *sorter = context;
    struct scratch *scratch = &sorter->scratch[worker];
    const bool is_last = slice + 1 == sorter->slice_count;
    size_t row = 0;
    size_t count = 0;
    for (const struct batch *batch = sorter->batches; batch < sorter->batches + sorter->batch_count; batch++) {
        const size_t from = count_starting_before(batch, sorter->slice_starts[slice]);
        const size_t to = is_last ? batch->count : count_starting_before(batch, sorter->slice_starts[slice + 1]);
        row += from;
        if (from == to)
            continue;
        if (!array_reserve(&scratch->gathered, &scratch->gathered_capacity, count + to - from,
                           sizeof *scratch->gathered))
            return error_no_memory(err);
        memcpy(scratch->gathered + count, batch->dispatches + from, (to - from) * sizeof *scratch->gathered);
        count += to - from;
    }
    if (count == 0)
        return true;
    const struct dispatch *sorted = merge_runs(scratch->gathered, count, scratch);
    if (!sorted)
        return error_no_memory(err);
    const struct profile *profile = sorter->profile;
    for (size_t i = 0; i < count; i++) {
        profile->starts[row + i] = sorted[i].start;
        profile->durations[row + i] = sorted[i].duration;
        profile->dispatch_groups[row + i] = sorter->launch_groups[sorted[i].group];
        profile->dispatch_configs[row + i] = sorted[i].group;
    }
    for (size_t i = 0; sorter->tags && i < count; i++)
        sorter->tags[row + i] = sorted[i].tag;
    progress_advance(sorter->progress, count);
    return true;
}

static int compare_sequences(const void *first, const void *second)
{
    const struct batch *a = first;
    const struct batch *b = second;
    return COMPARE(a->sequence, b->sequence);
}

bool order_dispatches(struct profile *profile, struct batch *batches, size_t batch_count,
                      const uint32_t *final_launches, uint32_t *tags, size_t slice_size, struct progress *progress,
                      struct error *err)
{
    for (const struct dispatch_column *column = dispatch_columns; column->size; column++) {
        if (column->missing)
            continue;
        void *values = array_new_bulk(profile->dispatch_count, column->size);
        if (!values)
            return error_no_memory(err);
        dispatch_column_replace(column, profile, values);
    }

    /* In file order, the batches of one table join into one run. */
    qsort(batches, batch_count, sizeof *batches, compare_sequences);
    struct sorter sorter = {
        .profile = profile,
        .batches = batches,
        .batch_count = batch_count,
        .final_launches = final_launches,
        .launch_groups = array_new(profile->config_count, sizeof *sorter.launch_groups),
        .progress = progress,
    };
    if (!sorter.launch_groups)
        return error_no_memory(err);
    sorter.tags = tags;
    for (uint32_t i = 0; i < profile->config_count; i++)
        sorter.launch_groups[i] = profile->configs[i].group;
    progress_begin(progress, "Sorting", (uint64_t)profile->dispatch_count * 2);
    const bool ok = parallel_run(batch_count, sort_batch, &sorter, progress, err) &&
                    choose_slices(&sorter, slice_size, err) &&
                    parallel_run(sorter.slice_count, merge_slice, &sorter, progress, err);
    for (size_t worker = 0; worker < PARALLEL_MAX_WORKERS; worker++) {
        free(sorter.scratch[worker].gathered);
        free(sorter.scratch[worker].spare);
    }
    free(sorter.slice_starts);
    free(sorter.launch_groups);
    return ok;
}
