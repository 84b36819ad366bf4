#include "query/row_filter.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/quantile.h"
#include "host/launch_context.h"
#include "query/filter_type.h"
#include "query/step_times.h"

/* The bits of the rows from `first` to `end` - 1 that lie in the word of `first`. */
static uint64_t mask_of(size_t first, size_t end)
{
    const size_t count = MIN(end - first, ROWS_PER_WORD - first % ROWS_PER_WORD);
    return (UINT64_MAX >> (ROWS_PER_WORD - count)) << first % ROWS_PER_WORD;
}

static size_t start_of_next_word(size_t row)
{
    return (row | (ROWS_PER_WORD - 1)) + 1;
}

void drop_rows(uint64_t *bits, size_t first, size_t end)
{
    for (size_t row = first; row < end; row = start_of_next_word(row))
        bits[row / ROWS_PER_WORD] &= ~mask_of(row, end);
}

static void drop_row(uint64_t *bits, size_t row)
{
    bits[row / ROWS_PER_WORD] &= ~(UINT64_C(1) << row % ROWS_PER_WORD);
}

/* A dispatch of zero length that starts exactly at `from` is inside. */
static bool is_in_window(const struct selection *selection, uint32_t row)
{
    const int64_t start = dispatch_start(selection->profile, row);
    return start < selection->to && selection->from < selection->to &&
           (start >= selection->from || start + dispatch_duration(selection->profile, row) > selection->from);
}

/* `latest_ends` are by GPU. */
static void count_outside_steps(struct selection *selection, uint32_t row, int64_t *latest_ends)
{
    const uint32_t clock = selection->overlap == OVERLAP_GPU ? profile_group_of(selection->profile, row)->gpu : 0;
    const int64_t start = MAX(selection_start(selection, row), latest_ends[clock]);
    latest_ends[clock] = MAX(selection_end(selection, row), start);
    selection->steps.outside_calls++;
    selection->steps.outside_busy += latest_ends[clock] - start;
}

/* It takes the median, since a server may wait for requests, and training for a checkpoint. False when memory runs
 * out. */
static bool find_pace(const struct step_time *times, const uint8_t *is_counted, uint32_t step_count, int64_t *pace)
{
    double *paces = array_new(step_count, sizeof *paces);
    size_t count = 0;
    for (uint32_t step = 1; paces && step < step_count; step++) {
        if (is_counted[step - 1] && is_counted[step] && times[step].pace != NO_VALUE)
            paces[count++] = (double)times[step].pace;
    }
    *pace = count > 0 ? (int64_t)select_rank(paces, count, (count - 1) / 2) : 0;
    const bool ok = paces != NULL;
    free(paces);
    return ok;
}

/* A step counts even if the filters on kernels and GPUs leave it no work, so that a rare kernel is averaged over all
 * steps. */
static bool keep_to_steps(struct selection *selection, struct error *err)
{
    const struct profile *profile = selection->profile;
    const struct launch_contexts *contexts = profile_known_contexts(profile);
    uint8_t *has_work = array_new(contexts->step_count, 1);
    int64_t *latest_ends = array_new(profile->gpu_count, sizeof *latest_ends);
    struct step_time *times = steps_times(selection, contexts);
    const bool ok = has_work && latest_ends && times;
    for (uint32_t gpu = 0; ok && gpu < profile->gpu_count; gpu++)
        latest_ends[gpu] = INT64_MIN;
    for (uint32_t row = 0; ok && contexts->step_count > 0 && row < profile->dispatch_count; row++) {
        const uint32_t step = contexts->of_dispatch[row].step;
        if (step != NO_STEP) {
            has_work[step] |= selection_passes(selection, row) && is_in_window(selection, row);
            continue;
        }
        if (selection_has(selection, row) && is_in_window(selection, row))
            count_outside_steps(selection, row, latest_ends);
        drop_row(selection->row_bits, row);
    }
    for (uint32_t place = 0; ok && place < contexts->step_count; place++) {
        const struct step *step = &contexts->steps[place];
        selection->steps.count += has_work[place];
        selection->steps.wall += has_work[place] ? MIN(times[place].wall, INT64_MAX - selection->steps.wall) : 0;
        selection->steps.partial +=
            has_work[place] && (step->first_start < selection->from || step->last_end > selection->to);
    }
    const bool is_paced = ok && find_pace(times, has_work, contexts->step_count, &selection->steps.pace);
    free(has_work);
    free(times);
    free(latest_ends);
    return is_paced || error_no_memory(err);
}

