#include "host/derivation.h"

#include <stdlib.h>

#include "base/array.h"

const void *profile_derived(const struct profile *profile, const struct derivation *derivation)
{
    for (const struct derived *derived = profile->host_supply->derived; derived; derived = derived->next) {
        if (derived->derivation == derivation)
            return derived->result;
    }
    return NULL;
}

static bool add_derived(const struct profile *profile, const struct derivation *derivation, struct progress *progress,
                        struct error *err)
{
    const struct derivation *base = derivation->keepsake ? derivation->keepsake->base : NULL;
    if (base && !profile_derive(profile, base, progress, err))
        return false;
    struct derived *derived = array_new(1, sizeof *derived);
    void *result = derived ? array_new(1, derivation->size) : NULL;
    const int64_t began = clock_now_ns();
    const bool is_recalled =
        result && profile_recall(profile, derivation->keepsake, derivation->release, progress, result);
    if (is_recalled || (result ? derivation->build(profile, progress, result, err) : error_no_memory(err))) {
        if (!is_recalled)
            profile_keep(profile, derivation->keepsake, result, began);
        *derived = (struct derived){derivation, result, derivation->release, profile->host_supply->derived};
        profile->host_supply->derived = derived;
        return true;
    }
    if (result)
        derivation->release(result);
    free(result);
    free(derived);
    return false;
}

const void *profile_derive(const struct profile *profile, const struct derivation *derivation,
                           struct progress *progress, struct error *err)
{
    const struct launch_contexts *contexts = NULL;
    if (!profile_derived(profile, derivation) && profile_launch_contexts(profile, progress, &contexts, err)) {
        pthread_mutex_lock(&profile->host_supply->deriving);
        if (!profile_derived(profile, derivation))
            add_derived(profile, derivation, progress, err);
        pthread_mutex_unlock(&profile->host_supply->deriving);
    }
    return profile_derived(profile, derivation);
}

/* False if it has been released instead. */
static bool adopt(const struct profile *profile, const struct derivation *derivation, void *result)
{
    struct derived *derived = array_new(1, sizeof *derived);
    pthread_mutex_lock(&profile->host_supply->deriving);
    const bool is_new = derived && !profile_derived(profile, derivation);
    if (is_new) {
        *derived = (struct derived){derivation, result, derivation->release, profile->host_supply->derived};
        profile->host_supply->derived = derived;
    } else {
        derivation->release(result);
        free(result);
        free(derived);
    }
    pthread_mutex_unlock(&profile->host_supply->deriving);
    return is_new;
}

const void *profile_find_kept(const struct profile *profile, const struct derivation *derivation,
                              const struct progress *progress)
{
    void *recalled = profile_derived(profile, derivation) ? NULL : array_new(1, derivation->size);
    if (recalled && profile_recall(profile, derivation->keepsake, derivation->release, progress, recalled))
        adopt(profile, derivation, recalled);
    else
        free(recalled);
    return profile_derived(profile, derivation);
}

const void *profile_adopt_and_keep(const struct profile *profile, const struct derivation *derivation, void *result,
                                   int64_t began)
{
    if (adopt(profile, derivation, result))
        profile_keep(profile, derivation->keepsake, result, began);
    return profile_derived(profile, derivation);
}
