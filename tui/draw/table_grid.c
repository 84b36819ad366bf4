#include "draw/table_grid.h"

#include <math.h>
#include <string.h>

#include "base/array.h"

enum {
    UNIT_WIDTH = 3,     /* " ms" */
    SAMPLED_ROWS = 200, /* measured beyond those in sight, where that is cheap */
    NAME_STUB = 4,      /* what is left of a name however narrow the pane */
    SHORTEST_NAME = 11,
    COMFORTABLE_NAME = 36, /* other columns give way until the name has this much */
    LEGIBLE_NAME = 22,     /* in a comparison, even the runs' own figures give way until it has this much */
    WIDEST_VALUE = 22,
    SHORTEST_TEXT = 12, /* of a trace's other long texts, which share the room with the name */
    SHORTEST_BAR = 5,
    LONGEST_BAR = 32,
    ROOMY_TABLE = 60, /* from here on, columns are two apart */
    ROOMY_COMPARISON = 90,
    ROOMY_DENSE_TABLE = 110,
    WIDEST_GAP = 4,
};

int grid_unit_width(const struct column *column, const struct format *format)
{
    if (format->unit != TIME_AUTO || !quantity_is_time(column->quantity))
        return 0;
    return column->quantity == QUANTITY_INSTANT ? UNIT_WIDTH - 1 : UNIT_WIDTH;
}

static int width_of_cell(const struct grid *grid, const struct column *column, struct cell cell)
{
    const struct format *format = &grid->frame->app->format;
    if (cell.kind == CELL_TEXT)
        return canvas_text_width(grid->frame->canvas, cell_shown_text(cell, format)) +
               (grid->pane->folding.all ? FOLD_WIDTH : 0);
    return (int)strlen(cell_shown(cell, column->quantity, format).digits.text) + grid_unit_width(column, format) +
           cell_is_rise(column, cell);
}

static void measure_rows(struct grid *grid, size_t first, size_t end)
{
    struct pane *pane = grid->pane;
    for (size_t position = first; position < MIN(end, pane_row_count(pane)); position++) {
        const struct table_row row = table_row(pane->table, position);
        const double share = table_bar(pane->table, &row);
        grid->full_bar = fmax(grid->full_bar, share);
        grid->has_bars |= share > 0;
        for (size_t column = 0; column < grid->layout->column_count; column++) {
            const struct column *definition = &grid->layout->columns[column];
            const struct cell cell = cell_to_read(pane->table, &row, column);
            if (cell.kind == CELL_ABSENT)
                continue;
            const int width = width_of_cell(grid, definition, cell);
            pane->widths[column] =
                MAX(pane->widths[column], definition->quantity == QUANTITY_REAL ? MIN(width, WIDEST_VALUE) : width);
        }
    }
}

static int natural_width(const struct grid *grid, size_t column)
{
    const struct column *definition = &grid->layout->columns[column];
    const int title = (int)strlen(definition->title) + (column == grid->pane->view.sort_column);
    /* A minimum width keeps the columns from jumping with each filter. */
    const int least =
        grid_unit_width(definition, &grid->frame->app->format) == UNIT_WIDTH ? (int)strlen("999.99 ms") : 0;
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
    if (grid->bar_width > 0 && worst_order <= grid->looks->bar_drop_order) {
        grid->bar_width = 0;
        return true;
    }
    /* A figure that several runs have is dropped for all of them. */
    const char *id = grid->layout->columns[worst].id;

    for (size_t column = 0; worst_order > 0 && column < grid->layout->column_count; column++) {
        if (columns_share_stem(grid->layout->columns[column].id, id) && column != grid->pane->view.sort_column)
            grid->widths[column] = 0;
    }
    return worst_order > 0;
}

static bool is_too_wide(const struct grid *grid, int room, int least_name)
{
    const int name = grid->widths[grid->name_column];
    return used_width(grid) - name + MIN(name, least_name) > room;
}

/* The change matters most, so the runs' own figures are dropped first, and then the percentage change. */
static void make_room_for_name(struct grid *grid, int room)
{
    static const enum compared_role roles[] = {COMPARED_FIGURE, COMPARED_DELTA_PCT, COMPARED_DELTA};
    const struct table *table = grid->pane->table;
    for (size_t i = 0; i < COUNT_OF(roles) && is_too_wide(grid, room, i == 0 ? LEGIBLE_NAME : SHORTEST_NAME); i++) {
        for (size_t column = 0; column < grid->layout->column_count; column++) {
            if (comparison_role(table->comparison, column) == roles[i] && column != grid->name_column &&
                column != grid->pane->view.sort_column)
                grid->widths[column] = 0;
        }
    }
}

/* A counter's change is shown only as a share, which says little without the values. So the unit gives way first, and
 * the name may be shorter than elsewhere. False if even then the values do not fit. */
