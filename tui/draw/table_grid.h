/* Which columns of a pane have room, and how wide they are. */
#pragma once

#include "draw/draw.h"

struct grid {
    const struct frame *frame;
    struct pane *pane;
    const struct view_layout *layout;
    const struct view_looks *looks;
    size_t name_column;
    int widths[MAX_COLUMNS]; /* 0 for a hidden column */
    int bar_width;
    int gap;
    bool has_bars;
    double full_bar; /* the share that fills it */
};

/* For a pane that has rows, scrolled to where it will be drawn. It widens the pane's own `widths` as needed. */
void grid_fit(struct grid *grid, const struct frame *frame, struct pane *pane, int room);
/* The part of a column that the units of its times take. */
int grid_unit_width(const struct column *column, const struct format *format);
