#include "draw/draw.h"
#include <stdio.h>
#include <string.h>

struct rect draw_box(const struct frame *frame, struct rect area, char number, const char *title, bool has_focus)
{
    const struct style *styles = frame->styles;
    const struct style border = {has_focus ? styles[ROLE_FOCUS].foreground : styles[ROLE_BORDER].foreground, 0, 0};
    const bool lacks_color =
        MAX(styles[ROLE_FOCUS].foreground, COLOR_TERMINAL) == MAX(styles[ROLE_BORDER].foreground, COLOR_TERMINAL);
    canvas_box(frame->canvas, area, has_focus && lacks_color, has_focus ? border : styles[ROLE_BORDER]);
    struct pen pen = pen_in(frame->canvas, rect_inset(area, 2, 0), 0);
    pen.end--;
    pen_write(&pen, " ", PLAIN);
    if (number)
        pen_write(&pen, (const char[]){number, ' ', '\0'}, styles[has_focus ? ROLE_FOCUS : ROLE_FAINT]);
    pen_write_elided(&pen, title, styles[has_focus ? ROLE_FOCUS : ROLE_HEADING]);
    pen.end++;
    pen_write(&pen, " ", PLAIN);
    return rect_inset(area, 1, 1);
}

void draw_box_note(const struct frame *frame, struct rect area, const char *note)
{
    struct pen pen = pen_in(frame->canvas, rect_inset(area, 2, 0), area.height - 1);
    if (canvas_text_width(frame->canvas, note) + 2 > pen_room(&pen))
        return;
    pen_write_right(&pen, " ", PLAIN);
    pen_write_right(&pen, note, frame->styles[ROLE_FAINT]);
    pen_write_right(&pen, " ", PLAIN);
}

void draw_run_note(const struct frame *frame, struct rect area, uint32_t run_index)
{
    char note[32];
    snprintf(note, sizeof note, "run %u", run_index + 1);
    if (frame->app->model.selected.count > 1)
        draw_box_note(frame, area, note);
}

struct style category_style(const struct frame *frame, uint32_t category)
{
    if (category == IDLE_ROW)
        return frame->styles[ROLE_FAINT];
    return theme_category(frame->theme, frame->app->model.runs->list[0].categories->rules->categories[category],
                          category);
}

int draw_wrapped(const struct frame *frame, struct rect area, int row, const char *text, struct style style)
{
    for (; *text && row < area.height; row++) {
        struct pen pen = pen_in(frame->canvas, area, row);
        if (row + 1 < area.height)
            text = pen_write_wrapped(&pen, text, style);
        else
            pen_write(&pen, text, style);
    }
    return row;
}

int count_wrapped_rows(const struct frame *frame, int width, const char *text)
{
    int rows = 0;
    for (; *text && width > 0; rows++)
        text = pen_write_wrapped(&(struct pen){frame->canvas, 0, -1, width}, text, PLAIN);
    return rows;
}

struct style unfilled_style(const struct frame *frame)
{
    struct style style = frame->styles[ROLE_IDLE];
    style.attributes |= style.foreground < COLOR_FIRST_INDEXED ? ATTRIBUTE_DIM : 0;
    return style;
}

static double share_of(const struct reading *reading, double peak)
{
    return (isnan(reading->value) ? reading->lowest : reading->value) / peak;
}

void draw_gauge(const struct frame *frame, struct pen pen, const struct reading *reading,
                const struct reading *baseline, struct style style)
{
    /* Both are on one scale, so the tick is to the right exactly if the baseline is larger. */
    const double peak = baseline && baseline->peak > reading->peak ? baseline->peak : reading->peak;
    const double share = share_of(reading, peak);
    const int width = pen_room(&pen);
    if (!isfinite(share) || width < 3)
        return;
    for (int x = pen.x; x < pen.end; x++)
        canvas_symbol(frame->canvas, x, pen.y, SYMBOL_DOT, frame->styles[ROLE_IDLE]);
    if (share > 0)
        canvas_bar(frame->canvas, pen.x, pen.y, MAX((int)lround(fmin(share, 1) * width * 8), 1), style);
    if (baseline && share_of(baseline, peak) >= 0)
        canvas_symbol(frame->canvas, pen.x + (int)fmin(share_of(baseline, peak) * width, width - 1), pen.y, SYMBOL_TICK,
                      frame->styles[ROLE_HEADING]);
}

