/* Keeps a profile that was slow to load, and what was slow to work out from its host, for as long as its sources stay
 * as they were. Whatever goes wrong here costs only time, so nothing reports an error. */
#pragma once

#include <pthread.h>

#include "host/keeping.h"
#include "runs/cache_key.h"

enum { MOST_SAVES = 16 };

typedef bool source_loader(const struct cache_source *source, struct profile **out, struct error *err);

/* Start from {0}. It must not move until it is closed. */
struct cached_profile {
    struct host_keeper keeper;
    struct cache_key key;

    const struct profile *profile; /* NULL until it is loaded */
    size_t note_count;
    bool is_saved; /* it is from the cache, or on its way there */
    atomic_bool is_worth_saving;

    struct progress progress;
    pthread_mutex_t lock; /* guards the saves */
    struct save {
        struct cached_profile *cached;
        const struct keepsake *kind; /* NULL for the profile */
        const void *result;
        pthread_t thread;
    } saves[MOST_SAVES];
    size_t save_count;
};

/* Takes the profile from the cache, or else from `load`. That is also called, on any thread, if the cache fails later,
 * so what `source` points at must outlive the profile. */
bool profile_cache_load(const struct cache_source *source, source_loader *load, struct cached_profile *cached,
                        struct profile **out, struct error *err);
/* Starts saving a profile that is worth it, on a thread of its own. Later calls do nothing. */
void profile_cache_save(struct cached_profile *cached);
/* Waits for the saves that have started, or cancels them. Call it before the profile is freed. */
void profile_cache_close(struct cached_profile *cached, bool waits);
