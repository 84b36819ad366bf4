/* Memory that is handed out in pieces and freed at once. Its slabs grow large enough for huge pages. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

struct slab {
    char *bytes;
    size_t size;
    bool is_spare; /* nothing has been taken from it */
};

/* Start from {0}. Any thread may use it. */
struct arena {
    pthread_mutex_t lock;
    struct slab *slabs;
    size_t count, capacity;
    size_t current; /* the slab that has `room` left at its end */
    size_t room, used;
};

/* Aligned for any integer, and not cleared. NULL when memory runs out. `slab`, unless NULL, gets the number of the slab
 * that it lies in. */
void *arena_take(struct arena *arena, size_t bytes, size_t *slab);
/* Makes the arena free `memory`, which is from malloc. If memory runs out, it frees it now and is false. */
bool arena_adopt(struct arena *arena, void *memory);
/* Gives a slab whose pieces are no longer needed to `heir`, which spares Linux clearing new pages for that. Nothing
 * more may be taken from `arena`. */
void arena_hand_on(struct arena *arena, size_t slab, struct arena *heir);
/* Frees what was handed on and has not been used. */
void arena_free_spares(struct arena *arena);
void arena_free(struct arena *arena);
