#include "read/amd/pass_durations.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"

void amd_run_add_pass_duration(struct amd_run *run, struct pass_duration timed)
{
    struct pass_duration *last =
        run->pass_duration_count > 0 ? &run->pass_durations[run->pass_duration_count - 1] : NULL;
    if (timed.duration == NO_VALUE || timed.dispatch == NO_AMD_DISPATCH)
        return;
    if (last && last->dispatch == timed.dispatch && last->duration == timed.duration) {
        last->count += timed.count;
        return;
    }
    run->counters.failed |=
        !array_reserve(&run->pass_durations, &run->pass_duration_capacity, run->pass_duration_count + 1, sizeof timed);
    if (!run->counters.failed)
        run->pass_durations[run->pass_duration_count++] = timed;
}

static int compare_pass_durations(const void *first, const void *second)
{
    const struct pass_duration *a = first;
    const struct pass_duration *b = second;
    return a->dispatch != b->dispatch ? COMPARE(a->dispatch, b->dispatch) : COMPARE(a->duration, b->duration);
}

/* The durations are sorted, shortest first, and each occupies as many places as its count. */
static int64_t duration_at(const struct pass_duration *pass_durations, uint64_t place)
{
    for (; place >= pass_durations->count; pass_durations++)
        place -= pass_durations->count;
    return pass_durations->duration;
}

/* Returns the mean or median of one dispatch's pass durations. */
static int64_t combine_pass_durations(const struct pass_duration *pass_durations, size_t count, bool takes_median)
{
    long double sum = 0;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (long double)pass_durations[i].duration * pass_durations[i].count;
        total += pass_durations[i].count;
    }
    const long double duration =
        takes_median
            ? ((long double)duration_at(pass_durations, (total - 1) / 2) + duration_at(pass_durations, total / 2)) / 2
            : sum / (long double)total;
    return (int64_t)fminl(roundl(duration), (long double)LARGEST_WHOLE);
}

bool amd_settle_times(struct amd_run *run, struct error *err)
{
    if (run->counters.failed)
        return error_no_memory(err);
    if (run->pass_duration_count > 0)
        qsort(run->pass_durations, run->pass_duration_count, sizeof *run->pass_durations, compare_pass_durations);
    for (size_t first = 0, end = 0; first < run->pass_duration_count; first = end) {
        while (end < run->pass_duration_count &&
               run->pass_durations[end].dispatch == run->pass_durations[first].dispatch)
            end++;
        struct amd_dispatch *dispatch = &run->dispatches[run->pass_durations[first].dispatch];
        const int64_t duration = combine_pass_durations(run->pass_durations + first, end - first, run->is_long);
        dispatch->start = MIN(MAX(dispatch->start, 0), INT64_MAX - duration);
        dispatch->end = dispatch->start + duration;
    }
    run->pass_duration_count = 0;
    return true;
}
