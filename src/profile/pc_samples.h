/* The PC samples of a profile. Start from {0}. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/interner.h"
#include "base/number.h"

/* How often the program counter was found at one instruction, for one reason. Texts are "" where unknown. */
struct pc_sample {
    uint32_t kernel, source, instruction, reason; /* ids in `texts` */
    int64_t code_object, offset;                  /* NO_VALUE when unknown */
    int64_t count;
    int64_t issued; /* how many of them issued the instruction; NO_VALUE unless the sampling was stochastic */
};

struct pc_samples {
    struct pc_sample *list;
    size_t count, capacity;
    struct interner texts;
};

/* Each is false when memory runs out. */
bool pc_samples_add_text(struct pc_samples *pc_samples, const char *text, uint32_t *id);
bool pc_samples_add(struct pc_samples *pc_samples, struct pc_sample sample);
/* Adds the samples of `other`. Kernel names are cut to `name_level`. */
bool pc_samples_merge(struct pc_samples *pc_samples, const struct pc_samples *other, int name_level);
void pc_samples_free(struct pc_samples *pc_samples);

static inline const char *pc_samples_text(const struct pc_samples *pc_samples, uint32_t id)
{
    return interner_key(&pc_samples->texts, id);
}

/* Limits the counts to 32 bits, so that their sums cannot overflow. */
static inline bool pc_sample_is_plausible(const struct pc_sample *sample)
{
    return (uint64_t)sample->count <= UINT32_MAX &&
           (sample->issued == NO_VALUE || (uint64_t)sample->issued <= UINT32_MAX);
}
