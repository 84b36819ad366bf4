#include "host/origins.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "host/attribution.h"

/* Inherited origins own only their columns by dispatch. */
static void free_inherited(struct origins *origins)
{
    free(origins->of_dispatch);
    free(origins->process_groups);
    free(origins->launch_numbers);
    free(origins);
}

static void free_origins(struct origins *origins)
{
    interner_free(&origins->texts);
    text_free(&origins->labels);
    free(origins->nodes);
    free(origins->frames);
    free(origins->spans);
    free(origins->threads);
    free(origins->steps);
    free(origins->step_walls);
    free(origins->lost_launches.list);
    free(origins->thread_processes);
    free(origins->synchronisations.list);
    free(origins->waits.list);
    free_inherited(origins);
}

void profile_inherit_origins(struct profile *profile, const struct profile *parent, uint32_t *rows)
{
    profile->origin_supply->parent = parent;
    profile->origin_supply->parent_rows = rows;
}

/* Leaves `*column` NULL if the parent has none. False when memory runs out. */
static bool inherit_column(const struct profile *profile, const uint32_t *theirs, uint32_t **column)
{
    *column = theirs ? array_new_bulk(profile->dispatch_count, sizeof **column) : NULL;
    for (uint32_t row = 0; *column && row < profile->dispatch_count; row++)
        (*column)[row] = theirs[profile->origin_supply->parent_rows[row]];
    return *column || !theirs;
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
    const bool has_groups = inherit_column(profile, theirs->process_groups, &origins->process_groups);
    const bool has_numbers = inherit_column(profile, theirs->launch_numbers, &origins->launch_numbers);
    return (origins->of_dispatch && has_groups && has_numbers) || error_no_memory(err);
}

/* Of a run with many files, one at a time is in memory until a view asks for the whole host. A failure leaves the
 * sources fit for another try. */
static bool work_out(const struct profile *profile, struct progress *progress, struct origins *origins,
                     struct error *err)
{
    struct host_sources *sources = &profile->origin_supply->sources;
    struct attribution attribution;
    bool ok = attribution_begin(&attribution, profile, origins) || error_no_memory(err);
    for (struct host_source *source = sources->list; ok && source < sources->list + sources->count; source++) {
        const bool stays = source->is_read || sources->count == 1;
        ok = host_source_read(source, progress, err) && attribution_add(&attribution, source, progress, err);
        if (!stays)
            host_source_unload(source);
    }
    ok = ok && (attribution_finish(&attribution) || error_no_memory(err));
    attribution_free(&attribution);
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
        supply->release_origins = supply->parent ? free_inherited : free_origins;
        if (ok)
            supply->origins = origins;
        else if (origins)
            supply->release_origins(origins);
    }
    pthread_mutex_unlock(&supply->lock);
    *out = supply->origins;
    return ok;
}

const struct origins *profile_known_origins(const struct profile *profile)
{
    return profile->origin_supply->origins;
}