struct style scope_style(const struct frame *frame, struct scope scope)
{
    const struct run *run = &frame->app->model.runs->list[scope.run_index];
    if (scope.kind == SCOPE_ALL || scope.kind == SCOPE_NOTHING)
        return (struct style){.foreground = frame->styles[ROLE_FOCUS].foreground};
    const uint32_t kernel =
        scope.kind == SCOPE_DISPATCH ? profile_group_of(run->profile, scope.index)->kernel : scope.index;
    return category_style(frame,
                          scope.kind == SCOPE_CATEGORY ? scope.index : run->categories->verdicts[kernel].category);
}

void add_hotspot(const struct frame *frame, struct hotspot hotspot)
{
    if (frame->app->hotspot_count < MAX_HOTSPOTS)
        frame->app->hotspots[frame->app->hotspot_count++] = hotspot;
}

void draw_rule(const struct frame *frame, int x, int y, int width)
{
    for (int column = x; column < x + width; column++)
        canvas_symbol(frame->canvas, column, y, SYMBOL_HORIZONTAL, frame->styles[ROLE_BORDER]);
}

void draw_fold_mark(struct pen *pen, enum fold fold, struct style style)
{
    if (fold != FOLD_NONE && pen_room(pen) > 0)
        canvas_symbol(pen->canvas, pen->x, pen->y, fold == FOLD_OPEN ? SYMBOL_DESCENDING : SYMBOL_POINTER, style);
    pen->x = MIN(pen->x + FOLD_WIDTH, pen->end);
}

struct rect take_footnote(const struct frame *frame, struct rect *area, int rows)
{
    if (area->height < rows + 4)
        return (struct rect){0};
    area->height -= rows + 1;
    draw_rule(frame, area->x, area->y + area->height, area->width);
    return (struct rect){area->x, area->y + area->height + 1, area->width, rows};
}

static int width_of_tabs(const struct tab *tabs, size_t first, size_t end, int gap)
{
    int width = -gap;
    for (size_t i = first; i < end; i++)
        width += (int)strlen(tabs[i].name) + gap;
    return width;
}

void draw_tabs(const struct frame *frame, struct rect *area, const struct tab *tabs, size_t count, size_t current)
{
    struct pen pen = pen_in(frame->canvas, *area, 0);
    const int gap = width_of_tabs(tabs, 0, count, 2) <= pen_room(&pen) ? 2 : 1;
    /* A mark at either end says that there are more. */
    const int mark = width_of_tabs(tabs, 0, count, gap) > pen_room(&pen) ? 2 : 0;
    size_t first = 0;
    while (first < current && width_of_tabs(tabs, first, MIN(current + 2, count), gap) > pen_room(&pen) - 2 * mark)
        first++;
    pen_write(&pen, first > 0 ? "< " : "", frame->styles[ROLE_FAINT]);
    size_t i = first;
    for (; i < count && (i <= current || (int)strlen(tabs[i].name) + mark <= pen_room(&pen)); i++) {
        struct hotspot hotspot = tabs[i].hotspot;
        hotspot.area = (struct rect){pen.x, pen.y, (int)strlen(tabs[i].name), 1};
        pen_write(&pen, tabs[i].name,
                  i == current       ? frame->styles[ROLE_CURSOR]
                  : tabs[i].is_empty ? unfilled_style(frame)
                                     : PLAIN);
        add_hotspot(frame, hotspot);
        pen.x += gap;
    }
    pen_write(&pen, i < count ? ">" : "", frame->styles[ROLE_FAINT]);
    const int rows = MIN(area->height, area->height > 24 ? 2 : 1);
    area->y += rows;
    area->height -= rows;
}
