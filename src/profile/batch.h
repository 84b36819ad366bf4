/* Dispatches as a reader delivered them together, sorted by start and in narrow columns. */
#pragma once

#include "base/arena.h"
#include "profile/builder.h"

struct batch {
    uint64_t sequence;
    size_t count; /* above 0 */
    size_t slab;  /* of the arena that its columns are in */
    int64_t origin, last_start;
    struct time_column starts; /* from the origin, which is not after the first */
    struct time_column durations;
    uint32_t *groups;
    uint32_t *tags; /* NULL if all are 0 */
};

/* False when memory runs out. */
bool batch_make(const struct dispatch *dispatches, size_t count, struct arena *memory, struct batch *out);
/* Leaves the dispatches from `first` on, which may be none. */
void batch_drop_before(struct batch *batch, size_t first);
size_t batch_count_before(const struct batch *batch, int64_t time);

static inline int64_t batch_start_at(const struct batch *batch, size_t place)
{
    return (int64_t)((uint64_t)batch->origin + time_column_at(batch->starts, place));
}

/* Sorts by start; on a tie the longer first, then by group and tag. It takes one pass for each halving of the runs that
 * are in order already. `spare` has room for as many. Returns which of the two has the result. */
struct dispatch *dispatches_sort(struct dispatch *dispatches, size_t count, struct dispatch *spare);
