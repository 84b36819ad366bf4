/* The host's side of the timeline: rows of ranges, calls or steps that do not overlap. Whatever is asked of one is a
 * binary search away. */
#pragma once

#include "host/host_index.h"

struct track {
    enum track_kind { TRACK_RANGES, TRACK_CALLS, TRACK_STEPS } kind;
    const struct host_index *index;
    const uint32_t *places; /* among the index's ranges or calls, or the launch contexts' steps; by time */
    size_t count;
};

/* The part of a range, call or step past those before it on its track. */
struct block {
    int64_t start, end;
    uint32_t place;
};

/* One level of a thread's ranges. It borrows from the index. */
struct track track_of_ranges(const struct host_index *index, uint32_t thread, uint32_t level);
/* Both leave out what lies inside another, and return `places` for the caller to free. NULL when memory runs out. */
uint32_t *track_of_calls(const struct host_index *index, uint32_t thread, struct track *out);
uint32_t *track_of_steps(const struct host_index *index, struct track *out);

struct block track_block(const struct track *track, size_t position);
/* The position of the first block that ends after `time`; `count` if there is none. */
size_t track_seek(const struct track *track, int64_t time);
/* The block that stands for a stretch of time: the one at `time`, or else the first in the stretch. False if none. */
bool track_find(const struct track *track, int64_t from, int64_t time, int64_t to, struct block *out);
/* Appends the name of a range or call, or "step 3". */
void track_label(const struct track *track, struct block block, struct text *out);

/* What held up the dispatch that ends a gap: the name of the innermost range that its launching thread was in for at
 * least half of the gap, before the launch. NULL if there is none. */
const char *range_during_gap(const struct host_index *index, uint32_t dispatch, int64_t from, int64_t to);
