/* A walk in order looks serial, but all it carries from block to block is a frontier, and frontiers can be worked out
 * from the blocks' tallies. So:
 *   1. in parallel, add up the tallies of the selected groups, and note what each block leaves running;
 *   2. carry those frontiers forward;
 *   3. in parallel, find how much of each block's dispatches is covered by earlier ones: see query/overlapped_time.h.
 * Then elapsed = total - covered, and exposed = elapsed - shared. */
#include "query/sweep.h"

#include <stdlib.h>

#include "os/parallel.h"
#include "query/overlapped_time.h"

#define NO_FRONTIER ((struct frontier){INT64_MIN, INT64_MIN, 0})

/* One worker's share of the sums. */
struct share {
    struct tally *kernels, *gpus;
};

struct sweeper {
    struct selection *selection;
    struct group_label *labels;
    size_t share_count;
    struct share shares[PARALLEL_MAX_WORKERS];
    struct covered covered[PARALLEL_MAX_WORKERS];
};

static void frontier_extend(struct frontier *frontier, int64_t end, uint32_t category)
{
    if (category != frontier->category)
        frontier->other_end = MAX(frontier->other_end, MIN(end, frontier->end));
    if (end > frontier->end) {
        frontier->end = end;
        frontier->category = category;
    }
}

static void frontier_join(struct frontier *frontier, const struct frontier *other)
{
    frontier_extend(frontier, other->end, other->category);
    /* Two categories ran until the other's other_end, so at least one of them differs from the leading one. */
    frontier->other_end = MAX(frontier->other_end, other->other_end);
}

static inline void add_part(const struct sweeper *sweeper, const struct share *share, size_t block, uint32_t group,
                            const struct tally *part)
{
    const struct profile *profile = sweeper->selection->profile;
    const uint32_t gpu = sweeper->labels[group].gpu;
    tally_add(&share->kernels[sweeper->labels[group].kernel], part);
    tally_add(&share->gpus[gpu], part);
    if (part->last_end > profile->blocks[block].next_start)
        frontier_extend(&selection_frontiers(sweeper->selection, block + 1)[gpu], part->last_end,
                        sweeper->labels[group].category);
}

static bool add_up_block(void *context, size_t task, size_t worker, struct error *err)
{
    (void)err;
    const struct sweeper *sweeper = context;
    const struct share *share = &sweeper->shares[worker];
    const struct selection *selection = sweeper->selection;
    const struct profile *profile = selection->profile;
    const struct index_block *block = &profile->blocks[task];
    if (selection_covers_tallies(selection, block)) {
        for (uint32_t i = 0; i < block->group_count; i++) {
            if (selection->group_selected[block->groups[i]])
                add_part(sweeper, share, task, block->groups[i], &block->tallies[i]);
        }
        return true;
    }
    for (struct stretch stretch = {0}; selection_next_stretch(selection, block, &stretch);) {
        for (uint32_t row = stretch.first; row < stretch.end; row++) {
            const struct selected_row own = selection_row(selection, block, row);
            const struct tally one = tally_of_dispatch(own.start, own.end - own.start);
            if (selection->group_selected[own.group])
                add_part(sweeper, share, task, own.group, &one);
        }
    }
    return true;
}

static void carry_frontiers(const struct selection *selection)
{
    const uint32_t gpu_count = selection->profile->gpu_count;
    for (size_t block = 1; block < selection->profile->block_count; block++) {
        const struct frontier *before = selection_frontiers(selection, block - 1);
        struct frontier *frontiers = selection_frontiers(selection, block);
        for (uint32_t gpu = 0; gpu < gpu_count; gpu++) {
            frontier_join(&frontiers[gpu], &before[gpu]);
            frontier_join(&frontiers[gpu_count], &frontiers[gpu]);
        }
    }
}

static void sums_add(struct sums *sums, const struct tally *tally, int64_t elapsed)
{
    tally_add(&sums->tally, tally);
    sums->elapsed += elapsed;
}

