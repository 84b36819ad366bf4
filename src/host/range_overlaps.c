#include "host/range_overlaps.h"

#include <string.h>

#include "base/array.h"

uint8_t *contexts_mark_launches(const struct launch_contexts *contexts, const uint8_t *by_frame)
{
    uint8_t *by_launch = array_new(contexts->numbered_launches, 1);
    uint32_t marked_until = 0;
    for (size_t i = 0; by_launch && i < contexts->span_count; i++) {
        const struct range_span *span = &contexts->spans[i];
        if (span->end <= marked_until || !by_frame[span->frame])
            continue;
        const uint32_t first = MAX(span->first, marked_until);
        memset(by_launch + first, 1, span->end - first);
        marked_until = span->end;
    }
    return by_launch;
}

size_t contexts_list_ranges(const struct launch_contexts *contexts, uint32_t dispatch, uint32_t *frames,
                            size_t capacity)
{
    const uint32_t number = contexts_launch_number(contexts, dispatch);
    size_t count = 0;
    if (number == NO_LAUNCH_NUMBER) {
        for (uint32_t frame = contexts->of_dispatch[dispatch].frame;
             frame >= FIRST_REAL_RANGE && frame != NO_PARENT && count < capacity;
             frame = contexts->frames[frame].parent)
            frames[count++] = frame;
        return count;
    }
    size_t place = 0;
    BISECT(place, contexts->span_count, contexts->spans[place].first <= number);
    while (place-- > 0 && count < capacity) {
        if (contexts->spans[place].end > number)
            frames[count++] = contexts->spans[place].frame;
    }
    return count;
}
