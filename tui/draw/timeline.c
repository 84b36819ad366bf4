/* Lanes along a time axis. A column is as tall as the lane is busy in it, in the colour of its main category. */
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "draw/timeline_chart.h"
#include "terminal/keys.h"

enum { LABEL_WIDTH = 14, SHARE_WIDTH = 5, TICK_COLUMNS = 14, SHORTEST_NAMED = 5, TALLEST_LANE = 5 };

struct number_text spell_window_time(const struct time_window *window, int64_t time, int64_t step)
{
    const enum time_unit unit = time_unit_fitting(MAX(-window->from, window->from + window->length));
    int decimals = time_unit_scale(unit);
    for (; decimals > 0 && step >= 10; step /= 10)
        decimals--;
    struct number_text text;
    snprintf(text.text, sizeof text.text, "%s %s", number_scaled(time, time_unit_scale(unit), decimals).text,
             time_unit_name(unit));
    return text;
}

/* 1, 2 or 5 times a power of ten. */
static int64_t round_step(int64_t least)
{
    int64_t power = 1;
    while (power <= least / 10)
        power *= 10;
    static const int factors[] = {1, 2, 5};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        if (least <= factors[i] * power)
            return factors[i] * power;
    }
    return 10 * power;
}

static void draw_axis(const struct chart *chart, int y)
{
    const struct frame *frame = chart->frame;
    const struct time_window *window = chart->window;
    const int64_t step = round_step(window->length / MAX(window->columns / TICK_COLUMNS, 2) + 1);
    draw_rule(frame, chart->plot.x, y, window->columns);
    struct pen pen = {frame->canvas, chart->plot.x, y, chart->plot.x + chart->plot.width};
    for (int64_t tick = window->from / step + (window->from % step > 0);
         tick <= (window->from + window->length - 1) / step; tick++) {
        const int x = chart->plot.x + window_column_of(window, tick * step);
        const struct number_text label = spell_window_time(window, tick * step, step);
        if (x < pen.x || x + 1 + (int)strlen(label.text) > pen.end)
            continue;
        canvas_symbol(frame->canvas, x, y, SYMBOL_MARK, frame->styles[ROLE_FAINT]);
        pen.x = x + 1;
        pen_write(&pen, label.text, frame->styles[ROLE_FAINT]);
    }
}

/* A dispatch that fills several columns gets its name. */
static void name_dispatch(const struct chart *chart, struct rect block, struct slice slice)
{
    const struct frame *frame = chart->frame;
    const struct profile *profile = chart->timeline->selection->profile;
    if (block.width < SHORTEST_NAMED)
        return;
    struct style style = category_style(frame, slice.category);
    style.attributes = ATTRIBUTE_REVERSE;
    const struct rect row = {block.x, block.y + (block.height - 1) / 2, block.width, 1};
    canvas_clear(frame->canvas, row, style_over(frame->styles[ROLE_TEXT], style));
    struct pen pen = pen_in(frame->canvas, row, 0);
    pen.end--;
    pen_write(&pen, profile->kernels[profile_group_of(profile, slice.row)->kernel].short_name, style);
}

static void draw_work(struct chart *chart, const struct lane *lane, struct rect area)
{
    const struct frame *frame = chart->frame;
    struct rect block = {area.x, area.y, 0, area.height};
    struct slice named = {0};
    for (int column = 0; column < area.width; column++) {
        const int64_t from = chart->origin + window_time_at(chart->window, column);
        const int64_t length = MAX(chart->origin + window_time_at(chart->window, column + 1) - from, 1);
        const struct slice slice = lane_slice(chart->timeline, lane, from, from + length);
        const bool is_full = slice.busy == length;
        if (!is_full || block.width == 0 || slice.row != named.row) {
            name_dispatch(chart, block, named);
            block = (struct rect){area.x + column, area.y, 0, area.height};
            named = slice;
        }
        block.width += is_full;
        if (slice.busy == 0) {
            canvas_symbol(frame->canvas, area.x + column, area.y + area.height - 1, SYMBOL_DOT,
                          frame->styles[ROLE_IDLE]);
            continue;
        }
        /* Rounded so that any work shows, and so does any idle time worth an eighth. */
        const int eighths = (int)((double)slice.busy / (double)length * area.height * 8 + 0.5);
        canvas_column(frame->canvas, area.x + column, area.y + area.height - 1, MAX(eighths, 1),
                      category_style(frame, slice.category));
        chart->shown[MIN(slice.category, LEGEND_LENGTH - 1)]++;
    }
    name_dispatch(chart, block, named);
}

