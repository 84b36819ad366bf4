/* What lies under the timeline's cursor. */
#pragma once

#include "analysis/timeline.h"
#include "state/model.h"

struct time_cursor {
    const struct timeline *timeline;
    const struct lane *lane;
    int64_t origin;   /* of the window's times, on the profile's clock */
    int64_t time;     /* on that clock, as are the next two */
    int64_t from, to; /* of its column */

    /* The rest is only for the lane of a GPU or stream. */
    size_t place;      /* of the piece in which the cursor is, or else of the next */
    bool is_on_piece;  /* true if the cursor is in that piece */
    bool is_busy;      /* something runs in the cursor's column */
    uint32_t dispatch; /* the one that it is on, or else the column's main one */
};

/* False while there is no lane. */
bool time_cursor_find(const struct model *model, struct time_cursor *out);
/* On a lane of the host: what is under the cursor on that track, or else in its column. */
bool time_cursor_block(const struct time_cursor *cursor, uint32_t level, struct block *out);
