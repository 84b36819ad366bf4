#include "profile/overlaps.h"

#include "os/parallel.h"
#include "profile/index_blocks.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    DEEPEST = 12,            /* the most dispatches that may run at once on one clock */
    DISPATCHES_PER_NODE = 4, /* at least, or the tree is not worth its memory */
    FREE_NODES = 1024,
    ROOT = 0,
};

struct overlaps {
    pthread_mutex_t building;
    uint32_t segment_count;
    struct segment {
        _Atomic(struct overlap_tree *) trees[OVERLAP_MERGED + 1];
        atomic_bool is_tried[OVERLAP_MERGED + 1];
    } segments[];
};

/* The dispatches that are running on one clock, with the latest end first. */
struct running {
    uint32_t count;
    uint32_t known; /* how many of them have their `node` */
    struct runner {
        int64_t end;
        uint32_t group;
        uint32_t node; /* the node for this dispatch together with those before it */
    } list[DEEPEST];
};

struct grower {
    const struct profile *profile;
    enum overlap overlap;
    struct overlap_tree *tree;
    uint32_t most_nodes;
    uint32_t *slots; /* open addressing: a node, or ROOT when free */
    int slot_bits;
    struct running *clocks;
    bool gave_up;
};

struct overlaps *overlaps_new(uint32_t block_count)
{
    struct overlaps *overlaps = calloc(1, sizeof *overlaps + segment_count(block_count) * sizeof *overlaps->segments);
    if (overlaps)
        overlaps->segment_count = segment_count(block_count);
    return overlaps;
}

void overlaps_free(struct overlaps *overlaps)
{
    for (uint32_t i = 0; overlaps && i < overlaps->segment_count; i++) {
        free(overlaps->segments[i].trees[OVERLAP_GPU]);
        free(overlaps->segments[i].trees[OVERLAP_MERGED]);
    }
    free(overlaps);
}

static uint32_t child_of(struct grower *grower, uint32_t parent, uint32_t group)
{
    struct overlap_tree *tree = grower->tree;
    const uint64_t hash = ((uint64_t)parent << 32 | group) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t probe = hash >> (64 - grower->slot_bits);; probe++) {
        uint32_t *slot = &grower->slots[probe & (((size_t)1 << grower->slot_bits) - 1)];
        if (*slot != ROOT && (tree->nodes[*slot].parent != parent || tree->nodes[*slot].group != group))
            continue;
        grower->gave_up |= *slot == ROOT && tree->node_count == grower->most_nodes;
        if (*slot == ROOT && !grower->gave_up) {
            tree->nodes[tree->node_count] = (struct overlap_node){parent, group, 0};
            *slot = tree->node_count++;
        }
        return *slot;
    }
}

/* Cuts the dispatch where each running one ends, and adds the pieces to the tree. */
static void count_pieces(struct grower *grower, struct running *clock, uint32_t group, int64_t start, int64_t end)
{
    struct runner *list = clock->list;
    for (; clock->known < clock->count; clock->known++)
        list[clock->known].node =
            child_of(grower, clock->known > 0 ? list[clock->known - 1].node : ROOT, list[clock->known].group);
    for (uint32_t depth = clock->count; depth > 0 && start < end; depth--) {
        const int64_t until = MIN(end, list[depth - 1].end);
        grower->tree->nodes[child_of(grower, list[depth - 1].node, group)].time += until - start;
        start = until;
    }
}

/* A dispatch from before the segment is not counted itself, but can cover those that are. */
static void add_dispatch(struct grower *grower, const struct index_block *block, uint32_t offset, int64_t opening,
                         bool is_counted)
{
    const struct profile *profile = grower->profile;
    const uint32_t group = profile->launch_groups[block_launch_at(block, offset)];
    const int64_t start = block_start_at(block, offset);
    const int64_t end = start + block_duration_at(block, offset);
    const int64_t now = is_counted ? start : opening;
    if (end <= now)
        return;
    struct running *clock = &grower->clocks[grower->overlap == OVERLAP_MERGED ? 0 : profile->groups[group].gpu];
    while (clock->count > 0 && clock->list[clock->count - 1].end <= now)
        clock->count--;
    if (is_counted && clock->count > 0)
        count_pieces(grower, clock, group, now, end);
    grower->gave_up |= clock->count == DEEPEST;
    if (grower->gave_up)
        return;
    uint32_t place = clock->count++;
    for (; place > 0 && clock->list[place - 1].end < end; place--)
        clock->list[place] = clock->list[place - 1];
    clock->list[place] = (struct runner){end, group, ROOT};
    clock->known = MIN(clock->known, place);
}

