#include "host/pauses.h"

#include <stdlib.h>

#include "base/array.h"

bool pauses_add(struct pauses *pauses, struct pause pause)
{
    if (!array_reserve(&pauses->list, &pauses->capacity, pauses->count + 1, sizeof pause))
        return false;
    pauses->list[pauses->count++] = pause;
    return true;
}

static int compare_pauses(const void *first, const void *second)
{
    const struct pause *a = first;
    const struct pause *b = second;
    if (a->owner != b->owner)
        return COMPARE(a->owner, b->owner);
    return a->stream != b->stream ? COMPARE(a->stream, b->stream) : COMPARE(a->start, b->start);
}

void pauses_sort(struct pauses *pauses)
{
    if (pauses->count > 0)
        qsort(pauses->list, pauses->count, sizeof *pauses->list, compare_pauses);
}

size_t pauses_seek(const struct pauses *pauses, int64_t owner, int64_t stream, int64_t start)
{
    const struct pause wanted = {.owner = owner, .stream = stream, .start = start};
    size_t place = 0;
    BISECT(place, pauses->count, compare_pauses(&pauses->list[place], &wanted) < 0);
    return place;
}
