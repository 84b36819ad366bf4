/* Where everything goes: a pure function of the screen's size and a few choices. What does not fit gets an empty rect.
 */
#pragma once

#include "terminal/canvas.h"
#include "views/views.h"

enum { BLOCK_PANE_COUNT = 4 };

struct layout_request {
    int width, height;
    enum view_kind focus;
    bool is_zoomed;
    bool prefers_blocks;   /* where there is room for one band only */
    unsigned empty_blocks; /* a bit for each of those panes that has nothing to show, but never for all */
    uint32_t gpu_count;
    int run_count;        /* each of several has a bar in the header */
    bool is_of_counters;  /* its kernels and dispatches need the whole width */
    uint32_t kernel_rows; /* to show above the dispatches of such a profile, where there is room */
    int note_rows;        /* of a message, above the bottom line */
};

struct layout {
    struct rect header, tabs, finding; /* from the top */
    struct rect note, footer;
    struct rect body; /* between the header and the footer */
    struct rect panes[VIEW_KIND_COUNT];

    /* The bands below the tables, which describe the row under the cursor. */
    struct rect kernel, durations;
    struct rect blocks[BLOCK_PANE_COUNT];
    struct rect empty_blocks; /* a line that says what the empty ones need */
};

struct layout layout_screen(const struct layout_request *request);
