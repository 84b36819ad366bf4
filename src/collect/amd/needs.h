/* Finds the counter names that metric formulas use on one GPU. Start from {.set = ...}, with a set that has no
 * profile. */
#pragma once

#include "metrics/metric_set.h"

struct needs {
    const struct metric_set *set;
    struct interner shared;  /* the names in the symbols that are used */
    struct interner symbols; /* the symbols already read, by index in the set, so that each is read once */
    uint32_t read_count;
};

/* Adds the names in the metric's own formulas to `own`, which may be `shared`. Skips branches for other GPUs, and
 * includes the divisors of every normalisation unit. */
bool needs_add(struct needs *needs, const struct metric *metric, struct interner *own, struct error *err);
void needs_free(struct needs *needs);
