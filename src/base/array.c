#include "base/array.h"
#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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

/* The advice covers every page that the array touches. Otherwise its mapping would be split, and realloc would have to
 * copy it. */
static void advise_huge_pages(void *items)
{
    const size_t lead = (uintptr_t)items % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)items - lead, lead + malloc_usable_size(items), MADV_HUGEPAGE);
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
    if (grown * item_size >= (size_t)4 * HUGE_PAGE_BYTES)
        advise_huge_pages(items);
    memcpy(array, &items, sizeof items);
    *capacity = grown;
    return true;
}
