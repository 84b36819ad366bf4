/* The one scrolling table under every list. Only the rows in sight are formatted. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "draw/facts.h"
#include "draw/parts.h"
#include "draw/table_grid.h"
#include "draw/table_names.h"
#include "table/summary.h"

enum { GUTTER = 1 }; /* for the cursor's pointer */

static void draw_headings(const struct grid *grid, struct pen line)
{
    const struct frame *frame = grid->frame;
    const struct view *view = &grid->pane->view;
    for (size_t column = 0; column < grid->layout->column_count; column++) {
        if (grid->widths[column] == 0)
            continue;
        const struct column *definition = &grid->layout->columns[column];
        struct pen field = pen_take(&line, grid->widths[column], grid->gap);
        add_hotspot(frame, (struct hotspot){{field.x, field.y, pen_room(&field), 1},
                                            HOTSPOT_HEADING,
                                            view_kind_of(view->type),
                                            (uint32_t)column});
        const bool is_sorted = column == view->sort_column;
        const struct style style = frame->styles[is_sorted ? ROLE_HEADING : ROLE_FAINT];
        if (definition->quantity != QUANTITY_TEXT)
            field.x = MAX(field.x, field.end - (int)strlen(definition->title) - is_sorted);
        pen_write(&field, definition->title, style);
        if (is_sorted && pen_room(&field) > 0)
            canvas_symbol(frame->canvas, field.x, field.y,
                          column_sorts_descending(definition) != view->reversed ? SYMBOL_DESCENDING : SYMBOL_ASCENDING,
                          style);
    }
}

static void draw_number(const struct grid *grid, struct pen field, const struct column *column, struct cell cell,
                        bool is_lit)
{
    const struct style faint = is_lit ? PLAIN : grid->frame->styles[ROLE_FAINT];
    const struct format *format = &grid->frame->app->format;
    const struct shown_number number = column_shown(column, cell, format);
    const int unit_room = grid_unit_width(column, format);
    /* A number that is cut would be a wrong number, and a blank would pass for missing data. */
    if ((int)strlen(number.digits.text) + unit_room > pen_room(&field)) {
        pen_write_right(&field, pen_room(&field) > 1 ? "##" : "#", faint);
        return;
    }
    struct pen unit = {field.canvas, field.end - unit_room + 1, field.y, field.end};
    pen_write(&unit, number.unit, faint);
    field.end -= unit_room;
    struct style style = column->quantity == QUANTITY_ID || cell.kind == CELL_ABSENT ? faint : PLAIN;
    /* Only for a time is less known to be better. */
    if (column->traits & (COLUMN_CHANGE | COLUMN_CHANGE_PCT) && (cell.integer != 0 || cell.real != 0) &&
        grid->pane->view.type->group != GROUP_COUNTERS && !is_lit)
        style = grid->frame->styles[cell_is_rise(column, cell) ? ROLE_RISE : ROLE_FALL];
    pen_write_right(&field, number.digits.text, style);
}

/* Moves the pen past the indent and the mark that says whether the row is open. */
static void draw_fold(const struct grid *grid, struct pen *field, const struct table_row *row, struct style style)
{
    const enum fold fold = folding_state(&grid->pane->folding, grid->pane->table, row);
    field->x += MIN(FOLD_WIDTH * (int)folding_depth(grid->pane->table, row), pen_room(field) / 2);
    draw_fold_mark(field, fold, style);
}

static struct style row_color(const struct frame *frame, const struct view_looks *looks, const struct table_row *row)
{
    if (looks->is_colorless)
        return (struct style){.foreground = frame->styles[ROLE_FOCUS].foreground};
    return category_style(frame, row->index == IDLE_ROW ? IDLE_ROW : row->category);
}

