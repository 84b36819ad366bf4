#include "terminal/canvas.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/utf8.h"

static const struct {
    uint32_t unicode;
    char ascii;
} symbols[SYMBOL_COUNT] = {
    [SYMBOL_HORIZONTAL] = {0x2500, '-'},
    [SYMBOL_VERTICAL] = {0x2502, '|'},
    [SYMBOL_TOP_LEFT] = {0x256d, '+'},
    [SYMBOL_TOP_RIGHT] = {0x256e, '+'},
    [SYMBOL_BOTTOM_LEFT] = {0x2570, '+'},
    [SYMBOL_BOTTOM_RIGHT] = {0x256f, '+'},
    [SYMBOL_POINTER] = {0x25b8, '>'},
    [SYMBOL_ELLIPSIS] = {0x2026, '~'},
    [SYMBOL_DESCENDING] = {0x25be, 'v'},
    [SYMBOL_ASCENDING] = {0x25b4, '^'},
    [SYMBOL_MARK] = {0x2534, '^'},
    [SYMBOL_THUMB] = {0x2503, '#'},
    [SYMBOL_SOLID] = {0x2588, '#'},
    [SYMBOL_DARK] = {0x2593, '='},
    [SYMBOL_MEDIUM] = {0x2592, '+'},
    [SYMBOL_LIGHT] = {0x2591, ':'},
    [SYMBOL_DOT] = {0x00b7, '.'},
    [SYMBOL_TARGET] = {0x25c9, '@'},
    [SYMBOL_LEVEL] = {0x25cb, 'O'},
    [SYMBOL_TICK] = {0x2503, '!'},
    [SYMBOL_BASELINE] = {0x25c7, '*'},
    [SYMBOL_DOUBLE] = {0x2550, '='},
    [SYMBOL_DOUBLE_TOP_LEFT] = {0x2552, '+'},
    [SYMBOL_DOUBLE_TOP_RIGHT] = {0x2555, '+'},
    [SYMBOL_DOUBLE_BOTTOM_LEFT] = {0x2558, '+'},
    [SYMBOL_DOUBLE_BOTTOM_RIGHT] = {0x255b, '+'},
};

enum { FULL_BLOCK = 0x2588, BELOW_LOWER_EIGHTH_BLOCK = 0x2580 };

struct style style_over(struct style base, struct style top)
{
    return (struct style){top.foreground != COLOR_INHERIT ? top.foreground : base.foreground,
                          top.background != COLOR_INHERIT ? top.background : base.background,
                          (uint8_t)(base.attributes | top.attributes)};
}

bool rect_contains(struct rect rect, int x, int y)
{
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

bool rect_can_hold_a_box(struct rect rect)
{
    return rect.width >= 4 && rect.height >= 3;
}

struct rect rect_inset(struct rect rect, int columns, int rows)
{
    return (struct rect){rect.x + columns, rect.y + rows, MAX(rect.width - 2 * columns, 0),
                         MAX(rect.height - 2 * rows, 0)};
}

bool canvas_resize(struct canvas *canvas, int width, int height)
{
    if (canvas->cells && width == canvas->width && height == canvas->height)
        return true;
    struct canvas_cell *cells = array_new((size_t)width * (size_t)height, sizeof *cells);
    if (!cells)
        return false;
    free(canvas->cells);
    canvas->cells = cells;
    canvas->width = width;
    canvas->height = height;
    return true;
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->cells);
    canvas->cells = NULL;
}

static struct canvas_cell *cell_at(const struct canvas *canvas, int x, int y)
{
    const bool inside = x >= 0 && x < canvas->width && y >= 0 && y < canvas->height;
    return inside ? &canvas->cells[y * canvas->width + x] : NULL;
}

uint32_t canvas_code(const struct canvas *canvas, int x, int y)
{
    const struct canvas_cell *cell = cell_at(canvas, x, y);
    return cell ? cell->code : ' ';
}

