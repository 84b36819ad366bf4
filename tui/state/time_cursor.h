/* What lies under the timeline's cursor. */
#pragma once

#include "analysis/timeline.h"
#include "state/model.h"

struct time_cursor {
    const struct timeline *timeline;
    const struct lane *lane;
    int64_t origin;    /* of the window's times, on the profile's clock */
    size_t place;      /* of the piece in which the cursor is, or else of the next */
    bool is_on_piece;  /* true if the cursor is in that piece */
    bool is_busy;      /* something runs in the cursor's column */
    uint32_t dispatch; /* the one that it is on, or else the column's main one */
};

/* False while there is no lane. */
bool time_cursor_find(const struct model *model, struct time_cursor *out);
