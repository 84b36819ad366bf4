#include "query/selection.h"

#include <stdlib.h>

#include "query/filter_type.h"
#include "query/row_filter.h"
#include "query/sweep.h"

/* The first row from `row` on whose bit is `wanted`, or `end`. */
static uint32_t next_with_bit(const uint64_t *bits, size_t row, uint32_t end, bool wanted)
{
    for (; row < end; row += ROWS_PER_WORD - row % ROWS_PER_WORD) {
        const uint64_t found = (wanted ? bits[row / ROWS_PER_WORD] : ~bits[row / ROWS_PER_WORD]) >> row % ROWS_PER_WORD;
        if (found)
            return (uint32_t)MIN(row + (size_t)__builtin_ctzll(found), end);
    }
    return end;
}

bool selection_next_stretch(const struct selection *selection, const struct index_block *block, struct stretch *stretch)
{
    const uint32_t from = MAX(stretch->end, block->first);
    const uint32_t end = block->first + block->count;
    stretch->first = selection->row_bits ? next_with_bit(selection->row_bits, from, end, true) : from;
    stretch->end = selection->row_bits ? next_with_bit(selection->row_bits, stretch->first, end, false) : end;
    if (stretch->first < end)
        profile_block(selection->profile, (size_t)(block - selection->profile->blocks));
    return stretch->first < end;
}

static bool allocate(struct selection *selection)
{
    const struct profile *profile = selection->profile;
    selection->kernels = array_new(profile->kernel_count, sizeof *selection->kernels);
    selection->gpus = array_new(profile->gpu_count, sizeof *selection->gpus);
    selection->category_sums =
        array_new(selection->categories->rules->category_count, sizeof *selection->category_sums);
    selection->unrecorded = array_new((size_t)profile->gpu_count + 1, sizeof *selection->unrecorded);
    selection->group_selected = array_new(profile->group_count, 1);
    selection->frontiers =
        array_new((size_t)profile->block_count * (profile->gpu_count + 1), sizeof *selection->frontiers);
    return selection->kernels && selection->gpus && selection->category_sums && selection->group_selected &&
           selection->frontiers && selection->unrecorded;
}

static bool measure_unrecorded(struct selection *selection, struct error *err)
{
    const struct profile *profile = selection->profile;
    if (profile->restart_count == 0)
        return true;
    struct clock {
        int64_t end;
        uint32_t captures; /* so far; 0 before any work */
    } *clocks = array_new((size_t)profile->gpu_count + 1, sizeof *clocks);
    if (!clocks)
        return error_no_memory(err);
    for (uint32_t row = 0; row < profile->dispatch_count; row++) {
        if (!selection_has(selection, row))
            continue;
        const uint32_t captures = profile_capture_of(profile, row) + 1;
        const uint32_t places[] = {profile_group_of(profile, row)->gpu, profile->gpu_count};
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            struct clock *clock = &clocks[places[i]];
            const int64_t end = clock->captures > 0 ? clock->end : selection_start(selection, row);
            selection->unrecorded[places[i]] +=
                captures > clock->captures ? MAX(selection_start(selection, row) - end, 0) : 0;
            *clock = (struct clock){MAX(end, selection_end(selection, row)), MAX(captures, clock->captures)};
        }
    }
    free(clocks);
    return true;
}

bool selection_compute(const struct profile *profile, const struct categories *categories, const struct filter *filter,
                       enum overlap overlap, const struct progress *progress, struct selection **out, struct error *err)
{
    struct selection *selection = malloc(sizeof *selection);
    if (!selection)
        return error_no_memory(err);
    *selection = (struct selection){.profile = profile, .categories = categories, .overlap = overlap};
    const bool ok = (allocate(selection) || error_no_memory(err)) && filter_copy(filter, &selection->filter, err) &&
                    filter_groups(filter, profile, categories, progress, selection->group_selected, err) &&
                    row_filter_apply(selection, progress, err) && sweep(selection, progress, err) &&
                    measure_unrecorded(selection, err);
    if (ok)
        *out = selection;
    else
        selection_free(selection);
    return ok;
}

bool selection_without_filters(const struct selection *selection, const struct progress *progress,
                               struct selection **out, struct error *err)
{
    return selection_compute(selection->profile, selection->categories, &(struct filter){0}, OVERLAP_GPU, progress, out,
                             err);
}

void selection_free(struct selection *selection)
{
    if (!selection)
        return;
    filter_free(&selection->filter);
    free(selection->kernels);
    free(selection->gpus);
    free(selection->unrecorded);
    free(selection->category_sums);
    free(selection->group_selected);
    free(selection->frontiers);
    free(selection->row_bits);
    free(selection->uncut_bits);
    free(selection->coverages);
    free(selection);
}

int64_t selection_gpu_span(const struct selection *selection, uint32_t gpu)
{
    return selection->profile->has_starts ? tally_span(&selection->gpus[gpu].tally) - selection->unrecorded[gpu]
                                          : NO_VALUE;
}

int64_t selection_span(const struct selection *selection)
{
    if (!selection->profile->has_starts)
        return NO_VALUE;
    if (selection->overlap == OVERLAP_MERGED)
        return tally_span(&selection->all.tally) - selection->unrecorded[selection->profile->gpu_count];
    int64_t span = 0;
    for (uint32_t gpu = 0; gpu < selection->profile->gpu_count; gpu++)
        span += selection_gpu_span(selection, gpu);
    return span;
}

int64_t selection_idle(const struct selection *selection, int64_t wall_ns)
{
    int64_t whole = selection_span(selection);
    if (wall_ns != NO_VALUE) {
        int64_t clocks = 0;
        for (uint32_t gpu = 0; selection->overlap == OVERLAP_GPU && gpu < selection->profile->gpu_count; gpu++)
            clocks += selection->gpus[gpu].tally.calls > 0;
        if (__builtin_mul_overflow(wall_ns, MAX(clocks, 1), &whole))
            return NO_VALUE;
    }
    return whole == NO_VALUE ? NO_VALUE : MAX(whole - selection->all.elapsed, 0);
}

bool *selection_kept_gpus(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    bool *is_kept = array_new(profile->gpu_count, sizeof *is_kept);
    for (uint32_t group = 0; is_kept && group < profile->group_count; group++)
        is_kept[profile->groups[group].gpu] |= selection->group_selected[group];
    return is_kept;
}

bool selection_is_plain(const struct selection *selection)
{
    return filter_is_empty(&selection->filter) && !selection->filter.keeps_to_steps &&
           selection->overlap == OVERLAP_GPU && selection->categories->rules->is_built_in_default;
}
