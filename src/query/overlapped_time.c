#include "query/overlapped_time.h"

#include "os/parallel.h"
#include "query/vector_walk.h"

#include <stdlib.h>
#include <string.h>

enum { PICKED_AT_ONCE = 1024 }; /* few enough that they are still in the fastest cache when walked */
enum { SPARSE_UP_TO_ONE_IN = 5 };

/* The trees that stand in for one segment's dispatches. Each may be NULL. */
struct plan {
    const struct overlap_tree *own;    /* for the selection's overlap mode */
    const struct overlap_tree *by_gpu; /* on the merged clock: for each GPU's busy time */
};

struct finder {
    const struct selection *selection;
    const struct group_label *labels;
    const struct covered *sums;
    uint32_t selected_gpus; /* 0, 1, or 2 for two or more */
    uint32_t some_gpu;
    bool is_merged; /* false with one GPU selected, whose own clock is then the merged one */
    struct plan *plans;
    uint32_t nobody;                   /* the category number for "none"; the next one means "several" */
    uint32_t *group_categories;        /* `nobody` for a group that is not selected */
    struct group_label *launch_labels; /* these two spare a walk the step from launch config to group */
    uint32_t *launch_categories;       /* or NOT_SELECTED */
    bool is_dense; /* so much is selected that the vector walk, which passes over nothing, is the quicker */
    uint32_t most_nodes;
    struct scratch {
        uint32_t *node_categories;
        struct frontier *clocks; /* by GPU */
        int64_t *launch_covered; /* by the vector walk */
    } scratch[PARALLEL_MAX_WORKERS];
};

/* All ones if `condition` holds, else 0. Selecting by mask keeps the compiler from turning it back into a branch. */
static inline int64_t mask_if(bool condition)
{
    return -(int64_t)condition;
}

/* Adds up a tree's covered time. Each node gets the category of the selected groups on its path. Always inlined, so
 * that the loop omits the sums that are not wanted. */
static inline __attribute__((always_inline)) void climb(const struct finder *finder, const struct overlap_tree *tree,
                                                        size_t worker, bool for_kernels, bool for_gpus)
{
    const struct covered sums = finder->sums[worker];
    uint32_t *categories = finder->scratch[worker].node_categories;
    const uint32_t nobody = finder->nobody;
    categories[0] = nobody;
    for (uint32_t i = 1; i < tree->node_count; i++) {
        const struct overlap_node node = tree->nodes[i];
        const uint32_t above = categories[node.parent];
        const uint32_t own = finder->group_categories[node.group];
        const int64_t covered = node.time & mask_if((above != nobody) & (own != nobody));
        if (for_gpus)
            sums.gpus[finder->labels[node.group].gpu] += covered;
        if (for_kernels) {
            sums.kernels[finder->labels[node.group].kernel] += covered;
            sums.shared[above] += covered & mask_if(own != above);
        }
        const bool mixes = (above != nobody) & (own != nobody) & (own != above);
        const uint32_t single = above ^ ((above ^ own) & (uint32_t)mask_if(above == nobody));
        categories[i] = MAX(single, (nobody + 1) & (uint32_t)mask_if(mixes));
    }
}

/* Collects the offsets from `first` to `end` - 1 whose group is selected. It is branchless, since filters are
 * unpredictable. */
static size_t pick(const struct finder *finder, const struct index_block *block, uint32_t first, uint32_t end,
                   uint32_t *restrict picked)
{
    const uint32_t *categories = finder->launch_categories;
    size_t count = 0;
    for (uint32_t offset = first; offset < end; offset++) {
        picked[count] = offset;
        count += categories[block_launch_at(block, offset)] != NOT_SELECTED;
    }
    return count;
}

static size_t pick_by_row(const struct selection *selection, const struct index_block *block, uint32_t *picked,
                          size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        picked[kept] = picked[i];
        kept += selection_passes(selection, block->first + picked[i]);
    }
    return kept;
}

