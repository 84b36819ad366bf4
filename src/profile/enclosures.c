#include "profile/enclosures.h"

#include <stdlib.h>

#include "base/array.h"
#include "profile/streams.h"

enum { FEWEST_ENCLOSED = 5 };

/* The dispatch with the latest end so far on a stream. */
struct cover {
    int64_t end;
    uint32_t row, enclosed;
};

/* Returns how many dispatches become suspect. */
static int64_t check_block(const struct profile *profile, const struct index_block *block,
                           const struct streams *streams, struct cover *restrict covers, struct cover *restrict worst)
{
    int64_t count = 0;
    for (uint32_t offset = 0; offset < block->count; offset++) {
        const uint32_t stream = streams->of_group[profile->launch_groups[block_launch_at(block, offset)]];
        struct cover *cover = &covers[stream];
        const int64_t end = block_start_at(block, offset) + block_duration_at(block, offset);
        if (end >= cover->end) {
            *cover = (struct cover){end, block->first + offset, 0};
        } else if (streams->list[stream].number != NO_VALUE) {
            count += ++cover->enclosed == FEWEST_ENCLOSED;
            *worst = cover->enclosed > worst->enclosed ? *cover : *worst;
        }
    }
    return count;
}

bool enclosures_check(struct profile *profile)
{
    if (!profile->has_starts)
        return true;
    struct streams streams = {0};
    struct cover *covers = streams_list(profile, &streams) ? array_new(streams.count, sizeof *covers) : NULL;
    for (uint32_t stream = 0; covers && stream < streams.count; stream++)
        covers[stream].end = INT64_MIN;
    struct cover worst = {0};
    int64_t count = 0;
    for (uint32_t number = 0; covers && number < profile->block_count; number++)
        count += check_block(profile, profile_block(profile, number), &streams, covers, &worst);
    /* Only in PyTorch is this certain. Other formats may give the streams of several processes the same number. */
    if (count > 0)
        notes_add(&profile->notes, profile->format == FORMAT_PYTORCH ? NOTE_LOST_WORK : NOTE_WARNING,
                  "dispatch %lld (%s) encloses %s others on its own stream, so its duration is likely wrong, and the "
                  "busy time with it%s",
                  (long long)profile_dispatch_id(profile, worst.row),
                  profile->kernels[profile_group_of(profile, worst.row)->kernel].short_name,
                  number_count(worst.enclosed).text, count > 1 ? "; there are more like it" : "");
    const bool ok = covers && !profile->notes.failed;
    free(covers);
    streams_free(&streams);
    return ok;
}
