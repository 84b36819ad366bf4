/* The one part of a profile that changes: it starts with the sources of the host's events, and gains the origins that
 * are worked out from them. host/ defines and fills both, and leaves with each the function that frees it. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* See host/host_sources.h. Start from {0}. */
struct host_sources {
    struct host_source *list;
    size_t count, capacity;
    void (*release)(struct host_sources *sources); /* NULL while nothing is allocated */
};

/* See host/origins.h. */
struct origin_supply {
    pthread_mutex_t lock;
    struct host_sources sources;
    _Atomic(struct origins *) origins;
    void (*release_origins)(struct origins *origins);
    const struct profile *parent; /* whose origins it shares, or NULL */
    uint32_t *parent_rows;        /* the parent's row for each dispatch */
};

/* NULL when memory runs out. */
struct origin_supply *origin_supply_new(void);
void origin_supply_free(struct origin_supply *supply);
