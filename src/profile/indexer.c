#include "profile/indexer.h"

#include <stdlib.h>

#include "base/radix.h"
#include "profile/overlaps.h"

enum { DISPATCHES_PER_TALLY = 8, FREE_TALLIES = 4 };

/* A slot is a launch config of the block in hand, numbered in order of first appearance. */
struct indexer_scratch {
    uint16_t *slot_of_launch; /* plus one; all 0 between blocks */
    uint16_t *slot_of_row;
    uint32_t slot_count;
    struct tally *tallies; /* by slot */
    uint16_t *next_members;
    uint64_t *launches; /* by slot, until they are sorted with `slots` */
    uint32_t *slots;
};

static bool too_long(struct error *err)
{
    return error_set(err, "its times add up to more than 292 years, so they are damaged; record or export it again");
}

bool indexer_begin(struct indexer *indexer, struct profile *profile, unsigned block_bits, struct error *err)
{
    *indexer = (struct indexer){.profile = profile};
    const uint32_t block_count = ((profile->dispatch_count - 1) >> block_bits) + 1;
    profile->block_bits = block_bits;
    profile->blocks = array_new(block_count, sizeof *profile->blocks);
    profile->overlaps = overlaps_new(block_count);
    if (!profile->blocks || !profile->overlaps || !profile_list_launch_groups(profile))
        return error_no_memory(err);
    profile->block_count = block_count;
    for (uint32_t i = 0; i < block_count; i++) {
        profile->blocks[i].first = i << block_bits;
        profile->blocks[i].count = MIN(1U << block_bits, profile->dispatch_count - (i << block_bits));
    }
    for (uint32_t i = 0; i < profile->config_count; i++)
        profile->configs[i].calls = profile->configs[i].total = 0;
    return true;
}

static void free_scratch(struct indexer_scratch *scratch)
{
    if (!scratch)
        return;
    free(scratch->slot_of_launch);
    free(scratch->slot_of_row);
    free(scratch->tallies);
    free(scratch->next_members);
    free(scratch->launches);
    free(scratch->slots);
    free(scratch);
}

static struct indexer_scratch *new_scratch(const struct profile *profile)
{
    const size_t most = MIN(profile->blocks->count, profile->config_count);
    struct indexer_scratch *scratch = array_new(1, sizeof *scratch);
    if (!scratch)
        return NULL;
    scratch->slot_of_launch = array_new(profile->config_count, sizeof *scratch->slot_of_launch);
    scratch->slot_of_row = array_new(profile->blocks->count, sizeof *scratch->slot_of_row);
    scratch->tallies = array_new(most, sizeof *scratch->tallies);
    scratch->next_members = array_new(most, sizeof *scratch->next_members);
    scratch->launches = array_new(most, sizeof *scratch->launches);
    scratch->slots = array_new(most, sizeof *scratch->slots);
    if (scratch->slot_of_launch && scratch->slot_of_row && scratch->tallies && scratch->next_members &&
        scratch->launches && scratch->slots)
        return scratch;
    free_scratch(scratch);
    return NULL;
}

/* False if a sum overflows. */
static bool tally_slots(struct index_block *block, const struct dispatch *dispatches, struct indexer_scratch *scratch)
{
    uint32_t count = 0;
    int64_t total = 0;
    for (uint32_t offset = 0, rows = block->count; offset < rows; offset++) {
        const struct dispatch dispatch = dispatches[offset];
        int64_t end = 0;
        if (__builtin_add_overflow(total, dispatch.duration, &total) ||
            __builtin_add_overflow(dispatch.start, dispatch.duration, &end))
            return false;
        if (scratch->slot_of_launch[dispatch.group] == 0) {
            scratch->launches[count] = dispatch.group;
            scratch->slots[count] = count;
            scratch->tallies[count] = (struct tally){0, 0, INT64_MAX, INT64_MIN, dispatch.start, INT64_MIN};
            scratch->slot_of_launch[dispatch.group] = (uint16_t)++count;
        }
        const uint16_t slot = (uint16_t)(scratch->slot_of_launch[dispatch.group] - 1);
        struct tally *tally = &scratch->tallies[slot];
        scratch->slot_of_row[offset] = slot;
        tally->calls++;
        tally->total += dispatch.duration;
        tally->shortest = MIN(tally->shortest, dispatch.duration);
        tally->longest = MAX(tally->longest, dispatch.duration);
        tally->last_end = MAX(tally->last_end, end);
    }
    scratch->slot_count = count;
    block->total = total;
    return true;
}

