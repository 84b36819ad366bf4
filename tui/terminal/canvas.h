/* A plain grid of cells. Everything is drawn here and copied to the terminal whole, so drawing needs no terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    COLOR_INHERIT = 0,   /* so that {0} is a style that changes nothing */
    COLOR_TERMINAL,      /* the terminal's own foreground or background */
    COLOR_FIRST_INDEXED, /* plus 0 to 255 */
};

enum attribute { ATTRIBUTE_BOLD = 1, ATTRIBUTE_DIM = 2, ATTRIBUTE_UNDERLINE = 4, ATTRIBUTE_REVERSE = 8 };

struct style {
    uint16_t foreground, background;
    uint8_t attributes;
};

#define PLAIN ((struct style){0})

/* Combines two styles: `top` wherever it is set, and `base` elsewhere. */
struct style style_over(struct style base, struct style top);

struct canvas_cell {
    uint32_t code; /* 0 in the right half of a wide character */
    struct style style;
    uint32_t mark; /* a combining character, or 0 */
};

struct canvas {
    int width, height;
    bool ascii;
    struct canvas_cell *cells; /* row by row */
    int cursor_x, cursor_y;    /* of the text cursor; cursor_x is -1 when it is hidden */
};

struct rect {
    int x, y, width, height;
};

bool rect_contains(struct rect rect, int x, int y);
bool rect_can_hold_a_box(struct rect rect);
struct rect rect_inset(struct rect rect, int columns, int rows);

/* Each has an ASCII fallback. */
enum symbol {
    SYMBOL_HORIZONTAL,
    SYMBOL_VERTICAL,
    SYMBOL_TOP_LEFT,
    SYMBOL_TOP_RIGHT,
    SYMBOL_BOTTOM_LEFT,
    SYMBOL_BOTTOM_RIGHT,
    SYMBOL_POINTER,
    SYMBOL_ELLIPSIS,
    SYMBOL_DESCENDING,
    SYMBOL_ASCENDING,
    SYMBOL_MARK,
    SYMBOL_THUMB,
    SYMBOL_SOLID,
    SYMBOL_DARK,
    SYMBOL_MEDIUM,
    SYMBOL_LIGHT,
    SYMBOL_DOT,
    SYMBOL_TARGET,
    SYMBOL_LEVEL,
    SYMBOL_TICK,
    SYMBOL_BASELINE,
    SYMBOL_DOUBLE,
    SYMBOL_DOUBLE_TOP_LEFT,
    SYMBOL_DOUBLE_TOP_RIGHT,
    SYMBOL_DOUBLE_BOTTOM_LEFT,
    SYMBOL_DOUBLE_BOTTOM_RIGHT,
    SYMBOL_COUNT,
};

/* False when memory runs out. Start from {0}. */
bool canvas_resize(struct canvas *canvas, int width, int height);
void canvas_free(struct canvas *canvas);

/* Blanks an area and gives it exactly this style. All other drawing lays its style over what is there. */
void canvas_clear(struct canvas *canvas, struct rect area, struct style style);
void canvas_tint(struct canvas *canvas, struct rect area, struct style style);

/* Whatever falls outside the canvas is left out. */
void canvas_symbol(struct canvas *canvas, int x, int y, enum symbol symbol, struct style style);

void canvas_put(struct canvas *canvas, int x, int y, uint32_t code, struct style style);

/* A blank outside the canvas. */
uint32_t canvas_code(const struct canvas *canvas, int x, int y);

/* A bar of `eighths` eighths of a cell, rightwards from x or upwards from y. */
void canvas_bar(struct canvas *canvas, int x, int y, int eighths, struct style style);
void canvas_column(struct canvas *canvas, int x, int y, int eighths, struct style style);

/* A border, with its title drawn by the caller. A doubled one stands out without colour. */
void canvas_box(struct canvas *canvas, struct rect area, bool is_doubled, struct style style);

/* Writes along a row, up to a limit. */
struct pen {
    struct canvas *canvas;
    int x, y;
    int end; /* the first column that it may not use */
};

struct pen pen_in(struct canvas *canvas, struct rect area, int row);
int pen_room(const struct pen *pen);
/* Returns a pen for the next `width` columns of `line`, and moves `line` past them and `gap`. A width of 0 takes no
 * gap. */
struct pen pen_take(struct pen *line, int width, int gap);

/* Text that does not fit ends in an ellipsis. */
void pen_write(struct pen *pen, const char *text, struct style style);

/* Writes what fits, breaking after a blank or comma if it can. Returns the rest. */
const char *pen_write_wrapped(struct pen *pen, const char *text, struct style style);

/* Text that does not fit loses its middle, since kernel names often differ only at the end. */
void pen_write_elided(struct pen *pen, const char *text, struct style style);

/* Writes right-aligned at the limit, and moves the limit left past the text. False, and writes nothing, if it does not
 * fit. */
bool pen_write_right(struct pen *pen, const char *text, struct style style);

int canvas_text_width(const struct canvas *canvas, const char *text);
