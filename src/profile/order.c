/* Profilers write a few tables that are each in time order, or nearly. So time is cut into slices that fit a core's
 * cache, and each slice merges the runs that it finds: about one pass for such input, n log n for any other. A task
 * fills the blocks that begin in its slices, while their rows are still in the cache. */
#include "profile/order.h"

#include <stdlib.h>
#include <string.h>

#include "base/radix.h"
#include "profile/indexer.h"

enum { SAMPLES_PER_SLICE = 8, SLICES_PER_BLOCK = 8, SLICES_PER_TASK = 32, TASKS_PER_WORKER_AND_WAVE = 6 };

/* One worker's memory. */
struct scratch {
    struct dispatch *gathered, *spare;
    size_t gathered_capacity, spare_capacity;
    struct cursor {
        const struct batch *batch;
        size_t place;
    } * cursors;
    size_t cursor_count, cursor_capacity;
};

struct sorter {
    struct indexer indexer;
    const struct ordering *ordering;
    int64_t *slice_starts; /* ascending; a slice reaches to the start of the next */
    size_t *slice_rows;    /* the first row of each, and then the number of all */
    size_t slice_count;
    size_t first_task; /* of the wave in hand */
    struct scratch scratch[PARALLEL_MAX_WORKERS];
};

static bool choose_slices(struct sorter *sorter, struct error *err)
{
    const struct ordering *ordering = sorter->ordering;
    const size_t stride = MAX(((size_t)1 << ordering->block_bits) / SLICES_PER_BLOCK / SAMPLES_PER_SLICE, 1);
    const size_t most = sorter->indexer.profile->dispatch_count / stride + ordering->batch_count;
    uint64_t *samples = array_new(most, sizeof *samples);
    sorter->slice_starts = array_new(most / SAMPLES_PER_SLICE + 1, sizeof *sorter->slice_starts);
    sorter->slice_rows = array_new(most / SAMPLES_PER_SLICE + 2, sizeof *sorter->slice_rows);
    bool ok = (samples && sorter->slice_starts && sorter->slice_rows) || error_no_memory(err);
    size_t count = 0;
    for (size_t number = 0; ok && number < ordering->batch_count; number++) {
        for (size_t i = 0; i < ordering->batches[number].count; i += stride)
            samples[count++] = radix_key_of(batch_start_at(&ordering->batches[number], i));
    }
    ok = ok && radix_sort(samples, NULL, count, NULL, err);
    /* Every batch's first start is a sample, so the first slice begins at the run's first start. */
    for (size_t i = 0; ok && i < count; i += SAMPLES_PER_SLICE) {
        if (i == 0 || samples[i] != samples[i - SAMPLES_PER_SLICE])
            sorter->slice_starts[sorter->slice_count++] = radix_number_of(samples[i]);
    }
    free(samples);
    return ok;
}

/* How many of the batch's dispatches lie before that slice, which may be the one after the last. */
static size_t count_before_slice(const struct sorter *sorter, const struct batch *batch, size_t slice)
{
    return slice < sorter->slice_count ? batch_count_before(batch, sorter->slice_starts[slice]) : batch->count;
}

static void count_slices(const struct sorter *sorter)
{
    const struct ordering *ordering = sorter->ordering;
    for (const struct batch *batch = ordering->batches; batch < ordering->batches + ordering->batch_count; batch++) {
        for (size_t place = 0, next = 0; place < batch->count;) {
            BISECT(next, sorter->slice_count, sorter->slice_starts[next] <= batch_start_at(batch, place));
            const size_t end = count_before_slice(sorter, batch, next);
            sorter->slice_rows[next] += end - place;
            place = end;
        }
    }
    for (size_t slice = 1; slice <= sorter->slice_count; slice++)
        sorter->slice_rows[slice] += sorter->slice_rows[slice - 1];
}

static size_t slice_of_row(const struct sorter *sorter, size_t row)
{
    size_t slice = 0;
    BISECT(slice, sorter->slice_count, sorter->slice_rows[slice + 1] <= row);
    return slice;
}

/* Lists the batches that have dispatches in those slices. False when memory runs out. */
static bool open_cursors(const struct sorter *sorter, size_t first_slice, size_t end_slice, struct scratch *scratch)
{
    const struct ordering *ordering = sorter->ordering;
    scratch->cursor_count = 0;
    for (const struct batch *batch = ordering->batches; batch < ordering->batches + ordering->batch_count; batch++) {
        const size_t place = count_before_slice(sorter, batch, first_slice);
        if (place == count_before_slice(sorter, batch, end_slice))
            continue;
        if (!array_reserve(&scratch->cursors, &scratch->cursor_capacity, scratch->cursor_count + 1,
                           sizeof *scratch->cursors))
            return false;
        scratch->cursors[scratch->cursor_count++] = (struct cursor){batch, place};
    }
    return true;
}

/* Gives each its launch config as `group`. Configs are numbered in order of name, so that breaks ties by name. */
static void gather_slice(const struct sorter *sorter, size_t slice, const struct scratch *scratch, struct dispatch *out)
{
    const uint32_t *launches = sorter->ordering->final_launches;
    for (struct cursor *cursor = scratch->cursors; cursor < scratch->cursors + scratch->cursor_count; cursor++) {
        const size_t end = count_before_slice(sorter, cursor->batch, slice + 1);
        if (end == cursor->place)
            continue;
        const struct batch batch = *cursor->batch;
        for (size_t i = cursor->place; i < end; i++)
            *out++ = (struct dispatch){batch_start_at(&batch, i), (int64_t)time_column_at(batch.durations, i),
                                       launches[batch.groups[i]], batch.tags ? batch.tags[i] : 0};
        cursor->place = end;
    }
}