/* Moves the frontier past a dispatch, and returns how much of that was covered. */
static inline int64_t pass(struct frontier *frontier, int64_t start, int64_t end, uint32_t category,
                           int64_t *restrict category_shared)
{
    const int64_t covered_until = MAX(start, MIN(end, frontier->end));
    /* The frontier's category has run alone since other_end. A dispatch of another category makes that time shared. */
    const int64_t alone_from = MAX(start, frontier->other_end);
    const int64_t shared = (MAX(covered_until, alone_from) - alone_from) & mask_if(category != frontier->category);
    category_shared[frontier->category] += shared;
    frontier->other_end = alone_from + shared;
    frontier->category ^= (frontier->category ^ category) & (uint32_t)mask_if(end > frontier->end);
    frontier->end = MAX(frontier->end, end);
    return covered_until - start;
}

enum walk_kind { ON_EACH_GPU, ON_ONE_CLOCK, ON_ONE_CLOCK_AND_EACH_GPU };

struct picked {
    const struct index_block *block;
    size_t count;
    uint32_t offsets[PICKED_AT_ONCE];
};

/* Always inlined, so that each kind of walk gets a loop without the others' work. A plain block is selected whole, and
 * has no upper halves. Returns the time covered. */
static inline __attribute__((always_inline)) int64_t
walk(const struct finder *finder, size_t worker, const struct picked *picked, enum walk_kind kind, bool is_plain)
{
    const struct selection *selection = finder->selection;
    const struct index_block *block = picked->block;
    const struct block_rows rows = block->rows;
    const int64_t origin = block->first_start;
    const struct group_label *labels = finder->launch_labels;
    const struct covered sums = finder->sums[worker];
    struct frontier *clocks = finder->scratch[worker].clocks;
    struct frontier merged = clocks[selection->profile->gpu_count];
    int64_t all_covered = 0;
    for (const uint32_t *at = picked->offsets, *last = at + picked->count; at < last; at++) {
        const struct group_label label = labels[is_plain ? rows.launches[*at] : block_launch_at(block, *at)];
        const int64_t whole_start = is_plain ? origin + rows.starts.low[*at] : block_start_at(block, *at);
        const int64_t start = is_plain ? whole_start : MAX(whole_start, selection->from);
        const int64_t end = is_plain ? start + rows.durations.low[*at]
                                     : MIN(whole_start + block_duration_at(block, *at), selection->to);
        /* On one GPU, most work starts after the previous work has ended, so this branch is well predicted. */
        if (kind == ON_EACH_GPU && start >= clocks[label.gpu].end) {
            clocks[label.gpu] = (struct frontier){end, start, label.category};
            continue;
        }
        const int64_t covered =
            pass(kind == ON_EACH_GPU ? &clocks[label.gpu] : &merged, start, end, label.category, sums.shared);
        sums.kernels[label.kernel] += covered;
        all_covered += covered;
        if (kind == ON_EACH_GPU)
            sums.gpus[label.gpu] += covered;
        if (kind == ON_ONE_CLOCK_AND_EACH_GPU) {
            sums.gpus[label.gpu] += MAX(start, MIN(end, clocks[label.gpu].end)) - start;
            clocks[label.gpu].end = MAX(clocks[label.gpu].end, end);
        }
    }
    clocks[selection->profile->gpu_count] = merged;
    return all_covered;
}

