#include "profile/pc_samples.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "names/name_level.h"

bool pc_samples_add_text(struct pc_samples *pc_samples, const char *text, uint32_t *id)
{
    return interner_add_valid(&pc_samples->texts, text, id);
}

bool pc_samples_add(struct pc_samples *pc_samples, struct pc_sample sample)
{
    if (!array_reserve(&pc_samples->list, &pc_samples->capacity, pc_samples->count + 1, sizeof sample))
        return false;
    pc_samples->list[pc_samples->count++] = sample;
    return true;
}

bool pc_samples_merge(struct pc_samples *pc_samples, const struct pc_samples *other, int name_level)
{
    bool ok = true;
    for (size_t i = 0; ok && i < other->count; i++) {
        struct pc_sample sample = other->list[i];
        char *kernel = name_at_level(pc_samples_text(other, sample.kernel), name_level);
        ok = kernel && pc_samples_add_text(pc_samples, kernel, &sample.kernel) &&
             pc_samples_add_text(pc_samples, pc_samples_text(other, sample.source), &sample.source) &&
             pc_samples_add_text(pc_samples, pc_samples_text(other, sample.instruction), &sample.instruction) &&
             pc_samples_add_text(pc_samples, pc_samples_text(other, sample.reason), &sample.reason) &&
             pc_samples_add(pc_samples, sample);
        free(kernel);
    }
    return ok;
}

void pc_samples_free(struct pc_samples *pc_samples)
{
    free(pc_samples->list);
    interner_free(&pc_samples->texts);
    *pc_samples = (struct pc_samples){0};
}