/* Appends the slice to the `held` dispatches that are gathered. False when memory runs out. */
static bool add_slice(const struct sorter *sorter, size_t slice, size_t held, struct scratch *scratch)
{
    const size_t count = sorter->slice_rows[slice + 1] - sorter->slice_rows[slice];
    if (!array_reserve(&scratch->gathered, &scratch->gathered_capacity, held + count, sizeof *scratch->gathered) ||
        !array_reserve(&scratch->spare, &scratch->spare_capacity, count, sizeof *scratch->spare))
        return false;
    gather_slice(sorter, slice, scratch, scratch->spare);
    if (dispatches_sort(scratch->spare, count, scratch->gathered + held) == scratch->spare)
        memcpy(scratch->gathered + held, scratch->spare, count * sizeof *scratch->spare);
    return true;
}

static bool fill_blocks(void *context, size_t task, size_t worker, struct error *err)
{
    struct sorter *sorter = context;
    struct scratch *scratch = &sorter->scratch[worker];
    const struct profile *profile = sorter->indexer.profile;
    const size_t size = (size_t)1 << profile->block_bits;
    task += sorter->first_task;
    size_t number = (sorter->slice_rows[task * SLICES_PER_TASK] + size - 1) / size;
    const size_t end = (sorter->slice_rows[MIN((task + 1) * SLICES_PER_TASK, sorter->slice_count)] + size - 1) / size;
    if (number == end)
        return true;
    size_t slice = slice_of_row(sorter, number * size);
    if (!open_cursors(sorter, slice, slice_of_row(sorter, MIN(end * size, profile->dispatch_count) - 1) + 1, scratch))
        return error_no_memory(err);
    /* The gathered dispatches are the rows from this one up to the first of `slice`. */
    for (size_t first_row = sorter->slice_rows[slice]; number < end; number++) {
        const struct index_block *block = &profile->blocks[number];
        if (sorter->slice_rows[slice] < block->first + block->count && sorter->slice_rows[slice] >= block->first &&
            block->first > first_row) {
            memmove(scratch->gathered, scratch->gathered + (block->first - first_row),
                    (sorter->slice_rows[slice] - block->first) * sizeof *scratch->gathered);
            first_row = block->first;
        }
        for (; sorter->slice_rows[slice] < block->first + block->count; slice++) {
            if (!add_slice(sorter, slice, sorter->slice_rows[slice] - first_row, scratch))
                return error_no_memory(err);
        }
        const struct dispatch *dispatches = scratch->gathered + (block->first - first_row);
        if (!indexer_fill(&sorter->indexer, number, dispatches, worker, err))
            return false;
        for (uint32_t i = 0; sorter->ordering->tags && i < block->count; i++)
            sorter->ordering->tags[block->first + i] = dispatches[i].tag;
        progress_advance(sorter->ordering->progress, block->count);
    }
    return true;
}

/* After each wave of tasks, the batches that lie before the next give their memory to the blocks. */
static bool fill_in_waves(struct sorter *sorter, struct error *err)
{
    const struct ordering *ordering = sorter->ordering;
    struct arena *memory = ordering->batch_memory;
    struct arena *heir = &sorter->indexer.profile->block_memory;
    const size_t task_count = (sorter->slice_count + SLICES_PER_TASK - 1) / SLICES_PER_TASK;
    const size_t wave = parallel_workers(task_count) * TASKS_PER_WORKER_AND_WAVE;
    int64_t *last_starts = array_new(memory->count, sizeof *last_starts); /* by slab */
    for (size_t slab = 0; last_starts && slab < memory->count; slab++)
        last_starts[slab] = INT64_MIN;
    for (size_t i = 0; last_starts && i < ordering->batch_count; i++)
        last_starts[ordering->batches[i].slab] =
            MAX(last_starts[ordering->batches[i].slab], ordering->batches[i].last_start);
    bool ok = last_starts || error_no_memory(err);
    for (sorter->first_task = 0; ok && sorter->first_task < task_count; sorter->first_task += wave) {
        for (size_t slab = 0; slab < memory->count; slab++) {
            if (last_starts[slab] < sorter->slice_starts[sorter->first_task * SLICES_PER_TASK])
                arena_hand_on(memory, slab, heir);
        }
        ok = parallel_run(MIN(wave, task_count - sorter->first_task), fill_blocks, sorter, ordering->progress, err);
    }
    arena_free_spares(heir);
    free(last_starts);
    return ok;
}

static int compare_sequences(const void *first, const void *second)
{
    const struct batch *a = first;
    const struct batch *b = second;
    return COMPARE(a->sequence, b->sequence);
}

bool order_dispatches(struct profile *profile, const struct ordering *ordering, struct error *err)
{
    /* In file order, the batches of one table join into one run. */
    qsort(ordering->batches, ordering->batch_count, sizeof *ordering->batches, compare_sequences);
    struct sorter sorter = {.ordering = ordering};
    progress_begin(ordering->progress, "Sorting", profile->dispatch_count);
    bool ok = indexer_begin(&sorter.indexer, profile, ordering->block_bits, err) && choose_slices(&sorter, err);
    if (ok)
        count_slices(&sorter);
    ok = ok && fill_in_waves(&sorter, err);
    for (size_t worker = 0; worker < PARALLEL_MAX_WORKERS; worker++) {
        free(sorter.scratch[worker].gathered);
        free(sorter.scratch[worker].spare);
        free(sorter.scratch[worker].cursors);
    }
    free(sorter.slice_starts);
    free(sorter.slice_rows);
    return indexer_end(&sorter.indexer, ok, err);
}
