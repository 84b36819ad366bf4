#include "profile/zero_starts.h"

#include <stdlib.h>

#include "base/array.h"

struct start_census start_census_of(const struct dispatch *dispatches, size_t count)
{
    struct start_census census = NO_STARTS;
    for (const struct dispatch *dispatch = dispatches; dispatch < dispatches + count; dispatch++) {
        census.zeros += dispatch->start == 0;
        census.first = MIN(census.first, dispatch->start == 0 ? INT64_MAX : dispatch->start);
        census.last = MAX(census.last, dispatch->start);
    }
    return census;
}

void start_census_add(struct start_census *sum, const struct start_census *part)
{
    *sum = (struct start_census){sum->zeros + part->zeros, MIN(sum->first, part->first), MAX(sum->last, part->last)};
}

bool zero_means_lost(const struct start_census *census)
{
    const int64_t hundred_seconds = INT64_C(100000000000);
    return census->zeros > 0 && census->last > 0 && census->first > hundred_seconds &&
           census->first > census->last - census->first;
}

bool zero_starts_drop(struct batch *batches, size_t *count, struct catalog *catalog)
{
    struct catalog used = {0};
    uint32_t *new_groups = array_new(catalog->group_count, sizeof *new_groups); /* new number plus one, or 0 */
    bool ok = new_groups != NULL;
    size_t batch_count = 0;
    for (struct batch *batch = batches; ok && batch < batches + *count; batch++) {
        size_t kept = 0;
        for (size_t i = 0; ok && i < batch->count; i++) {
            struct dispatch dispatch = batch->dispatches[i];
            if (dispatch.start == 0)
                continue;
            uint32_t *group = &new_groups[dispatch.group];
            if (*group == 0) {
                ok = catalog_copy_group(&used, catalog, dispatch.group);
                *group = (uint32_t)used.group_count;
            }
            dispatch.group = *group - 1;
            batch->dispatches[kept++] = dispatch;
        }
        batch->count = kept;
        if (kept > 0)
            batches[batch_count++] = *batch;
    }
    *count = batch_count;
    free(new_groups);
    catalog_free(catalog);
    *catalog = used;
    return ok;
}
