/* Lanes along a time axis. A column is as tall as the lane is busy in it, in the colour of its main category. */
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "draw/parts.h"
#include "state/time_cursor.h"
#include "terminal/keys.h"

enum {
    LABEL_WIDTH = 13,
    SHARE_WIDTH = 5,
    TICK_COLUMNS = 14,
    SHORTEST_NAMED = 5,
    TALLEST_LANE = 3,
    LEGEND_LENGTH = 256
};

struct chart {
    const struct frame *frame;
    const struct timeline *timeline;
    const struct time_window *window;
    int64_t origin;
    struct rect plot;
    int64_t shown[LEGEND_LENGTH]; /* by category: its columns */
};

/* With as many decimals as it takes to tell times `step` apart. */
static struct number_text spell_time(const struct time_window *window, int64_t time, int64_t step)
{
    const enum time_unit unit = time_unit_fitting(window->from + window->length);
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
        const struct number_text label = spell_time(window, tick * step, step);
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

static void draw_label(const struct chart *chart, struct pen pen, const struct pane *pane, size_t position)
{
    const struct frame *frame = chart->frame;
    const struct table_row row = table_row(pane->table, position);
    const struct lane *lane = &chart->timeline->lanes[row.item];
    const char *gpu = chart->timeline->selection->profile->gpus[lane->gpu].label;
    const enum fold fold = folding_state(&pane->folding, pane->table, &row);
    const bool is_current = position == pane->cursor;
    char label[96];
    if (lane->is_stream)
        snprintf(label, sizeof label, "stream %s",
                 lane->stream == NO_VALUE ? "?" : number_scaled(lane->stream, 0, 0).text);
    else
        snprintf(label, sizeof label, "GPU %s", gpu ? gpu : "?");
    if (is_current)
        canvas_tint(frame->canvas, (struct rect){pen.x, pen.y, pen_room(&pen), 1}, frame->styles[ROLE_CURSOR]);
    add_hotspot(frame, (struct hotspot){{pen.x, pen.y, pen_room(&pen), 1},
                                        is_current ? HOTSPOT_KEY : HOTSPOT_ROW,
                                        VIEW_TIMELINE,
                                        is_current ? PRESS_ENTER : (uint32_t)position});
    draw_fold_mark(&pen, fold, is_current ? PLAIN : frame->styles[ROLE_FAINT]);
    pen_write_elided(&pen, label, is_current ? PLAIN : frame->styles[lane->is_stream ? ROLE_FAINT : ROLE_STRONG]);
}

static void draw_lanes(struct chart *chart, struct rect area, struct pane *pane)
{
    const struct frame *frame = chart->frame;
    const int count = (int)MIN(pane_row_count(pane), 1000);
    const int stride = MIN(MAX(area.height / count, 1), TALLEST_LANE + 1);
    const int height = MAX(stride - 1, 1);
    const int cursor_x = chart->plot.x + window_column_of(chart->window, chart->window->cursor);
    pane_fit(pane, (size_t)(area.height / stride));
    for (size_t position = pane->top; position < MIN(pane->top + pane->page_rows, pane_row_count(pane)); position++) {
        const struct lane *lane = &chart->timeline->lanes[table_row(pane->table, position).item];
        const struct rect plot = {chart->plot.x, area.y + (int)(position - pane->top) * stride + stride - height,
                                  chart->plot.width, height};
        const int middle = plot.y + (height - 1) / 2;
        draw_label(chart, (struct pen){frame->canvas, area.x, middle, plot.x - 1}, pane, position);
        draw_work(chart, lane, plot);
        add_hotspot(frame, (struct hotspot){{plot.x, plot.y + height - stride, plot.width, stride},
                                            HOTSPOT_LANE,
                                            VIEW_TIMELINE,
                                            (uint32_t)position});
        const int64_t from = chart->origin + chart->window->from;
        char share[16];
        snprintf(share, sizeof share, "%.0f%%",
                 100 * (double)lane_slice(chart->timeline, lane, from, from + chart->window->length).busy /
                     (double)chart->window->length);
        pen_write_right(&(struct pen){frame->canvas, plot.x + plot.width, middle, area.x + area.width}, share,
                        frame->styles[ROLE_FAINT]);
        for (int y = plot.y + height - stride; y < plot.y + height; y++) {
            const bool is_lit = position == pane->cursor && y >= plot.y;
            if (is_lit)
                canvas_clear(frame->canvas, (struct rect){cursor_x, y, 1, 1}, frame->styles[ROLE_TEXT]);
            if (is_lit || y < plot.y)
                canvas_symbol(frame->canvas, cursor_x, y, is_lit ? SYMBOL_THUMB : SYMBOL_VERTICAL,
                              frame->styles[is_lit ? ROLE_STRONG : ROLE_BORDER]);
        }
    }
}

/* The categories in sight, the widest first. */
static void draw_legend(struct chart *chart, struct pen pen)
{
    const struct rules *rules = chart->timeline->selection->categories->rules;
    for (;;) {
        uint32_t widest = 0;
        for (uint32_t category = 1; category < MIN(rules->category_count, LEGEND_LENGTH - 1); category++)
            widest = chart->shown[category] > chart->shown[widest] ? category : widest;
        if (chart->shown[widest] == 0 || canvas_text_width(pen.canvas, rules->categories[widest]) + 2 > pen_room(&pen))
            return;
        chart->shown[widest] = 0;
        canvas_symbol(pen.canvas, pen.x, pen.y, SYMBOL_SOLID, category_style(chart->frame, widest));
        pen.x += 2;
        pen_write(&pen, rules->categories[widest], chart->frame->styles[ROLE_FAINT]);
        pen.x += 2;
    }
}

static void describe_cursor(const struct chart *chart, struct pen pen)
{
    const struct frame *frame = chart->frame;
    const struct format *format = &frame->app->format;
    const struct selection *selection = chart->timeline->selection;
    const struct profile *profile = selection->profile;
    struct time_cursor cursor;
    if (!time_cursor_find(&frame->app->model, &cursor))
        return;
    struct text facts = {0};
    pen_write(&pen,
              spell_time(chart->window, chart->window->cursor, chart->window->length / chart->window->columns).text,
              frame->styles[ROLE_FAINT]);
    pen.x += 2;
    if (cursor.is_busy) {
        const uint32_t kernel = profile_group_of(profile, cursor.dispatch)->kernel;
        const uint32_t category = selection->categories->verdicts[kernel].category;
        text_printf(&facts, "  %s  dispatch %lld",
                    format_time(cell_integer(profile->durations[cursor.dispatch]), format).text,
                    (long long)profile_dispatch_id(profile, cursor.dispatch));
        const int end = pen.end;
        pen.end = MAX(pen.end - (int)facts.length, pen.x + pen_room(&pen) / 2);
        pen_write_elided(&pen, profile->kernels[kernel].short_name,
                         style_over(frame->styles[ROLE_STRONG], category_style(frame, category)));
        pen.end = end;
    } else if (cursor.place > 0 && cursor.place < cursor.lane->count) {
        const struct piece next = lane_piece(chart->timeline, cursor.lane, cursor.place);
        text_printf(
            &facts, "idle for %s, until %s",
            format_time(cell_integer(next.start - lane_piece(chart->timeline, cursor.lane, cursor.place - 1).end),
                        format)
                .text,
            profile->kernels[profile_group_of(profile, next.row)->kernel].short_name);
    } else {
        text_add(&facts, cursor.place == 0 ? "before this lane's first work" : "after this lane's last work");
    }
    pen_write(&pen, text_string(&facts), PLAIN);
    text_free(&facts);
}

void draw_timeline(const struct frame *frame, struct rect box, struct rect area)
{
    struct model *model = &frame->app->model;
    struct pane *pane = &model->panes[VIEW_TIMELINE];
    struct time_window *window = &model->window;
    const int label_width = MIN(LABEL_WIDTH, area.width / 4);
    const int share_width = area.width >= 50 ? SHARE_WIDTH : 0;
    struct chart chart = {frame, pane->table->result, window, pane->table->selection->profile->starts[0],
                          .plot = {area.x + label_width, area.y, area.width - label_width - share_width, area.height}};
    if (area.height < 2)
        return;
    window->columns = chart.plot.width;
    const struct rect below = take_footnote(frame, &area, 2);
    draw_axis(&chart, area.y);
    draw_lanes(&chart, (struct rect){area.x, area.y + 1, area.width, area.height - 1}, pane);
    if (below.height > 0) {
        describe_cursor(&chart, pen_in(frame->canvas, below, 0));
        draw_legend(&chart, pen_in(frame->canvas, below, 1));
    }
    struct text note = {0};
    if (pane_row_count(pane) > pane->page_rows)
        text_printf(&note, "lane %zu/%zu, ", pane->cursor + 1, pane_row_count(pane));
    text_printf(&note, "%s of %s", format_time(cell_integer(window->length), &frame->app->format).text,
                format_time(cell_integer(window->whole), &frame->app->format).text);
    draw_box_note(frame, box, text_string(&note));
    text_free(&note);
}
