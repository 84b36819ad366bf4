/* The texts of a table, shortened with regard to the other rows. */
#pragma once

#include "draw/table_grid.h"
#include "names/elision.h"

enum { MOST_NAMED_COLUMNS = 4 };

/* For one frame. Start with `grid` set and a `count` of 0: a column is read once one of its texts does not fit. */
struct table_names {
    const struct grid *grid;
    size_t count;
    size_t columns[MOST_NAMED_COLUMNS];
    struct neighbours neighbours[MOST_NAMED_COLUMNS];
};

void draw_name(struct table_names *names, struct pen field, size_t column, struct cell cell, struct style style);
