/* Something that is worked out from a profile's host once, on first need, and then kept with the profile. */
#pragma once

#include "host/keeping.h"
#include "host/launch_context.h"

struct derivation {
    size_t size;
    /* Fills a zeroed block of that size. The launch contexts are known by then, and it may use other derivations. */
    bool (*build)(const struct profile *profile, struct progress *progress, void *out, struct error *err);
    void (*release)(void *built); /* also after a failure */
    /* For one that views draw on: whether the profile is likely to have anything for it, without reading the host. */
    bool (*is_promising)(const struct profile *profile);
    const struct keepsake *keepsake; /* NULL unless the cache keeps it */
};

/* From any thread. The first call does the work, and others wait for it. The result is immutable. NULL on failure. */
const void *profile_derive(const struct profile *profile, const struct derivation *derivation,
                           struct progress *progress, struct error *err);
/* Never waits. NULL until profile_derive has succeeded. */
const void *profile_derived(const struct profile *profile, const struct derivation *derivation);

/* The next two are for a derivation without `build`, whose result the caller works out. */

/* NULL if neither the profile nor the cache has it. */
const void *profile_find_kept(const struct profile *profile, const struct derivation *derivation,
                              const struct progress *progress);
/* Takes over `result`, on which work started at `began`, and offers it to the cache. Returns what the profile then has,
 * which another thread may have given it first. NULL when memory runs out. */
const void *profile_adopt_and_keep(const struct profile *profile, const struct derivation *derivation, void *result,
                                   int64_t began);
