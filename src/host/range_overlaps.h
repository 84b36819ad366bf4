/* Ranges that overlap without nesting, such as the requests of a server. A dispatch belongs to all that hold its
 * launch, but its frame and that frame's parents name only one chain of them. So on a thread with such ranges the
 * launches are numbered, and every frame has the span of numbers that it holds. */
#pragma once

#include "host/launch_context.h"

/* The launch's number, or NO_LAUNCH_NUMBER where the dispatch's frame and its parents are all its ranges. */
static inline uint32_t contexts_launch_number(const struct launch_contexts *contexts, uint32_t dispatch)
{
    return contexts->launch_numbers ? contexts->launch_numbers[dispatch] : NO_LAUNCH_NUMBER;
}

/* A new array by launch number, of whether the launch is in one of the marked frames. NULL when memory runs out. */
uint8_t *contexts_mark_launches(const struct launch_contexts *contexts, const uint8_t *by_frame);

/* Whether a dispatch is in a marked range. The children of a marked frame must be marked too. */
static inline bool contexts_is_marked(const struct launch_contexts *contexts, const uint8_t *by_frame,
                                      const uint8_t *by_launch, uint32_t dispatch)
{
    const uint32_t number = contexts_launch_number(contexts, dispatch);
    return number != NO_LAUNCH_NUMBER ? by_launch[number] : by_frame[contexts->of_dispatch[dispatch].frame];
}

/* Writes the frames of up to `capacity` ranges around a dispatch, the last to start first, and returns how many. It may
 * look at every span, so it is not for a loop over dispatches. */
size_t contexts_list_ranges(const struct launch_contexts *contexts, uint32_t dispatch, uint32_t *frames,
                            size_t capacity);
