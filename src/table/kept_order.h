/* The order of a sorted list of dispatches, kept so that any part of that list needs no sort of its own. */
#pragma once

#include "table/table.h"

/* Start from {0}. Free it when the profile or its categories change. */
struct kept_order {
    uint32_t *rows;
    size_t count;
    size_t sort_column;
    bool reversed;
    int64_t from, to; /* the window, which cuts the times */
};

/* Sorts a table whose items are the positions in `list`, by a column that no filter but the window changes. It takes
 * the order from `kept` if that has every row, and otherwise leaves its own there. */
bool kept_order_sort(struct kept_order *kept, struct table *table, struct dispatch_list *list,
                     const struct progress *progress, struct error *err);
void kept_order_free(struct kept_order *kept);
