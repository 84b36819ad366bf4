#include "draw/table_names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"

enum {
    BLOCK_ROWS = 64,
    ROOM_FOR_TAIL = 24, /* with less, the start of a kernel's name is worth more than its end */
};

static bool is_tree_label(const struct grid *grid, size_t column)
{
    return grid->pane->folding.all && column == grid->name_column;
}

static const char *text_of(const struct grid *grid, size_t column, struct cell cell)
{
    const char *text = cell_shown_text(cell, &grid->frame->app->format);
    return text + (is_tree_label(grid, column) ? strspn(text, " ") : 0);
}

/* A short table is read whole, and a long one in whole blocks around the rows in sight. Names therefore hold still
 * while it scrolls, or change only between blocks. */
static void read_column(const struct grid *grid, size_t column, struct neighbours *neighbours)
{
    const struct pane *pane = grid->pane;
    size_t first = 0;
    size_t end = pane_row_count(pane);
    if (end > MOST_NEIGHBOURS && (grid->looks->has_slow_rows || pane->page_rows > MOST_NEIGHBOURS - 2 * BLOCK_ROWS)) {
        first = pane->top;
        end = MIN(end, first + pane->page_rows);
    } else if (end > MOST_NEIGHBOURS) {
        first = (MAX(pane->top / BLOCK_ROWS, 1) - 1) * BLOCK_ROWS;
        end = MIN(end, first + MOST_NEIGHBOURS);
    }
    neighbours->count = 0;
    for (size_t position = first; position < end; position++) {
        const struct table_row row = table_row(pane->table, position);
        const struct cell cell = cell_to_read(pane->table, &row, column);
        if (cell.kind == CELL_TEXT)
            neighbours_add(neighbours, text_of(grid, column, cell));
    }
    neighbours_sort(neighbours);
}

/* NULL if too many columns have asked. */
static const struct neighbours *neighbours_in(struct table_names *names, size_t column)
{
    for (size_t i = 0; i < names->count; i++) {
        if (names->columns[i] == column)
            return &names->neighbours[i];
    }
    if (names->count == MOST_NAMED_COLUMNS)
        return NULL;
    names->columns[names->count] = column;
    read_column(names->grid, column, &names->neighbours[names->count]);
    return &names->neighbours[names->count++];
}

/* A copy is named in square brackets, and ends in its direction. */
static bool is_kernel_name(const struct grid *grid, size_t column, const char *name)
{
    return strcmp(grid->layout->columns[column].id, "kernel") == 0 && name[0] != '[';
}

/* A short name's title is cut before its arguments, which say what it works on. */
static void draw_short_name(struct pen field, const char *name, bool is_kernel, struct style style)
{
    char title[64];
    const size_t length = strcspn(name, "<");
    const int room = pen_room(&field);
    if (!name[length] && is_kernel && room < ROOM_FOR_TAIL) {
        pen_write(&field, name, style);
        return;
    }
    if (!name[length] || length >= sizeof title) {
        pen_write_elided(&field, name, style);
        return;
    }
    snprintf(title, sizeof title, "%.*s", (int)length, name);
    const int least = strcmp(title, "elementwise") == 0 ? 5 : room * 2 / 3;
    struct pen head = field;
    head.end = field.x + MIN(room, MAX(room - canvas_text_width(field.canvas, name + length), least));
    pen_write(&head, title, style);
    field.x = head.x;
    pen_write(&field, name + length, style);
}

/* Operands' shapes are read by their order, which gaps would hide, and a size that has lost a digit is another size. */
static void draw_shapes(struct pen field, const char *shapes, struct style style)
{
    size_t length = (size_t)MAX(pen_room(&field) - 1, 0);
    while (length > 0 && (shapes[length] & 0x80 ||
                          (isdigit((unsigned char)shapes[length]) && isdigit((unsigned char)shapes[length - 1]))))
        length--;
    struct text start = {0};
    text_printf(&start, "%.*s%s", (int)length, shapes, field.canvas->ascii ? "~" : CUT_MARK);
    pen_write(&field, text_string(&start), style);
    text_free(&start);
}

void draw_name(struct table_names *names, struct pen field, size_t column, struct cell cell, struct style style)
{
    const struct grid *grid = names->grid;
    const char *name = text_of(grid, column, cell);
    const int room = pen_room(&field);
    /* No text is wider than it has bytes. */
    const bool may_be_cut = strnlen(name, (size_t)room + 1) > (size_t)room;
    if (may_be_cut && cell.text && string_starts_with(cell.text, "[[")) {
        draw_shapes(field, name, style);
        return;
    }
    const struct neighbours *neighbours = may_be_cut ? neighbours_in(names, column) : NULL;
    struct text elided = {0};
    if (neighbours && elide_among(neighbours, name, room, field.canvas->ascii, &elided))
        pen_write(&field, text_string(&elided), style);
    else if (grid->frame->app->format.full_names || is_tree_label(grid, column))
        pen_write_elided(&field, name, style);
    else
        draw_short_name(field, name, is_kernel_name(grid, column, name), style);
    text_free(&elided);
}
