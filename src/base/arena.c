#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/array.h"

enum { LARGEST_SLAB_BYTES = 16 << 20 };

static bool add_slab(struct arena *arena, void *slab)
{
    if (!array_reserve(&arena->slabs, &arena->capacity, arena->count + 1, sizeof *arena->slabs)) {
        free(slab);
        return false;
    }
    arena->slabs[arena->count++] = slab;
    return true;
}

void *arena_take(struct arena *arena, size_t bytes)
{
    bytes = (MAX(bytes, 1) + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
    char *piece = NULL;
    pthread_mutex_lock(&arena->lock);
    if (bytes > arena->room) {
        /* A small profile wastes nothing, which counts where thousands of ranks are in memory. */
        const size_t size = arena->used < LARGEST_SLAB_BYTES / 16 ? bytes : MAX(bytes, LARGEST_SLAB_BYTES);
        char *slab = array_new_bulk(size, 1);
        arena->room = slab && add_slab(arena, slab) ? size : 0;
        arena->rest = arena->room > 0 ? slab : NULL;
    }
    if (bytes <= arena->room) {
        piece = arena->rest;
        arena->rest += bytes;
        arena->room -= bytes;
        arena->used += bytes;
    }
    pthread_mutex_unlock(&arena->lock);
    return piece;
}

bool arena_adopt(struct arena *arena, void *memory)
{
    pthread_mutex_lock(&arena->lock);
    const bool ok = add_slab(arena, memory);
    pthread_mutex_unlock(&arena->lock);
    return ok;
}

void arena_free(struct arena *arena)
{
    while (arena->count > 0)
        free(arena->slabs[--arena->count]);
    free(arena->slabs);
    *arena = (struct arena){0};
}
