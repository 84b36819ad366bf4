#include "table/compared_layout.h"

#include <stdio.h>
#include <string.h>

static void add_column(struct compared_layout *out, struct column column, enum compared_role role, size_t run_index,
                       size_t source)
{
    const size_t place = out->layout.column_count++;
    struct compared_column *ours = &out->sources[place];
    *ours = (struct compared_column){role, run_index, source, "", ""};
    snprintf(ours->id, sizeof ours->id, run_index > 0 ? "%s#%zu" : "%s", column.id, run_index + 1);
    snprintf(ours->title, sizeof ours->title, role == COMPARED_FIGURE || run_index > 1 ? "%s %zu" : "%s", column.title,
             run_index + 1);
    out->columns[place] =
        (struct column){ours->id, ours->title, column.quantity, column.drop_order, NULL, column.traits};
}

/* Side by side there is room for the main figure and little else. */
static int drop_order_of_figure(const struct view_type *type, const struct column *column)
{
    if (column->traits & COLUMN_FIGURE)
        return 0;
    if (column->drop_order >= IN_FILES)
        return column->drop_order;
    if (type->comparing.drop_order && type->comparing.drop_order(column) > 0)
        return type->comparing.drop_order(column);
    if (strcmp(column->id, "calls") == 0)
        return 5;
    return column->traits & COLUMN_NAME || (type->group == GROUP_TRACE && column->drop_order <= 1) ? 3 : IN_FILES;
}

static void add_run(struct compared_layout *layout, const struct view_type *type, size_t run_index)
{
    const unsigned of_first_run = COLUMN_NAME | COLUMN_SORTS | COLUMN_ALWAYS;
    for (size_t i = 0; i < type->layout.column_count; i++) {
        struct column column = type->layout.columns[i];
        const bool is_label = column.traits & (COLUMN_KEY | COLUMN_LABEL);
        column.drop_order = is_label ? column.drop_order : drop_order_of_figure(type, &column);
        if (type->comparing.keeps_keys && column.traits & COLUMN_KEY)
            column.drop_order = 0;
        column.traits &= ~(run_index > 0 ? of_first_run : type->comparing.sorts_by ? COLUMN_SORTS : 0U);
        if (run_index == 0 || !is_label)
            add_column(layout, column, is_label ? COMPARED_LABEL : COMPARED_FIGURE, run_index, i);
    }
}

static void add_changes(struct compared_layout *layout, const struct view_type *type, size_t run_index)
{
    const struct column *columns = type->layout.columns;
    const size_t figure = layout_column_with(&type->layout, COLUMN_FIGURE);
    const size_t second = layout_column_with(&type->layout, COLUMN_SECOND_FIGURE);
    char id[32];
    char title[32] = "Change";
    char pct_title[32];
    if (second != OWN_ORDER) {
        snprintf(id, sizeof id, "%s_delta_pct", columns[second].id);
        snprintf(pct_title, sizeof pct_title, "%s change%%", columns[second].title);
        add_column(layout,
                   (struct column){id, pct_title, QUANTITY_PERCENT, 2, NULL, COLUMN_LAST | COLUMN_SECOND_CHANGE},
                   COMPARED_DELTA_PCT, run_index, second);
        snprintf(title, sizeof title, "%s change", columns[figure].title);
    }
    snprintf(pct_title, sizeof pct_title, "%s%%", title);
    const int order = type->comparing.change_drop_order;
    /* Metrics have no unit in common, so on screen only the share of their change is of use. */
    struct column changes[] = {
        {"delta", title, columns[figure].quantity == QUANTITY_TEXT ? QUANTITY_REAL : columns[figure].quantity,
         type->group == GROUP_COUNTERS ? IN_FILES : MAX(order, 1), NULL, COLUMN_CHANGE},
        {"delta_pct", pct_title, QUANTITY_PERCENT, order, NULL, COLUMN_CHANGE_PCT},
        {"status", "Status", QUANTITY_TEXT, 2, NULL, COLUMN_STATUS},
    };
    static const enum compared_role roles[] = {COMPARED_DELTA, COMPARED_DELTA_PCT, COMPARED_STATUS};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        changes[i].traits |= changes[i].traits & type->comparing.sorts_by ? COLUMN_SORTS : 0;
        add_column(layout, changes[i], roles[i], run_index, figure);
    }
}

void compared_layout_init(struct compared_layout *layout, const struct view_type *type, size_t run_count)
{
    layout->layout = (struct view_layout){layout->columns, 0};
    for (size_t run_index = 0; run_index < run_count; run_index++) {
        add_run(layout, type, run_index);
        if (run_index > 0)
            add_changes(layout, type, run_index);
    }
}

void compared_layout_judge_second_figure(struct compared_layout *layout, const struct view_type *type)
{
    const size_t second = layout_column_with(&type->layout, COLUMN_SECOND_FIGURE);
    for (size_t i = 0; second != OWN_ORDER && i < layout->layout.column_count; i++) {
        struct compared_column *source = &layout->sources[i];
        if (source->role != COMPARED_DELTA && source->role != COMPARED_DELTA_PCT)
            continue;
        source->column = second;
        snprintf(source->title, sizeof source->title, "%s change%s", type->layout.columns[second].title,
                 source->role == COMPARED_DELTA ? "" : "%");
    }
}

void compared_layout_title_baseline(struct compared_layout *layout, const struct view_type *type)
{
    for (struct compared_column *source = layout->sources; source < layout->sources + layout->layout.column_count;
         source++) {
        if (source->role != COMPARED_FIGURE)
            continue;
        const struct column *own = &type->layout.columns[source->column];
        const bool is_main = source->run_index == 0 && own->traits & COLUMN_FIGURE;
        snprintf(source->title, sizeof source->title, source->run_index == 0 && !is_main ? "Base %s" : "%s",
                 is_main ? "Baseline" : own->title);
    }
}

const struct view_layout *layout_for_runs(struct compared_layout *room, const struct view_type *type, size_t run_count)
{
    if (run_count <= 1)
        return &type->layout;
    compared_layout_init(room, type, run_count);
    return &room->layout;
}

size_t compared_default_sort(const struct view_type *type, const struct profile *first, size_t run_count)
{
    struct compared_layout room;
    return run_count > 1 ? layout_column_with(layout_for_runs(&room, type, run_count), COLUMN_SORTS)
                         : view_default_sort(type, first);
}
