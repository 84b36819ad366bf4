#include "host/range_overlaps.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

bool range_marks_extend(const struct origins *origins, enum mark_kind kind, uint8_t **marks)
{
    if (origins->span_count == 0)
        return true;
    const size_t count = kind == MARKS_BY_FRAME ? origins->frame_count : origins->node_count;
    uint8_t *all = realloc(*marks, count + origins->numbered_launches);
    if (!all)
        return false;
    *marks = all;
    memset(all + count, 0, origins->numbered_launches);
    uint32_t marked_until = 0;
    for (const struct range_span *span = origins->spans; span < origins->spans + origins->span_count; span++) {
        if (span->end <= marked_until || !all[kind == MARKS_BY_FRAME ? span->frame : origins->frames[span->frame].node])
            continue;
        const uint32_t first = MAX(span->first, marked_until);
        memset(all + count + first, 1, span->end - first);
        marked_until = span->end;
    }
    return true;
}

size_t origins_list_ranges(const struct origins *origins, uint32_t dispatch, uint32_t *frames, size_t capacity)
{
    const uint32_t number = origins_launch_number(origins, dispatch);
    size_t count = 0;
    if (number == NO_LAUNCH_NUMBER) {
        for (uint32_t frame = origins->of_dispatch[dispatch].frame;
             frame >= FIRST_REAL_RANGE && frame != NO_PARENT && count < capacity; frame = origins->frames[frame].parent)
            frames[count++] = frame;
        return count;
    }
    size_t place = 0;
    BISECT(place, origins->span_count, origins->spans[place].first <= number);
    while (place-- > 0 && count < capacity) {
        if (origins->spans[place].end > number)
            frames[count++] = origins->spans[place].frame;
    }
    return count;
}