static int64_t walk_plainly(const struct finder *finder, size_t number, size_t worker, enum walk_kind kind)
{
    const struct selection *selection = finder->selection;
    const struct index_block *block = profile_block(selection->profile, number);
    const bool is_plain = selection_coverage(selection, block) == COVERS_ALL && !block->has_far_starts &&
                          !block->has_long_durations && !block->has_many_launches;
    struct picked picked = {.block = block};
    int64_t covered = 0;
    memcpy(finder->scratch[worker].clocks, selection_frontiers(selection, number),
           (selection->profile->gpu_count + 1) * sizeof(struct frontier));
    for (uint32_t first = 0; first < block->count; first += PICKED_AT_ONCE) {
        picked.count = pick(finder, block, first, MIN(first + PICKED_AT_ONCE, block->count), picked.offsets);
        if (!is_plain) {
            picked.count = pick_by_row(selection, block, picked.offsets, picked.count);
            covered += walk(finder, worker, &picked, kind, false);
        } else if (kind == ON_EACH_GPU) {
            walk(finder, worker, &picked, ON_EACH_GPU, true);
        } else if (kind == ON_ONE_CLOCK) {
            covered += walk(finder, worker, &picked, ON_ONE_CLOCK, true);
        } else {
            walk(finder, worker, &picked, ON_ONE_CLOCK_AND_EACH_GPU, true);
        }
    }
    return covered;
}

static void walk_block(const struct finder *finder, size_t number, size_t worker, enum walk_kind kind)
{
    const struct selection *selection = finder->selection;
    const struct index_block *block = profile_block(selection->profile, number);
    if (kind == ON_ONE_CLOCK && finder->is_dense && selection_coverage(selection, block) == COVERS_ALL &&
        vector_walk_suits(block, finder->nobody)) {
        vector_walk(&(struct vector_walk){finder->launch_categories, finder->scratch[worker].launch_covered,
                                          finder->sums[worker].shared},
                    block, selection_frontiers(selection, number)[selection->profile->gpu_count]);
        return;
    }
    const int64_t covered = walk_plainly(finder, number, worker, kind);
    if (finder->selected_gpus == 1)
        finder->sums[worker].gpus[finder->some_gpu] += covered;
}

/* The task for a segment's first block handles that segment's trees. */
static bool cover_block(void *context, size_t task, size_t worker, struct error *err)
{
    (void)err;
    const struct finder *finder = context;
    const struct selection *selection = finder->selection;
    const struct plan *plan = &finder->plans[task / SEGMENT_BLOCKS];
    const bool is_first = task % SEGMENT_BLOCKS == 0;
    if (is_first && plan->by_gpu)
        climb(finder, plan->by_gpu, worker, false, true);
    if (is_first && plan->own && finder->is_merged)
        climb(finder, plan->own, worker, true, false);
    else if (is_first && plan->own)
        climb(finder, plan->own, worker, true, true);
    if (!plan->own && selection_coverage(selection, &selection->profile->blocks[task]) != COVERS_NONE)
        walk_block(finder, task, worker,
                   finder->selected_gpus == 1 || plan->by_gpu ? ON_ONE_CLOCK
                   : finder->is_merged                        ? ON_ONE_CLOCK_AND_EACH_GPU
                                                              : ON_EACH_GPU);
    return true;
}

/* A tree records whole groups, so it cannot be used where single dispatches are dropped or cut. */
static const struct overlap_tree *usable_tree(struct finder *finder, enum overlap overlap, uint32_t segment)
{
    const struct profile *profile = finder->selection->profile;
    const struct overlap_tree *tree = overlaps_tree(profile, overlap, segment);
    const uint32_t end = MIN((segment + 1) * SEGMENT_BLOCKS, profile->block_count);
    for (uint32_t block = tree ? tree->first_block : end; block < end; block++) {
        if (selection_coverage(finder->selection, &profile->blocks[block]) != COVERS_ALL)
            return NULL;
    }
    finder->most_nodes = MAX(finder->most_nodes, tree ? tree->node_count : 0);
    return tree;
}

static void label_launches(struct finder *finder)
{
    const struct profile *profile = finder->selection->profile;
    int64_t calls = 0;
    for (uint32_t launch = 0; launch < profile->config_count; launch++) {
        const bool is_selected = finder->selection->group_selected[profile->launch_groups[launch]];
        finder->launch_labels[launch] = finder->labels[profile->launch_groups[launch]];
        finder->launch_categories[launch] = is_selected ? finder->launch_labels[launch].category : NOT_SELECTED;
        calls += is_selected ? profile->configs[launch].calls : 0;
    }
    finder->is_dense = calls > profile->calls / SPARSE_UP_TO_ONE_IN;
}