static bool grow_tree(struct grower *grower, uint32_t first_block, uint32_t end_block, const struct progress *progress)
{
    const struct profile *profile = grower->profile;
    const int64_t opening = profile->blocks[first_block].first_start;
    grower->tree->first_block = first_block;
    grower->tree->node_count = 1;
    grower->tree->nodes[ROOT] = (struct overlap_node){0};
    for (uint32_t number = 0; number < end_block && !grower->gave_up; number++) {
        const struct index_block *block = &profile->blocks[number];
        const bool is_counted = number >= first_block;
        if (!is_counted && block->last_end <= opening)
            continue;
        if (progress_cancelled(progress))
            return false;
        grower->tree->first_block = MIN(grower->tree->first_block, number);
        block = profile_block(profile, number);
        for (uint32_t offset = 0; offset < block->count && !grower->gave_up; offset++)
            add_dispatch(grower, block, offset, opening, is_counted);
    }
    return true;
}

struct request {
    const struct profile *profile;
    const struct progress *progress;
};

static bool build_tree(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    const struct request *request = context;
    const struct profile *profile = request->profile;
    /* The tasks are the segments on each GPU's clock, and then perhaps again on the merged one. */
    const size_t number = task % profile->overlaps->segment_count;
    struct segment *segment = &profile->overlaps->segments[number];
    struct grower grower = {.profile = profile,
                            .overlap = task < profile->overlaps->segment_count ? OVERLAP_GPU : OVERLAP_MERGED};
    if (segment->is_tried[grower.overlap])
        return true;
    const uint32_t first_block = (uint32_t)number * SEGMENT_BLOCKS;
    const uint32_t end_block = MIN(first_block + SEGMENT_BLOCKS, profile->block_count);
    grower.most_nodes =
        FREE_NODES + (end_block - first_block) * profile->blocks[first_block].count / DISPATCHES_PER_NODE;
    grower.slot_bits = 32 - __builtin_clz(grower.most_nodes * 3 / 2);
    grower.slots = array_new((size_t)1 << grower.slot_bits, sizeof *grower.slots);
    grower.clocks = array_new(profile->gpu_count, sizeof *grower.clocks);
    grower.tree = malloc(sizeof *grower.tree + grower.most_nodes * sizeof *grower.tree->nodes);
    const bool ok = ((grower.slots && grower.clocks && grower.tree) || error_no_memory(err)) &&
                    (grow_tree(&grower, first_block, end_block, request->progress) || error_cancelled(err));
    struct overlap_tree *kept =
        ok && !grower.gave_up
            ? realloc(grower.tree, sizeof *grower.tree + grower.tree->node_count * sizeof *grower.tree->nodes)
            : NULL;
    if (!kept)
        free(grower.tree);
    segment->trees[grower.overlap] = kept;
    segment->is_tried[grower.overlap] = ok;
    free(grower.slots);
    free(grower.clocks);
    return ok;
}

bool overlaps_build(const struct profile *profile, enum overlap overlap, const struct progress *progress,
                    struct error *err)
{
    /* On the merged clock, each GPU's own busy time is wanted too. */
    const size_t modes = overlap == OVERLAP_MERGED && profile->gpu_count > 1 ? 2 : 1;
    if (!profile->overlaps)
        return true;
    /* Waiting for another build must not hold up a cancellation. */
    while (pthread_mutex_trylock(&profile->overlaps->building) != 0) {
        if (progress_cancelled(progress))
            return error_cancelled(err);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    const bool ok = parallel_run(modes * profile->overlaps->segment_count, build_tree,
                                 &(struct request){profile, progress}, progress, err);
    pthread_mutex_unlock(&profile->overlaps->building);
    return ok;
}

void overlaps_move(struct stash *stash, struct overlaps *overlaps)
{
    for (struct segment *segment = overlaps->segments; segment < overlaps->segments + overlaps->segment_count;
         segment++) {
        for (enum overlap overlap = OVERLAP_GPU; overlap <= OVERLAP_MERGED; overlap++) {
            struct {
                uint32_t is_tried, node_count;
            } head = {segment->is_tried[overlap], 0};
            struct overlap_tree *tree = head.is_tried ? segment->trees[overlap] : NULL;
            head.node_count = tree ? tree->node_count : 0;
            stash_move_bytes(stash, &head, sizeof head);
            if (head.node_count > 0)
                stash_move_array(stash, &tree, 1, sizeof *tree + head.node_count * sizeof *tree->nodes);
            if (!stash_is_writing(stash)) {
                segment->trees[overlap] = tree;
                segment->is_tried[overlap] = head.is_tried;
            }
        }
    }
}

const struct overlap_tree *overlaps_tree(const struct profile *profile, enum overlap overlap, uint32_t segment)
{
    return profile->overlaps->segments[segment].trees[overlap];
}