static void draw_bar(const struct grid *grid, struct pen line, const struct table_row *row, struct style color)
{
    const struct table *table = grid->pane->table;
    const double cells = table_bar(table, row) / grid->full_bar * grid->bar_width;
    if (!(cells > 0))
        return;
    canvas_bar(line.canvas, line.x, line.y, MAX((int)lround(cells * 8), 1), color);
    const double shaded = table->view.type->shading ? cells * cell_number(table->view.type->shading(table, row)) : 0;
    for (int x = shaded >= 0.5 ? (int)lround(cells - shaded) : grid->bar_width; x < MIN(cells, grid->bar_width); x++)
        canvas_symbol(line.canvas, line.x + x, line.y, SYMBOL_LIGHT, color);
}

static void draw_row(struct table_names *names, struct pen line, size_t position, bool is_lit)
{
    const struct grid *grid = names->grid;
    const struct frame *frame = grid->frame;
    const struct table *table = grid->pane->table;
    const struct table_row row = table_row(table, position);
    const struct style color = row_color(frame, grid->looks, &row);
    for (size_t column = 0; column < grid->layout->column_count; column++) {
        if (grid->widths[column] == 0)
            continue;
        const struct column *definition = &grid->layout->columns[column];
        const struct cell cell = cell_to_read(table, &row, column);
        struct pen field = pen_take(&line, grid->widths[column], grid->gap);
        const bool is_colored = !is_lit && definition->traits & COLUMN_COLORED;
        if (grid->pane->folding.all && column == grid->name_column) {
            draw_fold(grid, &field, &row, is_lit ? PLAIN : frame->styles[ROLE_FAINT]);
            draw_name(names, field, column, cell, PLAIN);
        } else if (definition->traits & COLUMN_CHANGE_PCT && table_cell(table, &row, column + 1).text) {
            /* The next column's "new" or "removed" says it better. */
            pen_write_right(&field, table_cell(table, &row, column + 1).text,
                            is_lit ? PLAIN : frame->styles[ROLE_WARNING]);
        } else if (cell.kind == CELL_ABSENT && definition->traits & COLUMN_REMARK) {
            continue;
        } else if (definition->quantity == QUANTITY_REAL && cell.kind == CELL_TEXT &&
                   grid->pane->view.type->group == GROUP_MAIN) {
            pen_write_right(&field, cell.text, is_lit ? PLAIN : frame->styles[ROLE_HEADING]);
        } else if (definition->quantity == QUANTITY_TEXT || cell.kind == CELL_TEXT) {
            draw_name(names, field, column, cell, is_colored ? color : PLAIN);
        } else {
            draw_number(grid, field, definition, cell, is_lit);
        }
    }
    if (grid->bar_width > 0)
        draw_bar(grid, line, &row, color);
}

static void draw_rows(const struct grid *grid, struct rect area, bool has_focus)
{
    const struct frame *frame = grid->frame;
    const struct pane *pane = grid->pane;
    const struct model *model = &frame->app->model;
    const struct view_type *child = pane->view.type->child;
    const struct view_type *focus = view_types[model->focus];
    /* In a pane without focus, the row has a pointer if the next pane lists its contents, and a tint if the user moved
     * to it. */
    const bool feeds_next = child && !model->panes[view_kind_of(child)].lists_all;
    const bool is_on_path = feeds_next && (focus == child || focus == child->child);
    struct table_names names = {.grid = grid};
    for (int line = 0; line < area.height && pane->top + (size_t)line < pane_row_count(pane); line++) {
        const size_t position = pane->top + (size_t)line;
        struct pen pen = pen_in(frame->canvas, area, line);
        const bool is_current = position == pane->cursor;
        if (is_current && (has_focus || is_on_path))
            canvas_tint(frame->canvas, (struct rect){pen.x, pen.y, area.width, 1},
                        frame->styles[has_focus ? ROLE_CURSOR : ROLE_RESTING_CURSOR]);
        if (is_current && !pane->folding.all && (has_focus || feeds_next))
            canvas_symbol(frame->canvas, pen.x, pen.y, SYMBOL_POINTER, has_focus ? PLAIN : frame->styles[ROLE_FAINT]);
        pen.x += GUTTER;
        pen.end--;
        draw_row(&names, pen, position, is_current && has_focus);
    }
}

