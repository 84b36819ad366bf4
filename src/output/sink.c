#include "output/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/utf8.h"
#include "os/paths.h"
#include "os/temporary.h"

enum { FLUSH_BYTES = 256 << 10 };

static bool cannot_write(struct error *err)
{
    error_write_failure(err, errno);
    return false;
}

static bool open_temporary(const char *path, const struct stat *existing, struct sink *sink, struct error *err)
{
    /* Through a symbolic link, the file that it points at is the one to replace. */
    sink->path = existing ? realpath(path, NULL) : string_copy(path);
    if (!sink->path || (existing && access(sink->path, W_OK) != 0))
        return cannot_write(err);
    const mode_t mode = existing ? existing->st_mode & ACCESSPERMS : SHARED_FILE;
    sink->temporary = temporary_file_make(sink->path, mode, &sink->fd);
    if (sink->temporary && existing)
        fchmod(sink->fd, mode); /* whatever the umask */
    return sink->temporary || cannot_write(err);
}

bool sink_is_standard_output(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool sink_open(const char *path, struct progress *progress, struct sink *sink, struct error *err)
{
    *sink = (struct sink){.fd = -1, .progress = progress};
    struct stat status;
    const bool is_stdout = sink_is_standard_output(path);
    const bool exists = !is_stdout && stat(path, &status) == 0;
    if (!is_stdout && (!exists || S_ISREG(status.st_mode)))
        return open_temporary(path, exists ? &status : NULL, sink, err) || sink_close(sink, false, err);
    sink->fd = is_stdout ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (sink->fd < 0)
        return cannot_write(err);
    sink->is_terminal = isatty(sink->fd);
    return true;
}

static void make_harmless(struct text *buffer)
{
    struct text harmless = {.failed = buffer->failed};
    utf8_add_harmless(&harmless, text_string(buffer));
    text_free(buffer);
    *buffer = harmless;
}

static bool flush(struct sink *sink, struct error *err)
{
    if (sink->is_terminal)
        make_harmless(&sink->buffer);
    if (sink->buffer.failed || memory_has_run_out())
        return error_no_memory(err);
    for (size_t written = 0; written < sink->buffer.length;) {
        if (progress_cancelled(sink->progress))
            return error_cancelled(err);
        const ssize_t count = write(sink->fd, sink->buffer.data + written, sink->buffer.length - written);
        if (count < 0 && errno != EINTR)
            return cannot_write(err);
        written += count > 0 ? (size_t)count : 0;
    }
    text_truncate(&sink->buffer, 0);
    return true;
}

bool sink_row_done(struct sink *sink, struct error *err)
{
    progress_advance(sink->progress, 1);
    return (sink->buffer.length < FLUSH_BYTES && !sink->buffer.failed) || flush(sink, err);
}

bool sink_close(struct sink *sink, bool complete, struct error *err)
{
    bool ok = complete && flush(sink, err);
    /* A network file system may report a full disk only now. */
    if (sink->fd >= 0 && close(sink->fd) != 0 && ok)
        ok = cannot_write(err);
    if (ok && sink->temporary && rename(sink->temporary, sink->path) != 0)
        ok = cannot_write(err);
    temporary_file_remove(sink->temporary);
    free(sink->path);
    free(sink->temporary);
    text_free(&sink->buffer);
    return ok;
}

bool sink_write_whole(const char *path, const struct text *content, struct error *err)
{
    struct sink sink;
    if (content->failed)
        return error_no_memory(err);
    if (!sink_open(path, NULL, &sink, err))
        return false;
    text_add(&sink.buffer, text_string(content));
    return sink_close(&sink, true, err);
}
