/* A file read once from start to end through a sliding window. gzip and zstd are undone, and text with a byte order
 * mark arrives as plain UTF-8. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/progress.h"

/* How much of the start of a file is in the window after source_open, for telling formats apart. */
enum { SOURCE_HEAD_BYTES = 256 << 10 };

struct source {
    const char *path; /* borrowed */
    uint64_t size;    /* on disk; 0 for a pipe or a compressed file, which no other reader can open */

    /* The window: bytes read and not yet consumed. Writable, and followed by a NUL. */
    char *data;
    size_t length;
    bool at_end; /* nothing follows the window */
    bool is_cut; /* the compressed data was truncated */

    struct source_stream *stream;
};

/* "-" is standard input. Bytes taken from the file are added to `progress`, whose cancelling fails the next read. */
bool source_open(const char *path, struct progress *progress, struct source **out, struct error *err);

/* Reads until the window holds `wanted` bytes or the file ends. Moves `data`. */
bool source_fill(struct source *source, size_t wanted, struct error *err);
void source_consume(struct source *source, size_t count);
void source_free(struct source *source);

enum { SOURCE_MAX_TEXT_BYTES = 8 << 20 };

/* The whole of a file that people write, such as rules, as a new string. Errors do not name the file. */
bool source_read_text(const char *path, char **text, struct error *err);
