/* The host's lanes. A range, call or step that fills a few columns is drawn in brackets, with its name. */
#include <string.h>

#include "base/array.h"
#include "draw/timeline_chart.h"
#include "host/call_kinds.h"

enum { SHORTEST_BRACKETED = 3, SHORTEST_NAME = 4 };

/* Calls that make the host wait stand out. */
static struct style style_of(const struct chart *chart, const struct track *track, const char *label)
{
    const bool waits = track->kind == TRACK_CALLS && call_kind_of(label) == CALL_SYNCHRONISING;
    return chart->frame->styles[waits ? ROLE_WARNING : track->kind == TRACK_STEPS ? ROLE_STRONG : ROLE_TEXT];
}

/* `pen` spans its columns. An end that is out of sight has no bracket. */
static void draw_block(const struct chart *chart, const struct track *track, struct block block, struct pen pen)
{
    const struct style faint = chart->frame->styles[ROLE_FAINT];
    const int64_t from = chart->origin + chart->window->from;
    struct text label = {0};
    track_label(track, block, &label);
    const struct style style = style_of(chart, track, text_string(&label));
    const bool is_narrow = pen_room(&pen) < SHORTEST_BRACKETED;
    for (int x = pen.x; x < pen.end; x++)
        canvas_symbol(pen.canvas, x, pen.y,
                      !is_narrow                    ? SYMBOL_HORIZONTAL
                      : track->kind == TRACK_RANGES ? SYMBOL_LIGHT
                                                    : SYMBOL_VERTICAL,
                      is_narrow && track->kind != TRACK_RANGES ? style : faint);
    if (!is_narrow) {
        if (block.start >= from)
            canvas_put(pen.canvas, pen.x++, pen.y, '[', faint);
        if (block.end <= from + chart->window->length)
            canvas_put(pen.canvas, --pen.end, pen.y, ']', faint);
        /* Where room is short, a namespace says less than the name in it. */
        const char *name = text_string(&label);
        const char *colons = strstr(name, "::");
        if (colons && canvas_text_width(pen.canvas, name) > pen_room(&pen))
            name = colons + 2;
        if (pen_room(&pen) < MIN(SHORTEST_NAME, canvas_text_width(pen.canvas, name)))
            name = "";
        canvas_clear(pen.canvas,
                     (struct rect){pen.x, pen.y, MIN(canvas_text_width(pen.canvas, name), pen_room(&pen)), 1},
                     chart->frame->styles[ROLE_TEXT]);
        pen_write(&pen, name, style);
    }
    text_free(&label);
}

static void draw_track(const struct chart *chart, const struct track *track, int x, int y)
{
    struct pen pen = {chart->frame->canvas, x, y, x};
    struct block last = {0};
    for (int column = 0; column <= chart->window->columns; column++) {
        const int64_t from = chart->origin + window_time_at(chart->window, column);
        const int64_t to = MAX(chart->origin + window_time_at(chart->window, column + 1), from + 1);
        struct block block = {0};
        const bool is_there =
            column < chart->window->columns && track_find(track, from, from + (to - from) / 2, to, &block);
        if (!is_there || block.place != last.place || pen.end == pen.x) {
            if (pen.end > pen.x)
                draw_block(chart, track, last, pen);
            pen.x = pen.end = x + column;
        }
        pen.end += is_there;
        last = block;
    }
}

/* Where the levels in sight do not fit, outer ones that span the whole window give way. The footnote names them. */
static uint32_t first_level(const struct chart *chart, const struct lane *lane, uint32_t rows)
{
    const int64_t from = chart->origin + chart->window->from;
    const int64_t to = from + chart->window->length;
    uint32_t spanning = 0;
    uint32_t in_sight = 0;
    for (uint32_t level = 0; level < lane->track_count; level++) {
        const struct track track = lane_track(lane, level);
        struct block block;
        if (!track_find(&track, from, from, to, &block))
            continue;
        in_sight = level + 1;
        spanning += spanning == level && block.start <= from && block.end >= to;
    }
    return in_sight > rows ? MIN(spanning, in_sight - rows) : 0;
}

void draw_tracks(const struct chart *chart, const struct lane *lane, struct rect area)
{
    const uint32_t first = first_level(chart, lane, (uint32_t)area.height);
    for (uint32_t row = 0; row < (uint32_t)area.height && first + row < lane->track_count; row++) {
        const struct track track = lane_track(lane, first + row);
        draw_track(chart, &track, area.x, area.y + (int)row);
    }
}