/* `own` holds the view's own words, if it has any. */
static const char *reason_for_no_rows(const struct model *model, const struct pane *pane, struct text *own)
{
    if (!pane->table && pane->view.type == &findings_view && model->top.state != TOP_DONE)
        return model->top.state == TOP_FAILED ? model->top.job.err.message : "Looking for what to fix...";
    if (!pane->table && model->host.job.is_active)
        return "Reading launches and ranges...";
    if (!pane->table)
        return model->host.has_failed ? model->host.job.err.message : "Working...";
    const struct view_type *type = pane->view.type;
    table_explain(table_of_run(pane->table, 0), MEDIUM_SCREEN, own);
    if (own->length > 0)
        return string_trim(own->data);
    if (type->group == GROUP_COUNTERS || (type->group == GROUP_TRACE && model->selection->all.tally.calls > 0))
        return "Nothing here";
    if (model->runs->list[0].profile->is_summary && type != &categories_view && type != &kernels_view)
        return "A summary has only totals for each kernel";
    if (pane->view.scope.kind == SCOPE_NOTHING)
        return "No GPU work runs in idle time";
    return model->filter.values[FILTER_REGEX]
               ? "Nothing passes the filters; x clears them. Patterns match full names, which n shows."
               : "Nothing passes the filters; x clears them";
}

void draw_position(const struct frame *frame, struct rect box, struct rect rows, const struct pane *pane,
                   bool has_focus)
{
    const size_t count = pane_row_count(pane);
    if (count <= (size_t)rows.height || rows.height == 0)
        return;
    char note[2 * sizeof(struct number_text)];
    snprintf(note, sizeof note, "%s/%s", number_count((int64_t)pane->cursor + 1).text,
             number_count((int64_t)count).text);
    draw_box_note(frame, box, note);
    const size_t length = MAX((size_t)rows.height * (size_t)rows.height / count, 1);
    const size_t offset = pane->top * ((size_t)rows.height - length) / (count - (size_t)rows.height);
    for (size_t i = 0; i < length; i++)
        canvas_symbol(frame->canvas, box.x + box.width - 1, rows.y + (int)(offset + i), SYMBOL_THUMB,
                      has_focus ? PLAIN : frame->styles[ROLE_FAINT]);
}

void draw_table(const struct frame *frame, struct rect box, struct rect inside, enum view_kind kind)
{
    struct model *model = &frame->app->model;
    struct pane *pane = &model->panes[kind];
    const struct rect rows = {inside.x, inside.y + 1, inside.width, inside.height - 1};
    add_hotspot(frame, (struct hotspot){rows, HOTSPOT_ROWS, kind, 0});
    pane_fit(pane, (size_t)rows.height);
    if (pane_row_count(pane) == 0) {
        struct text words = {0};
        draw_wrapped(frame, rect_inset(inside, 1, 0), inside.height > 2, reason_for_no_rows(model, pane, &words),
                     frame->styles[ROLE_FAINT]);
        text_free(&words);
        return;
    }
    struct grid grid;
    grid_fit(&grid, frame, pane, inside.width - GUTTER - 1);
    draw_headings(&grid, pen_in(frame->canvas, rect_inset(inside, GUTTER, 0), 0));
    draw_rows(&grid, rows, model->focus == kind);
    draw_position(frame, box, rows, pane, model->focus == kind);
}

void draw_pane(const struct frame *frame, struct rect area, enum view_kind kind)
{
    const struct model *model = &frame->app->model;
    struct text title = {0};
    view_describe(&model->panes[kind].view, model->selected.selections[model->panes[kind].view.scope.run_index],
                  &title);
    if (kind == model->focus)
        describe_baseline(&model->panes[kind].view, model, &title);
    const struct rect inside =
        draw_box(frame, area, view_types[kind]->binding.key, text_string(&title), model->focus == kind);
    text_free(&title);
    add_hotspot(frame, (struct hotspot){area, HOTSPOT_PANE, kind, 0});
    draw_table(frame, area, inside, kind);
}
