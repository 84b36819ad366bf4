#include "profile/index_blocks.h"

#include <stdlib.h>
#include <string.h>

#include "os/parallel.h"
#include "profile/overlaps.h"

/* One worker's memory. */
struct scratch {
    uint32_t *tally_of_group; /* place in `tallies` plus one; all 0 between blocks */
    struct block_group *groups;
    struct tally *tallies;
};

struct indexer {
    struct profile *profile;
    struct progress *progress;
    struct scratch scratch[PARALLEL_MAX_WORKERS];
};

static bool too_long(struct error *err)
{
    return error_set(err, "its times add up to more than 292 years, so they are damaged; record or export it again");
}

/* Moves the tallies from the scratch into the block, and lists the members of each group. */
static bool keep_groups(const struct profile *profile, struct index_block *block, const struct scratch *scratch,
                        uint32_t count)
{
    block->groups = array_new_bulk(count, sizeof *block->groups);
    block->tallies = array_new_bulk(count, sizeof *block->tallies);
    block->members = array_new_bulk(block->count, sizeof *block->members);
    if (!block->groups || !block->tallies || !block->members)
        return false;
    for (uint32_t i = 0, member = 0; i < count; member += (uint32_t)scratch->tallies[i++].calls)
        scratch->groups[i].first_member = member;
    memcpy(block->groups, scratch->groups, count * sizeof *block->groups);
    memcpy(block->tallies, scratch->tallies, count * sizeof *block->tallies);
    block->group_count = count;
    for (uint32_t offset = 0; offset < block->count; offset++) {
        const uint32_t place = scratch->tally_of_group[profile->dispatch_groups[block->first + offset]] - 1;
        block->members[scratch->groups[place].first_member++] = (uint16_t)offset;
    }
    for (uint32_t i = 0; i < count; i++)
        scratch->tally_of_group[scratch->groups[i].group] = 0;
    return true;
}

static bool tally_block(void *context, size_t task, size_t worker, struct error *err)
{
    const struct indexer *indexer = context;
    const struct profile *profile = indexer->profile;
    const struct scratch *scratch = &indexer->scratch[worker];
    struct index_block *block = &profile->blocks[task];
    uint32_t count = 0;
    int64_t total = 0;
    int64_t last_end = INT64_MIN;
    for (uint32_t row = block->first; row < block->first + block->count; row++) {
        const uint32_t group = profile->dispatch_groups[row];
        int64_t end = 0;
        if (__builtin_add_overflow(total, profile->durations[row], &total) ||
            __builtin_add_overflow(profile->starts[row], profile->durations[row], &end))
            return too_long(err);
        last_end = MAX(last_end, end);
        if (scratch->tally_of_group[group] == 0) {
            scratch->groups[count].group = group;
            scratch->tallies[count] = TALLY_EMPTY;
            scratch->tally_of_group[group] = ++count;
        }
        const struct tally one = tally_of_dispatch(profile->starts[row], profile->durations[row]);
        tally_add(&scratch->tallies[scratch->tally_of_group[group] - 1], &one);
    }
    block->last_end = last_end;
    progress_advance(indexer->progress, 1);
    return keep_groups(profile, block, scratch, count) || error_no_memory(err);
}

/* So that no sum or difference that a query takes can overflow. */
static bool check_sums(const struct profile *profile, struct error *err)
{
    int64_t total = 0;
    for (const struct index_block *block = profile->blocks; block < profile->blocks + profile->block_count; block++) {
        for (uint32_t i = 0; i < block->group_count; i++) {
            if (__builtin_add_overflow(total, block->tallies[i].total, &total))
                return too_long(err);
        }
    }
    int64_t spans = 0;
    if (__builtin_sub_overflow(profile_last_end(profile), profile->starts[0], &spans) ||
        __builtin_mul_overflow(spans, profile->gpu_count, &spans))
        return too_long(err);
    return true;
}

