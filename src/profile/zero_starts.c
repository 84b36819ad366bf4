#include "profile/zero_starts.h"

#include <stdlib.h>

#include "base/array.h"

uint64_t zero_starts_count(const struct batch *batches, size_t count)
{
    const int64_t hundred_seconds = INT64_C(100000000000);
    uint64_t zeros = 0;
    int64_t first = INT64_MAX; /* of the other starts */
    int64_t last = 0;
    for (const struct batch *batch = batches; batch < batches + count; batch++) {
        if (batch->origin < 0)
            return 0;
        const size_t own = batch_count_before(batch, 1);
        zeros += own;
        first = own < batch->count ? MIN(first, batch_start_at(batch, own)) : first;
        last = MAX(last, batch->last_start);
    }
    return last > 0 && first > hundred_seconds && first > last - first ? zeros : 0;
}

bool zero_starts_drop(struct batch *batches, size_t *count, struct catalog *catalog)
{
    struct catalog used = {0};
    uint32_t *new_groups = array_new(catalog->group_count, sizeof *new_groups); /* new number plus one, or 0 */
    bool ok = new_groups != NULL;
    size_t batch_count = 0;
    for (struct batch *batch = batches; ok && batch < batches + *count; batch++) {
        batch_drop_before(batch, batch_count_before(batch, 1));
        for (size_t i = 0; ok && i < batch->count; i++) {
            uint32_t *group = &new_groups[batch->groups[i]];
            if (*group == 0) {
                ok = catalog_copy_group(&used, catalog, batch->groups[i]);
                *group = (uint32_t)used.group_count;
            }
            batch->groups[i] = *group - 1;
        }
        if (batch->count > 0)
            batches[batch_count++] = *batch;
    }
    *count = batch_count;
    free(new_groups);
    catalog_free(catalog);
    *catalog = used;
    return ok;
}
