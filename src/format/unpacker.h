/* Undoes gzip or zstd. A regular file is unpacked ahead of its reader, on a thread of its own. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "base/progress.h"

struct unpacker;

/* Whether a file that starts with these bytes is compressed. */
bool unpacker_recognises(const char *head, size_t length);

/* `head` is what has been read from `fd` so far. The descriptor stays the caller's. */
bool unpacker_new(int fd, const char *head, size_t length, struct progress *progress, struct unpacker **out,
                  struct error *err);

/* A count of 0 is the end. */
bool unpacker_read(struct unpacker *unpacker, void *into, size_t room, size_t *count, struct error *err);

/* Once the end has been read: whether it came in the middle of the compressed data. */
bool unpacker_is_cut(const struct unpacker *unpacker);
void unpacker_free(struct unpacker *unpacker);

/* One read(2), counted as progress. A count of 0 is the end. */
bool read_descriptor(int fd, void *into, size_t room, size_t *count, struct progress *progress, struct error *err);
