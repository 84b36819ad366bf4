/* The dispatches of a profile, cut into blocks. Each block has its rows in narrow columns, and a tally for every group
 * in it, so that most queries need no rows. Overlap has its own index, in profile/overlaps.h. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "profile/tally.h"

/* The columns of a block fit a core's cache, and an offset within it fits 16 bits. */
enum { BLOCK_MAX_BITS = 15, BLOCK_MAX_DISPATCHES = 1 << BLOCK_MAX_BITS };

/* Nanoseconds in two halves. The upper one is needed only past 4 s, and is NULL otherwise. */
struct time_column {
    uint32_t *low, *high;
};

static inline uint64_t time_column_at(struct time_column column, size_t place)
{
    return column.low[place] | (column.high ? (uint64_t)column.high[place] << 32 : 0);
}

static inline void time_column_set(struct time_column column, size_t place, uint64_t ns)
{
    column.low[place] = (uint32_t)ns;
    if (column.high)
        column.high[place] = (uint32_t)(ns >> 32);
}

struct block_launch {
    uint32_t launch, calls;
    int64_t total;
};

/* They lie one after another in `bytes`, which is what the cache stores. */
struct block_rows {
    void *bytes;
    size_t byte_count;
    struct block_launch *launch_tallies; /* by launch config */
    struct time_column starts;           /* from the block's first */
    struct time_column durations;
    uint16_t *launches, *launch_highs; /* the second is NULL up to 65,536 launch configs */
    uint16_t *members;                 /* the offsets of all its dispatches, by launch config and so by kernel */
};

struct index_block {
    uint32_t first, count; /* its dispatches; a summary has one block with none */
    int64_t first_start, last_end;
    int64_t next_start; /* where the next block begins in time; INT64_MAX for the last */
    int64_t total;

    /* Each count is 0 where so few dispatches share a tally that the rows are as quick to add up. */
    uint32_t group_count, launch_count;
    uint32_t *groups;
    struct tally *tallies; /* indexed like `groups` */

    bool has_far_starts, has_long_durations, has_many_launches; /* which upper halves its rows have */
    atomic_bool lacks_rows;                                     /* they are still in the cache: see profile_block */
    struct block_rows rows;
};

/* Points the columns of a block into `bytes`, and returns how many they take. `bytes` may be NULL, to measure. */
size_t block_lay_out(struct index_block *block, void *bytes);

/* These are for a block that has its rows. */

static inline int64_t block_start_at(const struct index_block *block, size_t offset)
{
    return (int64_t)((uint64_t)block->first_start + time_column_at(block->rows.starts, offset));
}

static inline int64_t block_duration_at(const struct index_block *block, size_t offset)
{
    return (int64_t)time_column_at(block->rows.durations, offset);
}

static inline uint32_t block_launch_at(const struct index_block *block, size_t offset)
{
    const struct block_rows *rows = &block->rows;
    return rows->launches[offset] | (rows->launch_highs ? (uint32_t)rows->launch_highs[offset] << 16 : 0);
}

/* The place among the members of the first dispatch whose launch config is `launch` or a later one. */
uint32_t block_find_member(const struct index_block *block, uint32_t launch);
