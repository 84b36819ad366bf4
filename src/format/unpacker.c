#include "format/unpacker.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/array.h"
#include "base/text.h"

enum { PACKED_BYTES = 256 << 10, CHUNK_BYTES = 512 << 10, CHUNK_COUNT = 8, GZIP_WINDOW = 15 + 16 };

#define GZIP_MAGIC "\x1f\x8b"
#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"
#define PZSTD_MAGIC "\x50\x2a\x4d\x18" /* a frame to skip, with which pzstd starts */

struct unpacker {
    int fd;
    struct progress *progress;
    ZSTD_DStream *zstd; /* NULL for gzip */
    z_stream gzip;
    unsigned char *packed;
    size_t packed_used, packed_length;
    bool is_inside_frame, has_ended;

    /* A ring of chunks between the thread and the reader. */
    bool has_thread;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    char *chunks;
    size_t lengths[CHUNK_COUNT];
    size_t filled, taken; /* counts of chunks */
    size_t offset;        /* in the chunk being taken */
    bool is_finished, must_stop, has_failed;
    struct error failure;
};

bool read_descriptor(int fd, void *into, size_t room, size_t *count, struct progress *progress, struct error *err)
{
    ssize_t result = 0;
    do {
        if (progress_cancelled(progress))
            return error_cancelled(err);
        result = read(fd, into, room);
    } while (result < 0 && errno == EINTR);
    if (result < 0)
        return error_set(err, "cannot read it: %s", strerror(errno));
    *count = (size_t)result;
    progress_advance(progress, *count);
    return true;
}

bool unpacker_recognises(const char *head, size_t length)
{
    return bytes_start_with(head, length, GZIP_MAGIC) || bytes_start_with(head, length, ZSTD_MAGIC) ||
           bytes_start_with(head, length, PZSTD_MAGIC);
}

static bool step_zstd(struct unpacker *unpacker, void *into, size_t room, size_t *count, struct error *err)
{
    ZSTD_inBuffer input = {unpacker->packed, unpacker->packed_length, unpacker->packed_used};
    ZSTD_outBuffer output = {into, room, 0};
    const size_t wanted = ZSTD_decompressStream(unpacker->zstd, &output, &input);
    if (ZSTD_getErrorCode(wanted) == ZSTD_error_memory_allocation)
        return error_no_memory(err);
    if (ZSTD_isError(wanted))
        return error_set(err, "the compressed data is damaged (%s)", ZSTD_getErrorName(wanted));
    unpacker->packed_used = input.pos;
    unpacker->is_inside_frame = wanted != 0;
    *count = output.pos;
    return true;
}