static bool remember_uncut(struct selection *selection, size_t words, struct error *err)
{
    if (!selection->filter.values[FILTER_FROM] && !selection->filter.values[FILTER_TO])
        return true;
    selection->uncut_bits = array_new_bulk(words, sizeof *selection->uncut_bits);
    if (!selection->uncut_bits)
        return error_no_memory(err);
    memcpy(selection->uncut_bits, selection->row_bits, words * sizeof *selection->uncut_bits);
    return true;
}

static enum coverage coverage_of_bits(const uint64_t *bits, const struct index_block *block)
{
    const size_t end = (size_t)block->first + block->count;
    bool has_any = false;
    bool lacks_any = false;
    for (size_t row = block->first; row < end; row = start_of_next_word(row)) {
        const uint64_t mask = mask_of(row, end);
        has_any |= (bits[row / ROWS_PER_WORD] & mask) != 0;
        lacks_any |= (bits[row / ROWS_PER_WORD] & mask) != mask;
        if (has_any && lacks_any)
            return COVERS_PART;
    }
    return has_any ? COVERS_ALL : COVERS_NONE;
}

/* Only the blocks that an edge of the window runs through are looked into. */
static enum coverage cut_block_to_window(const struct selection *selection, const struct index_block *block)
{
    const uint32_t end = block->first + block->count;
    if (block->count == 0 || selection->from >= selection->to || block->last_end < selection->from ||
        block->first_start >= selection->to) {
        drop_rows(selection->row_bits, block->first, end);
        return COVERS_NONE;
    }
    if (block->first_start >= selection->from && block->last_end < selection->to)
        return coverage_of_bits(selection->row_bits, block);
    for (uint32_t row = block->first; row < end; row++) {
        if (!is_in_window(selection, row))
            drop_row(selection->row_bits, row);
    }
    return coverage_of_bits(selection->row_bits, block) == COVERS_NONE ? COVERS_NONE : COVERS_PART;
}

static bool filters_rows(const struct filter *filter, enum filter_kind kind)
{
    return filter->values[kind] && filter_types[kind]->keep_rows;
}

bool row_filter_apply(struct selection *selection, const struct progress *progress, struct error *err)
{
    const struct profile *profile = selection->profile;
    const struct filter *filter = &selection->filter;
    bool has_any = filter->keeps_to_steps;
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++)
        has_any |= filters_rows(filter, kind);
    selection->from = INT64_MIN;
    selection->to = INT64_MAX;
    if (!has_any)
        return true;
    const size_t words = profile->dispatch_count / ROWS_PER_WORD + 1;
    selection->row_bits = array_new_bulk(words, sizeof *selection->row_bits);
    selection->coverages = array_new(profile->block_count, 1);
    if (!selection->row_bits || !selection->coverages)
        return error_no_memory(err);
    memset(selection->row_bits, 0xff, words * sizeof *selection->row_bits);
    drop_rows(selection->row_bits, profile->dispatch_count, words * ROWS_PER_WORD);

    bool ok = filter_prepare(filter, profile, NULL, err);
    for (enum filter_kind kind = 0; ok && kind < FILTER_KIND_COUNT; kind++)
        ok = !filters_rows(filter, kind) ||
             filter_types[kind]->keep_rows(filter->values[kind], selection, progress, err);
    ok = ok && (!filter->keeps_to_steps || keep_to_steps(selection, err)) && remember_uncut(selection, words, err);
    for (uint32_t block = 0; ok && block < profile->block_count; block++)
        selection->coverages[block] = (uint8_t)cut_block_to_window(selection, &profile->blocks[block]);
    return ok;
}
