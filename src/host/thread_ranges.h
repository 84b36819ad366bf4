/* The launches of one thread and the ranges that hold some, as plain intervals: which lies inside which.
 *
 * Two ranges overlap if they hold a launch in common and neither contains the other. A range's parent is the shortest
 * range that contains it, and a launch's likewise. But a range that overlaps some other is never the parent of another
 * such range, so that these stand side by side. */
#pragma once

#include "host/launch_context.h"

struct thread_launch {
    int64_t start, end;   /* what a range has to contain */
    int64_t earliest_end; /* of this launch and all later ones */
    uint32_t parent;      /* a place in `ranges`, or NO_PARENT */
    uint32_t number;      /* set by thread_ranges_number */
};

struct thread_range {
    int64_t start, end;
    uint32_t id;           /* the caller's */
    uint32_t first_launch; /* the first that starts in it */
    uint32_t parent;       /* an earlier place in `ranges`, or NO_PARENT */
    bool overlaps;
};

struct thread_ranges {
    struct thread_launch *launches; /* by start */
    size_t launch_count;
    struct thread_range *ranges; /* by start, and the outer first */
    size_t range_count;
    bool has_overlaps;
};

/* Given the times and ids: drops the ranges that hold no launch, and finds the parents. False when memory runs out. */
bool thread_ranges_nest(struct thread_ranges *thread);

/* After that, numbers the launches on from the launch contexts' `numbered_launches`, and adds the spans of the ranges,
 * whose frames are consecutive from `first_frame`. False when memory runs out. */
bool thread_ranges_number(struct thread_ranges *thread, uint32_t first_frame, struct launch_contexts *contexts);
