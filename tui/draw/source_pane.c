/* Code as an editor shows it, with its figures on the right, and below it all that is known of the cursor's row. */
#include <stdio.h>
#include <string.h>

#include "draw/parts.h"
#include "os/paths.h"
#include "table/summary.h"

enum {
    GAP = 2,
    SHARE_WIDTH = 5,
    STALL_WIDTH = 16,
    LEAST_CODE_WIDTH = 35,
    ROOMY_CODE_WIDTH = 60,
    WIDE = 120,
    FOOTNOTE_ROWS = 4
};

static const struct {
    const char *id, *title, *words;
} excesses[] = {{"excess_shared", "Conflicts", "wavefronts lost to bank conflicts"},
                {"excess_global", "Uncoalesced", "sectors lost to uncoalesced access"}};

/* A width of 0 leaves the column out. */
struct code_grid {
    const struct frame *frame;
    const struct pane *pane;
    int number, code, bar, share, stall, excess[COUNT_OF(excesses)];
};

static int64_t integer_in(const struct table *table, const struct table_row *row, const char *id)
{
    const struct cell cell = table_cell_named(table, row, id);
    return cell.kind == CELL_INTEGER ? cell.integer : 0;
}

/* Only the outermost rows are measured, since the others are parts of them. */
static struct code_grid fit(const struct frame *frame, const struct pane *pane, int room)
{
    const struct table *table = pane->table;
    struct code_grid grid = {frame, pane, .number = (int)strlen("Line"), .bar = room >= WIDE ? 16 : 4,
                             .share = SHARE_WIDTH};
    for (size_t position = 0; position < table->row_count; position++) {
        const struct table_row row = table_row(table, position);
        if (folding_depth(table, &row) > 0)
            continue;
        grid.number = MAX(grid.number, snprintf(NULL, 0, "%lld", (long long)integer_in(table, &row, "line")));
        grid.stall = *table_text_named(table, &row, "stall") ? STALL_WIDTH : grid.stall;
        for (size_t i = 0; i < COUNT_OF(excesses); i++)
            grid.excess[i] =
                integer_in(table, &row, excesses[i].id) > 0 ? (int)strlen(excesses[i].title) : grid.excess[i];
    }
    grid.code = room - FOLD_WIDTH - grid.number - 2 * GAP - grid.share - 1 - grid.bar;
    int *const optional[] = {&grid.excess[0], &grid.excess[1], &grid.stall};
    for (size_t i = 0; i < COUNT_OF(optional); i++) {
        /* The start of a stall's name says enough. */
        const int spare = grid.code - LEAST_CODE_WIDTH - 1;
        *optional[i] = spare >= *optional[i]                                    ? *optional[i]
                       : optional[i] == &grid.stall && spare >= STALL_WIDTH / 2 ? spare
                                                                                : 0;
        grid.code -= *optional[i] > 0 ? *optional[i] + 1 : 0;
    }
    grid.code = MAX(grid.code, 0);
    return grid;
}

struct code_fields {
    struct pen fold, number, code, share, bar, stall, excess[COUNT_OF(excesses)];
};

static struct code_fields fields_of(const struct code_grid *grid, struct pen line)
{
    struct code_fields fields;
    fields.fold = pen_take(&line, FOLD_WIDTH, 0);
    fields.number = pen_take(&line, grid->number, GAP);
    fields.code = pen_take(&line, grid->code, GAP);
    fields.share = pen_take(&line, grid->share, 1);
    fields.bar = pen_take(&line, grid->bar, 1);
    fields.stall = pen_take(&line, grid->stall, 1);
    for (size_t i = 0; i < COUNT_OF(excesses); i++)
        fields.excess[i] = pen_take(&line, grid->excess[i], 1);
    return fields;
}

/* The file is that of the cursor's line. */
static void draw_headings(const struct code_grid *grid, struct pen line)
{
    const struct table *table = grid->pane->table;
    const struct style faint = grid->frame->styles[ROLE_FAINT];
    struct code_fields fields = fields_of(grid, line);
    const struct table_row current = table_row(table, grid->pane->cursor);
    struct text file = {0};
    table->view.type->heading(table, &current, MEDIUM_SCREEN, &file);
    pen_write_right(&fields.number, "Line", faint);
    pen_write(&fields.code, file.length > 0 ? path_base_name(file.data) : "Source", grid->frame->styles[ROLE_HEADING]);
    fields.share.end = fields.bar.end;
    pen_write(&fields.share, "Samples%", faint);
    pen_write(&fields.stall, "Stall", faint);
    for (size_t i = 0; i < COUNT_OF(excesses); i++)
        pen_write_right(&fields.excess[i], excesses[i].title, faint);
    text_free(&file);
}

