#include "store/cached_index.h"

#include <stdlib.h>
#include <string.h>

#include "os/fatal.h"
#include "profile/overlaps.h"

enum { LOCK_COUNT = 32, ROWS_ALIGNMENT = 8 };

/* What is stored of a block, beside its tallies and rows. */
struct cached_block {
    int64_t first_start, last_end, next_start, total;
    uint32_t first, count, group_count, launch_count;
    bool has_far_starts, has_long_durations, has_many_launches;
    struct stash_place rows;
};

struct cached_index {
    uint32_t block_count, block_bits;
    size_t tally_count;
};

struct supply {
    struct row_supply public;
    struct stash *stash;
    struct reloader reloader;
    struct cached_block *blocks;
    pthread_mutex_t locks[LOCK_COUNT]; /* a block has the one of its number */
    pthread_mutex_t reloading;
    _Atomic(struct profile *) reloaded;
};

static void write_tallies(struct stash *stash, const struct profile *profile, size_t count)
{
    uint32_t *groups = array_new_bulk(count, sizeof *groups);
    struct tally *tallies = array_new_bulk(count, sizeof *tallies);
    if (!groups || !tallies)
        stash_fail(stash);
    for (size_t i = 0, at = 0; groups && tallies && i < profile->block_count; at += profile->blocks[i++].group_count) {
        memcpy(groups + at, profile->blocks[i].groups, profile->blocks[i].group_count * sizeof *groups);
        memcpy(tallies + at, profile->blocks[i].tallies, profile->blocks[i].group_count * sizeof *tallies);
    }
    STASH_ARRAY(stash, groups, count);
    STASH_ARRAY(stash, tallies, count);
    free(groups);
    free(tallies);
}

bool cached_index_write(struct stash *stash, const struct profile *profile)
{
    if (profile->is_summary)
        return true;
    struct cached_index index = {profile->block_count, profile->block_bits, 0};
    struct cached_block *blocks = array_new(profile->block_count, sizeof *blocks);
    for (uint32_t i = 0; blocks && !stash_has_failed(stash) && i < profile->block_count; i++) {
        const struct index_block *block = profile_block(profile, i);
        blocks[i] = (struct cached_block){block->first_start,
                                          block->last_end,
                                          block->next_start,
                                          block->total,
                                          block->first,
                                          block->count,
                                          block->group_count,
                                          block->launch_count,
                                          block->has_far_starts,
                                          block->has_long_durations,
                                          block->has_many_launches,
                                          {0}};
        stash_append(stash, block->rows.bytes, block->rows.byte_count, &blocks[i].rows);
    }
    for (uint32_t i = 0; i < profile->block_count; i++)
        index.tally_count += profile->blocks[i].group_count;
    stash_move_bytes(stash, &index, sizeof index);
    STASH_ARRAY(stash, blocks, profile->block_count);
    write_tallies(stash, profile, index.tally_count);
    overlaps_move(stash, profile->overlaps);
    const bool ok = blocks && !stash_has_failed(stash);
    free(blocks);
    return ok;
}

/* Figures from these rows may be on the screen already, so others cannot take their place. */
static const struct block_rows *reload_rows(struct supply *supply, size_t number)
{
    struct error err;
    struct profile *profile = NULL;
    pthread_mutex_lock(&supply->reloading);
    if (!supply->reloaded && supply->reloader.reload(supply->reloader.context, &profile, &err))
        supply->reloaded = profile;
    profile = supply->reloaded;
    pthread_mutex_unlock(&supply->reloading);
    const struct block_rows *rows = profile && number < profile->block_count ? &profile->blocks[number].rows : NULL;
    const struct stash_place *place = &supply->blocks[number].rows;
    if (rows && rows->byte_count == place->length && hash_bytes(rows->bytes, rows->byte_count) == place->checksum)
        return rows;
    if (profile)
        error_write(&err, "%s: it has changed since it was opened", profile->title);
    error_prefix(&err, "the cache failed, and the profile cannot be read again: ");
    fatal(err.message);
}

