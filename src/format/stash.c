#include "format/stash.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/keyed.h"
#include "os/parallel.h"
#include "os/paths.h"

/* A piece is checked while it is still in a core's cache. */
enum { PIECE_BYTES = 256 << 10, PIECES_PER_TASK = 8 };

#define MOVED "" /* the name of the entries that the stash_move calls number */

struct stash {
    int fd;
    bool is_writing;
    atomic_bool failed;
    const struct progress *progress;
    int64_t most_bytes;
    _Atomic uint64_t size;
    uint32_t moves;
    pthread_mutex_t lock; /* guards the next while writing */
    struct keyed entries; /* of struct listed */
};

/* An entry as the directory has it. */
struct listed {
    struct entry_key {
        uint64_t name, number; /* the first is a hash */
    } key;
    struct stash_entry entry;
};

/* The last bytes of the file. */
struct trailer {
    struct stash_place key, directory;
};

static struct stash *stash_of(int fd, bool is_writing, const struct progress *progress)
{
    struct stash *stash = fd >= 0 ? calloc(1, sizeof *stash) : NULL;
    if (stash)
        *stash = (struct stash){.fd = fd, .is_writing = is_writing, .progress = progress};
    else if (fd >= 0)
        close(fd);
    return stash;
}

struct stash *stash_create(const char *path, int64_t most_bytes, const struct progress *progress)
{
    struct stash *stash = stash_of(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE), true, progress);
    if (stash)
        stash->most_bytes = most_bytes;
    return stash;
}

void stash_close(struct stash *stash)
{
    if (!stash)
        return;
    close(stash->fd);
    keyed_free(&stash->entries);
    free(stash);
}

bool stash_is_writing(const struct stash *stash)
{
    return stash->is_writing;
}

void stash_fail(struct stash *stash)
{
    stash->failed = true;
}

bool stash_has_failed(const struct stash *stash)
{
    return stash->failed;
}

bool stash_append(struct stash *stash, const void *bytes, size_t length, struct stash_place *out)
{
    *out = (struct stash_place){atomic_fetch_add(&stash->size, length), length, hash_bytes(bytes, length)};
    if (stash->failed || progress_cancelled(stash->progress) || out->offset + length > (uint64_t)stash->most_bytes ||
        (length > 0 && pwrite(stash->fd, bytes, length, (off_t)out->offset) != (ssize_t)length))
        stash->failed = true;
    return !stash->failed;
}

bool stash_read(const struct stash *stash, struct stash_place place, void *out)
{
    return pread(stash->fd, out, place.length, (off_t)place.offset) == (ssize_t)place.length &&
           hash_bytes(out, place.length) == place.checksum;
}

static struct entry_key key_of(const char *name, uint32_t number)
{
    return (struct entry_key){hash_bytes(name, strlen(name)), number};
}

static bool list(struct stash *stash, struct listed listed)
{
    pthread_mutex_lock(&stash->lock);
    struct listed *item = KEYED_ITEM(&stash->entries, struct listed, listed.key);
    const bool ok = item && stash->entries.is_new;
    if (ok)
        *item = listed;
    else
        stash->failed = true;
    pthread_mutex_unlock(&stash->lock);
    return ok;
}

bool stash_put(struct stash *stash, const char *name, uint32_t number, uint64_t tag, const void *bytes, size_t length)
{
    struct listed listed = {key_of(name, number), {.tag = tag}};
    return stash_append(stash, bytes, length, &listed.entry.place) && list(stash, listed);
}

const struct stash_entry *stash_find(const struct stash *stash, const char *name, uint32_t number)
{
    const struct entry_key key = key_of(name, number);
    const struct listed *listed = KEYED_FIND(&stash->entries, struct listed, key);
    return listed ? &listed->entry : NULL;
}

bool stash_finish(struct stash *stash, const char *key)
{
    struct trailer trailer;
    return stash_append(stash, key, strlen(key), &trailer.key) &&
           stash_append(stash, stash->entries.items, stash->entries.keys.count * sizeof(struct listed),
                        &trailer.directory) &&
           stash_append(stash, &trailer, sizeof trailer, &(struct stash_place){0});
}

