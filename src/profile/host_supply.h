/* The only mutable part of a profile. It starts with the sources of the host events, and gains the launch contexts once
 * they are computed. host/ fills both, and stores with each the function that frees it. */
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

/* See host/derivation.h. */
struct derived {
    const struct derivation *derivation;
    void *result;
    void (*release)(void *result);
    struct derived *next;
};

/* See host/launch_context.h. */
struct host_supply {
    pthread_mutex_t lock;
    struct host_sources sources;
    _Atomic(struct launch_contexts *) contexts;
    void (*release_contexts)(struct launch_contexts *contexts);
    pthread_mutex_t deriving; /* recursive, and taken before `lock` */
    _Atomic(struct derived *) derived;
    const struct profile *parent; /* whose launch contexts it shares, or NULL */
    struct profile *lender;       /* see profile_lend_to; the launch contexts may point into it */
    struct host_keeper *keeper;   /* see host/keeping.h; may be NULL */
    uint32_t *parent_rows;        /* the parent's row for each dispatch */
};

/* NULL when memory runs out. */
struct host_supply *host_supply_new(void);
void host_supply_free(struct host_supply *supply);
