/* Where everything goes: a pure function of the screen's size and the focus. What does not fit gets an empty rect. */
#pragma once

#include "table/columns.h"
#include "terminal/canvas.h"

struct layout {
    struct rect header, footer;
    struct rect body; /* between them */
    struct rect panes[VIEW_KIND_COUNT];

    /* The band below the tables, for panes that describe the row under the cursor. */
    struct rect kernel, durations;
};

struct layout layout_screen(int width, int height, enum view_kind focus, bool is_zoomed, uint32_t gpu_count);
