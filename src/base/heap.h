/* A binary heap whose first item has the lowest key, and among those the lowest value. Start from {0}, and free the
 * list. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct heap_item {
    int64_t key;
    uint64_t value;
};

struct heap {
    struct heap_item *list;
    size_t count, capacity;
};

static inline bool heap_item_precedes(struct heap_item a, struct heap_item b)
{
    return a.key != b.key ? a.key < b.key : a.value < b.value;
}

/* False when memory runs out. */
bool heap_push(struct heap *heap, struct heap_item item);
/* Removes the first item, which must exist. */
void heap_pop(struct heap *heap);
