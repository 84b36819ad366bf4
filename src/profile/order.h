/* Brings the dispatches that readers delivered into the profile's order, and into its blocks. */
#pragma once

#include "profile/batch.h"

struct ordering {
    struct batch *batches; /* they are reordered */
    size_t batch_count;
    struct arena *batch_memory;     /* the blocks take its slabs over as they are emptied */
    const uint32_t *final_launches; /* the launch config of each declared group */
    uint32_t *tags;                 /* receives those of the rows, unless NULL */
    unsigned block_bits;
    struct progress *progress;
};

/* The profile has its launch configs and its dispatch_count. */
bool order_dispatches(struct profile *profile, const struct ordering *ordering, struct error *err);
