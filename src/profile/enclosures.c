#include "profile/enclosures.h"

#include <stdlib.h>

#include "base/array.h"
#include "os/parallel.h"
#include "profile/streams.h"

enum { FEWEST_ENCLOSED = 5 };

/* The dispatch with the latest end so far on a stream. */
struct cover {
    int64_t end;
    uint32_t row, enclosed;
};

struct check {
    const struct profile *profile;
    const struct streams *streams;
    struct cover *covers; /* by stream */
    struct cover worst;
    int64_t count; /* of the dispatches that are suspect */
};

static bool begin(struct check *check)
{
    check->covers = array_new(check->streams->count, sizeof *check->covers);
    for (uint32_t stream = 0; check->covers && stream < check->streams->count; stream++)
        check->covers[stream].end = INT64_MIN;
    return check->covers != NULL;
}

/* Stops at the first dispatch that starts after `until`. */
static void check_block(struct check *check, size_t number, int64_t until)
{
    const struct index_block *block = profile_block(check->profile, number);
    const uint32_t *groups = check->profile->launch_groups;
    const struct streams streams = *check->streams;
    struct cover *restrict covers = check->covers;
    for (uint32_t offset = 0, count = block->count; offset < count && block_start_at(block, offset) <= until;
         offset++) {
        const uint32_t stream = streams.of_group[groups[block_launch_at(block, offset)]];
        struct cover *cover = &covers[stream];
        const int64_t end = block_start_at(block, offset) + block_duration_at(block, offset);
        if (end >= cover->end) {
            *cover = (struct cover){end, block->first + offset, 0};
        } else if (streams.list[stream].number != NO_VALUE) {
            check->count += ++cover->enclosed == FEWEST_ENCLOSED;
            check->worst = cover->enclosed > check->worst.enclosed ? *cover : check->worst;
        }
    }
}

/* Fails unless the block is sure to have no suspect. Nearly all are, and each can be looked at alone. */
static bool clear_block(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    struct check check = *(const struct check *)context;
    const struct index_block *block = &check.profile->blocks[task];
    const bool is_last = task + 1 == check.profile->block_count;
    const bool ok = (is_last || block->last_end < block[1].next_start) && begin(&check);
    if (ok)
        check_block(&check, task, INT64_MAX);
    if (ok && !is_last)
        check_block(&check, task + 1, block->last_end);
    free(check.covers);
    return (ok && check.count == 0) || error_set(err, "a dispatch may enclose others");
}

bool enclosures_check(struct profile *profile)
{
    if (!profile->has_starts)
        return true;
    struct streams streams = {0};
    struct check check = {profile, &streams, .covers = NULL};
    struct error ignored;
    bool ok = streams_list(profile, &streams);
    if (ok && !parallel_run(profile->block_count, clear_block, &check, NULL, &ignored)) {
        ok = begin(&check);
        for (uint32_t number = 0; ok && number < profile->block_count; number++)
            check_block(&check, number, INT64_MAX);
    }
    const struct cover worst = check.worst;
    const int64_t count = check.count;
    /* Only in PyTorch is this certain. Other formats may give the streams of several processes the same number. */
    if (count > 0)
        notes_add(&profile->notes, profile->format == FORMAT_PYTORCH ? NOTE_LOST_WORK : NOTE_WARNING,
                  "dispatch %lld (%s) encloses %s others on its own stream, so its duration is likely wrong, and the "
                  "busy time with it%s",
                  (long long)profile_dispatch_id(profile, worst.row),
                  profile->kernels[profile_group_of(profile, worst.row)->kernel].short_name,
                  number_count(worst.enclosed).text, count > 1 ? "; there are more like it" : "");
    free(check.covers);
    streams_free(&streams);
    return ok && !profile->notes.failed;
}