/* The slots are sorted by now, so a group's are neighbours. */
static void describe_block(struct profile *profile, struct index_block *block, const struct dispatch *dispatches,
                           struct indexer_scratch *scratch)
{
    const uint32_t most_tallies = MAX(block->count / DISPATCHES_PER_TALLY, FREE_TALLIES);
    uint32_t groups = 0;
    block->first_start = dispatches->start;
    block->last_end = INT64_MIN;
    for (uint32_t i = 0, member = 0; i < scratch->slot_count; i++) {
        const struct tally *tally = &scratch->tallies[scratch->slots[i]];
        const uint64_t launch = scratch->launches[i];
        groups += i == 0 || profile->launch_groups[launch] != profile->launch_groups[scratch->launches[i - 1]];
        block->last_end = MAX(block->last_end, tally->last_end);
        block->has_long_durations |= tally->longest > UINT32_MAX;
        block->has_many_launches |= launch > UINT16_MAX;
        scratch->next_members[scratch->slots[i]] = (uint16_t)member;
        member += (uint32_t)tally->calls;
        scratch->slot_of_launch[launch] = 0;
        __atomic_fetch_add(&profile->configs[launch].calls, tally->calls, __ATOMIC_RELAXED);
        __atomic_fetch_add(&profile->configs[launch].total, tally->total, __ATOMIC_RELAXED);
    }
    block->has_far_starts = (uint64_t)dispatches[block->count - 1].start - (uint64_t)block->first_start > UINT32_MAX;
    block->group_count = groups <= most_tallies ? groups : 0;
    block->launch_count = scratch->slot_count <= most_tallies ? scratch->slot_count : 0;
}

static void write_tallies(const struct profile *profile, const struct index_block *block,
                          const struct indexer_scratch *scratch)
{
    for (uint32_t i = 0, count = 0; block->group_count > 0 && i < scratch->slot_count; i++) {
        const uint32_t group = profile->launch_groups[scratch->launches[i]];
        if (count == 0 || block->groups[count - 1] != group) {
            block->groups[count] = group;
            block->tallies[count++] = TALLY_EMPTY;
        }
        tally_add(&block->tallies[count - 1], &scratch->tallies[scratch->slots[i]]);
    }
    for (uint32_t i = 0; i < block->launch_count; i++) {
        const struct tally *tally = &scratch->tallies[scratch->slots[i]];
        block->rows.launch_tallies[i] =
            (struct block_launch){(uint32_t)scratch->launches[i], (uint32_t)tally->calls, tally->total};
    }
}

static void write_rows(const struct index_block *block, const struct dispatch *dispatches,
                       const struct indexer_scratch *scratch)
{
    const struct block_rows rows = block->rows;
    const uint64_t origin = (uint64_t)block->first_start;
    for (uint32_t offset = 0, count = block->count; offset < count; offset++) {
        time_column_set(rows.starts, offset, (uint64_t)dispatches[offset].start - origin);
        time_column_set(rows.durations, offset, (uint64_t)dispatches[offset].duration);
        rows.launches[offset] = (uint16_t)dispatches[offset].group;
        if (rows.launch_highs)
            rows.launch_highs[offset] = (uint16_t)(dispatches[offset].group >> 16);
        rows.members[scratch->next_members[scratch->slot_of_row[offset]]++] = (uint16_t)offset;
    }
}

bool indexer_fill(struct indexer *indexer, size_t number, const struct dispatch *dispatches, size_t worker,
                  struct error *err)
{
    struct profile *profile = indexer->profile;
    struct index_block *block = &profile->blocks[number];
    if (!indexer->scratch[worker] && !(indexer->scratch[worker] = new_scratch(profile)))
        return error_no_memory(err);
    struct indexer_scratch *scratch = indexer->scratch[worker];
    if (!tally_slots(block, dispatches, scratch))
        return too_long(err);
    if (!radix_sort(scratch->launches, scratch->slots, scratch->slot_count, NULL, err))
        return false;
    describe_block(profile, block, dispatches, scratch);
    block->groups = arena_take(&profile->block_memory, block->group_count * sizeof *block->groups, NULL);
    block->tallies = arena_take(&profile->block_memory, block->group_count * sizeof *block->tallies, NULL);
    block_lay_out(block, arena_take(&profile->block_memory, block_lay_out(block, NULL), NULL));
    if (!block->groups || !block->tallies || !block->rows.bytes)
        return error_no_memory(err);
    write_tallies(profile, block, scratch);
    write_rows(block, dispatches, scratch);
    return true;
}

bool indexer_end(struct indexer *indexer, bool is_filled, struct error *err)
{
    struct profile *profile = indexer->profile;
    for (size_t worker = 0; worker < PARALLEL_MAX_WORKERS; worker++)
        free_scratch(indexer->scratch[worker]);
    if (!is_filled)
        return false;
    /* No sum or difference that a query takes may overflow. */
    int64_t total = 0;
    for (uint32_t i = 0; i < profile->block_count; i++) {
        profile->blocks[i].next_start = i + 1 < profile->block_count ? profile->blocks[i + 1].first_start : INT64_MAX;
        if (__builtin_add_overflow(total, profile->blocks[i].total, &total))
            return too_long(err);
    }
    int64_t spans = 0;
    return (!__builtin_sub_overflow(profile_last_end(profile), profile_first_start(profile), &spans) &&
            !__builtin_mul_overflow(spans, profile->gpu_count, &spans)) ||
           too_long(err);
}
