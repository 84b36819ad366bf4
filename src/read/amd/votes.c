#include "read/amd/votes.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"

void amd_run_vote(struct amd_run *run, struct amd_vote vote)
{
    struct amd_vote *last = run->vote_count > 0 ? &run->votes[run->vote_count - 1] : NULL;
    if (vote.duration == NO_VALUE || vote.dispatch == NO_AMD_DISPATCH)
        return;
    if (last && last->dispatch == vote.dispatch && last->duration == vote.duration) {
        last->count += vote.count;
        return;
    }
    run->counters.failed |= !array_reserve(&run->votes, &run->vote_capacity, run->vote_count + 1, sizeof vote);
    if (!run->counters.failed)
        run->votes[run->vote_count++] = vote;
}

static int compare_votes(const void *first, const void *second)
{
    const struct amd_vote *a = first;
    const struct amd_vote *b = second;
    return a->dispatch != b->dispatch ? COMPARE(a->dispatch, b->dispatch) : COMPARE(a->duration, b->duration);
}

/* The votes are shortest first, and each takes as many places as its count. */
static int64_t duration_at(const struct amd_vote *votes, uint64_t place)
{
    for (; place >= votes->count; votes++)
        place -= votes->count;
    return votes->duration;
}

/* The votes are of one dispatch. */
static int64_t count_votes(const struct amd_vote *votes, size_t count, bool takes_median)
{
    long double sum = 0;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (long double)votes[i].duration * votes[i].count;
        total += votes[i].count;
    }
    const long double duration =
        takes_median ? ((long double)duration_at(votes, (total - 1) / 2) + duration_at(votes, total / 2)) / 2
                     : sum / (long double)total;
    return (int64_t)fminl(roundl(duration), (long double)LARGEST_WHOLE);
}

bool amd_settle_times(struct amd_run *run, struct error *err)
{
    if (run->counters.failed)
        return error_no_memory(err);
    if (run->vote_count > 0)
        qsort(run->votes, run->vote_count, sizeof *run->votes, compare_votes);
    for (size_t first = 0, end = 0; first < run->vote_count; first = end) {
        while (end < run->vote_count && run->votes[end].dispatch == run->votes[first].dispatch)
            end++;
        struct amd_dispatch *dispatch = &run->dispatches[run->votes[first].dispatch];
        const int64_t duration = count_votes(run->votes + first, end - first, run->is_long);
        dispatch->start = MIN(MAX(dispatch->start, 0), INT64_MAX - duration);
        dispatch->end = dispatch->start + duration;
    }
    run->vote_count = 0;
    return true;
}