static bool make_room_for_values(struct grid *grid, int room)
{
    for (size_t column = 0; column < grid->layout->column_count && is_too_wide(grid, room, LEGIBLE_NAME); column++) {
        if (grid->layout->columns[column].traits & COLUMN_LABEL && column != grid->name_column &&
            column != grid->pane->view.sort_column)
            grid->widths[column] = 0;
    }
    return !is_too_wide(grid, room, SHORTEST_NAME);
}

static bool is_long_text(const struct grid *grid, size_t column)
{
    const struct column *definition = &grid->layout->columns[column];
    return (grid->pane->view.type->group == GROUP_TRACE || grid->looks->text_width) &&
           definition->quantity == QUANTITY_TEXT && grid->widths[column] >= SHORTEST_TEXT;
}

static int starting_width(const struct grid *grid, size_t column)
{
    const int own =
        grid->looks->text_width ? grid->looks->text_width(grid->pane->table, &grid->layout->columns[column]) : 0;
    return own > 0 ? own : SHORTEST_TEXT + 4;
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

static bool is_dense(const struct grid *grid, int room)
{
    return grid->looks->is_dense && grid->looks->is_dense(grid->pane->table) && room < ROOMY_DENSE_TABLE;
}

/* The width that the name may reserve while the other columns are chosen. */
static int claim_of_name(const struct grid *grid, int room)
{
    const bool wants_room = grid->frame->app->format.full_names || grid->looks->name_width == NAME_WIDE;
    const int share = room *
                      (is_dense(grid, room) && !wants_room      ? 1
                       : grid->looks->name_width == NAME_NARROW ? 2
                                                                : 3) /
                      5;
    return MAX(SHORTEST_NAME, wants_room ? share : MIN(share, COMFORTABLE_NAME));
}

static void drop_columns(struct grid *grid, int room)
{
    const struct view_layout *layout = grid->layout;
    const size_t sorted = grid->pane->view.sort_column;
    while (used_width(grid) > room && drop_one(grid))
        continue;
    const bool keeps_values = grid->pane->view.type->group == GROUP_COUNTERS && grid->looks->name_width == NAME_WIDE;
    if (grid->pane->table->comparison && !(keeps_values && make_room_for_values(grid, room)))
        make_room_for_name(grid, room);
    /* In a pane too narrow even for that, the sorted column takes the place of the other figures. */
    for (size_t column = layout->column_count; column-- > 0 && is_too_wide(grid, room, SHORTEST_NAME);) {
        if (column != grid->name_column && column != sorted && sorted != layout_column_with(layout, COLUMN_SORTS))
            grid->widths[column] = 0;
    }
}

/* What is left goes to the name until it is whole, then to the bar, then to the name again. */
static void hand_out_rest(struct grid *grid, int room, int whole_name)
{
    int *name = &grid->widths[grid->name_column];
    if (*name > 0)
        *name = MAX(MIN(*name + room - used_width(grid), whole_name), MIN(*name, NAME_STUB));
    if (grid->bar_width > 0)
        grid->bar_width = MIN(grid->bar_width + room - used_width(grid), LONGEST_BAR);
    if (*name > 0 && grid->looks->name_width != NAME_NO_WIDER_THAN_ITS_TEXT) {
        *name += MAX(room - used_width(grid), 0);
        return;
    }
    while (grid->gap < WIDEST_GAP && used_width(grid) + (int)grid->layout->column_count <= room)
        grid->gap++;
}

void grid_fit(struct grid *grid, const struct frame *frame, struct pane *pane, int room)
{
    const struct view_looks *looks = &pane->view.type->looks;
    const struct view_layout *layout = pane->table->layout;
    *grid =
        (struct grid){frame, pane, layout, looks, pane->table->name_column, .full_bar = looks->bar_is_absolute ? 1 : 0};
    if (!looks->has_slow_rows)
        measure_rows(grid, 0, SAMPLED_ROWS);
    measure_rows(grid, pane->top, pane->top + pane->page_rows);
    pane->is_measured = true;

    for (size_t column = 0; column < layout->column_count; column++) {
        const bool is_shown = pane_column_says_something(pane, column) || column == pane->view.sort_column;
        grid->widths[column] = is_shown ? natural_width(grid, column) : 0;
    }
    const int whole_name = grid->widths[grid->name_column];
    grid->widths[grid->name_column] = MIN(whole_name, claim_of_name(grid, room));
    const bool shares_room = shorten_texts(grid);
    grid->bar_width = grid->has_bars ? SHORTEST_BAR : 0;
    grid->gap = room >= (pane->table->comparison ? ROOMY_COMPARISON : ROOMY_TABLE) && !is_dense(grid, room) ? 2 : 1;
    drop_columns(grid, room);
    if (shares_room)
        grow_texts(grid, room);
    hand_out_rest(grid, room, whole_name);
}
