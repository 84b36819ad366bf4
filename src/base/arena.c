#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/array.h"

enum { SLAB_BYTES = 8 << 20, SLABS_FROM_BYTES = 1 << 20 };

static bool add_slab(struct arena *arena, struct slab slab)
{
    if (!array_reserve(&arena->slabs, &arena->capacity, arena->count + 1, sizeof *arena->slabs)) {
        free(slab.bytes);
        return false;
    }
    arena->slabs[arena->count++] = slab;
    return true;
}

static void make_room(struct arena *arena, size_t bytes)
{
    /* A small profile wastes nothing, which counts where thousands of ranks are in memory. */
    const size_t size = arena->used < SLABS_FROM_BYTES ? bytes : MAX(bytes, SLAB_BYTES);
    size_t next = size == SLAB_BYTES ? 0 : arena->count;
    while (next < arena->count && !arena->slabs[next].is_spare)
        next++;
    char *fresh = next == arena->count ? array_new_bulk(size, 1) : NULL;
    if (next == arena->count && !(fresh && add_slab(arena, (struct slab){fresh, size, false})))
        return;
    arena->slabs[next].is_spare = false;
    arena->current = next;
    arena->room = size;
}

void *arena_take(struct arena *arena, size_t bytes, size_t *slab)
{
    bytes = (MAX(bytes, 1) + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
    char *piece = NULL;
    pthread_mutex_lock(&arena->lock);
    if (bytes > arena->room)
        make_room(arena, bytes);
    if (bytes <= arena->room) {
        piece = arena->slabs[arena->current].bytes + (arena->slabs[arena->current].size - arena->room);
        arena->room -= bytes;
        arena->used += bytes;
    }
    if (slab)
        *slab = arena->current;
    pthread_mutex_unlock(&arena->lock);
    return piece;
}

bool arena_adopt(struct arena *arena, void *memory)
{
    pthread_mutex_lock(&arena->lock);
    const bool ok = add_slab(arena, (struct slab){memory, 0, false});
    pthread_mutex_unlock(&arena->lock);
    return ok;
}

void arena_hand_on(struct arena *arena, size_t slab, struct arena *heir)
{
    const struct slab own = arena->slabs[slab];
    arena->slabs[slab] = (struct slab){0};
    pthread_mutex_lock(&heir->lock);
    if (own.size == SLAB_BYTES)
        add_slab(heir, (struct slab){own.bytes, own.size, true});
    else
        free(own.bytes);
    pthread_mutex_unlock(&heir->lock);
}

void arena_free_spares(struct arena *arena)
{
    for (size_t i = 0; i < arena->count; i++) {
        if (arena->slabs[i].is_spare) {
            free(arena->slabs[i].bytes);
            arena->slabs[i] = (struct slab){0};
        }
    }
}

void arena_free(struct arena *arena)
{
    while (arena->count > 0)
        free(arena->slabs[--arena->count].bytes);
    free(arena->slabs);
    *arena = (struct arena){0};
}