/* A new array; NULL on failure. */
static void *read_whole(const struct stash *stash, struct stash_place place)
{
    void *bytes = place.length <= stash->size ? malloc(place.length + 1) : NULL;
    if (bytes && stash_read(stash, place, bytes))
        return bytes;
    free(bytes);
    return NULL;
}

static bool read_directory(struct stash *stash, const char *key)
{
    struct stat status;
    struct trailer trailer;
    if (fstat(stash->fd, &status) != 0 || status.st_size < (off_t)sizeof trailer ||
        pread(stash->fd, &trailer, sizeof trailer, status.st_size - (off_t)sizeof trailer) != sizeof trailer)
        return false;
    stash->size = (uint64_t)status.st_size;
    char *own_key = trailer.key.length == strlen(key) ? read_whole(stash, trailer.key) : NULL;
    struct listed *directory =
        own_key && memcmp(own_key, key, strlen(key)) == 0 ? read_whole(stash, trailer.directory) : NULL;
    bool ok = directory != NULL;
    for (size_t i = 0; ok && i < trailer.directory.length / sizeof *directory; i++)
        ok = list(stash, directory[i]);
    free(own_key);
    free(directory);
    return ok;
}

struct stash *stash_open(const char *path, const char *key, const struct progress *progress)
{
    struct stash *stash = stash_of(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), false, progress);
    if (stash && read_directory(stash, key))
        return stash;
    stash_close(stash);
    return NULL;
}

struct move {
    struct stash *stash;
    char *bytes;
    size_t length;
    uint32_t first_number;
};

static bool move_pieces(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    const struct move *move = context;
    struct stash *stash = move->stash;
    bool ok = true;
    for (size_t piece = task * PIECES_PER_TASK;
         ok && piece < (task + 1) * PIECES_PER_TASK && piece * PIECE_BYTES < move->length; piece++) {
        char *bytes = move->bytes + piece * PIECE_BYTES;
        const size_t length = MIN(move->length - piece * PIECE_BYTES, PIECE_BYTES);
        const uint32_t number = move->first_number + (uint32_t)piece;
        const struct stash_entry *entry = stash->is_writing ? NULL : stash_find(stash, MOVED, number);
        ok = stash->is_writing ? stash_put(stash, MOVED, number, 0, bytes, length)
                               : entry && entry->place.length == length && stash_read(stash, entry->place, bytes);
    }
    return ok || error_set(err, "the cache failed");
}

void stash_move_bytes(struct stash *stash, void *bytes, size_t length)
{
    const size_t pieces = (length + PIECE_BYTES - 1) / PIECE_BYTES;
    struct move move = {stash, bytes, length, stash->moves};
    struct error ignored;
    stash->moves += (uint32_t)pieces;
    /* Writers of one file take turns in the kernel, so only reading gains from more cores. */
    const size_t tasks = (pieces + PIECES_PER_TASK - 1) / PIECES_PER_TASK;
    for (size_t task = 0; stash->is_writing && !stash->failed && task < tasks; task++)
        move_pieces(&move, task, 0, &ignored);
    if (!stash->is_writing && (stash->failed || !parallel_run(tasks, move_pieces, &move, stash->progress, &ignored))) {
        stash->failed = true;
        memset(bytes, 0, length);
    }
}

void stash_move_array(struct stash *stash, void *array, size_t count, size_t item_size)
{
    void *items = NULL;
    if (stash->is_writing)
        memcpy(&items, array, sizeof items);
    uint8_t is_there = items != NULL;
    stash_move_bytes(stash, &is_there, sizeof is_there);
    if (is_there && !stash->is_writing && !(items = array_new_bulk(count, item_size)))
        stash->failed = true;
    if (items)
        stash_move_bytes(stash, items, count * item_size);
    if (stash->is_writing)
        return;
    if (stash->failed) {
        free(items);
        items = NULL;
    }
    memcpy(array, &items, sizeof items);
}

void stash_move_interner(struct stash *stash, struct interner *interner)
{
    STASH_ARRAY(stash, interner->entries, interner->count);
    STASH_ARRAY(stash, interner->bytes, interner->byte_count);
    STASH_ARRAY(stash, interner->slots, interner->slot_count);
    if (!stash->is_writing) {
        interner->entry_capacity = interner->count;
        interner->byte_capacity = interner->byte_count;
    }
}
