#include "base/interner.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "base/utf8.h"

#define UNSEARCHED SIZE_MAX /* the length of an entry from interner_append */

static uint64_t mix(uint64_t a, uint64_t b)
{
    const __uint128_t product = (__uint128_t)(a ^ 0x9e3779b97f4a7c15U) * (b ^ 0xd1b54a32d192ed03U);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hash_bytes(const void *key, size_t length)
{
    const char *bytes = key;
    uint64_t hash = length;
    uint64_t words[2];
    for (; length >= sizeof words; bytes += sizeof words, length -= sizeof words) {
        memcpy(words, bytes, sizeof words);
        hash = mix(hash ^ words[0], words[1]);
    }
    if (length > 0) {
        memset(words, 0, sizeof words);
        memcpy(words, bytes, length);
        hash = mix(hash ^ words[0], words[1]);
    }
    return mix(hash, 0);
}

/* The slot that holds the key, or the free one where it belongs. */
static uint32_t *find_slot(const struct interner *interner, uint64_t hash, const void *key, size_t length)
{
    for (size_t probe = hash;; probe++) {
        uint32_t *slot = &interner->slots[probe & (interner->slot_count - 1)];
        if (*slot == 0)
            return slot;
        const struct interner_entry *entry = &interner->entries[*slot - 1];
        if (entry->hash == hash && entry->length == length && memcmp(interner->bytes + entry->offset, key, length) == 0)
            return slot;
    }
}

static bool grow_slots(struct interner *interner)
{
    const size_t slot_count = MAX(interner->slot_count * 2, 256);
    uint32_t *slots = array_new(slot_count, sizeof *slots);
    if (!slots)
        return false;
    for (uint32_t id = 0; id < interner->count; id++) {
        if (interner->entries[id].length == UNSEARCHED)
            continue;
        size_t probe = interner->entries[id].hash;
        while (slots[probe & (slot_count - 1)] != 0)
            probe++;
        slots[probe & (slot_count - 1)] = id + 1;
    }
    free(interner->slots);
    interner->slots = slots;
    interner->slot_count = slot_count;
    return true;
}

static bool store(struct interner *interner, const void *key, size_t length, struct interner_entry entry)
{
    const size_t end = (entry.offset + length + 8) & ~(size_t)7;
    if (interner->count == UINT32_MAX - 1 || !array_reserve(&interner->bytes, &interner->byte_capacity, end, 1) ||
        !array_reserve(&interner->entries, &interner->entry_capacity, (size_t)interner->count + 1, sizeof entry))
        return false;
    memcpy(interner->bytes + entry.offset, key, length);
    memset(interner->bytes + entry.offset + length, 0, end - entry.offset - length);
    interner->byte_count = end;
    interner->entries[interner->count++] = entry;
    return true;
}

bool interner_add(struct interner *interner, const void *key, size_t length, uint32_t *id)
{
    if (interner->used_slots * 4 >= interner->slot_count && !grow_slots(interner))
        return false;
    const uint64_t hash = hash_bytes(key, length);
    uint32_t *slot = find_slot(interner, hash, key, length);
    if (*slot == 0) {
        if (!store(interner, key, length, (struct interner_entry){hash, interner->byte_count, length}))
            return false;
        *slot = interner->count;
        interner->used_slots++;
    }
    *id = *slot - 1;
    return true;
}

bool interner_append(struct interner *interner, const void *key, size_t length, uint32_t *id)
{
    *id = interner->count;
    return store(interner, key, length, (struct interner_entry){0, interner->byte_count, UNSEARCHED});
}

bool interner_find(const struct interner *interner, const void *key, size_t length, uint32_t *id)
{
    if (interner->used_slots == 0)
        return false;
    const uint32_t slot = *find_slot(interner, hash_bytes(key, length), key, length);
    if (slot != 0)
        *id = slot - 1;
    return slot != 0;
}

bool interner_add_valid(struct interner *interner, const char *string, uint32_t *id)
{
    if (interner_find(interner, string, strlen(string), id))
        return true;
    char *valid = utf8_valid_copy(string);
    const bool ok = valid && interner_add(interner, valid, strlen(valid), id);
    free(valid);
    return ok;
}

bool interner_add_strings(struct interner *interner, const char *const *strings, size_t count, struct text *scratch,
                          uint32_t *id)
{
    text_truncate(scratch, 0);
    for (size_t i = 0; i < count; i++)
        text_add_terminated(scratch, strings[i]);
    return !scratch->failed && interner_add(interner, text_string(scratch), scratch->length, id);
}

const void *interner_key(const struct interner *interner, uint32_t id)
{
    return interner->bytes + interner->entries[id].offset;
}

static int compare_keys(const void *first, const void *second, void *interner)
{
    return strcmp(interner_key(interner, *(const uint32_t *)first), interner_key(interner, *(const uint32_t *)second));
}

uint32_t *interner_sorted(const struct interner *interner)
{
    uint32_t *ids = array_new(interner->count, sizeof *ids);
    if (!ids)
        return NULL;
    for (uint32_t id = 0; id < interner->count; id++)
        ids[id] = id;
    struct interner context = *interner; /* qsort_r takes no const */
    qsort_r(ids, interner->count, sizeof *ids, compare_keys, &context);
    return ids;
}

void interner_free(struct interner *interner)
{
    free(interner->entries);
    free(interner->bytes);
    free(interner->slots);
    *interner = (struct interner){0};
}
