/* The columns that the views of kernels and dispatches have for a counter profile and for a baseline. */
#pragma once

#include "metrics/overview.h"
#include "views/common.h"

/* The first member of such a view's result. */
struct limits {
    struct overview_sources sources; /* none unless it is a counter profile */
    struct overview *of_kernels;     /* NULL where the rows are dispatches */
    double baseline_ns;              /* of a launch; 0 for none */
};

bool limits_compute(struct table *table, const struct progress *progress, struct error *err);
void limits_free(struct limits *limits);
/* Whether the column is one of these, and the medium leaves it out. */
bool limits_hide(const struct table *table, const struct column *column, enum medium medium);
/* Whether the screen shows them in place of the columns of a trace. */
bool shows_limits(const struct table *table);

cell_getter limit_verdict_cell, limit_compute_cell, limit_memory_cell, limit_achieved_cell, limit_stall_cell;
cell_getter speedup_cell;

#define LIMIT_COLUMN_IDS "verdict,compute_pct,memory_pct,achieved_pct,stall"
#define LIMIT_COLUMNS                                                                    \
    {"speedup", "Speedup", QUANTITY_REAL, 1, speedup_cell, COLUMN_LAST},                 \
        {"verdict", "Bound by", QUANTITY_TEXT, 1, limit_verdict_cell, COLUMN_LAST},      \
        {"compute_pct", "Comp%", QUANTITY_PERCENT, 2, limit_compute_cell, COLUMN_LAST},  \
        {"memory_pct", "Mem%", QUANTITY_PERCENT, 2, limit_memory_cell, COLUMN_LAST},     \
        {"achieved_pct", "Occ%", QUANTITY_PERCENT, 3, limit_achieved_cell, COLUMN_LAST}, \
    {                                                                                    \
        "stall", "Main stall", QUANTITY_TEXT, 3, limit_stall_cell, COLUMN_LAST           \
    }
