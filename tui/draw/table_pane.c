/* The one scrolling table under every list. Only the rows in sight are formatted. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "draw/draw.h"

enum {
    GUTTER = 1,         /* for the cursor's pointer */
    UNIT_WIDTH = 3,     /* " ms" */
    SAMPLED_ROWS = 200, /* measured beyond those in sight, where that is cheap */
    SHORTEST_NAME = 11,
    COMFORTABLE_NAME = 36, /* other columns give way until the name has this much */
    LEGIBLE_NAME = 22,     /* in a comparison, even the runs' own figures give way until it has this much */
    WIDEST_VALUE = 22,
    SHORTEST_TEXT = 12, /* of a trace's other long texts, which share the room with the name */
    FOLD_WIDTH = 2,
    SHORTEST_BAR = 5,
    LONGEST_BAR = 32,
};

/* Columns with a drop_order above this give way to the bar. */
static const int bar_drop_orders[VIEW_KIND_COUNT] = {
    [VIEW_CATEGORIES] = 2, [VIEW_KERNELS] = 4, [VIEW_DISPATCHES] = 12, [VIEW_GPUS] = 4,  [VIEW_RANGES] = 2,
    [VIEW_OPERATORS] = 3,  [VIEW_STEPS] = 4,   [VIEW_GAPS] = 4,        [VIEW_RANKS] = 4, [VIEW_COLLECTIVES] = 4};

struct grid {
    const struct frame *frame;
    struct pane *pane;
    const struct view_layout *layout;
    int widths[MAX_COLUMNS]; /* 0 for a hidden column */
    int bar_width;
    int gap;
    bool has_bars;
    double full_bar; /* the share that fills it */
};

static int unit_width(const struct column *column, const struct format *format)
{
    if (format->unit != TIME_AUTO || !quantity_is_time(column->quantity))
        return 0;
    return column->quantity == QUANTITY_INSTANT ? UNIT_WIDTH - 1 : UNIT_WIDTH;
}

static void measure_rows(struct grid *grid, size_t first, size_t end)
{
    const struct format *format = &grid->frame->app->format;
    struct pane *pane = grid->pane;
    for (size_t position = first; position < MIN(end, pane_row_count(pane)); position++) {
        const struct table_row row = table_row(pane->table, position);
        const double share = table_bar(pane->table, &row);
        grid->full_bar = fmax(grid->full_bar, share);
        grid->has_bars |= share > 0;
        for (size_t column = 0; column < grid->layout->column_count; column++) {
            const struct column *definition = &grid->layout->columns[column];
            const struct cell cell = table_cell(pane->table, &row, column);
            if (cell.kind == CELL_ABSENT)
                continue;
            const int width = cell.kind == CELL_TEXT
                                  ? canvas_text_width(grid->frame->canvas, cell_shown_text(cell, format)) +
                                        (pane->folding.all ? FOLD_WIDTH : 0)
                                  : (int)strlen(cell_shown(cell, definition->quantity, format).digits.text) +
                                        unit_width(definition, format) + cell_is_rise(definition, cell);
            pane->widths[column] =
                MAX(pane->widths[column], definition->quantity == QUANTITY_REAL ? MIN(width, WIDEST_VALUE) : width);
        }
    }
}

static int natural_width(const struct grid *grid, size_t column)
{
    const struct column *definition = &grid->layout->columns[column];
    const int title = (int)strlen(definition->title) + (column == grid->pane->view.sort_column);
    /* As wide as "999.99 ms", so that the columns do not jump with each filter. */
    const int least = unit_width(definition, &grid->frame->app->format) == UNIT_WIDTH ? 9 : 0;
    return MAX(MAX(title, least), grid->pane->widths[column]);
}

static int used_width(const struct grid *grid)
{
    int used = grid->bar_width > 0 ? grid->bar_width + grid->gap : 0;
    for (size_t column = 0; column < grid->layout->column_count; column++)
        used += grid->widths[column] > 0 ? grid->widths[column] + grid->gap : 0;
    return used - grid->gap;
}

