/* A table with a cursor. */
#pragma once

#include <stddef.h>

#include "state/folding.h"
#include "views/views.h"

struct pane {
    struct view view;    /* what it should show */
    struct table *table; /* what it does show; NULL while that is being made */
    bool lists_all;      /* list everything, not only the contents of the row chosen to its left */

    size_t cursor, top;
    size_t page_rows; /* as last drawn */

    /* Once the user has chosen a row, the cursor stays with it when the table changes. Until then it stays on top. */
    bool is_pinned;
    uint32_t pinned_index, pinned_run_index;
    char sought[128]; /* while it is not pinned: the cells of the row to start on, one a line; or "" */
    struct folding folding;

    int widths[MAX_COLUMNS]; /* the widest cells seen in this table, so that columns hold still while it scrolls */
    bool is_measured;        /* once it has been drawn; a width of 0 then means that no cell had a value */
};

/* Takes over `table`, which may be NULL. */
void pane_show(struct pane *pane, struct table *table);
void pane_free(struct pane *pane);
/* Puts the cursor on that row, now or once it is there. */
void pane_pin(struct pane *pane, uint32_t run_index, uint32_t index);
/* Frees the cursor, and puts it on the first row with those cells, one a line, once that is there. `cells` may be NULL.
 */
void pane_seek(struct pane *pane, const char *cells);
/* Opens or closes the row under the cursor. False if it is already in that state, or has no children. */
bool pane_fold(struct pane *pane, bool opens);
size_t pane_row_count(const struct pane *pane);

/* False if it has no rows. */
bool pane_current_row(const struct pane *pane, struct table_row *row);

/* The hottest row after the one at `from`, or with a `step` of -1 the coolest before it. From any row that is not hot,
 * the hottest of all. The number of rows if there is none. */
size_t pane_next_hot(const struct pane *pane, size_t from, int step);

/* Both stop at the ends. */
void pane_move_to(struct pane *pane, size_t position);
void pane_move_by(struct pane *pane, long rows);

/* Scrolls as little as it takes to have the cursor among `rows` rows. */
void pane_fit(struct pane *pane, size_t rows);

/* Call it when the format of the cells changes. */
void pane_forget_widths(struct pane *pane);

/* False for a column that would be the same, or empty, in every row. */
bool pane_column_says_something(const struct pane *pane, size_t column);
