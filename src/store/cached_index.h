/* The index of a cached profile: its blocks' tallies and its overlap trees, which are read at once, and its rows, which
 * are read block by block as they are wanted. */
#pragma once

#include "format/stash.h"
#include "profile/profile.h"

/* Gives the same profile again from its source, for when the cache fails later on. */
struct reloader {
    bool (*reload)(void *context, struct profile **out, struct error *err);
    void (*release)(void *context);
    void *context;
};

bool cached_index_write(struct stash *stash, const struct profile *profile);
/* For a profile that has everything else. It takes over `stash` and `reloader`, even if it fails. */
bool cached_index_read(struct stash *stash, struct reloader reloader, struct profile *profile);
