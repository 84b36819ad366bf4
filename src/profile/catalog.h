/* The builder's record of kernels, GPUs and groups. Start from {0}. Functions fail only when memory runs out. */
#pragma once

#include "base/interner.h"
#include "profile/builder.h"

struct catalog {
    int64_t rank; /* of the groups added next; NO_VALUE for none */
    struct interner kernel_names;
    struct interner gpu_labels;
    struct gpu *gpus; /* by label id */
    size_t gpu_capacity;
    struct group *groups; /* as declared, holding ids of the two interners */
    size_t group_count, group_capacity;
    struct launch_config *launches; /* one for each declared group */
    size_t launch_capacity;
};

bool catalog_add(struct catalog *catalog, const struct group_description *description);
/* Declares a group of `other` again. */
bool catalog_copy_group(struct catalog *catalog, const struct catalog *other, uint32_t group);

/* Gives `profile` its sorted kernels, GPUs, groups and launch configs. Returns a new array with the launch config of
 * each declared group. */
uint32_t *catalog_install(struct catalog *catalog, struct profile *profile);

/* Sets kernel ids and short names, once the profile has its blocks. */
bool catalog_rank_kernels(struct profile *profile);
void catalog_free(struct catalog *catalog);
