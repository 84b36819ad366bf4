/* Each file's host events: in hand, or to be read when they are wanted. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"
#include "base/progress.h"
#include "profile/host_events.h"

typedef bool host_reader(const char *path, struct progress *progress, struct host_events *events, struct error *err);

struct host_source;
typedef bool host_fetcher(struct host_source *source, struct progress *progress, struct error *err);

struct host_source {
    char *path; /* NULL if they are in hand; else one of the next two reads them */
    host_reader *read;
    host_fetcher *fetch; /* where the path is not enough */
    int64_t workload;    /* in a library, with their number in it */
    uint32_t number;
    const char *nsys_command; /* for a report; may be NULL */
    struct stat identity;     /* of that file when its dispatches were read */
    struct host_events events;
    int64_t rank;  /* of its dispatches; NO_VALUE for any */
    int64_t shift; /* from its clock to the profile's */
};

/* Start from {0}. Each function that adds is false when memory runs out. */
struct host_sources {
    struct host_source *list;
    size_t count, capacity;
};

/* Takes over what `source` points at, if it succeeds. */
bool host_sources_add(struct host_sources *sources, const struct host_source *source);
/* Adds nothing for a pipe, which cannot be read again. */
bool host_sources_defer(struct host_sources *sources, const char *path, host_reader *read);
/* Takes over `events`, leaving it empty. `rank` is that of their dispatches, or NO_VALUE for any. */
bool host_sources_take(struct host_sources *sources, struct host_events *events, int64_t rank);
/* Leaves `other` empty. `shift` applies to what is moved. */
bool host_sources_move(struct host_sources *sources, struct host_sources *other, int64_t shift);
/* Fills its events, unless they are in hand. The path stays, so that they can be freed and read again. */
bool host_source_read(struct host_source *source, struct progress *progress, struct error *err);

/* Reads them all now, for a file that is about to go. */
bool host_sources_read(struct host_sources *sources, struct progress *progress, struct error *err);
void host_sources_free(struct host_sources *sources);
