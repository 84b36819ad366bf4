/* Keeps the rows whose name matches the view's search, with the rows around and inside those of a tree. */
#include <stdlib.h>

#include "base/pattern.h"
#include "table/table.h"

enum { MATCHES = 1, HOLDS_MATCH = 2, IS_IN_MATCH = 4 };

static uint32_t parent_of(const struct table *table, uint32_t item)
{
    return view_is_tree(&table->view) ? table->view.type->node(table, item).parent : NO_PARENT;
}

/* A tree is in order by now, so a parent comes before its children. */
bool table_search(struct table *table, struct error *err)
{
    uint32_t item_count = 0;
    if (!table->order && !table_list_items(table, (uint32_t)table->row_count, NULL, err))
        return false;
    for (size_t position = 0; position < table->row_count; position++)
        item_count = MAX(item_count, table->order[position] + 1);
    struct pattern *pattern = NULL;
    uint8_t *marks = table->search_marks = array_new(item_count, 1);
    bool ok = (marks || error_no_memory(err)) && pattern_compile(table->view.search, PATTERN_SMART_CASE, &pattern, err);
    for (size_t position = 0; ok && position < table->row_count; position++) {
        const struct table_row row = table_row(table, position);
        const char *name = cell_to_read(table, &row, table->name_column).text;
        uint32_t parent = parent_of(table, row.item);
        const bool is_in_match = parent != NO_PARENT && marks[parent] & (MATCHES | IS_IN_MATCH);
        /* The single instances of a row have its name, and need not be unfolded for that. */
        const struct table_row above = is_in_match ? table_row_of_item(table, parent) : row;
        const bool repeats = is_in_match && name == cell_to_read(table, &above, table->name_column).text;
        struct pattern_match match = {0};
        ok = !name || repeats || pattern_search(pattern, name, &match, err);
        marks[row.item] = (match.found ? MATCHES : 0) | (is_in_match ? IS_IN_MATCH : 0);
        for (; match.found && parent != NO_PARENT && !(marks[parent] & HOLDS_MATCH); parent = parent_of(table, parent))
            marks[parent] |= HOLDS_MATCH;
    }
    size_t kept = 0;
    for (size_t position = 0; ok && position < table->row_count; position++) {
        if (marks[table->order[position]])
            table->order[kept++] = table->order[position];
    }
    table->row_count = kept;
    pattern_free(pattern);
    return ok;
}

struct tree_node table_node(const struct table *table, uint32_t item)
{
    struct tree_node node = table->view.type->node(table, item);
    node.starts_open = table->search_marks ? table->search_marks[item] & HOLDS_MATCH : node.starts_open;
    return node;
}