static uint32_t launches_for_vectors(const struct finder *finder)
{
    return finder->is_dense ? MIN(finder->selection->profile->config_count, UINT16_MAX + 1U) : 0;
}

static void add_covered_launches(const struct finder *finder, size_t worker)
{
    const int64_t *covered = finder->scratch[worker].launch_covered;
    for (uint32_t launch = 0; covered && launch < launches_for_vectors(finder); launch++) {
        finder->sums[worker].kernels[finder->launch_labels[launch].kernel] += covered[launch];
        finder->sums[worker].gpus[finder->some_gpu] += finder->selected_gpus == 1 ? covered[launch] : 0;
    }
}

static bool prepare(struct finder *finder)
{
    const struct selection *selection = finder->selection;
    const struct profile *profile = selection->profile;
    finder->plans = array_new(segment_count(profile->block_count), sizeof *finder->plans);
    finder->group_categories = array_new(profile->group_count, sizeof *finder->group_categories);
    finder->launch_labels = array_new(profile->config_count, sizeof *finder->launch_labels);
    finder->launch_categories = array_new(profile->config_count, sizeof *finder->launch_categories);
    if (!finder->plans || !finder->group_categories || !finder->launch_labels || !finder->launch_categories)
        return false;
    label_launches(finder);
    for (uint32_t group = 0; group < profile->group_count; group++) {
        const struct group_label *label = &finder->labels[group];
        finder->group_categories[group] = selection->group_selected[group] ? label->category : finder->nobody;
        if (selection->group_selected[group] && (finder->selected_gpus == 0 || label->gpu != finder->some_gpu)) {
            finder->selected_gpus = MIN(finder->selected_gpus + 1, 2);
            finder->some_gpu = label->gpu;
        }
    }
    finder->is_merged = selection->overlap == OVERLAP_MERGED && finder->selected_gpus > 1;
    for (uint32_t segment = 0; segment < segment_count(profile->block_count); segment++) {
        const struct overlap_tree *by_gpu = usable_tree(finder, OVERLAP_GPU, segment);
        finder->plans[segment] =
            finder->is_merged ? (struct plan){by_gpu ? usable_tree(finder, OVERLAP_MERGED, segment) : NULL, by_gpu}
                              : (struct plan){by_gpu, NULL};
    }
    for (struct scratch *scratch = finder->scratch; scratch < finder->scratch + parallel_workers(profile->block_count);
         scratch++) {
        *scratch = (struct scratch){array_new_bulk(finder->most_nodes, sizeof *scratch->node_categories),
                                    array_new_unshared(profile->gpu_count + 1, sizeof *scratch->clocks),
                                    array_new_unshared(launches_for_vectors(finder), sizeof *scratch->launch_covered)};
        if (!scratch->node_categories || !scratch->clocks || !scratch->launch_covered)
            return false;
    }
    return true;
}

bool overlapped_time_find(const struct selection *selection, const struct group_label *labels,
                          const struct covered *sums, const struct progress *progress, struct error *err)
{
    struct finder finder = {selection, labels, sums, .nobody = selection->categories->rules->category_count};
    const bool ok = (prepare(&finder) || error_no_memory(err)) &&
                    (finder.selected_gpus == 0 ||
                     parallel_run(selection->profile->block_count, cover_block, &finder, progress, err));
    for (size_t worker = 0; worker < PARALLEL_MAX_WORKERS; worker++) {
        free(finder.scratch[worker].node_categories);
        add_covered_launches(&finder, worker);
        free(finder.scratch[worker].launch_covered);
        free(finder.scratch[worker].clocks);
    }
    free(finder.plans);
    free(finder.launch_labels);
    free(finder.launch_categories);
    free(finder.group_categories);
    return ok;
}
