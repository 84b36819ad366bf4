/* Stores a profile's host events as columns of a workload. The raw events are stored, not the launch contexts derived
 * from them, so that stored ranks can be combined like any others. */
#pragma once

#include "host/launch_context.h"
#include "store/archive.h"

/* The readers for sources whose events stay in their own files. The cache allows such sources, and a library does
 * not. */
struct known_readers {
    host_reader *const *list;
    size_t count;
    host_fetcher *fetch_from_report;
    frame_reader *read_frames;
    const char *nsys_command;
};

/* Sources whose events are loaded are matched and written. For the others, only the path is stored. */
bool stored_hosts_write(struct archive *archive, struct host_sources *sources, struct known_readers readers);
/* Stored events are read now or, given the store's real path, when they are wanted. */
bool stored_hosts_read(struct archive *archive, const char *path, struct known_readers readers,
                       struct host_sources *sources);
