/* Profilers write 0 for a timestamp that they could not take. It is recognised by lying far before all the others. */
#pragma once

#include "profile/catalog.h"
#include "profile/order.h"

struct start_census {
    uint64_t zeros;
    int64_t first, last; /* of the other starts */
};

#define NO_STARTS ((struct start_census){0, INT64_MAX, INT64_MIN})

struct start_census start_census_of(const struct dispatch *dispatches, size_t count);
void start_census_add(struct start_census *sum, const struct start_census *part);
bool zero_means_lost(const struct start_census *census);

/* Drops the dispatches that start at 0, and the batches and groups that this leaves empty. False when memory runs out.
 */
bool zero_starts_drop(struct batch *batches, size_t *count, struct catalog *catalog);
