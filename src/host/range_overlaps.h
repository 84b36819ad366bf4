/* Ranges that overlap without nesting, such as the requests of a server. A dispatch belongs to all that hold its
 * launch, but its frame and that frame's parents name only one chain of them. So on a thread with such ranges the
 * launches are numbered, and every frame has the span of numbers that it holds. */
#pragma once

#include "host/origins.h"

/* The launch's number, or NO_LAUNCH_NUMBER where the dispatch's frame and its parents are all its ranges. */
static inline uint32_t origins_launch_number(const struct origins *origins, uint32_t dispatch)
{
    return origins->launch_numbers ? origins->launch_numbers[dispatch] : NO_LAUNCH_NUMBER;
}

/* A filter marks the frames or the nodes that it wants, and all below them, with a byte each. */
enum mark_kind { MARKS_BY_FRAME, MARKS_BY_NODE };

/* Lengthens `*marks` by a mark for each numbered launch. False when memory runs out, which leaves `*marks` valid. */
bool range_marks_extend(const struct origins *origins, enum mark_kind kind, uint8_t **marks);

/* Whether a dispatch is in a marked range, once the marks are extended. */
static inline bool range_marks_hold(const struct origins *origins, enum mark_kind kind, const uint8_t *marks,
                                    uint32_t dispatch)
{
    const uint32_t number = origins_launch_number(origins, dispatch);
    const uint32_t frame = origins->of_dispatch[dispatch].frame;
    if (number != NO_LAUNCH_NUMBER)
        return marks[(kind == MARKS_BY_FRAME ? origins->frame_count : origins->node_count) + number];
    return marks[kind == MARKS_BY_FRAME ? frame : origins->frames[frame].node];
}

/* Writes the frames of up to `capacity` ranges around a dispatch, the last to start first, and returns how many. It may
 * look at every span, so it is not for a loop over dispatches. */
size_t origins_list_ranges(const struct origins *origins, uint32_t dispatch, uint32_t *frames, size_t capacity);
