/* Memory that is handed out in pieces and freed at once. Its slabs grow large enough for huge pages. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* Start from {0}. Any thread may use it. */
struct arena {
    pthread_mutex_t lock;
    void **slabs;
    size_t count, capacity;
    char *rest;
    size_t room, used;
};

/* Aligned for any integer, and not cleared. NULL when memory runs out. */
void *arena_take(struct arena *arena, size_t bytes);
/* Makes the arena free `memory`, which is from malloc. If memory runs out, it frees it now and is false. */
bool arena_adopt(struct arena *arena, void *memory);
void arena_free(struct arena *arena);
