#include "host/host_sources.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "host/label_forms.h"
#include "host/range_schedule.h"
#include "os/file_identity.h"

static bool make_room(struct host_sources *sources, size_t more)
{
    sources->release = host_sources_free;
    return array_reserve(&sources->list, &sources->capacity, sources->count + more, sizeof *sources->list);
}

bool host_sources_add(struct host_sources *sources, const struct host_source *source)
{
    if (!make_room(sources, 1))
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

bool host_sources_defer_frames(struct host_sources *sources, const char *path, frame_reader *read, int64_t trace,
                               const char *rank_label)
{
    struct deferred_frames *frames = &sources->list[sources->count - 1].frames;
    char *real = realpath(path, NULL);
    *frames = (struct deferred_frames){real ? real : string_copy(path), read, .trace = trace,
                                       .rank_label = string_copy(rank_label)};
    /* A file that has just gone is an error only for the view that wants its frames. */
    if (stat(path, &frames->identity) != 0)
        frames->identity = (struct stat){0};
    return frames->path && frames->rank_label;
}

bool host_sources_move(struct host_sources *sources, struct host_sources *other, int64_t shift)
{
    if (!make_room(sources, other->count))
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

static bool check_file(const char *path, const struct stat *identity, struct error *err)
{
    struct stat now;
    return (stat(path, &now) == 0 && file_is_unchanged(identity, &now)) || error_set(err, FILE_HAS_CHANGED);
}

/* A library may well have grown, and its workloads never change. */
static bool check_unchanged(const struct host_source *source, struct error *err)
{
    return source->workload != 0 || check_file(source->path, &source->identity, err);
}

static bool match(struct host_events *events, struct error *err)
{
    host_events_match(events);
    return (!events->failed && label_forms_find(events) && range_schedule_make(events)) || error_no_memory(err);
}

bool host_source_read(struct host_source *source, struct progress *progress, struct error *err)
{
    if (!source->path || source->is_read)
        return match(&source->events, err);
    source->is_read = check_unchanged(source, err) &&
                      (source->fetch ? source->fetch(source, progress, err)
                                     : source->read(source->path, progress, &source->events, err)) &&
                      check_unchanged(source, err) && match(&source->events, err);
    if (!source->is_read) {
        error_prefix(err, "%s: reading its launches and ranges: ", source->path);
        host_events_free(&source->events);
    }
    return source->is_read;
}

void host_source_unload(struct host_source *source)
{
    if (source->path)
        host_events_free(&source->events);
    source->is_read = false;
}

static void forget_frame_file(struct deferred_frames *frames)
{
    free(frames->path);
    free(frames->rank_label);
    *frames = (struct deferred_frames){0};
}

void host_source_free(struct host_source *source)
{
    free(source->path);
    forget_frame_file(&source->frames);
    host_events_free(&source->events);
}

/* The ranks of a merged trace follow one another, and one reading serves them all. */
static bool read_frames(struct host_source *first, const struct host_source *last, struct progress *progress,
                        struct error *err)
{
    const struct deferred_frames *frames = &first->frames;
    size_t count = 1;
    while (first + count <= last && first[count].frames.path && first[count].frames.trace == frames->trace &&
           strcmp(first[count].frames.path, frames->path) == 0)
        count++;
    const bool ok = check_file(frames->path, &frames->identity, err) && frames->read(first, count, progress, err) &&
                    check_file(frames->path, &frames->identity, err);
    if (!ok)
        error_prefix(err, "%s: reading its Python frames: ", frames->path);
    for (struct host_source *source = first; source < first + count; source++) {
        if (ok) {
            forget_frame_file(&source->frames);
        } else {
            /* Only the frames can have failed, and the rest is still good. */
            source->events.python_frame_count = 0;
            source->events.failed = false;
        }
    }
    return ok;
}

bool host_sources_load(struct host_sources *sources, struct progress *progress, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < sources->count; i++)
        ok = host_source_read(&sources->list[i], progress, err);
    for (size_t i = 0; ok && i < sources->count; i++)
        ok = !sources->list[i].frames.path ||
             read_frames(&sources->list[i], &sources->list[sources->count - 1], progress, err);
    return ok;
}

bool host_sources_read(struct host_sources *sources, struct progress *progress, struct error *err)
{
    if (!host_sources_load(sources, progress, err))
        return false;
    for (size_t i = 0; i < sources->count; i++) {
        free(sources->list[i].path);
        sources->list[i].path = NULL;
    }
    return true;
}

void host_sources_free(struct host_sources *sources)
{
    for (size_t i = 0; i < sources->count; i++)
        host_source_free(&sources->list[i]);
    free(sources->list);
    *sources = (struct host_sources){0};
}