static void gather_shares(const struct sweeper *sweeper)
{
    const struct sums nothing = {TALLY_EMPTY, 0};
    struct selection *selection = sweeper->selection;
    const struct share *shares = sweeper->shares;
    for (uint32_t gpu = 0; gpu < selection->profile->gpu_count; gpu++) {
        selection->gpus[gpu] = nothing;
        for (size_t i = 0; i < sweeper->share_count; i++)
            sums_add(&selection->gpus[gpu], &shares[i].gpus[gpu],
                     shares[i].gpus[gpu].total - sweeper->covered[i].gpus[gpu]);
    }
    for (uint32_t category = 0; category < selection->categories->rules->category_count; category++) {
        selection->category_sums[category].sums = nothing;
        for (size_t i = 0; i < sweeper->share_count; i++)
            selection->category_sums[category].exposed -= sweeper->covered[i].shared[category];
    }
    selection->all = nothing;
    for (uint32_t kernel = 0; kernel < selection->profile->kernel_count; kernel++) {
        struct sums *sums = &selection->kernels[kernel];
        *sums = nothing;
        for (size_t i = 0; i < sweeper->share_count; i++)
            sums_add(sums, &shares[i].kernels[kernel],
                     shares[i].kernels[kernel].total - sweeper->covered[i].kernels[kernel]);
        struct category_sums *category = &selection->category_sums[selection->categories->verdicts[kernel].category];
        sums_add(&category->sums, &sums->tally, sums->elapsed);
        category->exposed += sums->elapsed;
        category->kernel_count += sums->tally.calls > 0;
        sums_add(&selection->all, &sums->tally, sums->elapsed);
    }
}

static struct tally *new_tallies(size_t count)
{
    struct tally *tallies = array_new_unshared(count, sizeof *tallies);
    for (size_t i = 0; tallies && i < count; i++)
        tallies[i] = TALLY_EMPTY;
    return tallies;
}

static bool prepare(struct sweeper *sweeper)
{
    const struct selection *selection = sweeper->selection;
    const struct profile *profile = selection->profile;
    for (size_t i = 0; i < (size_t)profile->block_count * (profile->gpu_count + 1); i++)
        selection->frontiers[i] = NO_FRONTIER;
    sweeper->labels = array_new(profile->group_count, sizeof *sweeper->labels);
    if (!sweeper->labels)
        return false;
    for (uint32_t group = 0; group < profile->group_count; group++) {
        const uint32_t kernel = profile->groups[group].kernel;
        sweeper->labels[group] =
            (struct group_label){kernel, selection->categories->verdicts[kernel].category, profile->groups[group].gpu};
    }
    for (size_t i = 0; i < sweeper->share_count; i++) {
        const struct share share = sweeper->shares[i] =
            (struct share){new_tallies(profile->kernel_count), new_tallies(profile->gpu_count)};
        const struct covered covered = sweeper->covered[i] =
            (struct covered){array_new_unshared(profile->kernel_count, sizeof(int64_t)),
                             array_new_unshared(profile->gpu_count, sizeof(int64_t)),
                             array_new_unshared(selection->categories->rules->category_count + COVERED_SPARE_CATEGORIES,
                                                sizeof(int64_t))};
        if (!share.kernels || !share.gpus || !covered.kernels || !covered.gpus || !covered.shared)
            return false;
    }
    return true;
}

bool sweep(struct selection *selection, const struct progress *progress, struct error *err)
{
    const struct profile *profile = selection->profile;
    struct sweeper sweeper = {
        .selection = selection,
        .share_count = parallel_workers(profile->block_count),
    };
    bool ok = (prepare(&sweeper) || error_no_memory(err)) &&
              parallel_run(profile->block_count, add_up_block, &sweeper, progress, err);
    if (ok && !profile->is_summary) {
        carry_frontiers(selection);
        ok = overlapped_time_find(selection, sweeper.labels, sweeper.covered, progress, err);
    }
    if (ok)
        gather_shares(&sweeper);
    for (size_t i = 0; i < sweeper.share_count; i++) {
        free(sweeper.shares[i].kernels);
        free(sweeper.shares[i].gpus);
        free(sweeper.covered[i].kernels);
        free(sweeper.covered[i].gpus);
        free(sweeper.covered[i].shared);
    }
    free(sweeper.labels);
    return ok;
}
