/* Finds which communication kernels on different GPUs belong to the same collective. Filters do not affect it. */
#pragma once

#include "base/text.h"
#include "query/categories.h"

struct arrival {
    uint32_t row;
    uint32_t number; /* its place among the communication kernels of its GPU */
};

/* One collective. It has a member kernel on every GPU that runs collectives of its kind. */
struct collective_match {
    const struct arrival *members; /* by GPU */
    uint32_t count;
};

/* Start from {0}. */
struct collective_matches {
    struct collective_match *list;
    size_t count, capacity;
    struct arrival *members; /* the members of all the matches */
    size_t member_count;
    bool trusts_clocks;
};

/* The profile must have start times. Adds a line to `warnings` if kernels were left out or the clocks disagree. Free
 * the result even on failure. */
bool collective_matches_find(const struct profile *profile, const struct categories *categories, uint32_t category,
                             const struct progress *progress, struct collective_matches *out, struct text *warnings,
                             struct error *err);
void collective_matches_free(struct collective_matches *matches);
