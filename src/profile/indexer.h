/* Fills the blocks of a profile from its dispatches, and adds up its launch configs on the way. */
#pragma once

#include "os/parallel.h"
#include "profile/builder.h"

struct indexer {
    struct profile *profile;
    struct indexer_scratch *scratch[PARALLEL_MAX_WORKERS];
};

/* The profile has its launch configs and its dispatch_count. Call indexer_end whatever this returns. */
bool indexer_begin(struct indexer *indexer, struct profile *profile, unsigned block_bits, struct error *err);
/* Once for each block, from any worker. `dispatches` are the block's, in order, and their `group` is the launch
 * config. */
bool indexer_fill(struct indexer *indexer, size_t number, const struct dispatch *dispatches, size_t worker,
                  struct error *err);
/* `is_filled` says that all went well so far. Fails if the sums would not fit 64 bits. */
bool indexer_end(struct indexer *indexer, bool is_filled, struct error *err);
