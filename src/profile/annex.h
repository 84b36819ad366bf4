/* What a profile holds beside its dispatches and counters. Start from {0}. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/interner.h"
#include "base/number.h"
#include "profile/system.h"

/* How often the program counter was found at one instruction, for one reason. Texts are "" where unknown. */
struct pc_sample {
    uint32_t kernel, source, instruction, reason; /* ids in the annex's texts */
    int64_t code_object, offset;                  /* NO_VALUE when unknown */
    int64_t count;
    int64_t issued; /* how many of them issued the instruction; NO_VALUE unless the sampling was stochastic */
};

struct annex {
    struct system system;
    struct pc_sample *samples;
    size_t sample_count, sample_capacity;
    struct interner texts;
    char *metric_definitions; /* for a file that stores results: INI text that stands in for the built-in metrics */
};

/* Each is false when memory runs out. */
bool annex_add_text(struct annex *annex, const char *text, uint32_t *id);
bool annex_add_sample(struct annex *annex, struct pc_sample sample);
/* Adds the samples of `other`, and whatever else `annex` lacks. Kernel names are cut to `name_level`. */
bool annex_merge(struct annex *annex, const struct annex *other, int name_level);
void annex_free(struct annex *annex);

static inline const char *annex_text(const struct annex *annex, uint32_t id)
{
    return interner_key(&annex->texts, id);
}

/* Counts of up to 32 bits can be added without a check. */
static inline bool pc_sample_is_plausible(const struct pc_sample *sample)
{
    return (uint64_t)sample->count <= UINT32_MAX &&
           (sample->issued == NO_VALUE || (uint64_t)sample->issued <= UINT32_MAX);
}
