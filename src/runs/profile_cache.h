/* Keeps a profile that was slow to load, in the library's format, for as long as its sources stay as they were.
 * Whatever goes wrong here costs only time, so nothing reports an error. */
#pragma once

#include "read/reader.h"

#include <pthread.h>

/* Start from {0}. It must not move while it is being saved. */
struct cached_profile {
    char *path; /* NULL if it is not to be cached */
    char *key;  /* everything that the profile depends on, as it was before the load */
    int64_t began;

    const struct profile *profile; /* to save, or NULL */
    size_t note_count;
    struct progress progress;
    pthread_t thread;
    bool is_saving;
};

/* `paths` and `counters` must be all the files that the profile is read from; `counters` may be NULL. Returns the
 * cached profile, or NULL if it has to be loaded. */
struct profile *profile_cache_find(const char *const *paths, size_t count, const char *counters,
                                   const struct load_options *options, struct cached_profile *cached);
/* Marks the profile to be saved if its load was slow. Call it after the load, before other threads see the profile. */
void profile_cache_offer(struct cached_profile *cached, const struct profile *profile);
/* Starts saving it, on a thread of its own. Only the first call does anything. */
void profile_cache_save(struct cached_profile *cached);
/* Waits for a save that has started, or cancels it. Call it before the profile is freed. */
void profile_cache_close(struct cached_profile *cached, bool waits);
