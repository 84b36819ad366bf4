/* Which communication kernels of different GPUs are one collective. No filter has a say in that. */
#pragma once

#include "base/text.h"
#include "query/categories.h"

struct arrival {
    uint32_t row;
    uint32_t number; /* its place among the communication kernels of its GPU */
};

/* A collective, with a member from every GPU that takes part in those of its kind. */
struct collective_match {
    const struct arrival *members; /* by GPU */
    uint32_t count;
};

/* Start from {0}. */
struct collective_matches {
    struct collective_match *list;
    size_t count, capacity;
    struct arrival *members; /* of them all */
    size_t member_count;
    bool trusts_clocks;
};

/* For a profile with start times. Adds a line to `warnings` for each doubt. Free the result whatever this returns. */
bool collective_matches_find(const struct profile *profile, const struct categories *categories, uint32_t category,
                             const struct progress *progress, struct collective_matches *out, struct text *warnings,
                             struct error *err);
void collective_matches_free(struct collective_matches *matches);