static void fetch(struct row_supply *public, struct index_block *block, size_t number)
{
    struct supply *supply = (struct supply *)public;
    pthread_mutex_lock(&supply->locks[number % LOCK_COUNT]);
    if (block->lacks_rows &&
        (supply->reloaded || !stash_read(supply->stash, supply->blocks[number].rows, block->rows.bytes)))
        memcpy(block->rows.bytes, reload_rows(supply, number)->bytes, block->rows.byte_count);
    block->lacks_rows = false;
    pthread_mutex_unlock(&supply->locks[number % LOCK_COUNT]);
}

static void release(struct row_supply *public)
{
    struct supply *supply = (struct supply *)public;
    stash_close(supply->stash);
    supply->reloader.release(supply->reloader.context);
    profile_free(supply->reloaded);
    free(supply->blocks);
    free(supply);
}

static size_t room_for(const struct cached_block *block)
{
    return (block->rows.length + ROWS_ALIGNMENT - 1) / ROWS_ALIGNMENT * ROWS_ALIGNMENT;
}

/* The memory for all rows is set aside now, so that fetching them cannot fail. It costs nothing until it is used. */
static bool lay_out_blocks(const struct cached_block *cached, uint32_t *groups, struct tally *tallies,
                           struct profile *profile)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < profile->block_count; i++)
        bytes += room_for(&cached[i]);
    char *rows = array_new_bulk(bytes, 1);
    if (!rows || !arena_adopt(&profile->block_memory, rows))
        return false;
    for (struct index_block *block = profile->blocks; block < profile->blocks + profile->block_count;
         block++, cached++) {
        *block = (struct index_block){cached->first,
                                      cached->count,
                                      cached->first_start,
                                      cached->last_end,
                                      cached->next_start,
                                      cached->total,
                                      cached->group_count,
                                      cached->launch_count,
                                      groups,
                                      tallies,
                                      cached->has_far_starts,
                                      cached->has_long_durations,
                                      cached->has_many_launches,
                                      .lacks_rows = true};
        block_lay_out(block, rows);
        rows += room_for(cached);
        groups += cached->group_count;
        tallies += cached->group_count;
    }
    return true;
}

static bool read_index(struct supply *supply, struct profile *profile)
{
    struct stash *stash = supply->stash;
    struct cached_index index;
    uint32_t *groups = NULL;
    struct tally *tallies = NULL;
    stash_move_bytes(stash, &index, sizeof index);
    STASH_ARRAY(stash, supply->blocks, index.block_count);
    STASH_ARRAY(stash, groups, index.tally_count);
    STASH_ARRAY(stash, tallies, index.tally_count);
    const bool has_groups = arena_adopt(&profile->block_memory, groups);
    if (!arena_adopt(&profile->block_memory, tallies) || !has_groups || stash_has_failed(stash))
        return false;
    profile->blocks = array_new(index.block_count, sizeof *profile->blocks);
    profile->overlaps = overlaps_new(index.block_count);
    if (!profile->blocks || !profile->overlaps)
        return false;
    profile->block_count = index.block_count;
    profile->block_bits = index.block_bits;
    overlaps_move(stash, profile->overlaps);
    return !stash_has_failed(stash) && profile_list_launch_groups(profile) &&
           lay_out_blocks(supply->blocks, groups, tallies, profile);
}

bool cached_index_read(struct stash *stash, struct reloader reloader, struct profile *profile)
{
    struct supply *supply = profile->is_summary ? NULL : array_new(1, sizeof *supply);
    if (!supply) {
        stash_close(stash);
        reloader.release(reloader.context);
        return profile->is_summary;
    }
    *supply = (struct supply){{fetch, release}, stash, reloader, .blocks = NULL};
    profile->row_supply = &supply->public;
    return read_index(supply, profile);
}
