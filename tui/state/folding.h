/* Which rows of a tree are open. The rows inside the others are taken out of the table's order. Start from {0}. */
#pragma once

#include "table/table.h"

struct folding {
    uint32_t *all; /* the table's order with everything open; NULL if it is no tree */
    size_t count;
    struct interner chosen; /* the indexes of the rows that the user opened or closed */
    bool *is_open;          /* indexed like `chosen` */
    size_t capacity;
};

enum fold { FOLD_NONE, FOLD_CLOSED, FOLD_OPEN };

/* `table` may be NULL. Without the memory for it, everything stays open. */
void folding_adopt(struct folding *folding, struct table *table);
void folding_set(struct folding *folding, struct table *table, uint32_t index, bool opens);
enum fold folding_state(const struct folding *folding, const struct table *table, const struct table_row *row);
uint32_t folding_depth(const struct table *table, const struct table_row *row);
void folding_free(struct folding *folding);
