#include "base/array.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20, CACHE_LINE_PAIR_BYTES = 128 };

void *array_new(size_t count, size_t item_size)
{
    return memory_checked(calloc(MAX(count, 1), item_size));
}

void *array_new_unshared(size_t count, size_t item_size)
{
    return array_new(count + CACHE_LINE_PAIR_BYTES / item_size + 1, item_size);
}

void *array_new_bulk(size_t count, size_t item_size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(MAX(count, 1), item_size, &bytes))
        return NULL;
    if (bytes < HUGE_PAGE_BYTES)
        return memory_checked(malloc(bytes));
    void *memory = NULL;
    if (posix_memalign(&memory, HUGE_PAGE_BYTES, bytes) != 0)
        return memory_checked(NULL);
    /* Faulting in 4 KB pages would cost as much as filling them. Only advice, so a refusal is fine. */
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

bool array_reserve(void *array, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return true;
    const size_t grown = MAX(needed, MAX(*capacity * 2, 16));
    void *items = NULL;
    memcpy(&items, array, sizeof items);
    items = memory_checked(reallocarray(items, grown, item_size));
    if (!items)
        return false;
    memcpy(array, &items, sizeof items);
    *capacity = grown;
    return true;
}
