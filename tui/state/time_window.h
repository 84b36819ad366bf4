/* The stretch of time that the timeline shows, and its cursor. Times count from the run's first dispatch. */
#pragma once

#include <stdint.h>

struct time_window {
    int64_t whole;        /* the length of the run */
    int64_t first, last;  /* the run, and whatever the host did before or after it that was asked for */
    int64_t from, length; /* always within those, and at least 1 */
    int64_t cursor;       /* always within the window */
    int columns;          /* as last drawn; at least 1 */
};

void window_show_all(struct time_window *window, int64_t whole);
/* Lets the window go that far, until the whole run is shown again. */
void window_reach(struct time_window *window, int64_t from, int64_t to);
/* Shows `from` to `to` with `margin` of its length to either side, and puts the cursor in its middle. */
void window_frame(struct time_window *window, int64_t from, int64_t to, double margin);
/* The cursor keeps its place on the screen. */
void window_zoom(struct time_window *window, double factor);
void window_pan(struct time_window *window, int columns);
/* Both pan if they have to. */
void window_move_cursor(struct time_window *window, int columns);
void window_put_cursor(struct time_window *window, int64_t time);
/* Where a column begins. `columns` gives the window's end. */
int64_t window_time_at(const struct time_window *window, int column);
int window_column_of(const struct time_window *window, int64_t time);
