#include "profile/profile.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "profile/blocks.h"

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    for (uint32_t i = 0; i < profile->kernel_count; i++) {
        free(profile->kernels[i].name);
        free(profile->kernels[i].short_name);
    }
    for (uint32_t i = 0; i < profile->gpu_count; i++) {
        free(profile->gpus[i].label);
        free(profile->gpus[i].model);
    }
    for (size_t i = 0; i < profile->note_count; i++)
        free(profile->notes[i].text);
    blocks_free(profile);
    free(profile->title);
    free(profile->starts);
    free(profile->durations);
    free(profile->dispatch_groups);
    free(profile->kernels);
    free(profile->kernels_by_id);
    free(profile->gpus);
    free(profile->groups);
    free(profile->notes);
    free(profile);
}

const char *gpu_short_model(const char *model)
{
    static const char *const prefixes[] = {"NVIDIA ", "GeForce ", "Tesla "};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        model += string_starts_with(model, prefixes[i]) ? strlen(prefixes[i]) : 0;
    return model;
}
