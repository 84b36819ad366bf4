/* What a cached run is filed under. */
#pragma once

#include "read/reader.h"

/* All the files that a profile is read from, and how. */
struct cache_source {
    const char *const *paths;
    size_t count;
    const char *counters; /* may be NULL */
    struct load_options options;
};

/* Both are NULL if the run is not to be cached. */
struct cache_key {
    char *stem; /* the path of its files, less their endings */
    char *text; /* everything that the profile depends on, as it is now */
};

struct cache_key cache_key_of(const struct cache_source *source);
void cache_key_free(struct cache_key *key);
