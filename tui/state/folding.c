#include "state/folding.h"

#include <stdlib.h>

#include "base/array.h"

static bool is_tree(const struct table *table)
{
    return table && !table->comparison && view_is_tree(&table->view);
}

uint32_t folding_depth(const struct table *table, const struct table_row *row)
{
    return table->view.type->node(table, row->item).depth;
}

enum fold folding_state(const struct folding *folding, const struct table *table, const struct table_row *row)
{
    const struct tree_node node = is_tree(table) ? table_node(table, row->item) : (struct tree_node){0};
    uint32_t id = 0;
    if (!node.has_children)
        return FOLD_NONE;
    const bool is_chosen = interner_find(&folding->chosen, &row->index, sizeof row->index, &id);
    return (is_chosen ? folding->is_open[id] : node.starts_open) ? FOLD_OPEN : FOLD_CLOSED;
}

static void apply(const struct folding *folding, struct table *table)
{
    uint32_t closed_depth = UINT32_MAX;
    table->row_count = 0;
    for (size_t i = 0; i < folding->count; i++) {
        const struct table_row row = table_row_of_item(table, folding->all[i]);
        const uint32_t depth = folding_depth(table, &row);
        if (depth > closed_depth)
            continue;
        closed_depth = folding_state(folding, table, &row) == FOLD_CLOSED ? depth : UINT32_MAX;
        table->order[table->row_count++] = folding->all[i];
    }
}

void folding_adopt(struct folding *folding, struct table *table)
{
    free(folding->all);
    folding->all = NULL;
    if (!is_tree(table))
        return;
    uint32_t *all = array_new(table->row_count, sizeof *all);
    uint32_t *shown = array_new(table->row_count, sizeof *shown);
    if (!all || !shown) {
        free(all);
        free(shown);
        return;
    }
    for (uint32_t i = 0; i < table->row_count; i++)
        all[i] = table->order ? table->order[i] : i;
    free(table->order);
    table->order = shown;
    folding->all = all;
    folding->count = table->row_count;
    apply(folding, table);
}

void folding_set(struct folding *folding, struct table *table, uint32_t index, bool opens)
{
    uint32_t id = 0;
    if (array_reserve(&folding->is_open, &folding->capacity, (size_t)folding->chosen.count + 1,
                      sizeof *folding->is_open) &&
        interner_add(&folding->chosen, &index, sizeof index, &id))
        folding->is_open[id] = opens;
    if (folding->all)
        apply(folding, table);
}

void folding_free(struct folding *folding)
{
    free(folding->all);
    free(folding->is_open);
    interner_free(&folding->chosen);
    *folding = (struct folding){0};
}
