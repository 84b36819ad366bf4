/* Profilers write 0 for a timestamp that they could not take. It is recognised by lying far before all the others. */
#pragma once

#include "profile/batch.h"
#include "profile/catalog.h"

/* How many dispatches start at 0, if that means lost; else 0. */
uint64_t zero_starts_count(const struct batch *batches, size_t count);

/* Drops the dispatches that start at 0, and the batches and groups that this leaves empty. False when memory runs out.
 */
bool zero_starts_drop(struct batch *batches, size_t *count, struct catalog *catalog);
