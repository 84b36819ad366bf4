#include "profile/host_sources.h"

#include <stdlib.h>

#include "base/array.h"
#include "os/file_identity.h"

bool host_sources_add(struct host_sources *sources, const struct host_source *source)
{
    if (!array_reserve(&sources->list, &sources->capacity, sources->count + 1, sizeof *source))
        return false;
    sources->list[sources->count++] = *source;
    return true;
}

bool host_sources_defer(struct host_sources *sources, const char *path, host_reader *read)
{
    struct host_source source = {.read = read, .rank = NO_VALUE};
    if (stat(path, &source.identity) != 0 || !S_ISREG(source.identity.st_mode))
        return true;
    source.path = realpath(path, NULL);
    const bool ok = source.path && host_sources_add(sources, &source);
    if (!ok)
        free(source.path);
    return ok;
}

bool host_sources_take(struct host_sources *sources, struct host_events *events, int64_t rank)
{
    if (events->failed || !host_sources_add(sources, &(struct host_source){.events = *events, .rank = rank}))
        return false;
    *events = (struct host_events){0};
    return true;
}

bool host_sources_move(struct host_sources *sources, struct host_sources *other, int64_t shift)
{
    if (!array_reserve(&sources->list, &sources->capacity, sources->count + other->count, sizeof *sources->list))
        return false;
    for (size_t i = 0; i < other->count; i++) {
        struct host_source *source = &sources->list[sources->count++];
        *source = other->list[i];
        if (__builtin_add_overflow(source->shift, shift, &source->shift))
            source->shift = INT64_MAX; /* no time survives it, and each is counted as broken */
    }
    other->count = 0;
    return true;
}

/* A library may well have grown, and its workloads never change. */
static bool check_unchanged(const struct host_source *source, struct error *err)
{
    struct stat now;
    return source->workload != 0 || (stat(source->path, &now) == 0 && file_is_unchanged(&source->identity, &now)) ||
           error_set(err, FILE_HAS_CHANGED);
}

bool host_source_read(struct host_source *source, struct progress *progress, struct error *err)
{
    if (!source->path)
        return true;
    const bool ok = check_unchanged(source, err) &&
                    (source->fetch ? source->fetch(source, progress, err)
                                   : source->read(source->path, progress, &source->events, err)) &&
                    check_unchanged(source, err) && (!source->events.failed || error_no_memory(err));
    if (!ok) {
        error_prefix(err, "%s: reading its launches and ranges: ", source->path);
        host_events_free(&source->events);
    }
    return ok;
}

bool host_sources_read(struct host_sources *sources, struct progress *progress, struct error *err)
{
    for (struct host_source *source = sources->list; source < sources->list + sources->count; source++) {
        if (!host_source_read(source, progress, err))
            return false;
        free(source->path);
        source->path = NULL;
    }
    return true;
}

void host_sources_free(struct host_sources *sources)
{
    for (size_t i = 0; i < sources->count; i++) {
        free(sources->list[i].path);
        host_events_free(&sources->list[i].events);
    }
    free(sources->list);
    *sources = (struct host_sources){0};
}
