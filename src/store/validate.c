#include "store/validate.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "host/launch_context.h"
#include "profile/index_blocks.h"

static bool catalog_is_valid(const struct profile *profile)
{
    bool ok = profile->kernel_count > 0 && profile->gpu_count > 0 && profile->calls > 0 &&
              !(profile->is_summary && profile->has_starts);
    for (uint32_t i = 1; i < profile->kernel_count; i++)
        ok &= strcmp(profile->kernels[i - 1].name, profile->kernels[i].name) < 0;
    for (uint32_t i = 0; i < profile->group_count; i++)
        ok &= profile->groups[i].kernel < profile->kernel_count && profile->groups[i].gpu < profile->gpu_count &&
              profile->groups[i].kernel >= profile->groups[i - (i > 0)].kernel;
    for (uint32_t i = 1; i < profile->config_count; i++)
        ok &= profile->configs[i].group >= profile->configs[i - 1].group;
    for (uint32_t i = 0; i < profile->restart_count; i++)
        ok &= profile->has_starts && profile->restarts[i].gpu < profile->gpu_count;
    int64_t calls = 0;
    int64_t total = 0;
    for (const struct launch_config *launch = profile->configs; launch < profile->configs + profile->config_count;
         launch++)
        ok &= launch->group < profile->group_count &&
              MAX(launch->grid_text, launch->block_text) < profile->shape_texts.count &&
              (uint64_t)launch->first_row + launch->row_count <= profile->counters.row_count && launch->calls >= 0 &&
              launch->total >= 0 && !__builtin_add_overflow(calls, launch->calls, &calls) &&
              !__builtin_add_overflow(total, launch->total, &total);
    return ok && calls == profile->calls;
}

static bool summary_is_valid(const struct profile *profile)
{
    const struct index_block *block = profile->blocks;
    struct tally sum = TALLY_EMPTY;
    bool ok = true;
    for (uint32_t i = 0; i < block->group_count; i++)
        ok &= block->groups[i] < profile->group_count && block->tallies[i].calls >= 0 && block->tallies[i].total >= 0 &&
              !__builtin_add_overflow(sum.calls, block->tallies[i].calls, &sum.calls) &&
              !__builtin_add_overflow(sum.total, block->tallies[i].total, &sum.total);
    return ok;
}

static bool counters_are_valid(const struct counters *counters)
{
    bool ok = true;
    for (uint32_t column = 0; column < counters->names.count; column++) {
        const struct counter *counter = &counters->columns[column];
        ok &= counter->unit <= counters->texts.count && counter->length <= counters->row_count;
        for (size_t row = 0; counter->is_text && row < counter->length; row++)
            ok &= isnan(counter->values[row]) ||
                  (counter->values[row] >= 0 && counter->values[row] < counters->texts.count);
    }
    for (size_t i = 0; i < counters->advice_count; i++)
        ok &= counters->advice[i].row < counters->row_count &&
              MAX(counters->advice[i].title, counters->advice[i].text) < counters->texts.count;
    return ok;
}

static bool facts_and_samples_are_valid(const struct system_info *system, const struct pc_samples *pc_samples)
{
    bool ok = true;
    for (size_t i = 0; i < system->count; i++)
        ok &= system->facts[i].origin <= FACT_CORRECTED;
    for (const struct pc_sample *sample = pc_samples->list; sample < pc_samples->list + pc_samples->count; sample++)
        ok &= MAX(MAX(sample->kernel, sample->source), MAX(sample->instruction, sample->reason)) <
                  pc_samples->texts.count &&
              pc_sample_is_plausible(sample);
    return ok;
}

const char *stored_profile_damage(const struct profile *profile)
{
    if (profile->config_count == 0 || !catalog_is_valid(profile))
        return "launches";
    if (!counters_are_valid(&profile->counters))
        return "counters";
    if (!facts_and_samples_are_valid(&profile->system, &profile->pc_samples))
        return "samples";
    return profile->is_summary && !summary_is_valid(profile) ? "summary" : NULL;
}
