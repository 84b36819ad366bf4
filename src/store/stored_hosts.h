/* A profile's host events as a workload's columns. The events are stored, and not the ranges that are worked out from
 * them, so that stored ranks can be put together like any others. */
#pragma once

#include "host/launch_context.h"
#include "store/archive.h"

/* The readers of the sources that are left in their own files. The cache has some; a library may not. */
struct known_readers {
    host_reader *const *list;
    size_t count;
    host_fetcher *fetch_from_report;
    frame_reader *read_frames;
    const char *nsys_command;
};

/* Sources whose events are in hand are matched and written. The others are only named. */
bool stored_hosts_write(struct archive *archive, struct host_sources *sources, struct known_readers readers);
/* Stored events are read now or, given the store's real path, when they are wanted. */
bool stored_hosts_read(struct archive *archive, const char *path, struct known_readers readers,
                       struct host_sources *sources);
