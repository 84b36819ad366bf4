/* Which kernels of compared runs are the same, though their names are spelled differently. */
#pragma once

#include "profile/profile.h"
#include "table/columns.h"

struct kernel_pairs {
    size_t run_count;
    const struct profile *profiles[MAX_RUNS];
    /* By run and kernel: the name under which it is paired. NULL where all go by their own. */
    const char **names[MAX_RUNS];
};

/* Takes the runs from `pairs`. Kernels are paired only if no run has two that are spelled alike, so never by a guess,
 * and whatever the filters. False when memory runs out. Free them whatever it returns. */
bool kernel_pairs_find(struct kernel_pairs *pairs);
void kernel_pairs_free(struct kernel_pairs *pairs);

/* The name that a kernel shares with its partners. Any other text is returned as it is. */
const char *kernel_pairs_name(const struct kernel_pairs *pairs, size_t run_index, const char *name);
/* The partner in `other_run` of a kernel of `run_index`; that run's count of kernels if there is none. */
uint32_t kernel_pairs_partner(const struct kernel_pairs *pairs, size_t run_index, uint32_t kernel, size_t other_run);
