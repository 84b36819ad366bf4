#include "profile/origins.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "profile/attribution.h"

struct origin_supply {
    pthread_mutex_t lock;
    _Atomic(struct origins *) origins;
    struct host_sources sources;
    bool holds_sources;
    const struct profile *parent;
    uint32_t *parent_rows;
};

static void origins_free(struct origins *origins, bool is_inherited)
{
    if (origins) {
        free(origins->of_dispatch);
        free(origins->process_groups);
    }
    if (origins && !is_inherited) {
        interner_free(&origins->texts);
        text_free(&origins->labels);
        free(origins->nodes);
        free(origins->frames);
        free(origins->steps);
        free(origins->step_walls);
        free(origins->lost_launches.list);
        free(origins->thread_processes);
        free(origins->synchronisations.list);
        free(origins->waits.list);
    }
    free(origins);
}

struct origin_supply *origin_supply_new(void)
{
    struct origin_supply *supply = calloc(1, sizeof *supply);
    if (supply)
        pthread_mutex_init(&supply->lock, NULL);
    return supply;
}

void origin_supply_free(struct origin_supply *supply)
{
    if (!supply)
        return;
    origins_free(supply->origins, supply->parent != NULL);
    host_sources_free(&supply->sources);
    free(supply->parent_rows);
    pthread_mutex_destroy(&supply->lock);
    free(supply);
}

struct host_sources *profile_host_sources(const struct profile *profile)
{
    return &profile->origin_supply->sources;
}

void profile_hold_host_sources(const struct profile *profile)
{
    profile->origin_supply->holds_sources = true;
}

void profile_release_host_sources(const struct profile *profile,
                                  void (*use)(void *context, struct host_sources *sources), void *context)
{
    struct origin_supply *supply = profile->origin_supply;
    pthread_mutex_lock(&supply->lock);
    if (use)
        use(context, &supply->sources);
    supply->holds_sources = false;
    if (supply->origins)
        host_sources_free(&supply->sources);
    pthread_mutex_unlock(&supply->lock);
}

void profile_inherit_origins(struct profile *profile, const struct profile *parent, uint32_t *rows)
{
    profile->origin_supply->parent = parent;
    profile->origin_supply->parent_rows = rows;
}

static bool inherit(const struct profile *profile, struct progress *progress, struct origins *origins,
                    struct error *err)
{
    const struct origin_supply *supply = profile->origin_supply;
    const struct origins *theirs = NULL;
    if (!profile_origins(supply->parent, progress, &theirs, err))
        return false;
    *origins = *theirs;
    origins->of_dispatch = array_new_bulk(profile->dispatch_count, sizeof *origins->of_dispatch);
    for (uint32_t row = 0; origins->of_dispatch && row < profile->dispatch_count; row++)
        origins->of_dispatch[row] = theirs->of_dispatch[supply->parent_rows[row]];
    origins->process_groups =
        theirs->process_groups ? array_new_bulk(profile->dispatch_count, sizeof *origins->process_groups) : NULL;
    for (uint32_t row = 0; origins->process_groups && row < profile->dispatch_count; row++)
        origins->process_groups[row] = theirs->process_groups[supply->parent_rows[row]];
    return (origins->of_dispatch && (origins->process_groups || !theirs->process_groups)) || error_no_memory(err);
}

/* One file's events are in memory at a time. A failure leaves the sources fit for another try. */
static bool work_out(const struct profile *profile, struct progress *progress, struct origins *origins,
                     struct error *err)
{
    struct host_sources *sources = &profile->origin_supply->sources;
    struct attribution attribution;
    bool ok = attribution_begin(&attribution, profile, origins) || error_no_memory(err);
    for (struct host_source *source = sources->list; ok && source < sources->list + sources->count; source++) {
        ok = host_source_read(source, progress, err) && attribution_add(&attribution, source, progress, err);
        if (source->path)
            host_events_free(&source->events);
    }
    ok = ok && (attribution_finish(&attribution) || error_no_memory(err));
    attribution_free(&attribution);
    if (ok && !profile->origin_supply->holds_sources)
        host_sources_free(sources);
    return ok;
}

bool profile_origins(const struct profile *profile, struct progress *progress, const struct origins **out,
                     struct error *err)
{
    struct origin_supply *supply = profile->origin_supply;
    bool ok = true;
    pthread_mutex_lock(&supply->lock);
    if (!supply->origins) {
        struct origins *origins = calloc(1, sizeof *origins);
        ok = (origins || error_no_memory(err)) &&
             (supply->parent ? inherit(profile, progress, origins, err) : work_out(profile, progress, origins, err));
        if (ok)
            supply->origins = origins;
        else
            origins_free(origins, supply->parent != NULL);
    }
    pthread_mutex_unlock(&supply->lock);
    *out = supply->origins;
    return ok;
}

const struct origins *profile_known_origins(const struct profile *profile)
{
    return profile->origin_supply->origins;
}

uint32_t origins_operator(const struct origins *origins, uint32_t dispatch)
{
    uint32_t frame = origins->of_dispatch[dispatch].frame;
    while (frame != NO_PARENT && !origins->frames[frame].is_operator)
        frame = origins->frames[frame].parent;
    return frame;
}
