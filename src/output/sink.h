/* Buffered output to standard output or to a file, which appears whole or not at all. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"

struct sink {
    struct text buffer; /* append to this, then call sink_row_done */

    int fd;
    bool is_terminal;       /* then control codes are made harmless, whatever the format */
    char *path, *temporary; /* NULL when writing straight to `fd` */
    struct progress *progress;
};

/* "-" or /dev/stdout. */
bool sink_is_standard_output(const char *path);

/* After success, sink_close must follow. */
bool sink_open(const char *path, struct progress *progress, struct sink *sink, struct error *err);

/* Counts a row as progress, and writes the buffer out once it is large. */
bool sink_row_done(struct sink *sink, struct error *err);

/* If `complete`, finishes the file and puts it in place. Otherwise discards it, and is false. */
bool sink_close(struct sink *sink, bool complete, struct error *err);

/* Opens, writes and closes in one call. */
bool sink_write_whole(const char *path, const struct text *content, struct error *err);
