#include "picker.h"

#include "base/array.h"
#include "base/utf8.h"
#include "table/library_table.h"
#include "terminal/keys.h"

#include <stdio.h>
#include <string.h>

/* The brand, the border and the headings are above the list; the border and the keys below. */
enum { ROWS_ABOVE = 3, ROWS_BELOW = 2, GUTTER = 3, SHORTEST_SOURCE = 16 };

static bool matches(const struct picker *picker, size_t entry)
{
    return strcasestr(picker->library->entries[entry].label, picker->search) != NULL;
}

static size_t count_matches(const struct picker *picker)
{
    size_t count = 0;
    for (size_t entry = 0; entry < picker->library->count; entry++)
        count += matches(picker, entry);
    return count;
}

/* The library index of the match at `place`, or the library's count if there are fewer matches. */
static size_t entry_at(const struct picker *picker, size_t place)
{
    size_t entry = 0;
    while (entry < picker->library->count && !(matches(picker, entry) && place-- == 0))
        entry++;
    return entry;
}

static size_t mark_of(const struct picker *picker, size_t entry)
{
    size_t mark = 0;
    while (mark < picker->chosen_count && picker->chosen[mark] != entry)
        mark++;
    return mark;
}

static void draw_row(struct pen pen, const struct library_entry *entry, const int *widths, struct style style)
{
    struct text cell = {0};
    for (enum library_column column = 0; column < LIBRARY_COLUMN_COUNT; column++) {
        const int width = column == LIBRARY_SOURCE ? MAX(pen_room(&pen), SHORTEST_SOURCE) : widths[column];
        if (width > pen_room(&pen))
            break;
        struct pen part = {pen.canvas, pen.x, pen.y, pen.x + width};
        text_truncate(&cell, 0);
        library_add_cell(entry, column, pen.canvas->ascii, &cell);
        if (library_column_is_number(column))
            pen_write_right(&part, text_string(&cell), style);
        else
            pen_write_elided(&part, text_string(&cell), style);
        pen.x += width + 2;
    }
    text_free(&cell);
}

static void draw_list(struct picker *picker, const struct style *styles, struct canvas *canvas, struct rect inside)
{
    const struct library *library = picker->library;
    const struct rect cells = {inside.x + GUTTER, inside.y, inside.width - GUTTER - 1, inside.height};
    int widths[LIBRARY_COLUMN_COUNT];
    for (enum library_column column = 0; column < LIBRARY_COLUMN_COUNT; column++)
        widths[column] = MIN(library_column_width(library, column, canvas->ascii), cells.width * 2 / 3);
    draw_row(pen_in(canvas, cells, 0), NULL, widths, styles[ROLE_HEADING]);
    const size_t rows = (size_t)MAX(inside.height - 1, 1);
    picker->top = MIN(MAX(picker->top + rows, picker->cursor + 1) - rows, picker->cursor);
    for (int row = 1; row < inside.height; row++) {
        const size_t place = picker->top + (size_t)row - 1;
        const size_t entry = entry_at(picker, place);
        if (entry == library->count)
            break;
        draw_row(pen_in(canvas, cells, row), &library->entries[entry], widths, PLAIN);
        if (mark_of(picker, entry) < picker->chosen_count)
            canvas_put(canvas, inside.x + 1, inside.y + row, '1' + (uint32_t)mark_of(picker, entry), styles[ROLE_KEY]);
        if (place == picker->cursor) {
            canvas_symbol(canvas, inside.x, inside.y + row, SYMBOL_POINTER, PLAIN);
            canvas_tint(canvas, (struct rect){inside.x, inside.y + row, inside.width, 1}, styles[ROLE_CURSOR]);
        }
    }
    struct pen pen = pen_in(canvas, cells, 1);
    if (count_matches(picker) == 0)
        pen_write(&pen, "No name has that in it.", styles[ROLE_FAINT]);
}

static void draw_keys(const struct picker *picker, const struct style *styles, struct pen pen)
{
    const char *const hints[][2] = {{"Enter", picker->chosen_count > 1 ? "compare" : "open"},
                                    {"Space", "mark to compare"},
                                    {"Esc", *picker->search ? "clear" : "quit"}};
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        if (i == 1 && picker->most < 2)
            continue;
        pen_write(&pen, hints[i][0], styles[ROLE_KEY]);
        pen.x++;
        pen_write(&pen, hints[i][1], styles[ROLE_FAINT]);
        pen.x += 2;
    }
    pen_write(&pen, *picker->search ? "search: " : "type to search", styles[ROLE_FAINT]);
    pen_write(&pen, picker->search, styles[ROLE_FILTER]);
}