void canvas_put(struct canvas *canvas, int x, int y, uint32_t code, struct style style)
{
    struct canvas_cell *cell = cell_at(canvas, x, y);
    if (!cell)
        return;
    /* Half a wide character cannot be shown, so the other half of one that is hit becomes a blank. */
    if (code != 0 && cell->code == 0 && x > 0)
        cell[-1] = (struct canvas_cell){' ', cell[-1].style, 0};
    if (x + 1 < canvas->width && cell[1].code == 0)
        cell[1].code = ' ';
    *cell = (struct canvas_cell){code, style_over(cell->style, style), 0};
}

void canvas_clear(struct canvas *canvas, struct rect area, struct style style)
{
    for (int y = MAX(area.y, 0); y < MIN(area.y + area.height, canvas->height); y++) {
        for (int x = MAX(area.x, 0); x < MIN(area.x + area.width, canvas->width); x++) {
            canvas_put(canvas, x, y, ' ', PLAIN);
            canvas->cells[y * canvas->width + x].style = style;
        }
    }
}

void canvas_tint(struct canvas *canvas, struct rect area, struct style style)
{
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            struct canvas_cell *cell = cell_at(canvas, x, y);
            if (cell)
                cell->style = style_over(cell->style, style);
        }
    }
}

void canvas_symbol(struct canvas *canvas, int x, int y, enum symbol symbol, struct style style)
{
    canvas_put(canvas, x, y, canvas->ascii ? (uint32_t)symbols[symbol].ascii : symbols[symbol].unicode, style);
}

void canvas_bar(struct canvas *canvas, int x, int y, int eighths, struct style style)
{
    for (; eighths >= 8; eighths -= 8)
        canvas_symbol(canvas, x++, y, SYMBOL_SOLID, style);
    if (eighths > 0)
        canvas_put(canvas, x, y, canvas->ascii ? (eighths >= 4 ? '#' : '|') : (uint32_t)(FULL_BLOCK + 8 - eighths),
                   style);
}

void canvas_column(struct canvas *canvas, int x, int y, int eighths, struct style style)
{
    for (; eighths >= 8; eighths -= 8)
        canvas_symbol(canvas, x, y--, SYMBOL_SOLID, style);
    if (eighths > 0)
        canvas_put(canvas, x, y,
                   canvas->ascii ? (eighths >= 4 ? ':' : '.') : (uint32_t)(BELOW_LOWER_EIGHTH_BLOCK + eighths), style);
}

void canvas_box(struct canvas *canvas, struct rect area, bool is_doubled, struct style style)
{
    const int right = area.x + area.width - 1;
    const int bottom = area.y + area.height - 1;
    for (int x = area.x + 1; x < right; x++) {
        canvas_symbol(canvas, x, area.y, is_doubled ? SYMBOL_DOUBLE : SYMBOL_HORIZONTAL, style);
        canvas_symbol(canvas, x, bottom, is_doubled ? SYMBOL_DOUBLE : SYMBOL_HORIZONTAL, style);
    }
    for (int y = area.y + 1; y < bottom; y++) {
        canvas_symbol(canvas, area.x, y, SYMBOL_VERTICAL, style);
        canvas_symbol(canvas, right, y, SYMBOL_VERTICAL, style);
    }
    canvas_symbol(canvas, area.x, area.y, is_doubled ? SYMBOL_DOUBLE_TOP_LEFT : SYMBOL_TOP_LEFT, style);
    canvas_symbol(canvas, right, area.y, is_doubled ? SYMBOL_DOUBLE_TOP_RIGHT : SYMBOL_TOP_RIGHT, style);
    canvas_symbol(canvas, area.x, bottom, is_doubled ? SYMBOL_DOUBLE_BOTTOM_LEFT : SYMBOL_BOTTOM_LEFT, style);
    canvas_symbol(canvas, right, bottom, is_doubled ? SYMBOL_DOUBLE_BOTTOM_RIGHT : SYMBOL_BOTTOM_RIGHT, style);
}