static void draw_curve(const struct chart *chart, const struct lane *lane, struct rect area)
{
    const struct frame *frame = chart->frame;
    for (int column = 0; column < area.width; column++) {
        const int64_t from = chart->origin + window_time_at(chart->window, column);
        const int64_t to = MAX(chart->origin + window_time_at(chart->window, column + 1), from + 1);
        const double share = curve_value(chart->timeline, lane, from, to) / lane->scale;
        const int eighths = isfinite(share) ? (int)lround(fmin(fmax(share, 0), 1) * area.height * 8) : 0;
        if (eighths > 0)
            canvas_column(frame->canvas, area.x + column, area.y + area.height - 1, eighths,
                          frame->styles[ROLE_HEADING]);
        else if (!isnan(share))
            canvas_symbol(frame->canvas, area.x + column, area.y + area.height - 1, SYMBOL_DOT,
                          frame->styles[ROLE_IDLE]);
    }
}

static void name_lane(const struct chart *chart, const struct lane *lane, struct text *out)
{
    const struct host_index *index = chart->timeline->index;
    const char *gpu = chart->timeline->selection->profile->gpus[lane->gpu].label;
    if (lane->kind == LANE_GPU)
        text_printf(out, "GPU %s", gpu ? gpu : "?");
    else if (lane->kind == LANE_STREAM)
        text_printf(out, "stream %s", lane->stream == NO_VALUE ? "?" : number_scaled(lane->stream, 0, 0).text);
    else if (lane_is_curve(lane))
        text_add(out, curve_label(lane));
    else if (lane->kind == LANE_STEPS)
        text_add(out, "steps");
    else if (!lane->is_first_of_thread)
        text_add(out, lane->kind == LANE_CALLS ? "  calls" : "  ranges");
    else
        text_printf(out, "tid %lld", (long long)index->contexts->threads[lane->thread].id.thread);
}

static void draw_label(const struct chart *chart, struct pen pen, const struct pane *pane, size_t position)
{
    const struct frame *frame = chart->frame;
    const struct table_row row = table_row(pane->table, position);
    const struct lane *lane = &chart->timeline->lanes[row.item];
    const enum fold fold = folding_state(&pane->folding, pane->table, &row);
    const bool is_current = position == pane->cursor;
    struct text label = {0};
    name_lane(chart, lane, &label);
    if (is_current)
        canvas_tint(frame->canvas, (struct rect){pen.x, pen.y, pen_room(&pen), 1}, frame->styles[ROLE_CURSOR]);
    add_hotspot(frame, (struct hotspot){{pen.x, pen.y, pen_room(&pen), 1},
                                        is_current ? HOTSPOT_KEY : HOTSPOT_ROW,
                                        VIEW_TIMELINE,
                                        is_current ? PRESS_ENTER : (uint32_t)position});
    draw_fold_mark(&pen, fold, is_current ? PLAIN : frame->styles[ROLE_FAINT]);
    pen_write_elided(&pen, text_string(&label),
                     is_current ? PLAIN : frame->styles[lane->kind == LANE_GPU ? ROLE_STRONG : ROLE_FAINT]);
    text_free(&label);
}

static const struct lane *lane_in(const struct chart *chart, const struct pane *pane, size_t position)
{
    return &chart->timeline->lanes[table_row(pane->table, position).item];
}

/* How the screen's rows are shared out. */
struct heights {
    int device; /* of a GPU or stream; all but one of several rows are drawn in */
    int levels; /* the most for a lane of the host */
};

static int rows_of(const struct lane *lane, struct heights heights)
{
    return lane_is_of_host(lane) ? MIN((int)lane->track_count, heights.levels) : heights.device;
}

static bool fits(const struct chart *chart, const struct pane *pane, struct heights heights, int rows)
{
    for (size_t position = 0; position < pane_row_count(pane) && rows >= 0; position++)
        rows -= rows_of(lane_in(chart, pane, position), heights);
    return rows >= 0;
}

/* Ranges say nothing without a few levels, so they grow three times as fast as the devices' lanes. */
static struct heights share_rows(const struct chart *chart, const struct pane *pane, int rows)
{
    struct heights heights = {1, 1};
    for (int turn = 1; turn <= RANGE_LEVELS; turn++) {
        const struct heights deeper = {heights.device, heights.levels + 1};
        heights = fits(chart, pane, deeper, rows) ? deeper : heights;
        const struct heights taller = {heights.device + 1, heights.levels};
        if (turn % 3 == 0 && heights.device <= TALLEST_LANE && fits(chart, pane, taller, rows))
            heights = taller;
    }
    return heights;
}