void picker_draw(struct picker *picker, const struct theme *theme, struct canvas *canvas)
{
    const struct style *styles = theme->styles;
    const struct rect screen = {0, 0, canvas->width, canvas->height};
    const struct rect box = {0, 1, screen.width, screen.height - 2};
    canvas_clear(canvas, screen, styles[ROLE_TEXT]);
    canvas->cursor_x = -1;
    struct pen pen = pen_in(canvas, screen, 0);
    pen_write(&pen, " gpuscope ", styles[ROLE_BRAND]);
    pen.x++;
    pen_write_elided(&pen, picker->title, styles[ROLE_STRONG]);
    draw_keys(picker, styles, pen_in(canvas, rect_inset(screen, 1, 0), screen.height - 1));
    if (!rect_can_hold_a_box(box))
        return;
    char title[48];
    snprintf(title, sizeof title, " %zu workload%s ", picker->library->count, picker->library->count == 1 ? "" : "s");
    canvas_box(canvas, box, false, styles[ROLE_FOCUS]);
    pen = pen_in(canvas, rect_inset(box, 2, 0), 0);
    pen_write(&pen, title, styles[ROLE_STRONG]);
    draw_list(picker, styles, canvas, rect_inset(box, 1, 1));
}

static void toggle_mark(struct picker *picker, size_t entry)
{
    const size_t mark = mark_of(picker, entry);
    if (mark < picker->chosen_count) {
        picker->chosen_count--;
        memmove(picker->chosen + mark, picker->chosen + mark + 1,
                (picker->chosen_count - mark) * sizeof *picker->chosen);
    } else if (entry < picker->library->count && picker->chosen_count < picker->most) {
        picker->chosen[picker->chosen_count++] = entry;
    }
}

static void finish(struct picker *picker)
{
    if (picker->chosen_count == 0)
        toggle_mark(picker, entry_at(picker, picker->cursor));
    picker->state = picker->chosen_count > 0 ? PICKED : PICKING;
}

static void edit_search(struct picker *picker, uint32_t key)
{
    size_t length = key == PRESS_ESCAPE ? 0 : strlen(picker->search);
    if (key == PRESS_BACKSPACE)
        length = utf8_previous(picker->search, length);
    if (key > ' ' && key != PRESS_BACKSPACE && length + UTF8_MAX_BYTES < sizeof picker->search)
        length += utf8_encode(key, picker->search + length);
    picker->search[length] = '\0';
    picker->cursor = 0;
}

/* Returns how far the cursor is to move. */
static int64_t take_key(struct picker *picker, uint32_t key, int page)
{
    const int64_t all = (int64_t)picker->library->count;
    const struct {
        uint32_t key;
        int64_t rows;
    } moves[] = {{PRESS_UP, -1},          {PRESS_DOWN, 1},    {PRESS_PAGE_UP, -page},
                 {PRESS_PAGE_DOWN, page}, {PRESS_HOME, -all}, {PRESS_END, all}};
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        if (moves[i].key == key)
            return moves[i].rows;
    }
    if (key == CONTROL('c') || (key == PRESS_ESCAPE && !*picker->search))
        picker->state = PICKED_NONE;
    else if (key == PRESS_ENTER)
        finish(picker);
    else if (key == ' ')
        toggle_mark(picker, entry_at(picker, picker->cursor));
    else if (key == PRESS_ESCAPE || (key > ' ' && key < PRESS_UP))
        edit_search(picker, key);
    return key == ' ' ? 1 : 0; /* marking moves on */
}

void picker_handle(struct picker *picker, struct event event, int height)
{
    int64_t rows = 0;
    if (event.kind == EVENT_WHEEL_UP || event.kind == EVENT_WHEEL_DOWN)
        rows = event.kind == EVENT_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS;
    if (event.kind == EVENT_KEY)
        rows = take_key(picker, event.key, height - ROWS_ABOVE - ROWS_BELOW);
    if (event.kind == EVENT_CLICK && event.y >= ROWS_ABOVE && event.y < height - ROWS_BELOW) {
        rows = (int64_t)picker->top + event.y - ROWS_ABOVE - (int64_t)picker->cursor;
        if (rows == 0)
            finish(picker);
    }
    picker->cursor = (size_t)MAX(MIN((int64_t)picker->cursor + rows, (int64_t)count_matches(picker) - 1), 0);
}
