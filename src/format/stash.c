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
#include "format/packing.h"
#include "os/parallel.h"
#include "os/paths.h"

/* A piece is checked while it is still in a core's cache. */
enum { PIECE_BYTES = 32 << 10, PIECES_PER_TASK = 128, LARGEST_PACKED_BYTES = 64 };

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

/* Items go in pieces. Those of 32-bit words are packed word by word, since a member changes little between items. */
struct move {
    struct stash *stash;
    char *items;
    size_t count, item_size, items_per_piece;
    uint32_t first_number;
    uint8_t *buffers[PARALLEL_MAX_WORKERS];
};

static bool is_packed(const struct move *move)
{
    return move->item_size % sizeof(uint32_t) == 0 && move->item_size <= LARGEST_PACKED_BYTES;
}

static bool move_packed(const struct move *move, uint32_t number, char *items, size_t count, uint8_t *buffer)
{
    const size_t lanes = move->item_size / sizeof(uint32_t);
    const struct stash_entry *entry = move->stash->is_writing ? NULL : stash_find(move->stash, MOVED, number);
    if (!move->stash->is_writing && !(entry && entry->tag == count && stash_read(move->stash, entry->place, buffer)))
        return false;
    uint8_t *at = buffer;
    for (size_t lane = 0; lane < lanes; lane++) {
        const struct strided values = {items + lane * sizeof(uint32_t), count, move->item_size, sizeof(uint32_t)};
        uint32_t length = entry ? 0 : (uint32_t)pack(values, at + sizeof length);
        memcpy(entry ? (void *)&length : at, entry ? at : (void *)&length, sizeof length);
        if (entry && !unpack(at + sizeof length, length, values))
            return false;
        at += sizeof length + length;
    }
    return entry || stash_put(move->stash, MOVED, number, count, buffer, (size_t)(at - buffer));
}

static bool move_piece(void *context, size_t task, size_t worker, struct error *err)
{
    struct move *move = context;
    struct stash *stash = move->stash;
    char *items = move->items + task * move->items_per_piece * move->item_size;
    const size_t count = MIN(move->count - task * move->items_per_piece, move->items_per_piece);
    const uint32_t number = move->first_number + (uint32_t)task;
    if (is_packed(move) && !move->buffers[worker])
        move->buffers[worker] = malloc(move->item_size / sizeof(uint32_t) *
                                           (packed_bound(MIN(move->count, move->items_per_piece)) + sizeof(uint32_t)) +
                                       PACKING_SLACK_BYTES);
    const struct stash_entry *entry = stash->is_writing ? NULL : stash_find(stash, MOVED, number);
    const bool ok = is_packed(move)
                        ? move->buffers[worker] && move_packed(move, number, items, count, move->buffers[worker])
                    : stash->is_writing ? stash_put(stash, MOVED, number, count, items, count * move->item_size)
                                        : entry && entry->tag == count && stash_read(stash, entry->place, items);
    return ok || error_set(err, "the cache failed");
}

/* A run of pieces, so that two workers seldom wait for one fresh page. */
static bool move_pieces(void *context, size_t task, size_t worker, struct error *err)
{
    const struct move *move = context;
    bool ok = true;
    for (size_t piece = task * PIECES_PER_TASK;
         ok && piece < (task + 1) * PIECES_PER_TASK && piece * move->items_per_piece < move->count; piece++)
        ok = move_piece(context, piece, worker, err);
    return ok;
}

static void move_items(struct stash *stash, void *items, size_t count, size_t item_size)
{
    struct move move = {stash, items, count, item_size, MAX(PIECE_BYTES / item_size, 1), stash->moves, {0}};
    const size_t pieces = (count + move.items_per_piece - 1) / move.items_per_piece;
    struct error ignored;
    stash->moves += (uint32_t)pieces;
    if (!stash->failed &&
        !parallel_run((pieces + PIECES_PER_TASK - 1) / PIECES_PER_TASK, move_pieces, &move, stash->progress, &ignored))
        stash->failed = true;
    for (size_t worker = 0; worker < PARALLEL_MAX_WORKERS; worker++)
        free(move.buffers[worker]);
}

void stash_move_bytes(struct stash *stash, void *bytes, size_t length)
{
    move_items(stash, bytes, length, 1);
    if (stash->failed && !stash->is_writing)
        memset(bytes, 0, length);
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
        move_items(stash, items, count, item_size);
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

void stash_move_string(struct stash *stash, void *string)
{
    const char *text = *(const char **)string;
    if (!text)
        return;
    size_t size = stash_is_writing(stash) ? strlen(text) + 1 : 0;
    stash_move_bytes(stash, &size, sizeof size);
    stash_move_array(stash, string, size, 1);
}