int canvas_text_width(const struct canvas *canvas, const char *text)
{
    return utf8_width(text, canvas->ascii);
}

struct pen pen_in(struct canvas *canvas, struct rect area, int row)
{
    const bool inside = row >= 0 && row < area.height;
    return (struct pen){canvas, area.x, area.y + row, area.x + (inside ? area.width : 0)};
}

int pen_room(const struct pen *pen)
{
    return MAX(pen->end - pen->x, 0);
}

struct pen pen_take(struct pen *line, int width, int gap)
{
    const struct pen field = {line->canvas, line->x, line->y, MIN(line->x + width, line->end)};
    line->x += width > 0 ? width + gap : 0;
    return field;
}

/* Where `text` stops if it may take `columns`. */
static const char *end_of_fit(const struct canvas *canvas, const char *text, int columns)
{
    for (const char *next = text; *text; text = next) {
        columns -= utf8_next_glyph(&next, canvas->ascii).width;
        if (columns < 0)
            break;
    }
    return text;
}

static void write_span(struct pen *pen, const char *text, const char *end, struct style style)
{
    while (text < end) {
        const struct glyph glyph = utf8_next_glyph(&text, pen->canvas->ascii);
        canvas_put(pen->canvas, pen->x, pen->y, glyph.code, style);
        if (glyph.mark && cell_at(pen->canvas, pen->x, pen->y))
            cell_at(pen->canvas, pen->x, pen->y)->mark = glyph.mark;
        if (glyph.width == 2)
            canvas_put(pen->canvas, pen->x + 1, pen->y, 0, style);
        pen->x += glyph.width;
    }
}

void pen_write(struct pen *pen, const char *text, struct style style)
{
    const int room = pen_room(pen);
    const char *end = end_of_fit(pen->canvas, text, room);
    write_span(pen, text, *end ? end_of_fit(pen->canvas, text, room - 1) : end, style);
    if (*end && room > 0)
        canvas_symbol(pen->canvas, pen->x++, pen->y, SYMBOL_ELLIPSIS, style);
}

const char *pen_write_wrapped(struct pen *pen, const char *text, struct style style)
{
    const char *end = end_of_fit(pen->canvas, text, pen_room(pen));
    const char *halfway = text + (end - text) / 2;
    const char *gap = end;
    while (*end && *gap != ' ' && gap > halfway && gap[-1] != ',')
        gap--;
    /* A long word that fits a line of its own stays whole, since it may be part of a command to copy. */
    const char *space = memrchr(text, ' ', (size_t)(end - text));
    if (gap > halfway)
        end = gap;
    else if (*end && space && space > text && strcspn(space + 1, " ") <= (size_t)pen_room(pen))
        end = space;
    write_span(pen, text, end, style);
    if (end == text && *end)
        utf8_next(&end); /* no room at all: still move on, so that callers' loops end */
    return end + (*end == ' ');
}

void pen_write_elided(struct pen *pen, const char *text, struct style style)
{
    const int room = pen_room(pen);
    const int tail = room >= 16 ? room / 3 : 0;
    if (tail == 0 || !*end_of_fit(pen->canvas, text, room)) {
        pen_write(pen, text, style);
        return;
    }
    const int end = pen->end;
    pen->end -= tail;
    pen_write(pen, text, style);
    pen->end = end;
    pen_write(pen, end_of_fit(pen->canvas, text, canvas_text_width(pen->canvas, text) - tail), style);
}

bool pen_write_right(struct pen *pen, const char *text, struct style style)
{
    const int width = canvas_text_width(pen->canvas, text);
    if (width > pen_room(pen))
        return false;
    struct pen right = {pen->canvas, pen->end - width, pen->y, pen->end};
    pen_write(&right, text, style);
    pen->end -= width;
    return true;
}
