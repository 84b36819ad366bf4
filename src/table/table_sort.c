/* Sorts a table by one column: each row gets a key, once, and the keys are sorted. */
#include <stdlib.h>

#include "base/radix.h"
#include "table/comparison.h"
#include "table/spellings.h"

enum { ROWS_PER_CANCEL_CHECK = 1 << 14 };

#define ABSENT_KEY UINT64_MAX /* last, in either direction */

static bool start_in_own_order(struct table *table, struct error *err)
{
    table->order = array_new_bulk(table->row_count, sizeof *table->order);
    for (size_t position = 0; table->order && position < table->row_count; position++)
        table->order[position] = (uint32_t)position;
    return table->order || error_no_memory(err);
}

static struct cell cell_to_sort(const struct table *table, size_t position)
{
    const size_t column = table->view.sort_column;
    const struct table_row row = table_row(table, position);
    return table->comparison ? comparison_sort_cell(table->comparison, row.match, column)
                             : table_cell(table, &row, column);
}

/* Turns keys that are ids among `spellings` into the places of those in their order. */
static bool rank_spellings(const struct interner *spellings, uint64_t flip, uint64_t *keys, size_t count)
{
    uint32_t *sorted = interner_sorted(spellings);
    uint32_t *ranks = array_new(spellings->count, sizeof *ranks);
    const bool ok = sorted && ranks;
    /* From 1, since 0 flipped is ABSENT_KEY. */
    for (uint32_t place = 0; ok && place < spellings->count; place++)
        ranks[sorted[place]] = place + 1;
    for (size_t i = 0; ok && i < count; i++) {
        if (keys[i] != ABSENT_KEY)
            keys[i] = ranks[keys[i]] ^ flip;
    }
    free(sorted);
    free(ranks);
    return ok;
}

/* If one cell of a column sorts by its spelling, all do that are not absent. */
static bool make_keys(const struct table *table, const struct progress *progress, uint64_t *keys, struct error *err)
{
    const struct column *column = &table->layout->columns[table->view.sort_column];
    const bool is_amount = column_sorts_descending(column);
    const uint64_t flip = is_amount != table->view.reversed ? UINT64_MAX : 0;
    /* Integers and ratios have keys of different kinds. */
    const bool may_mix = is_amount && (table->view.per_step || column->traits & COLUMN_AVERAGE);
    struct spellings spellings = {0};
    bool ok = true;
    for (size_t position = 0; ok && position < table->row_count; position++) {
        const struct cell cell = cell_to_sort(table, position);
        if (cell.kind == CELL_ABSENT) {
            keys[position] = ABSENT_KEY;
        } else if (cell.kind == CELL_TEXT && cell.integer == RANK_BY_SPELLING) {
            uint32_t id = 0;
            ok = spellings_add(&spellings, cell.text, &id) || error_no_memory(err);
            keys[position] = id;
        } else {
            keys[position] =
                cell_sort_key(may_mix && cell.kind == CELL_INTEGER ? cell_ratio(cell.integer, 1) : cell) ^ flip;
        }
        if (position % ROWS_PER_CANCEL_CHECK == 0 && progress_cancelled(progress))
            ok = error_cancelled(err);
    }
    if (ok && spellings.texts.count > 0)
        ok = rank_spellings(&spellings.texts, flip, keys, table->row_count) || error_no_memory(err);
    interner_free(&spellings.texts);
    return ok;
}

/* Rows start in name order, and the sort is stable, so names break ties. */
bool table_sort(struct table *table, const struct progress *progress, struct error *err)
{
    if (table->view.sort_column == OWN_ORDER)
        return true;
    if (!table->order && !start_in_own_order(table, err))
        return false;
    uint64_t *keys = array_new_bulk(table->row_count, sizeof *keys);
    const bool ok = (keys || error_no_memory(err)) && make_keys(table, progress, keys, err) &&
                    radix_sort(keys, table->order, table->row_count, progress, err);
    free(keys);
    return ok;
}

bool table_arrange_as_tree(struct table *table, struct error *err)
{
    struct tree_node (*const node)(const struct table *, uint32_t) = table->view.type->node;
    const uint32_t top = (uint32_t)table->row_count;
    struct links {
        uint32_t first_child, next; /* each a row plus one */
    } *links = array_new(table->row_count + 1, sizeof *links);
    if (!links)
        return error_no_memory(err);
    for (size_t position = table->row_count; position-- > 0;) {
        const uint32_t row = table->order[position];
        struct links *parent = &links[MIN(node(table, row).parent, top)];
        links[row].next = parent->first_child;
        parent->first_child = row + 1;
    }
    size_t position = 0;
    for (uint32_t next = links[top].first_child; next > 0;) {
        uint32_t row = table->order[position++] = next - 1;
        next = links[row].first_child;
        for (; next == 0 && row != NO_PARENT; row = node(table, row).parent)
            next = links[row].next;
    }
    free(links);
    return true;
}