static void draw_line(const struct code_grid *grid, struct pen line, size_t position)
{
    const struct frame *frame = grid->frame;
    const struct table *table = grid->pane->table;
    const struct table_row row = table_row(table, position);
    const bool is_lit = position == grid->pane->cursor;
    const struct style faint = is_lit ? PLAIN : frame->styles[ROLE_FAINT];
    const struct style warning = is_lit ? PLAIN : frame->styles[ROLE_WARNING];
    const struct cell share = table_cell_named(table, &row, "samples_pct");
    const bool is_outermost = folding_depth(table, &row) == 0;
    struct code_fields fields = fields_of(grid, line);
    draw_fold_mark(&fields.fold, folding_state(&grid->pane->folding, table, &row), faint);
    if (is_outermost && integer_in(table, &row, "line") > 0)
        pen_write_right(&fields.number, number_scaled(integer_in(table, &row, "line"), 0, 0).text, faint);
    if (*table_text_named(table, &row, "markers"))
        canvas_put(frame->canvas, fields.number.x + grid->number, line.y, '!', warning);
    const bool has_code = share.kind != CELL_ABSENT || table_cell_named(table, &row, "executed").kind != CELL_ABSENT;
    const char *label = table_cell(table, &row, table->name_column).brief;
    /* Where room is short, a quarter of the indent still shows what lies in what. */
    label += is_outermost && grid->code < ROOMY_CODE_WIDTH ? strspn(label, " ") * 3 / 4 : 0;
    pen_write(&fields.code, label, has_code ? PLAIN : faint);
    if (cell_number(share) > 0) {
        pen_write_right(&fields.share, cell_shown(share, QUANTITY_PERCENT, &frame->app->format).digits.text, PLAIN);
        canvas_bar(frame->canvas, fields.bar.x, line.y, (int)lround(cell_number(share) * pen_room(&fields.bar) * 8),
                   scope_style(frame, table->view.scope));
        pen_write(&fields.stall, table_text_named(table, &row, "stall"), cell_number(share) >= 0.05 ? PLAIN : faint);
    }
    for (size_t i = 0; i < COUNT_OF(excesses); i++) {
        const int64_t excess = integer_in(table, &row, excesses[i].id);
        if (excess > 0 && !pen_write_right(&fields.excess[i], number_count(excess).text, warning))
            pen_write_right(&fields.excess[i], format_measure((double)excess, "", &frame->app->format).text, warning);
    }
}

static void draw_facts(const struct frame *frame, struct rect area, const struct pane *pane, int code_width)
{
    const struct table *table = pane->table;
    const struct table_row row = table_row(table, pane->cursor);
    struct pen pen = pen_in(frame->canvas, area, 0);
    struct text words = {0};
    if (integer_in(table, &row, "line") > 0)
        text_printf(&words, "%s:%lld  ", path_base_name(table_text_named(table, &row, "file")),
                    (long long)integer_in(table, &row, "line"));
    pen_write(&pen, text_string(&words), frame->styles[ROLE_STRONG]);
    text_truncate(&words, 0);
    if (table_cell_named(table, &row, "executed").kind != CELL_ABSENT)
        text_printf(&words, "%s instructions ran; ", number_count(integer_in(table, &row, "executed")).text);
    if (table_cell_named(table, &row, "samples").kind != CELL_ABSENT)
        text_printf(&words, "%s sample%s%s%s", number_count(integer_in(table, &row, "samples")).text,
                    integer_in(table, &row, "samples") == 1 ? "" : "s",
                    *table_text_named(table, &row, "stalls") ? "; stalled: " : "",
                    table_text_named(table, &row, "stalls"));
    pen_write(&pen, text_string(&words), PLAIN);
    text_truncate(&words, 0);
    for (size_t i = 0; i < COUNT_OF(excesses); i++) {
        if (integer_in(table, &row, excesses[i].id) > 0)
            text_printf(&words, "%s %s. ", number_count(integer_in(table, &row, excesses[i].id)).text,
                        excesses[i].words);
    }
    text_add(&words, table_text_named(table, &row, "markers"));
    const char *label = table_cell(table, &row, table->name_column).brief;
    int next = 1;
    if (canvas_text_width(frame->canvas, label) > code_width) {
        pen = pen_in(frame->canvas, area, next++);
        pen_write(&pen, label + strspn(label, " "), PLAIN);
    }
    next = words.length > 0 ? draw_wrapped(frame, area, next, words.data, frame->styles[ROLE_WARNING]) : next;
    text_truncate(&words, 0);
    table->view.type->warn(table, &words);
    table->view.type->summarise(table, &frame->app->format, &words);
    for (char *rest = words.data, *line = NULL; (line = string_next_line(&rest));)
        next = draw_wrapped(frame, area, next, line, frame->styles[ROLE_FAINT]);
    text_free(&words);
}

void draw_source_pane(const struct frame *frame, struct rect box, struct rect area, struct pane *pane)
{
    const struct code_grid grid = fit(frame, pane, area.width);
    draw_facts(frame, take_footnote(frame, &area, FOOTNOTE_ROWS), pane, grid.code);
    const struct rect rows = {area.x, area.y + 1, area.width, MAX(area.height - 1, 0)};
    const size_t height = (size_t)rows.height;
    /* The code around the cursor stays in sight, as does the start of what it unfolds. */
    if (pane->cursor + 1 < pane->top || pane->cursor > pane->top + height)
        pane->top = pane->cursor - MIN(pane->cursor, height / 2);
    pane->top = MAX(pane->top + height, pane->cursor + 1 + height / 3) - height;
    pane_fit(pane, height);
    add_hotspot(frame, (struct hotspot){rows, HOTSPOT_ROWS, VIEW_SOURCE, 0});
    draw_headings(&grid, pen_in(frame->canvas, area, 0));
    for (int line = 0; line < rows.height && pane->top + (size_t)line < pane_row_count(pane); line++) {
        if (pane->top + (size_t)line == pane->cursor)
            canvas_tint(frame->canvas, (struct rect){rows.x, rows.y + line, rows.width, 1}, frame->styles[ROLE_CURSOR]);
        draw_line(&grid, pen_in(frame->canvas, rows, line), pane->top + (size_t)line);
    }
    draw_position(frame, box, rows, pane, true);
}
