/* Reads integer columns straight from the pages of a SQLite table, about ten times faster than SQLite's row interface.
 * The layout is SQLite's documented file format. Anything unusual or out of bounds makes a function return false,
 * which is no error: the caller then asks SQLite. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    BTREE_MAX_COLUMNS = 24,
    BTREE_MAX_POSITION = 127,
    BTREE_NO_POSITION = -1,
    BTREE_PAGE_SLACK = 32, /* readable bytes that must follow a page in memory */
};

struct btree_leaf {
    uint32_t page;
    int64_t last_rowid; /* no row of this leaf has a larger one, and every row of the next does */
};

struct btree {
    int fd;
    uint32_t page_size, usable_size, page_count;
    struct btree_leaf *leaves; /* in rowid order */
    size_t leaf_count, leaf_capacity;
};

/* Which values of a record to take: positions in the table's definition. BTREE_NO_POSITION yields NO_VALUE. */
struct btree_columns {
    int positions[BTREE_MAX_COLUMNS];
    size_t count;
};

/* Lists the table's leaves. Call btree_close whatever it returns. */
bool btree_open(const char *path, int64_t root_page, struct btree *tree);
void btree_close(struct btree *tree);

/* Reads leaves first..first+count-1 into `pages`, one after another. Safe from any thread. */
bool btree_read_leaves(const struct btree *tree, size_t first, size_t count, uint8_t *pages);

size_t btree_leaf_rows(const uint8_t *page);

/* Writes columns->count values for each of btree_leaf_rows(page) rows. NULL becomes NO_VALUE. */
bool btree_decode_leaf(const struct btree *tree, const uint8_t *page, const struct btree_columns *columns,
                       int64_t *values);
