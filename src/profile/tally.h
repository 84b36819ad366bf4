/* The figures of a set of dispatches that do not depend on overlap, and so can be added in any order. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

/* A tally without extremes, or without times, keeps the values of TALLY_EMPTY in that pair of fields. */
struct tally {
    int64_t calls, total;
    int64_t shortest, longest;
    int64_t first_start, last_end;
};

#define TALLY_EMPTY ((struct tally){0, 0, INT64_MAX, INT64_MIN, INT64_MAX, INT64_MIN})

static inline struct tally tally_of_dispatch(int64_t start, int64_t duration)
{
    return (struct tally){1, duration, duration, duration, start, start + duration};
}

static inline void tally_add(struct tally *sum, const struct tally *part)
{
    sum->calls += part->calls;
    sum->total += part->total;
    sum->shortest = MIN(sum->shortest, part->shortest);
    sum->longest = MAX(sum->longest, part->longest);
    sum->first_start = MIN(sum->first_start, part->first_start);
    sum->last_end = MAX(sum->last_end, part->last_end);
}

static inline bool tally_has_extremes(const struct tally *tally)
{
    return tally->shortest <= tally->longest;
}

static inline bool tally_has_times(const struct tally *tally)
{
    return tally->first_start <= tally->last_end;
}

/* From the first start to the last end; 0 without times. */
static inline int64_t tally_span(const struct tally *tally)
{
    return tally_has_times(tally) ? tally->last_end - tally->first_start : 0;
}