/* False when only what must stay is left. */
static bool drop_one(struct grid *grid)
{
    int worst_order = 0;
    size_t worst = 0;
    for (size_t column = 0; column < grid->layout->column_count; column++) {
        const int order = grid->layout->columns[column].drop_order;
        if (grid->widths[column] > 0 && order > worst_order && column != grid->pane->view.sort_column) {
            worst_order = order;
            worst = column;
        }
    }
    if (grid->bar_width > 0 && worst_order <= bar_drop_orders[grid->pane->view.kind]) {
        grid->bar_width = 0;
        return true;
    }
    /* A figure of several runs goes for them all. */
    const char *id = grid->layout->columns[worst].id;

    for (size_t column = 0; worst_order > 0 && column < grid->layout->column_count; column++) {
        if (columns_share_stem(grid->layout->columns[column].id, id) && column != grid->pane->view.sort_column)
            grid->widths[column] = 0;
    }
    return worst_order > 0;
}

static bool is_too_wide(const struct grid *grid, int room, int least_name)
{
    const int name = grid->widths[grid->layout->name_column];
    return used_width(grid) - name + MIN(name, least_name) > room;
}

/* A change says more than the figures that it is between, so those go first, and then its share. */
static void make_room_for_name(struct grid *grid, int room)
{
    static const enum compared_role roles[] = {COMPARED_FIGURE, COMPARED_DELTA_PCT, COMPARED_DELTA};
    const struct table *table = grid->pane->table;
    for (size_t i = 0; i < COUNT_OF(roles) && is_too_wide(grid, room, i == 0 ? LEGIBLE_NAME : SHORTEST_NAME); i++) {
        for (size_t column = 0; column < grid->layout->column_count; column++) {
            if (comparison_role(table->comparison, column) == roles[i] && column != grid->layout->name_column &&
                column != grid->pane->view.sort_column)
                grid->widths[column] = 0;
        }
    }
}

static bool is_long_text(const struct grid *grid, size_t column)
{
    const struct column *definition = &grid->layout->columns[column];
    return view_is_of_trace(grid->pane->view.kind) && definition->quantity == QUANTITY_TEXT &&
           grid->widths[column] >= SHORTEST_TEXT;
}

static int starting_width(const struct grid *grid, size_t column)
{
    const enum view_kind kind = grid->pane->view.kind;
    if (!grid->pane->table->comparison)
        return kind == VIEW_OPERATORS ? 2 * SHORTEST_TEXT : SHORTEST_TEXT + 4;
    if (kind != VIEW_GAPS)
        return SHORTEST_TEXT + 4;
    /* Two runs' kernels and causes just fit 80 columns so, with the commonest cause whole. */
    return string_starts_with(grid->layout->columns[column].id, "cause") ? (int)strlen(gap_cause_name(GAP_LATE_LAUNCH))
                                                                         : SHORTEST_TEXT;
}

/* Several long texts start short, and grow evenly once the columns are chosen. */
static bool shorten_texts(struct grid *grid)
{
    size_t count = 0;
    for (size_t column = 0; column < grid->layout->column_count; column++)
        count += is_long_text(grid, column);
    for (size_t column = 0; count > 1 && column < grid->layout->column_count; column++) {
        if (is_long_text(grid, column))
            grid->widths[column] = MIN(grid->widths[column], starting_width(grid, column));
    }
    return count > 1;
}

static void grow_texts(struct grid *grid, int room)
{
    int left = room - used_width(grid);
    for (int before = 0; left > 0 && left != before;) {
        before = left;
        for (size_t column = 0; left > 0 && column < grid->layout->column_count; column++) {
            const bool grows = is_long_text(grid, column) && grid->widths[column] < natural_width(grid, column);
            grid->widths[column] += grows;
            left -= grows;
        }
    }
}

