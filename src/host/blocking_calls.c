#include "host/blocking_calls.h"

#include <stdlib.h>

#include "base/array.h"

bool blocking_calls_add(struct blocking_calls *blocking_calls, struct blocking_call blocking)
{
    if (!array_reserve(&blocking_calls->list, &blocking_calls->capacity, blocking_calls->count + 1, sizeof blocking))
        return false;
    blocking_calls->list[blocking_calls->count++] = blocking;
    return true;
}

static int compare_blocking_calls(const void *first, const void *second)
{
    const struct blocking_call *a = first;
    const struct blocking_call *b = second;
    if (a->owner != b->owner)
        return COMPARE(a->owner, b->owner);
    return a->stream != b->stream ? COMPARE(a->stream, b->stream) : COMPARE(a->start, b->start);
}

void blocking_calls_sort(struct blocking_calls *blocking_calls)
{
    if (blocking_calls->count > 0)
        qsort(blocking_calls->list, blocking_calls->count, sizeof *blocking_calls->list, compare_blocking_calls);
}

size_t blocking_calls_seek(const struct blocking_calls *blocking_calls, int64_t owner, int64_t stream, int64_t start)
{
    const struct blocking_call wanted = {.owner = owner, .stream = stream, .start = start};
    size_t place = 0;
    BISECT(place, blocking_calls->count, compare_blocking_calls(&blocking_calls->list[place], &wanted) < 0);
    return place;
}
