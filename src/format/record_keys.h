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

/* It reads up to 7 bytes past the key. */
static inline uint64_t key_word(const struct key_layout *layout, const uint8_t *record, uint32_t place)
{
    uint64_t word = 0;
    memcpy(&word, record + layout->offsets[place], sizeof word);
    return word & layout->masks[place];
}

/* Returns the key's slot. If `*is_known` is false, the slot now has its words, and the caller sets the rest. `count` is
 * no less than the layout's. It is quickest if that is the same for all layouts, since no loop's end is then guessed
 * wrongly. */
static inline struct known_key *key_slot_of(struct known_key *slots, const struct key_layout *layout, uint32_t count,
                                            const uint8_t *record, bool *is_known)
{
    uint64_t hash = layout->serial;
    for (uint32_t i = 0; i < count; i++)
        hash = (hash << 23 | hash >> 41) + key_word(layout, record, i) * 0x9e3779b97f4a7c15U;
    struct known_key *slot = &slots[hash * 0xd1b54a32d192ed03U >> (64 - KEY_SLOT_BITS)];
    uint64_t differences = slot->serial ^ layout->serial;
    for (uint32_t i = 0; i < count; i++)
        differences |= slot->words[i] ^ key_word(layout, record, i);
    *is_known = differences == 0 && layout->serial != 0;
    for (uint32_t i = 0; !*is_known && i < count; i++)
        slot->words[i] = key_word(layout, record, i);
    return slot;
}
