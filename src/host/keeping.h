/* Lets the cache keep what was slow to work out from a profile's host. */
#pragma once

#include "format/stash.h"
#include "profile/profile.h"

/* One kind of result. */
struct keepsake {
    const char *name; /* part of its file's */
    size_t size;
    /* Moves the arrays of a result whose own bytes have been moved. When writing, it is given a shallow copy. When
     * reading, it must set every pointer, even after a failure. */
    void (*move)(struct stash *stash, const struct profile *profile, void *result);
    const struct derivation *base; /* another that it points into, and so needs first; or NULL */
};

struct host_keeper {
    /* NULL if it has none. */
    struct stash *(*open)(struct host_keeper *keeper, const struct keepsake *kind, const struct progress *progress);
    /* `result` stays as it is for as long as the profile lives. */
    void (*offer)(struct host_keeper *keeper, const struct keepsake *kind, const void *result, int64_t took_ns);
};

/* Fills the zeroed `result` from the cache. If it cannot, it leaves it zeroed. */
bool profile_recall(const struct profile *profile, const struct keepsake *kind, void (*release)(void *result),
                    const struct progress *progress, void *result);
/* `began` is when the work on the result started. */
void profile_keep(const struct profile *profile, const struct keepsake *kind, const void *result, int64_t began);
/* For a keeper. */
bool keepsake_write(struct stash *stash, const struct keepsake *kind, const struct profile *profile,
                    const void *result);
