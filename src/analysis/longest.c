#include "analysis/longest.h"

#include <stdlib.h>

#include "base/array.h"

static int compare_instances(const void *first, const void *second)
{
    const struct instance *a = first;
    const struct instance *b = second;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->place, b->place);
}

void longest_finish(struct longest *longest, size_t limit)
{
    if (longest->count > 1)
        qsort(longest->list, longest->count, sizeof *longest->list, compare_instances);
    if (limit == 0 || longest->count < limit)
        return;
    longest->count = limit;
    longest->is_full = true;
    longest->least = longest->list[limit - 1].weight;
}

bool longest_offer(struct longest *longest, size_t limit, struct instance instance)
{
    if (longest->is_full && instance.weight <= longest->least)
        return true;
    if (!array_reserve(&longest->list, &longest->capacity, longest->count + 1, sizeof instance))
        return false;
    longest->list[longest->count++] = instance;
    if (limit > 0 && longest->count / 2 >= limit)
        longest_finish(longest, limit);
    return true;
}
