#include "table/table.h"

#include <stdlib.h>

#include "table/comparison.h"

struct table_row table_row_of_item(const struct table *table, uint32_t item)
{
    struct table_row row =
        table->view.type->row ? table->view.type->row(table, item) : (struct table_row){.index = item};
    row.item = item;
    return row;
}

struct table_row table_row(const struct table *table, size_t position)
{
    const uint32_t item = table->order ? table->order[position] : (uint32_t)position;
    return table->comparison ? comparison_row(table->comparison, item) : table_row_of_item(table, item);
}

struct cell table_cell(const struct table *table, const struct table_row *row, size_t column)
{
    if (table->comparison)
        return comparison_cell(table->comparison, row->match, column);
    const struct column *definition = &table->layout->columns[column];
    const bool is_unknown = definition->quantity == QUANTITY_DURATION && !table->selection->profile->has_durations;
    const struct cell cell = is_unknown ? ABSENT_CELL : definition->get(table, row);
    if (table->step_count == 0 || cell.kind != CELL_INTEGER || !(definition->traits & COLUMN_SUM))
        return cell;
    return cell_mean(cell.integer, table->step_count);
}

struct cell cell_to_read(const struct table *table, const struct table_row *row, size_t column)
{
    const struct cell cell = table_cell(table, row, column);
    return cell.kind != CELL_TEXT && cell.brief ? cell_text(cell.brief, 0) : cell;
}

struct cell table_cell_named(const struct table *table, const struct table_row *row, const char *id)
{
    size_t column = 0;
    return layout_find_column(table->layout, id, &column) ? table_cell(table, row, column) : ABSENT_CELL;
}

const char *table_text_named(const struct table *table, const struct table_row *row, const char *id)
{
    const char *text = table_cell_named(table, row, id).text;
    return text ? text : "";
}

double table_bar(const struct table *table, const struct table_row *row)
{
    cell_getter *const bar = table->comparison ? NULL : table->view.type->bar;
    return cell_number(bar ? bar(table, row) : ABSENT_CELL);
}

bool column_suits(const struct column *column, enum medium medium, const struct profile *profile)
{
    const bool is_amd_text = medium == MEDIUM_TEXT && profile_is_of_amd(profile);
    return column->drop_order < (medium == MEDIUM_FILE ? ON_REQUEST : is_amd_text ? IN_FILES : IN_TEXT_FOR_AMD);
}

bool table_hides_column(const struct table *table, size_t column, enum medium medium)
{
    const struct column *definition = &table->layout->columns[column];
    return !column_suits(definition, medium, table->selection->profile) ||
           (table->view.type->hides && table->view.type->hides(table, definition, medium));
}

bool table_list_items(struct table *table, uint32_t count, bool (*is_listed)(const struct table *table, uint32_t item),
                      struct error *err)
{
    table->order = array_new((size_t)count + 1, sizeof *table->order);
    table->row_count = 0;
    for (uint32_t item = 0; table->order && item < count; item++) {
        if (!is_listed || is_listed(table, item))
            table->order[table->row_count++] = item;
    }
    return table->order || error_no_memory(err);
}

static bool list_rows(struct table *table, const struct progress *progress, struct error *err)
{
    const struct view *view = &table->view;
    const struct view_type *type = view->type;
    table->result = array_new(1, MAX(type->result_size, 1));
    if (!table->result)
        return error_no_memory(err);
    if (type->needs && !(table->derived = profile_derive(table->selection->profile, type->needs, NULL, err)))
        return false;
    for (size_t i = 0; i < MOST_DRAWN && type->draws_on[i]; i++) {
        const struct profile *profile = table->selection->profile;
        if (!view->is_early && type->draws_on[i]->is_promising(profile) &&
            !profile_derive(profile, type->draws_on[i], NULL, err))
            return false;
        table->drawn[i] = profile_derived(profile, type->draws_on[i]);
    }
    if (!type->compute(table, progress, err))
        return false;
    if (table->is_sorted || (type->is_in_order && type->is_in_order(view, table->selection->profile)))
        return true;
    return table_sort(table, progress, err) &&
           (!(type->traits & VIEW_HAS_FORMS) || !view_is_tree(view) || table_arrange_as_tree(table, err)) &&
           (!*view->search || !(type->traits & VIEW_SEARCHES) || table_search(table, err));
}

bool table_new(const struct selection *selection, const struct view *view, const struct progress *progress,
               struct table **out, struct error *err)
{
    struct table *table = malloc(sizeof *table);
    if (!table)
        return error_no_memory(err);
    const int64_t idle = view->shows_idle ? selection_idle(selection, view->wall_ns) : NO_VALUE;
    *table = (struct table){
        .selection = selection,
        .view = *view,
        .layout = &view->type->layout,
        .name_column = layout_column_with(&view->type->layout, COLUMN_NAME),
        .idle = idle,
        .whole = selection->all.elapsed + MAX(idle, 0),
        .step_count = view->per_step ? selection->steps.count : 0,
    };
    const bool ok =
        (!view_needs_host(view) || profile_launch_contexts(selection->profile, NULL, &table->contexts, err)) &&
        list_rows(table, progress, err);
    if (ok)
        *out = table;
    else
        table_free(table);
    return ok;
}

void table_free(struct table *table)
{
    if (!table)
        return;
    if (table->result && table->view.type->release)
        table->view.type->release(table->result);
    free(table->result);
    comparison_free(table->comparison);
    free(table->search_marks);
    free(table->order);
    free(table);
}

static size_t position_of_item(const struct table *table, size_t item)
{
    size_t position = table->order ? 0 : MIN(item, table->row_count);
    while (table->order && position < table->row_count && table->order[position] != item)
        position++;
    return position;
}

size_t table_find_of_run(const struct table *table, uint32_t run_index, uint32_t index)
{
    if (!table->comparison)
        return table_find(table, index);
    const size_t match = run_index < table_run_count(table) ? comparison_find(table, run_index, index) : SIZE_MAX;
    return position_of_item(table, match);
}

size_t table_find(const struct table *table, uint32_t index)
{
    if (table->view.type->find && !table->comparison)
        return position_of_item(table, table->view.type->find(table, index));
    size_t position = 0;
    while (position < table->row_count && table_row(table, position).index != index)
        position++;
    return position;
}
