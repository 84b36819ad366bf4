/* The file format of the cache: runs of bytes, each with a checksum, and a directory at the end. Only the binary that
 * wrote a stash reads it, so structs go in as they are. It is read and never mapped, so a file that shrinks or goes
 * away gives a failure and no SIGBUS. Failures have no message, since they cost only time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/interner.h"
#include "base/progress.h"

struct stash;

struct stash_place {
    uint64_t offset, length, checksum;
};

/* Each is NULL on failure. `progress` is only for cancelling, and may be NULL. */
struct stash *stash_create(const char *path, int64_t most_bytes, const struct progress *progress);
struct stash *stash_open(const char *path, const char *key, const struct progress *progress);
/* Writes the directory. `key` says what the contents were made from. */
bool stash_finish(struct stash *stash, const char *key);
void stash_close(struct stash *stash);

bool stash_is_writing(const struct stash *stash);

/* These four are for any thread. */

bool stash_append(struct stash *stash, const void *bytes, size_t length, struct stash_place *out);
/* False unless the bytes are those that were written. */
bool stash_read(const struct stash *stash, struct stash_place place, void *out);

/* A run of bytes that the directory lists, by a name and a number. */
struct stash_entry {
    struct stash_place place;
    uint64_t tag; /* the writer's own */
};

bool stash_put(struct stash *stash, const char *name, uint32_t number, uint64_t tag, const void *bytes, size_t length);
/* NULL if there is none. */
const struct stash_entry *stash_find(const struct stash *stash, const char *name, uint32_t number);

/* The same calls write and read, in the same order. After a failure, reading gives zeros and NULL. */

void stash_move_bytes(struct stash *stash, void *bytes, size_t length);
/* `array` is the address of a pointer, which reading overwrites. NULL comes back as NULL. */
void stash_move_array(struct stash *stash, void *array, size_t count, size_t item_size);
#define STASH_ARRAY(stash, array, count) stash_move_array(stash, &(array), count, sizeof *(array))
/* Likewise, with the address of a string that may be NULL. */
void stash_move_string(struct stash *stash, void *string);
/* For an interner within a struct whose bytes have been moved. It is not to be added to afterwards. */
void stash_move_interner(struct stash *stash, struct interner *interner);

void stash_fail(struct stash *stash);
bool stash_has_failed(const struct stash *stash);
