/* Numbers distinct byte strings 0, 1, 2... in order of first appearance. Start from {0}. Not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct text;

struct interner_entry {
    uint64_t hash;
    size_t offset, length;
};

struct interner {
    uint32_t count;

    struct interner_entry *entries;
    size_t entry_capacity;
    char *bytes;
    size_t byte_count, byte_capacity;
    uint32_t *slots; /* open addressing: an entry's number plus one, or 0 when free */
    size_t slot_count, used_slots;
};

/* False when memory runs out. The key was new if its id equals `count` from before the call. */
bool interner_add(struct interner *interner, const void *key, size_t length, uint32_t *id);
/* Adds a string from a file, with each malformed byte replaced, so that the key is valid UTF-8. */
bool interner_add_valid(struct interner *interner, const char *string, uint32_t *id);
/* Adds several strings as one key, each with its NUL. The key is put together in `scratch`. */
bool interner_add_strings(struct interner *interner, const char *const *strings, size_t count, struct text *scratch,
                          uint32_t *id);

/* A much cheaper add, for a key that is known to be new and will never be looked up. */
bool interner_append(struct interner *interner, const void *key, size_t length, uint32_t *id);
bool interner_find(const struct interner *interner, const void *key, size_t length, uint32_t *id);

/* NUL-terminated and aligned to 8 bytes. Valid until the next interner_add. */
const void *interner_key(const struct interner *interner, uint32_t id);

/* A new array of all ids, in the bytewise order of their keys taken as strings. NULL when memory runs out. */
uint32_t *interner_sorted(const struct interner *interner);
void interner_free(struct interner *interner);

/* Gives the same hash in every run on one kind of machine. Not cryptographic. */
uint64_t hash_bytes(const void *key, size_t length);