static void fit_columns(struct grid *grid, int room)
{
    const struct view_layout *layout = grid->layout;
    for (size_t column = 0; column < layout->column_count; column++) {
        const bool is_shown = pane_column_says_something(grid->pane, column) || column == grid->pane->view.sort_column;
        grid->widths[column] = is_shown ? natural_width(grid, column) : 0;
    }
    int *name = &grid->widths[layout->name_column];
    const int whole_name = *name;
    const bool wants_room = grid->frame->app->format.full_names || grid->pane->view.kind == VIEW_COUNTERS ||
                            grid->pane->view.kind == VIEW_RANGES;
    *name = MIN(whole_name, MAX(SHORTEST_NAME, MIN(room * (grid->pane->view.kind == VIEW_DISPATCHES ? 2 : 3) / 5,
                                                   wants_room ? room : COMFORTABLE_NAME)));
    const bool shares_room = shorten_texts(grid);
    grid->bar_width = grid->has_bars ? SHORTEST_BAR : 0;
    grid->gap = room >= (grid->pane->table->comparison ? 90 : 60) ? 2 : 1;
    while (used_width(grid) > room && drop_one(grid))
        continue;
    if (grid->pane->table->comparison)
        make_room_for_name(grid, room);
    /* In a pane too narrow even for that, the sorted column takes the place of the other figures. */
    for (size_t column = layout->column_count; column-- > 0 && is_too_wide(grid, room, SHORTEST_NAME);) {
        if (column != layout->name_column && column != grid->pane->view.sort_column &&
            grid->pane->view.sort_column != layout->default_sort)
            grid->widths[column] = 0;
    }

    if (shares_room)
        grow_texts(grid, room);
    /* What is left goes to the name until it is whole, then to the bar, then to the name again. */
    if (*name > 0)
        *name = MAX(MIN(*name + room - used_width(grid), whole_name), MIN(*name, 4));
    if (grid->bar_width > 0)
        grid->bar_width = MIN(grid->bar_width + room - used_width(grid), LONGEST_BAR);
    /* A step has a note in place of a name, which would only push the runs apart. */
    if (*name > 0 && grid->pane->view.kind != VIEW_STEPS)
        *name += MAX(room - used_width(grid), 0);
    else
        while (grid->gap < 4 && used_width(grid) + (int)layout->column_count <= room)
            grid->gap++;
}

/* A pen for the next column of the line, which it moves past. */
static struct pen next_field(const struct grid *grid, struct pen *line, int width)
{
    const struct pen field = {line->canvas, line->x, line->y, MIN(line->x + width, line->end)};
    line->x += width + grid->gap;
    return field;
}