static bool step_gzip(struct unpacker *unpacker, void *into, size_t room, size_t *count, struct error *err)
{
    z_stream *gzip = &unpacker->gzip;
    /* Members may follow one another, with the zeros of a tape or a block device between or after them. */
    while (!unpacker->is_inside_frame && unpacker->packed_used < unpacker->packed_length &&
           unpacker->packed[unpacker->packed_used] == 0)
        unpacker->packed_used++;
    if (!unpacker->is_inside_frame && unpacker->packed_used == unpacker->packed_length)
        return true;
    gzip->next_in = unpacker->packed + unpacker->packed_used;
    gzip->avail_in = (uInt)(unpacker->packed_length - unpacker->packed_used);
    gzip->next_out = into;
    gzip->avail_out = (uInt)room;
    const int status = inflate(gzip, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        return error_set(err, "the compressed data is damaged (%s)", gzip->msg ? gzip->msg : zError(status));
    unpacker->packed_used = unpacker->packed_length - gzip->avail_in;
    unpacker->is_inside_frame = status != Z_STREAM_END;
    *count = room - gzip->avail_out;
    if (status == Z_STREAM_END)
        inflateReset(gzip);
    return true;
}

static bool unpack_some(struct unpacker *unpacker, void *into, size_t room, size_t *count, struct error *err)
{
    for (*count = 0; *count == 0;) {
        if (unpacker->packed_used == unpacker->packed_length && !unpacker->has_ended) {
            unpacker->packed_used = unpacker->packed_length = 0;
            if (!read_descriptor(unpacker->fd, unpacker->packed, PACKED_BYTES, &unpacker->packed_length,
                                 unpacker->progress, err))
                return false;
            unpacker->has_ended = unpacker->packed_length == 0;
        }
        if (unpacker->has_ended && !unpacker->is_inside_frame)
            break;
        if (!(unpacker->zstd ? step_zstd : step_gzip)(unpacker, into, MIN(room, CHUNK_BYTES), count, err))
            return false;
        if (unpacker->has_ended)
            break;
    }
    return true;
}

static void *unpack_ahead(void *context)
{
    struct unpacker *unpacker = context;
    pthread_mutex_lock(&unpacker->lock);
    while (!unpacker->is_finished && !unpacker->must_stop) {
        if (unpacker->filled - unpacker->taken == CHUNK_COUNT) {
            pthread_cond_wait(&unpacker->changed, &unpacker->lock);
            continue;
        }
        const size_t place = unpacker->filled % CHUNK_COUNT;
        size_t count = 0;
        pthread_mutex_unlock(&unpacker->lock);
        const bool ok =
            unpack_some(unpacker, unpacker->chunks + place * CHUNK_BYTES, CHUNK_BYTES, &count, &unpacker->failure);
        pthread_mutex_lock(&unpacker->lock);
        unpacker->lengths[place] = count;
        unpacker->has_failed = !ok;
        unpacker->is_finished = !ok || count == 0;
        unpacker->filled += !unpacker->is_finished;
        pthread_cond_broadcast(&unpacker->changed);
    }
    pthread_mutex_unlock(&unpacker->lock);
    return NULL;
}

bool unpacker_read(struct unpacker *unpacker, void *into, size_t room, size_t *count, struct error *err)
{
    if (!unpacker->has_thread)
        return unpack_some(unpacker, into, room, count, err);
    pthread_mutex_lock(&unpacker->lock);
    while (unpacker->filled == unpacker->taken && !unpacker->is_finished)
        pthread_cond_wait(&unpacker->changed, &unpacker->lock);
    const bool is_over = unpacker->filled == unpacker->taken;
    pthread_mutex_unlock(&unpacker->lock);
    *count = 0;
    if (is_over)
        return !unpacker->has_failed || error_copy(err, &unpacker->failure);

    const size_t place = unpacker->taken % CHUNK_COUNT;
    *count = MIN(room, unpacker->lengths[place] - unpacker->offset);
    memcpy(into, unpacker->chunks + place * CHUNK_BYTES + unpacker->offset, *count);
    unpacker->offset += *count;
    if (unpacker->offset == unpacker->lengths[place]) {
        unpacker->offset = 0;
        pthread_mutex_lock(&unpacker->lock);
        unpacker->taken++;
        pthread_cond_broadcast(&unpacker->changed);
        pthread_mutex_unlock(&unpacker->lock);
    }
    return true;
}

bool unpacker_is_cut(const struct unpacker *unpacker)
{
    return unpacker->is_inside_frame;
}

/* A small file is not worth a thread, and one that waits on a pipe could not be stopped. */
static void start_thread(struct unpacker *unpacker)
{
    struct stat status;
    if (fstat(unpacker->fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size < PACKED_BYTES)
        return;
    unpacker->chunks = malloc((size_t)CHUNK_COUNT * CHUNK_BYTES);
    unpacker->has_thread = unpacker->chunks && pthread_create(&unpacker->thread, NULL, unpack_ahead, unpacker) == 0;
}

/* Unless it is told, zstd refuses the windows of `zstd --long=28` and above. */
static bool start_zstd(struct unpacker *unpacker)
{
    unpacker->zstd = ZSTD_createDStream();
    return unpacker->zstd &&
           !ZSTD_isError(ZSTD_DCtx_setParameter(unpacker->zstd, ZSTD_d_windowLogMax,
                                                ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound));
}

bool unpacker_new(int fd, const char *head, size_t length, struct progress *progress, struct unpacker **out,
                  struct error *err)
{
    struct unpacker *unpacker = calloc(1, sizeof *unpacker);
    if (!unpacker)
        return error_no_memory(err);
    unpacker->fd = fd;
    unpacker->progress = progress;
    pthread_mutex_init(&unpacker->lock, NULL);
    pthread_cond_init(&unpacker->changed, NULL);
    unpacker->packed = malloc(MAX(length, PACKED_BYTES));
    const bool is_ready = bytes_start_with(head, length, GZIP_MAGIC)
                              ? inflateInit2(&unpacker->gzip, GZIP_WINDOW) == Z_OK
                              : start_zstd(unpacker);
    if (!unpacker->packed || !is_ready) {
        unpacker_free(unpacker);
        return error_no_memory(err);
    }
    memcpy(unpacker->packed, head, length);
    unpacker->packed_length = length;
    start_thread(unpacker);
    *out = unpacker;
    return true;
}

void unpacker_free(struct unpacker *unpacker)
{
    if (!unpacker)
        return;
    if (unpacker->has_thread) {
        pthread_mutex_lock(&unpacker->lock);
        unpacker->must_stop = true;
        pthread_cond_broadcast(&unpacker->changed);
        pthread_mutex_unlock(&unpacker->lock);
        pthread_join(unpacker->thread, NULL);
    }
    pthread_cond_destroy(&unpacker->changed);
    pthread_mutex_destroy(&unpacker->lock);
    inflateEnd(&unpacker->gzip);
    ZSTD_freeDStream(unpacker->zstd);
    free(unpacker->packed);
    free(unpacker->chunks);
    free(unpacker);
}
