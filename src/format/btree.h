/* Reads integers and texts straight from the pages of a SQLite table, about ten times faster than SQLite's row
 * interface. The layout is SQLite's documented file format. Anything unusual or out of bounds makes a function return
 * false, which is no error: the caller then asks SQLite. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/record_keys.h"

enum {
    BTREE_MAX_COLUMNS = 24,
    BTREE_MAX_POSITION = 127,
    BTREE_NO_POSITION = -1,
    BTREE_HEADER_WORDS = 8,
    BTREE_PAGE_SLACK = 64, /* readable bytes that must follow a page in memory */
};

struct btree_leaf {
    uint32_t page;
    int64_t last_rowid; /* the highest rowid that this leaf can hold; later leaves hold only higher ones */
};

struct btree {
    int fd;
    uint32_t page_size, usable_size, page_count;
    bool is_utf8;
    struct btree_leaf *leaves; /* in rowid order */
    size_t leaf_count, leaf_capacity;
};

/* Which values of a record to take: positions in the table's definition. BTREE_NO_POSITION yields NO_VALUE. */
struct btree_columns {
    int positions[BTREE_MAX_COLUMNS];
    size_t count;
    uint32_t texts;   /* a bit for each column that holds texts or blobs */
    size_t key_count; /* the last so many, all integers, are a key, and a row has the key's number in their place */
};

#define NO_KEY_NUMBER UINT32_MAX

/* Gives the number of a row's key, from all the row's values. It must give equal keys one number, or NO_KEY_NUMBER. */
typedef uint32_t key_numberer(void *context, const int64_t *row);

/* How many values each row gets. */
static inline size_t btree_row_width(const struct btree_columns *columns)
{
    return columns->key_count > 0 ? columns->count - columns->key_count + 1 : columns->count;
}

/* The value of a text has its offset above this many bits of its length. */
enum { BTREE_LENGTH_BITS = 32 };

/* Lists the table's leaves. Call btree_close whatever it returns. */
bool btree_open(const char *path, int64_t root_page, struct btree *tree);
void btree_close(struct btree *tree);

/* Reads leaves first..first+count-1 into `pages`, one after another. Safe from any thread. */
bool btree_read_leaves(const struct btree *tree, size_t first, size_t count, uint8_t *pages);

size_t btree_leaf_rows(const uint8_t *page);

/* Where each wanted value of a record lies. A table's records have few different headers, so these are remembered. */
struct record_layout {
    /* The part of the header that matters, up to the last wanted value's type, and a mask for its bytes. */
    uint64_t header[BTREE_HEADER_WORDS], header_mask[BTREE_HEADER_WORDS];
    size_t header_bytes; /* 0 while the layout is unused */
    size_t needed_bytes; /* of the record */
    struct key_layout key;
    struct value_layout {
        uint32_t offset;
        uint32_t shift;   /* brings 8 loaded bytes down to the stored integer */
        int64_t mask;     /* 0 when the value is a constant, else all ones */
        int64_t constant; /* 0 unless the value is one */
    } values[BTREE_MAX_COLUMNS];
};

enum { BTREE_LAYOUT_BITS = 9 };

/* For one thread and one set of columns. Start with the rest zeroed. */
struct btree_decoder {
    struct btree_columns columns;
    const uint8_t *pages;     /* the offsets of texts count from here */
    key_numberer *number_key; /* these are only for columns with a key */
    void *context;
    uint32_t layout_count;
    uint32_t header_words, key_words; /* the most that any layout has had */
    struct known_key keys[1 << KEY_SLOT_BITS];
    struct record_layout layouts[1 << BTREE_LAYOUT_BITS];
};

/* Writes btree_row_width values for each of btree_leaf_rows(page) rows. NULL becomes NO_VALUE. */
bool btree_decode_leaf(const struct btree *tree, const uint8_t *page, struct btree_decoder *decoder, int64_t *values);