static bool allocate(struct indexer *indexer, uint32_t block_size, struct error *err)
{
    struct profile *profile = indexer->profile;
    const uint32_t block_count = (profile->dispatch_count - 1) / block_size + 1;
    profile->blocks = array_new(block_count, sizeof *profile->blocks);
    profile->overlaps = overlaps_new(block_count);
    if (!profile->blocks || !profile->overlaps)
        return error_no_memory(err);
    profile->block_count = block_count;
    for (uint32_t i = 0; i < block_count; i++) {
        struct index_block *block = &profile->blocks[i];
        block->first = i * block_size;
        block->count = MIN(block_size, profile->dispatch_count - block->first);
        block->next_start = i + 1 < block_count ? profile->starts[block->first + block->count] : INT64_MAX;
    }
    for (size_t worker = 0; worker < parallel_workers(block_count); worker++) {
        struct scratch *scratch = &indexer->scratch[worker];
        scratch->tally_of_group = array_new(profile->group_count, sizeof *scratch->tally_of_group);
        scratch->groups = array_new(MIN(block_size, profile->group_count), sizeof *scratch->groups);
        scratch->tallies = array_new(MIN(block_size, profile->group_count), sizeof *scratch->tallies);
        if (!scratch->tally_of_group || !scratch->groups || !scratch->tallies)
            return error_no_memory(err);
    }
    return true;
}

bool blocks_build(struct profile *profile, uint32_t block_size, struct progress *progress, struct error *err)
{
    struct indexer indexer = {.profile = profile, .progress = progress};
    bool ok = allocate(&indexer, block_size, err);
    progress_begin(progress, "Indexing", profile->block_count);
    ok = ok && parallel_run(profile->block_count, tally_block, &indexer, progress, err) && check_sums(profile, err);
    for (size_t worker = 0; worker < PARALLEL_MAX_WORKERS; worker++) {
        free(indexer.scratch[worker].tally_of_group);
        free(indexer.scratch[worker].groups);
        free(indexer.scratch[worker].tallies);
    }
    return ok;
}

static bool gather_durations(const struct profile *profile, struct index_block *block)
{
    bool all_fit = true;
    for (uint32_t i = 0; i < block->group_count; i++)
        all_fit &= block->tallies[i].longest <= UINT32_MAX;
    if (block->member_durations || !all_fit)
        return true;
    uint32_t *durations = array_new_bulk(block->count, sizeof *durations);
    for (uint32_t i = 0; durations && i < block->count; i++)
        durations[i] = (uint32_t)profile->durations[block->first + block->members[i]];
    block->member_durations = durations;
    return durations != NULL;
}

/* `places` is indexed by launch config, and is all 0 before and after. */
static bool tally_launches(const struct profile *profile, struct index_block *block, uint16_t *places)
{
    enum { MOST_LAUNCHES = BLOCK_MAX_DISPATCHES / 8 };
    struct block_launches *all = block->launches ? NULL : calloc(1, sizeof *all + MOST_LAUNCHES * sizeof *all->list);
    if (!all)
        return block->launches != NULL;
    for (uint32_t row = block->first; row < block->first + block->count && all->count < MOST_LAUNCHES; row++) {
        const uint32_t launch = profile->dispatch_configs[row];
        if (places[launch] == 0)
            places[launch] = (uint16_t)++all->count;
        struct block_launch *tally = &all->list[places[launch] - 1];
        *tally = (struct block_launch){launch, tally->calls + 1, tally->total + profile->durations[row]};
    }
    for (uint32_t i = 0; i < all->count; i++)
        places[all->list[i].launch] = 0;
    struct block_launches *kept =
        all->count < MOST_LAUNCHES ? realloc(all, sizeof *all + all->count * sizeof *all->list) : NULL;
    if (!kept)
        free(all);
    block->launches = kept;
    return true;
}

struct refiner {
    const struct profile *profile;
    uint16_t *places[PARALLEL_MAX_WORKERS];
};

static bool refine_block(void *context, size_t task, size_t worker, struct error *err)
{
    struct refiner *refiner = context;
    const struct profile *profile = refiner->profile;
    if (!refiner->places[worker])
        refiner->places[worker] = array_new(profile->config_count, sizeof *refiner->places[worker]);
    return (refiner->places[worker] && gather_durations(profile, &profile->blocks[task]) &&
            tally_launches(profile, &profile->blocks[task], refiner->places[worker])) ||
           error_no_memory(err);
}

bool blocks_refine(const struct profile *profile, const struct progress *progress, struct error *err)
{
    struct refiner refiner = {.profile = profile};
    const bool ok = profile->is_summary || parallel_run(profile->block_count, refine_block, &refiner, progress, err);
    for (size_t worker = 0; worker < PARALLEL_MAX_WORKERS; worker++)
        free(refiner.places[worker]);
    return ok;
}

void blocks_free(struct profile *profile)
{
    for (uint32_t i = 0; i < profile->block_count; i++) {
        free(profile->blocks[i].tallies);
        free(profile->blocks[i].groups);
        free(profile->blocks[i].members);
        free(profile->blocks[i].member_durations);
        free(profile->blocks[i].launches);
    }
    free(profile->blocks);
    overlaps_free(profile->overlaps);
}
