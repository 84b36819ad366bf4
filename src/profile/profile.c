#include "profile/profile.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "profile/overlaps.h"

void profile_shed(struct profile *profile)
{
    for (uint32_t i = 0; i < profile->kernel_count; i++) {
        free(profile->kernels[i].name);
        free(profile->kernels[i].short_name);
    }
    free(profile->kernels);
    free(profile->kernels_by_id);
    free(profile->groups);
    free(profile->configs);
    free(profile->launch_groups);
    profile->kernels = NULL;
    profile->groups = NULL;
    profile->configs = NULL;
    profile->kernels_by_id = profile->launch_groups = NULL;
    profile->kernel_count = profile->group_count = profile->config_count = 0;
    profile->is_measured = false;
    arena_free(&profile->block_memory);
    interner_free(&profile->shape_texts);
    counters_free(&profile->counters);
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    profile_shed(profile);
    for (uint32_t i = 0; i < profile->gpu_count; i++) {
        free(profile->gpus[i].label);
        free(profile->gpus[i].model);
    }
    if (profile->row_supply)
        profile->row_supply->release(profile->row_supply);
    free(profile->blocks);
    overlaps_free(profile->overlaps);
    host_supply_free(profile->host_supply);
    free(profile->title);
    free(profile->dispatch_ids);
    system_free(&profile->system);
    pc_samples_free(&profile->pc_samples);
    code_free(&profile->code);
    free(profile->gpus);
    free(profile->restarts);
    notes_free(&profile->notes);
    free(profile);
}

const char *gpu_short_model(const char *model)
{
    static const char *const prefixes[] = {"NVIDIA ", "GeForce ", "Tesla ", "AMD Instinct "};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        model += string_starts_with(model, prefixes[i]) ? strlen(prefixes[i]) : 0;
    return model;
}

bool profile_is_measured(const struct profile *profile)
{
    return profile->is_measured;
}

void profile_note_measured(struct profile *profile)
{
    profile->is_measured = false;
    for (uint32_t i = 0; i < profile->config_count; i++)
        profile->is_measured |= profile->configs[i].is_measured;
}

int64_t profile_last_end(const struct profile *profile)
{
    int64_t end = INT64_MIN;
    for (uint32_t block = 0; block < profile->block_count; block++)
        end = MAX(end, profile->blocks[block].last_end);
    return end;
}

bool profile_is_of_counters(const struct profile *profile)
{
    return !profile->is_joined && profile_is_measured(profile);
}

bool profile_is_of_amd(const struct profile *profile)
{
    return profile->gpus[0].limits.gfx != NO_VALUE;
}

static int compare_with_kernel(const void *name, const void *kernel)
{
    return strcmp(name, ((const struct kernel *)kernel)->name);
}

uint32_t profile_find_kernel(const struct profile *profile, const char *name)
{
    const struct kernel *found =
        bsearch(name, profile->kernels, profile->kernel_count, sizeof *found, compare_with_kernel);
    return found ? (uint32_t)(found - profile->kernels) : profile->kernel_count;
}

uint32_t profile_count_ids_below(const struct profile *profile, int64_t id)
{
    uint32_t row = 0;
    BISECT(row, profile->dispatch_count, profile_dispatch_id(profile, row) < id);
    return row;
}

static uint32_t count_restarts_until(const struct profile *profile, uint32_t gpu, int64_t time)
{
    const struct restart *list = profile->restarts;
    uint32_t place = 0;
    BISECT(place, profile->restart_count,
           list[place].gpu < gpu || (list[place].gpu == gpu && list[place].start <= time));
    return place;
}

uint32_t profile_capture_of(const struct profile *profile, uint32_t dispatch)
{
    if (profile->restart_count == 0)
        return 0;
    const uint32_t gpu = profile_group_of(profile, dispatch)->gpu;
    return count_restarts_until(profile, gpu, dispatch_start(profile, dispatch)) -
           count_restarts_until(profile, gpu, INT64_MIN);
}

uint32_t profile_rank_count(const struct profile *profile)
{
    uint32_t count = 1;
    for (uint32_t gpu = 1; gpu < profile->gpu_count; gpu++)
        count += profile->gpus[gpu].rank != profile->gpus[gpu - 1].rank;
    return count;
}

bool profile_has_raw_amd_counters(const struct profile *profile)
{
    return profile_is_of_amd(profile) && profile_is_measured(profile) && !profile->system.metric_definitions;
}

bool profile_list_launch_groups(struct profile *profile)
{
    profile->launch_groups = array_new(profile->config_count, sizeof *profile->launch_groups);
    for (uint32_t i = 0; profile->launch_groups && i < profile->config_count; i++)
        profile->launch_groups[i] = profile->configs[i].group;
    return profile->launch_groups != NULL;
}

uint32_t profile_first_launch_of(const struct profile *profile, uint32_t kernel)
{
    uint32_t launch = 0;
    BISECT(launch, profile->config_count, profile->groups[profile->launch_groups[launch]].kernel < kernel);
    return launch;
}

struct members_span profile_members_of(const struct profile *profile, size_t number, uint32_t kernel)
{
    const struct index_block *block = &profile->blocks[number];
    if (block->group_count == 0) {
        block = profile_block(profile, number);
        return (struct members_span){block_find_member(block, profile_first_launch_of(profile, kernel)),
                                     block_find_member(block, profile_first_launch_of(profile, kernel + 1))};
    }
    struct members_span span = {0};
    for (uint32_t i = 0; i < block->group_count && profile->groups[block->groups[i]].kernel <= kernel; i++) {
        span.end += (uint32_t)block->tallies[i].calls;
        span.first = profile->groups[block->groups[i]].kernel < kernel ? span.end : span.first;
    }
    if (span.first < span.end)
        profile_block(profile, number);
    return span;
}
