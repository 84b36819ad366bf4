/* A profile's kernels under a set of rules. Immutable, so any thread may read it. */
#pragma once

#include "base/progress.h"
#include "profile/profile.h"
#include "query/rules.h"

struct categories {
    struct rules *rules;
    struct verdict *verdicts; /* by kernel */
};

/* Takes over `rules`, also when it fails. */
bool categories_new(const struct profile *profile, struct rules *rules, struct progress *progress,
                    struct categories **out, struct error *err);
void categories_free(struct categories *categories);