static void draw_headings(const struct grid *grid, struct pen line)
{
    const struct frame *frame = grid->frame;
    const struct view *view = &grid->pane->view;
    for (size_t column = 0; column < grid->layout->column_count; column++) {
        if (grid->widths[column] == 0)
            continue;
        const struct column *definition = &grid->layout->columns[column];
        struct pen field = next_field(grid, &line, grid->widths[column]);
        add_hotspot(frame, (struct hotspot){
                               {field.x, field.y, pen_room(&field), 1}, HOTSPOT_HEADING, view->kind, (uint32_t)column});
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
    const struct shown_number number = cell_shown(cell, column->quantity, format);
    const int unit_room = unit_width(column, format);
    /* A number that is cut would be a wrong number, and a blank would pass for missing data. */
    if ((int)strlen(number.digits.text) + unit_room + cell_is_rise(column, cell) > pen_room(&field)) {
        pen_write_right(&field, pen_room(&field) > 1 ? "##" : "#", faint);
        return;
    }
    struct pen unit = {field.canvas, field.end - unit_room + 1, field.y, field.end};
    pen_write(&unit, number.unit, faint);
    field.end -= unit_room;
    struct style style = column->quantity == QUANTITY_ID || cell.kind == CELL_ABSENT ? faint : PLAIN;
    /* Only of a time is it known that less is better. */
    if (column_is_change(column) && (cell.integer != 0 || cell.real != 0) &&
        !view_is_of_counters(grid->pane->view.kind) && !is_lit)
        style = grid->frame->styles[cell_is_rise(column, cell) ? ROLE_RISE : ROLE_FALL];
    pen_write_right(&field, number.digits.text, style);
    if (cell_is_rise(column, cell) && number.digits.text[0] != '<')
        pen_write_right(&field, "+", style);
}

/* A short name that is still too long keeps its arguments, which tell it from its neighbours, at the cost of its title.
 */
static void draw_name(struct pen field, const char *name, bool is_short, struct style style)
{
    char title[64];
    const size_t length = strcspn(name, "<");
    if (!is_short || !name[length] || length >= sizeof title) {
        pen_write_elided(&field, name, style);
        return;
    }
    snprintf(title, sizeof title, "%.*s", (int)length, name);
    const int room = pen_room(&field);
    const int least = strcmp(title, "elementwise") == 0 ? 5 : room * 2 / 3;
    struct pen head = field;
    head.end = field.x + MIN(room, MAX(room - canvas_text_width(field.canvas, name + length), least));
    pen_write(&head, title, style);
    field.x = head.x;
    pen_write(&field, name + length, style);
}

/* Moves the pen past the indent and the mark that says whether the row is open. */
static void draw_fold(const struct grid *grid, struct pen *field, const struct table_row *row, struct style style)
{
    const enum fold fold = folding_state(&grid->pane->folding, grid->pane->table, row);
    field->x += MIN(FOLD_WIDTH * (int)folding_depth(grid->pane->table, row), pen_room(field) / 2);
    if (fold != FOLD_NONE && pen_room(field) > 0)
        canvas_symbol(field->canvas, field->x, field->y, fold == FOLD_OPEN ? SYMBOL_DESCENDING : SYMBOL_POINTER, style);
    field->x = MIN(field->x + FOLD_WIDTH, field->end);
}

static struct style row_color(const struct frame *frame, enum view_kind kind, const struct table_row *row)
{
    if (kind == VIEW_GPUS || kind == VIEW_STEPS || kind == VIEW_RANKS || kind == VIEW_GAPS)
        return (struct style){.foreground = frame->styles[ROLE_FOCUS].foreground};
    return category_style(frame, row->index == IDLE_ROW ? IDLE_ROW : row->category);
}

static void draw_row(const struct grid *grid, struct pen line, size_t position, bool is_lit)
{
    const struct frame *frame = grid->frame;
    const struct table *table = grid->pane->table;
    const struct table_row row = table_row(table, position);
    const struct style color = row_color(frame, table->view.kind, &row);
    for (size_t column = 0; column < grid->layout->column_count; column++) {
        if (grid->widths[column] == 0)
            continue;
        const struct column *definition = &grid->layout->columns[column];
        const struct cell cell = table_cell(table, &row, column);
        struct pen field = next_field(grid, &line, grid->widths[column]);
        const bool is_colored = !is_lit && strcmp(definition->id, "category") == 0;
        if (grid->pane->folding.all && column == grid->layout->name_column) {
            draw_fold(grid, &field, &row, is_lit ? PLAIN : frame->styles[ROLE_FAINT]);
            const char *label = cell_shown_text(cell, &frame->app->format);
            pen_write_elided(&field, label + strspn(label, " "), PLAIN);
        } else if (column_is_share_of_change(definition) && table_cell(table, &row, column + 1).text) {
            /* The next column's "new" or "removed" says it better. */
            pen_write_right(&field, table_cell(table, &row, column + 1).text,
                            is_lit ? PLAIN : frame->styles[ROLE_WARNING]);
        } else if (cell.kind == CELL_ABSENT && strcmp(definition->id, "note") == 0) {
            continue;
        } else if (definition->quantity == QUANTITY_TEXT || cell.kind == CELL_TEXT) {
            draw_name(field, cell_shown_text(cell, &frame->app->format), !frame->app->format.full_names,
                      is_colored ? color : PLAIN);
        } else {
            draw_number(grid, field, definition, cell, is_lit);
        }
    }
    const double share = table_bar(table, &row);
    if (grid->bar_width > 0 && share > 0)
        canvas_bar(frame->canvas, line.x, line.y, MAX((int)lround(share / grid->full_bar * grid->bar_width * 8), 1),
                   color);
}

static void draw_rows(const struct grid *grid, struct rect area, bool has_focus)
{
    const struct frame *frame = grid->frame;
    const struct pane *pane = grid->pane;
    /* Of the panes without focus, only those that the cursor came through keep their row marked. */
    const enum view_kind focus = frame->app->model.focus;
    const bool is_on_path =
        pane->view.kind < focus && focus < VIEW_GPUS && !frame->app->model.panes[pane->view.kind + 1].lists_all;
    for (int line = 0; line < area.height && pane->top + (size_t)line < pane_row_count(pane); line++) {
        const size_t position = pane->top + (size_t)line;
        struct pen pen = pen_in(frame->canvas, area, line);
        const bool is_current = position == pane->cursor;
        if (is_current && (has_focus || is_on_path))
            canvas_tint(frame->canvas, (struct rect){pen.x, pen.y, area.width, 1},
                        frame->styles[has_focus ? ROLE_CURSOR : ROLE_RESTING_CURSOR]);
        if (is_current && !pane->folding.all &&
            (has_focus ||
             (pane->view.kind < VIEW_DISPATCHES && !frame->app->model.panes[pane->view.kind + 1].lists_all)))
            canvas_symbol(frame->canvas, pen.x, pen.y, SYMBOL_POINTER, has_focus ? PLAIN : frame->styles[ROLE_FAINT]);
        pen.x += GUTTER;
        pen.end--;
        draw_row(grid, pen, position, is_current && has_focus);
    }
}

static const char *reason_for_no_rows(const struct model *model, const struct pane *pane)
{
    if (!pane->table)
        return model->origins.job.is_active ? "Reading launches and ranges..."
               : model->origins.has_failed  ? model->origins.job.err.message
                                            : "Working...";
    if ((view_is_of_trace(pane->view.kind) && model->selection->all.tally.calls > 0) ||
        pane->view.kind == VIEW_METRICS || pane->view.kind == VIEW_ROOFLINE)
        return "Nothing here";
    if (pane->view.kind > VIEW_ROOFLINE)
        return pane->view.kind == VIEW_SAMPLES ? "No PC samples here" : "The profile says nothing of the system";
    if (pane->view.kind == VIEW_COUNTERS)
        return *pane->view.search ? "No counter matches" : "No counters here";
    if (model->workload->profile->is_summary && pane->view.kind >= VIEW_DISPATCHES)
        return "A summary has only totals for each kernel";
    if (pane->view.scope.kind == SCOPE_NOTHING)
        return "No GPU work runs in idle time";
    return model->filter.values[FILTER_REGEX]
               ? "Nothing passes the filters; x clears them. Patterns match full names, which n shows."
               : "Nothing passes the filters; x clears them";
}

static void draw_position(const struct frame *frame, struct rect box, struct rect rows, const struct pane *pane,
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
        draw_wrapped(frame, rect_inset(inside, 1, 0), inside.height > 2, reason_for_no_rows(model, pane),
                     frame->styles[ROLE_FAINT]);
        return;
    }
    struct grid grid = {.frame = frame,
                        .pane = pane,
                        .layout = pane->table->layout,
                        .full_bar = kind >= VIEW_DISPATCHES && !view_is_of_trace(kind)};
    if (kind != VIEW_DISPATCHES)
        measure_rows(&grid, 0, SAMPLED_ROWS);
    measure_rows(&grid, pane->top, pane->top + pane->page_rows);
    pane->is_measured = true;
    fit_columns(&grid, inside.width - GUTTER - 1);
    draw_headings(&grid, pen_in(frame->canvas, rect_inset(inside, GUTTER, 0), 0));
    draw_rows(&grid, rows, model->focus == kind);
    draw_position(frame, box, rows, pane, model->focus == kind);
}

void draw_pane(const struct frame *frame, struct rect area, enum view_kind kind)
{
    const struct model *model = &frame->app->model;
    struct text title = {0};
    view_describe(&model->panes[kind].view, model->sides.selections[model->panes[kind].view.scope.side], &title);
    const struct rect inside = draw_box(frame, area, (char)('1' + kind), text_string(&title), model->focus == kind);
    text_free(&title);
    add_hotspot(frame, (struct hotspot){area, HOTSPOT_PANE, kind, 0});
    draw_table(frame, area, inside, kind);
}
