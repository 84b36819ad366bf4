/* The names that metrics' formulas read on one GPU. Start from {.set = ...}, with a set that has no profile. */
#pragma once

#include "metrics/metric_set.h"

struct needs {
    const struct metric_set *set;
    struct interner shared;  /* the names in the symbols that are used */
    struct interner symbols; /* their places in the set, so that each is read once however often it is used */
    uint32_t read_count;
};

/* Adds those in the metric's own formulas to `own`, which may be `shared`. A branch for another GPU is left out, and
 * the divisors of all normal units are included. */
bool needs_add(struct needs *needs, const struct metric *metric, struct interner *own, struct error *err);
void needs_free(struct needs *needs);
