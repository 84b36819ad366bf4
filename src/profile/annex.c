#include "profile/annex.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "names/name_level.h"

bool annex_add_text(struct annex *annex, const char *text, uint32_t *id)
{
    return interner_add_valid(&annex->texts, text, id);
}

bool annex_add_sample(struct annex *annex, struct pc_sample sample)
{
    if (!array_reserve(&annex->samples, &annex->sample_capacity, annex->sample_count + 1, sizeof sample))
        return false;
    annex->samples[annex->sample_count++] = sample;
    return true;
}

bool annex_merge(struct annex *annex, const struct annex *other, int name_level)
{
    bool ok = true;
    for (size_t i = 0; ok && i < other->sample_count; i++) {
        struct pc_sample sample = other->samples[i];
        char *kernel = name_at_level(annex_text(other, sample.kernel), name_level);
        ok = kernel && annex_add_text(annex, kernel, &sample.kernel) &&
             annex_add_text(annex, annex_text(other, sample.source), &sample.source) &&
             annex_add_text(annex, annex_text(other, sample.instruction), &sample.instruction) &&
             annex_add_text(annex, annex_text(other, sample.reason), &sample.reason) && annex_add_sample(annex, sample);
        free(kernel);
    }
    if (ok && other->metric_definitions && !annex->metric_definitions) {
        annex->metric_definitions = string_copy(other->metric_definitions);
        ok = annex->metric_definitions != NULL;
    }
    system_supply_all(&annex->system, &other->system);
    return ok && !annex->system.failed;
}

void annex_free(struct annex *annex)
{
    system_free(&annex->system);
    free(annex->samples);
    interner_free(&annex->texts);
    free(annex->metric_definitions);
    *annex = (struct annex){0};
}
