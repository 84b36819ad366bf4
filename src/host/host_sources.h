/* Each file's host events: in hand, or to be read when they are wanted. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"
#include "base/progress.h"
#include "host/host_events.h"
#include "profile/host_supply.h"

typedef bool host_reader(const char *path, struct progress *progress, struct host_events *events, struct error *err);

struct host_source;
typedef bool host_fetcher(struct host_source *source, struct progress *progress, struct error *err);

/* Adds the Python frames to the events of `count` sources, which are the ranks of one trace. */
typedef bool frame_reader(struct host_source *sources, size_t count, struct progress *progress, struct error *err);

/* Python frames that the first reading of a file skipped. */
struct deferred_frames {
    char *path; /* NULL if there are none */
    frame_reader *read;
    struct stat identity;
    int64_t trace;    /* which of those in the file, from 1 */
    char *rank_label; /* in a merged trace; else "" */
};

struct host_source {
    char *path; /* NULL if they are in hand; else one of the next two reads them */
    host_reader *read;
    host_fetcher *fetch; /* where the path is not enough */
    int64_t workload;    /* in a library, with their number in it */
    uint32_t number;
    const char *nsys_command; /* for a report; may be NULL */
    struct stat identity;     /* of that file when its dispatches were read */
    bool is_read;             /* the events of `path` are in memory */
    struct host_events events;
    struct deferred_frames frames;
    int64_t rank;  /* of its dispatches; NO_VALUE for any */
    int64_t shift; /* from its clock to the profile's */
};

/* Each function that adds is false when memory runs out. */

/* Takes over what `source` points at, if it succeeds. */
bool host_sources_add(struct host_sources *sources, const struct host_source *source);
/* Adds nothing for a pipe, which cannot be read again. */
bool host_sources_defer(struct host_sources *sources, const char *path, host_reader *read);
/* Takes over `events`, leaving it empty. `rank` is that of their dispatches, or NO_VALUE for any. */
bool host_sources_take(struct host_sources *sources, struct host_events *events, int64_t rank);
/* Says that the Python frames of the last source are still in the file at `path`. */
bool host_sources_defer_frames(struct host_sources *sources, const char *path, frame_reader *read, int64_t trace,
                               const char *rank_label);
/* Leaves `other` empty. `shift` applies to what is moved. */
bool host_sources_move(struct host_sources *sources, struct host_sources *other, int64_t shift);
/* Fills and matches its events, unless that is done, but for any deferred Python frames. */
bool host_source_read(struct host_source *source, struct progress *progress, struct error *err);
/* Frees events that can be read again. */
void host_source_unload(struct host_source *source);
void host_source_free(struct host_source *source);

/* Reads them all, with their Python frames. After a failure it may be tried again. */
bool host_sources_load(struct host_sources *sources, struct progress *progress, struct error *err);
/* The same, and forgets their files: for a file that is about to go, and before storing them in a library. */
bool host_sources_read(struct host_sources *sources, struct progress *progress, struct error *err);
void host_sources_free(struct host_sources *sources);
