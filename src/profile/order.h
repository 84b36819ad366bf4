/* Brings the dispatches that readers delivered into the profile's order. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "base/progress.h"
#include "profile/builder.h"

struct batch {
    uint64_t sequence;
    struct dispatch *dispatches;
    size_t count; /* above 0 */
};

/* Fills the required dispatch columns of `profile`, whose dispatch_count must be set. A dispatch of declared group g
 * gets the launch config final_launches[g], and that config's group. `tags`, unless NULL, receives the tags. The
 * batches are overwritten. `slice_size` is roughly how many dispatches one task merges. */
bool order_dispatches(struct profile *profile, struct batch *batches, size_t batch_count,
                      const uint32_t *final_launches, uint32_t *tags, size_t slice_size, struct progress *progress,
                      struct error *err);
