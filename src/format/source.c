#include "format/source.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unistr.h>

#include "base/array.h"
#include "base/text.h"
#include "base/utf8.h"
#include "format/unpacker.h"
#include "os/paths.h"

enum { READ_BYTES = 256 << 10, LONGEST_MAGIC = 4, LONGEST_BYTE_ORDER_MARK = 3 };

enum encoding { ENCODING_BYTES, ENCODING_UTF16_LE, ENCODING_UTF16_BE };

struct source_stream {
    int fd;
    struct progress *progress;
    char *buffer; /* the window lies inside it */
    size_t capacity;

    struct unpacker *unpacker; /* NULL unless the file is compressed */

    enum encoding encoding;
    unsigned char *encoded; /* UTF-16 that has not been converted yet */
    size_t encoded_length, encoded_capacity;
};

static bool read_some(struct source *source, void *into, size_t room, size_t *count, struct error *err)
{
    struct source_stream *stream = source->stream;
    const bool ok = stream->unpacker ? unpacker_read(stream->unpacker, into, room, count, err)
                                     : read_descriptor(stream->fd, into, room, count, stream->progress, err);
    source->at_end = ok && *count == 0;
    source->is_cut = source->at_end && stream->unpacker && unpacker_is_cut(stream->unpacker);
    return ok;
}

/* Moves the window to the start of the buffer and leaves `room` bytes after it. */
static bool make_room(struct source *source, size_t room, struct error *err)
{
    struct source_stream *stream = source->stream;
    if (source->length > 0 && source->data != stream->buffer)
        memmove(stream->buffer, source->data, source->length);
    const bool ok = array_reserve(&stream->buffer, &stream->capacity, source->length + room + 1, 1);
    source->data = stream->buffer;
    return ok || error_no_memory(err);
}

static bool convert_utf16(struct source *source, struct error *err)
{
    struct source_stream *stream = source->stream;
    if (!make_room(source, stream->encoded_length * 2, err))
        return false;
    size_t used = 0;
    for (size_t left = stream->encoded_length / 2; left > 0; left = (stream->encoded_length - used) / 2) {
        uint16_t units[2];
        const size_t count = MIN(left, COUNT_OF(units));
        for (size_t i = 0; i < count; i++) {
            memcpy(&units[i], stream->encoded + used + 2 * i, sizeof *units);
            units[i] = stream->encoding == ENCODING_UTF16_LE ? le16toh(units[i]) : be16toh(units[i]);
        }
        /* The last unit may be half of a character, so it waits for the next read. */
        if (left == 1 && !source->at_end)
            break;
        ucs4_t code = 0;
        used += 2 * (size_t)u16_mbtouc(&code, units, count);
        source->length += utf8_encode(code, source->data + source->length);
    }
    stream->encoded_length -= used;
    memmove(stream->encoded, stream->encoded + used, stream->encoded_length);
    source->data[source->length] = '\0';
    return true;
}

static bool read_more(struct source *source, struct error *err)
{
    struct source_stream *stream = source->stream;
    size_t count = 0;
    if (stream->encoding != ENCODING_BYTES) {
        if (!array_reserve(&stream->encoded, &stream->encoded_capacity, stream->encoded_length + READ_BYTES, 1))
            return error_no_memory(err);
        if (!read_some(source, stream->encoded + stream->encoded_length, READ_BYTES, &count, err))
            return false;
        stream->encoded_length += count;
        return convert_utf16(source, err);
    }
    if (!make_room(source, READ_BYTES, err) ||
        !read_some(source, source->data + source->length, READ_BYTES, &count, err))
        return false;
    source->length += count;
    source->data[source->length] = '\0';
    return true;
}

bool source_fill(struct source *source, size_t wanted, struct error *err)
{
    while (source->length < wanted && !source->at_end) {
        if (!read_more(source, err))
            return false;
    }
    return true;
}

void source_consume(struct source *source, size_t count)
{
    source->data += count;
    source->length -= count;
}

/* What is in the window so far becomes the decompressor's first input. */
static bool apply_compression(struct source *source, struct error *err)
{
    struct source_stream *stream = source->stream;
    if (!unpacker_recognises(source->data, source->length))
        return true;
    if (!unpacker_new(stream->fd, source->data, source->length, stream->progress, &stream->unpacker, err))
        return false;
    source->length = 0;
    source->data[0] = '\0';
    source->size = 0;
    source->at_end = false;
    return source_fill(source, LONGEST_BYTE_ORDER_MARK, err);
}

static bool apply_byte_order_mark(struct source *source, struct error *err)
{
    struct source_stream *stream = source->stream;
    if (bytes_start_with(source->data, source->length, "\xef\xbb\xbf")) {
        source_consume(source, 3);
        return true;
    }
    if (!bytes_start_with(source->data, source->length, "\xff\xfe") &&
        !bytes_start_with(source->data, source->length, "\xfe\xff"))
        return true;
    stream->encoding = source->data[0] == '\xff' ? ENCODING_UTF16_LE : ENCODING_UTF16_BE;
    if (!array_reserve(&stream->encoded, &stream->encoded_capacity, source->length, 1))
        return error_no_memory(err);
    stream->encoded_length = source->length - 2;
    memcpy(stream->encoded, source->data + 2, stream->encoded_length);
    source->length = 0;
    return convert_utf16(source, err);
}

static bool open_file(struct source *source, struct error *err)
{
    struct stat status;
    source->stream->fd = path_is_standard_input(source->path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                              : open(source->path, O_RDONLY | O_CLOEXEC);
    if (source->stream->fd < 0 || fstat(source->stream->fd, &status) != 0)
        return error_set(err, "cannot open it: %s; check the path", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return error_set(err, "it is a folder; name a file inside it");
    source->size = path_can_be_reread(source->path) ? (uint64_t)status.st_size : 0;
    return true;
}

bool source_open(const char *path, struct progress *progress, struct source **out, struct error *err)
{
    struct source *source = calloc(1, sizeof *source);
    struct source_stream *stream = calloc(1, sizeof *stream);
    if (!source || !stream) {
        free(source);
        free(stream);
        return error_no_memory(err);
    }
    source->path = path;
    source->stream = stream;
    stream->progress = progress;
    if (!open_file(source, err) || !source_fill(source, LONGEST_MAGIC, err) || !apply_compression(source, err) ||
        !apply_byte_order_mark(source, err) || !source_fill(source, SOURCE_HEAD_BYTES, err)) {
        source_free(source);
        return false;
    }
    *out = source;
    return true;
}

bool source_read_text(const char *path, char **text, struct error *err)
{
    struct source *source = NULL;
    const bool ok = source_open(path, NULL, &source, err) && source_fill(source, SOURCE_MAX_TEXT_BYTES + 1, err) &&
                    (source->length <= SOURCE_MAX_TEXT_BYTES ||
                     error_set(err, "it is larger than %d MB", SOURCE_MAX_TEXT_BYTES >> 20)) &&
                    (strlen(source->data) == source->length ||
                     error_set(err, "it is binary, or UTF-16 without a byte order mark; save it as UTF-8")) &&
                    (!source->is_cut || error_set_kind(err, ERROR_CUT_SHORT, "its compressed data is cut short"));
    *text = ok ? string_copy(source->data) : NULL;
    source_free(source);
    return ok && (*text || error_no_memory(err));
}

void source_free(struct source *source)
{
    if (!source)
        return;
    unpacker_free(source->stream->unpacker);
    if (source->stream->fd >= 0)
        close(source->stream->fd);
    free(source->stream->buffer);
    free(source->stream->encoded);
    free(source->stream);
    free(source);
}