static void draw_share(const struct chart *chart, const struct lane *lane, struct pen pen)
{
    const int64_t from = chart->origin + chart->window->from;
    const int64_t length = chart->window->length;
    const double value =
        lane_is_curve(lane)
            ? curve_value(chart->timeline, lane, from, from + length)
            : 100 * (double)lane_slice(chart->timeline, lane, from, from + length).busy / (double)length;
    char share[16];
    if (lane->kind == LANE_MEMORY)
        snprintf(share, sizeof share, "%.*f%c", value >= 1e9 && value < 9.95e9, value / (value >= 1e9 ? 1e9 : 1e6),
                 value >= 1e9 ? 'G' : 'M');
    else
        snprintf(share, sizeof share, isnan(value) ? "-" : "%.0f%%", value);
    pen_write_right(&pen, share, chart->frame->styles[ROLE_FAINT]);
}

/* In the other lanes it hides nothing. */
static void draw_cursor(const struct chart *chart, struct rect rows, int first_drawn, bool is_current, bool is_host)
{
    const struct frame *frame = chart->frame;
    const int x = chart->plot.x + window_column_of(chart->window, chart->window->cursor);
    for (int y = rows.y; y < rows.y + rows.height; y++) {
        const bool is_lit = is_current && y >= first_drawn;
        if (is_lit)
            canvas_clear(frame->canvas, (struct rect){x, y, 1, 1}, frame->styles[ROLE_TEXT]);
        if (is_lit || y < first_drawn)
            canvas_symbol(frame->canvas, x, y, is_lit ? SYMBOL_THUMB : SYMBOL_VERTICAL,
                          frame->styles[is_lit ? ROLE_STRONG : ROLE_BORDER]);
        else if (is_host)
            canvas_tint(frame->canvas, (struct rect){x, y, 1, 1}, frame->styles[ROLE_RESTING_CURSOR]);
    }
}

static void draw_lanes(struct chart *chart, struct rect area, struct pane *pane)
{
    const struct frame *frame = chart->frame;
    const struct heights heights = share_rows(chart, pane, area.height);
    pane_fit(pane, (size_t)area.height);
    struct rect rows = {chart->plot.x, area.y, chart->plot.width, 0};
    for (size_t position = pane->top; position < MIN(pane->top + pane->page_rows, pane_row_count(pane)); position++) {
        const struct lane *lane = lane_in(chart, pane, position);
        const bool is_host = lane_is_of_host(lane);
        rows.y += rows.height;
        rows.height = rows_of(lane, heights);
        const int blank = !is_host && rows.height > 1;
        const struct rect plot = {rows.x, rows.y + blank, rows.width, rows.height - blank};
        const int label_y = is_host ? plot.y : plot.y + (plot.height - 1) / 2;
        draw_label(chart, (struct pen){frame->canvas, area.x, label_y, plot.x - 1}, pane, position);
        if (is_host) {
            draw_tracks(chart, lane, plot);
        } else {
            if (lane_is_curve(lane))
                draw_curve(chart, lane, plot);
            else
                draw_work(chart, lane, plot);
            draw_share(chart, lane, (struct pen){frame->canvas, plot.x + plot.width, label_y, area.x + area.width});
        }
        add_hotspot(frame, (struct hotspot){rows, HOTSPOT_LANE, VIEW_TIMELINE, (uint32_t)position});
        draw_cursor(chart, rows, plot.y, position == pane->cursor, is_host);
    }
}

void draw_timeline(const struct frame *frame, struct rect box, struct rect area)
{
    struct model *model = &frame->app->model;
    struct pane *pane = &model->panes[VIEW_TIMELINE];
    struct time_window *window = &model->window;
    const int label_width = MIN(LABEL_WIDTH, area.width / 4);
    const int share_width = area.width >= 50 ? SHARE_WIDTH : 0;
    struct chart chart = {frame, pane->table->result, window, profile_first_start(pane->table->selection->profile),
                          .plot = {area.x + label_width, area.y, area.width - label_width - share_width, area.height}};
    if (area.height < 2)
        return;
    window->columns = chart.plot.width;
    const struct rect below = take_footnote(frame, &area, 2);
    draw_axis(&chart, area.y);
    draw_lanes(&chart, (struct rect){area.x, area.y + 1, area.width, area.height - 1}, pane);
    if (below.height > 0)
        draw_timeline_footnote(&chart, below);
    struct text note = {0};
    if (pane_row_count(pane) > pane->page_rows)
        text_printf(&note, "lane %zu/%zu, ", pane->cursor + 1, pane_row_count(pane));
    text_printf(&note, "%s of %s", format_time(cell_integer(window->length), &frame->app->format).text,
                format_time(cell_integer(window->whole), &frame->app->format).text);
    draw_box_note(frame, box, text_string(&note));
    text_free(&note);
}
