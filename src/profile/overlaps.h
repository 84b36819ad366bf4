/* An index of overlap, which lets a query skip the walk over the dispatches. A run repeats itself, so the same few
 * groups overlap again and again. For each segment of blocks, a tree records how long each group ran while each set of
 * earlier dispatches was still running. That is valid for any selection of groups, so a query reads the tree instead.
 *
 * Building it takes longer than one walk, so it is built only when more queries will follow. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "format/stash.h"
#include "profile/profile.h"

enum overlap {
    OVERLAP_GPU,    /* one clock per GPU, results added */
    OVERLAP_MERGED, /* all GPUs on one clock */
};

enum { SEGMENT_BLOCKS = 16 };

/* The path from the root lists the groups that were already running. `time` is how long `group` ran under exactly that
 * set. */
struct overlap_node {
    uint32_t parent, group;
    int64_t time;
};

struct overlap_tree {
    /* The earliest block that affects it, which may have a dispatch that runs on into the segment. */
    uint32_t first_block;
    uint32_t node_count;
    struct overlap_node nodes[]; /* the root first, and a parent before its children */
};

struct overlaps *overlaps_new(uint32_t block_count);
void overlaps_free(struct overlaps *overlaps);

/* Builds the trees that queries in that mode use. Queries may run meanwhile, and a second build waits. After a
 * cancelled build, the next one continues where it stopped. */
bool overlaps_build(const struct profile *profile, enum overlap overlap, const struct progress *progress,
                    struct error *err);

/* Those that are built, to or from the cache. */
void overlaps_move(struct stash *stash, struct overlaps *overlaps);

/* NULL if it has not been built, or the segment is too irregular for a tree to be worthwhile. */
const struct overlap_tree *overlaps_tree(const struct profile *profile, enum overlap overlap, uint32_t segment);

static inline uint32_t segment_count(uint32_t block_count)
{
    return (block_count + SEGMENT_BLOCKS - 1) / SEGMENT_BLOCKS;
}
