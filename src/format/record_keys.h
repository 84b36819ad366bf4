/* Many rows of a table repeat the same few values in some columns. This recognises such a key by its stored bytes, so
 * that it is decoded and looked up only now and then. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { KEY_WORDS = 7, KEY_SLOT_BITS = 12 };

/* Where a key lies in the records of one layout: the words that hold some of it. */
struct key_layout {
    uint32_t serial; /* of this layout among all that a decoder has had; 0 if its keys are too scattered */
    uint32_t count;
    uint32_t offsets[KEY_WORDS];
    uint64_t masks[KEY_WORDS];
};

/* The last key that came by for each hash. Start from {0}. */
struct known_key {
    uint64_t words[KEY_WORDS];
    uint32_t serial, number;
};

/* Adds the bytes of one value. They must come in the record's order. */
void key_layout_add(struct key_layout *layout, uint32_t offset, uint32_t length);

/* Reads up to 7 bytes past the key. Returns the key's slot. If `*is_known` is false, the slot now has its words, and
 * the caller sets the rest. */
static inline struct known_key *key_slot_of(struct known_key *slots, const struct key_layout *layout,
                                            const uint8_t *record, bool *is_known)
{
    uint64_t words[KEY_WORDS];
    uint64_t hash = layout->serial;
    /* A sum of products, so that the words need not wait for each other. */
    for (uint32_t i = 0; i < layout->count; i++) {
        memcpy(&words[i], record + layout->offsets[i], sizeof *words);
        words[i] &= layout->masks[i];
        hash += (words[i] ^ words[i] >> 29) * (0x9e3779b97f4a7c15U + i * 0x632be59bd9b4e01aU);
    }
    struct known_key *slot = &slots[hash * 0xd1b54a32d192ed03U >> (64 - KEY_SLOT_BITS)];
    uint64_t differences = slot->serial ^ layout->serial;
    for (uint32_t i = 0; i < layout->count; i++)
        differences |= slot->words[i] ^ words[i];
    *is_known = differences == 0 && layout->serial != 0;
    if (!*is_known) {
        memcpy(slot->words, words, layout->count * sizeof *words);
        slot->serial = 0;
    }
    return slot;
}
