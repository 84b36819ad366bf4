/* The index that makes queries fast. The dispatches are cut into blocks, and each block stores a tally for every group
 * in it. Overlap has its own index, in profile/overlaps.h. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/progress.h"
#include "profile/profile.h"

/* The columns of a block fit a core's cache, and an offset within it fits 16 bits. */
enum { BLOCK_MAX_DISPATCHES = 1 << 15 };

struct block_group {
    uint32_t group;
    uint32_t first_member; /* in the block's `members`; its tally says how many follow */
};

struct block_launches {
    uint32_t count;
    struct block_launch {
        uint32_t launch, calls;
        int64_t total;
    } list[];
};

struct index_block {
    uint32_t first, count; /* its dispatches; a summary has one block with none */
    int64_t last_end;
    int64_t next_start; /* where the next block begins in time; INT64_MAX for the last */

    uint32_t group_count;
    struct block_group *groups;
    struct tally *tallies; /* indexed like `groups` */
    uint16_t *members;     /* the offsets of all its dispatches, group by group */

    /* Both are NULL until blocks_refine. */
    _Atomic(uint32_t *) member_durations;      /* indexed like `members`; also NULL if one is over 4 s */
    _Atomic(struct block_launches *) launches; /* also NULL if few dispatches share a launch config */
};

/* Indexes the ordered dispatches of `profile`. Fails if their sums would not fit 64 bits. */
bool blocks_build(struct profile *profile, uint32_t block_size, struct progress *progress, struct error *err);
/* Adds `member_durations` and `launches` to the blocks, so that a query about one kernel need not read the others.
 * Queries may run meanwhile. */
bool blocks_refine(const struct profile *profile, const struct progress *progress, struct error *err);
void blocks_free(struct profile *profile);
