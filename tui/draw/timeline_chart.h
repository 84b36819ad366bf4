/* What the files that draw the timeline share. */
#pragma once

#include "draw/parts.h"
#include "state/time_cursor.h"

enum { LEGEND_LENGTH = 256 };

struct chart {
    const struct frame *frame;
    const struct timeline *timeline;
    const struct time_window *window;
    int64_t origin;
    struct rect plot;
    int64_t shown[LEGEND_LENGTH]; /* by category: its columns */
};

/* With as many decimals as it takes to tell times `step` apart. */
struct number_text spell_window_time(const struct time_window *window, int64_t time, int64_t step);
void draw_tracks(const struct chart *chart, const struct lane *lane, struct rect area);
/* Two lines: what is under the cursor, and the categories in sight. */
void draw_timeline_footnote(struct chart *chart, struct rect area);
