#include "state/pane.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"

/* An open row leaves its heat to the rows in it. */
static int64_t heat_at(const struct pane *pane, size_t position)
{
    const struct table *table = pane->table;
    const struct table_row row = table_row(table, position);
    return table->comparison || folding_state(&pane->folding, table, &row) == FOLD_OPEN
               ? 0
               : table->view.type->heat(table, &row);
}

/* Of equally hot rows, the upper one counts as the hotter. */
static int compare_heat(const struct pane *pane, size_t a, size_t b)
{
    return heat_at(pane, a) != heat_at(pane, b) ? COMPARE(heat_at(pane, a), heat_at(pane, b)) : COMPARE(b, a);
}

size_t pane_next_hot(const struct pane *pane, size_t from, int step)
{
    const size_t count = pane_row_count(pane);
    const bool starts = from >= count || heat_at(pane, from) == 0;
    size_t best = count;
    step = starts ? 1 : step;
    for (size_t position = 0; position < count; position++) {
        if (heat_at(pane, position) > 0 && (starts || compare_heat(pane, from, position) == step) &&
            (best == count || compare_heat(pane, position, best) == step))
            best = position;
    }
    return best;
}

static bool has_cell(const struct table *table, const struct table_row *row, const char *wanted, size_t length)
{
    bool has = false;
    for (size_t column = 0; !has && column < table->layout->column_count; column++) {
        const struct cell cell = table_cell(table, row, column);
        const bool is_id = cell.kind == CELL_INTEGER && table->layout->columns[column].quantity == QUANTITY_ID;
        const struct number_text id = number_scaled(is_id ? cell.integer : 0, 0, 0);
        const char *const texts[] = {cell.text, cell.brief, is_id ? id.text : NULL};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            has |= texts[i] && strncmp(texts[i], wanted, length) == 0 && !texts[i][length];
    }
    return has;
}

static size_t find_sought(const struct pane *pane)
{
    enum { MOST_SEARCHED_ROWS = 20000 };
    for (size_t position = 0; *pane->sought && position < MIN(pane_row_count(pane), MOST_SEARCHED_ROWS); position++) {
        const struct table_row row = table_row(pane->table, position);
        const char *cell = pane->sought;
        while (*cell && has_cell(pane->table, &row, cell, strcspn(cell, "\n")))
            cell += strcspn(cell, "\n") + (strchr(cell, '\n') != NULL);
        if (!*cell)
            return position;
    }
    return SIZE_MAX;
}

static void find_cursor(struct pane *pane)
{
    pane_forget_widths(pane);
    size_t position = pane->table && pane->is_pinned
                          ? table_find_of_run(pane->table, pane->pinned_run_index, pane->pinned_index)
                          : find_sought(pane);
    if (position >= pane_row_count(pane) && pane->table && pane->table->view.type->heat)
        position = pane_next_hot(pane, SIZE_MAX, 1);
    pane->cursor = position < pane_row_count(pane) ? position : 0;
}

void pane_show(struct pane *pane, struct table *table)
{
    table_free(pane->table);
    pane->table = table;
    folding_adopt(&pane->folding, table);
    find_cursor(pane);
}

void pane_free(struct pane *pane)
{
    pane_show(pane, NULL);
    folding_free(&pane->folding);
}

void pane_pin(struct pane *pane, uint32_t run_index, uint32_t index)
{
    pane->is_pinned = true;
    pane->pinned_run_index = run_index;
    pane->pinned_index = index;
    find_cursor(pane);
}

void pane_seek(struct pane *pane, const char *cells)
{
    pane->is_pinned = false;
    snprintf(pane->sought, sizeof pane->sought, "%s", cells ? cells : "");
    find_cursor(pane);
}

bool pane_fold(struct pane *pane, bool opens)
{
    struct table_row row;
    if (!pane_current_row(pane, &row) ||
        folding_state(&pane->folding, pane->table, &row) != (opens ? FOLD_CLOSED : FOLD_OPEN))
        return false;
    folding_set(&pane->folding, pane->table, row.index, opens);
    pane_pin(pane, 0, row.index);
    return true;
}

size_t pane_row_count(const struct pane *pane)
{
    return pane->table ? pane->table->row_count : 0;
}

bool pane_current_row(const struct pane *pane, struct table_row *row)
{
    if (pane_row_count(pane) == 0)
        return false;
    *row = table_row(pane->table, pane->cursor);
    return true;
}

void pane_move_to(struct pane *pane, size_t position)
{
    if (pane_row_count(pane) == 0)
        return;
    pane->cursor = MIN(position, pane->table->row_count - 1);
    pane->is_pinned = true;
    const struct table_row row = table_row(pane->table, pane->cursor);
    pane->pinned_index = row.index;
    pane->pinned_run_index = row.run_index;
}

void pane_move_by(struct pane *pane, long rows)
{
    pane_move_to(pane, (size_t)MAX((long)pane->cursor + rows, 0));
}

void pane_fit(struct pane *pane, size_t rows)
{
    const size_t count = pane_row_count(pane);
    pane->page_rows = rows = MAX(rows, 1);
    pane->top = MIN(pane->top, MIN(pane->cursor, count > rows ? count - rows : 0));
    if (pane->cursor >= pane->top + rows)
        pane->top = pane->cursor + 1 - rows;
}

void pane_forget_widths(struct pane *pane)
{
    memset(pane->widths, 0, sizeof pane->widths);
    pane->is_measured = false;
}

bool pane_column_says_something(const struct pane *pane, size_t column)
{
    const unsigned traits = pane->table->layout->columns[column].traits;
    /* A compared row's status is drawn in the column of its percentage change. */
    if (table_hides_column(pane->table, column, MEDIUM_SCREEN) || traits & COLUMN_STATUS)
        return false;
    return pane->widths[column] > 0 || column == pane->table->name_column || traits & COLUMN_CHANGE_PCT ||
           !pane->is_measured;
}
