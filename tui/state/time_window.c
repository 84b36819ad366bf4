#include "state/time_window.h"

#include <math.h>

#include "base/array.h"

/* A long double holds every 64-bit integer. */
static int64_t within(long double value, int64_t low, int64_t high)
{
    return value <= (long double)low ? low : value >= (long double)high ? high : (int64_t)value;
}

static void place(struct time_window *window, long double from, long double length)
{
    const int64_t reach = window->last - window->first;
    window->length = within(length, MIN(window->columns, reach), reach);
    window->from = within(from, window->first, window->last - window->length);
    window->cursor = within((long double)window->cursor, window->from, window->from + window->length - 1);
}

void window_show_all(struct time_window *window, int64_t whole)
{
    window->first = 0;
    window->whole = window->last = MAX(whole, 1);
    window->columns = MAX(window->columns, 1);
    place(window, 0, (long double)window->whole);
}

void window_reach(struct time_window *window, int64_t from, int64_t to)
{
    window->first = MIN(window->first, from);
    window->last = MAX(window->last, to);
}

void window_frame(struct time_window *window, int64_t from, int64_t to, double margin)
{
    const long double length = fmaxl((long double)(to - from) * (1 + 2 * (long double)margin), 1000);
    window_reach(window, from, to);
    window->cursor = from + (to - from) / 2;
    place(window, (long double)window->cursor - length / 2, length);
}

void window_zoom(struct time_window *window, double factor)
{
    const long double length =
        (long double)within((long double)window->length * (long double)factor + 1, window->columns, INT64_MAX);
    const long double share = (long double)(window->cursor - window->from) / (long double)window->length;
    place(window, (long double)window->cursor - share * length, length);
}

static long double width_of(const struct time_window *window, int columns)
{
    const long double width = (long double)window->length * columns / window->columns;
    return columns < 0 ? floorl(width) : ceill(width);
}

void window_pan(struct time_window *window, int columns)
{
    const int64_t offset = window->cursor - window->from;
    place(window, (long double)window->from + width_of(window, columns), (long double)window->length);
    window->cursor = window->from + offset;
}

void window_move_cursor(struct time_window *window, int columns)
{
    const int column = window_column_of(window, window->cursor) + columns;
    const int shown = MIN(MAX(column, 0), window->columns - 1);
    window_pan(window, column - shown);
    const int64_t start = window_time_at(window, shown);
    const int64_t middle = start + (window_time_at(window, shown + 1) - start) / 2;
    window->cursor = within((long double)(middle == window->cursor && column == shown ? middle + columns : middle),
                            window->from, window->from + window->length - 1);
}

void window_put_cursor(struct time_window *window, int64_t time)
{
    const bool is_in_sight = time >= window->from && time - window->from < window->length;
    window_reach(window, time, time + 1);
    window->cursor = time;
    place(window, is_in_sight ? (long double)window->from : (long double)time - (long double)window->length / 2,
          (long double)window->length);
}

int64_t window_time_at(const struct time_window *window, int column)
{
    return window->from + within(ceill((long double)window->length * column / window->columns), 0, window->length);
}

int window_column_of(const struct time_window *window, int64_t time)
{
    return (int)within(floorl((long double)(time - window->from) * window->columns / (long double)window->length), -1,
                       window->columns);
}
