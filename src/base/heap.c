#include "base/heap.h"

#include "base/array.h"

bool heap_push(struct heap *heap, struct heap_item item)
{
    if (!array_reserve(&heap->list, &heap->capacity, heap->count + 1, sizeof item))
        return false;
    size_t place = heap->count++;
    for (; place > 0 && heap_item_precedes(item, heap->list[(place - 1) / 2]); place = (place - 1) / 2)
        heap->list[place] = heap->list[(place - 1) / 2];
    heap->list[place] = item;
    return true;
}

void heap_pop(struct heap *heap)
{
    const struct heap_item last = heap->list[--heap->count];
    size_t place = 0;
    for (size_t child = 1; child < heap->count; place = child, child = 2 * child + 1) {
        child += child + 1 < heap->count && heap_item_precedes(heap->list[child + 1], heap->list[child]);
        if (!heap_item_precedes(heap->list[child], last))
            break;
        heap->list[place] = heap->list[child];
    }
    heap->list[place] = last;
}
