#include "host/keeping.h"

#include <stdlib.h>
#include <string.h>

/* What is borrowed from another trace is not part of the cache's key. */
static struct host_keeper *keeper_of(const struct profile *profile, const struct keepsake *kind)
{
    return kind && !profile->host_supply->lender ? profile->host_supply->keeper : NULL;
}

bool profile_recall(const struct profile *profile, const struct keepsake *kind, void (*release)(void *result),
                    const struct progress *progress, void *result)
{
    struct host_keeper *keeper = keeper_of(profile, kind);
    struct stash *stash = keeper ? keeper->open(keeper, kind, progress) : NULL;
    if (!stash)
        return false;
    stash_move_bytes(stash, result, kind->size);
    kind->move(stash, profile, result);
    const bool ok = !stash_has_failed(stash);
    if (!ok) {
        release(result);
        memset(result, 0, kind->size);
    }
    stash_close(stash);
    return ok;
}

void profile_keep(const struct profile *profile, const struct keepsake *kind, const void *result, int64_t began)
{
    struct host_keeper *keeper = keeper_of(profile, kind);
    if (keeper)
        keeper->offer(keeper, kind, result, clock_now_ns() - began);
}

bool keepsake_write(struct stash *stash, const struct keepsake *kind, const struct profile *profile, const void *result)
{
    void *copy = malloc(kind->size);
    if (!copy)
        return false;
    stash_move_bytes(stash, memcpy(copy, result, kind->size), kind->size);
    kind->move(stash, profile, copy);
    free(copy);
    return !stash_has_failed(stash);
}
