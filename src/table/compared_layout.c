#include "table/compared_layout.h"

#include <stdio.h>
#include <string.h>

/* Gaps are paired only by their length, so their change is the first thing to spare. */
enum { GAP_CHANGE_DROP_ORDER = 4 };

static void add_column(struct compared_layout *out, struct column column, enum compared_role role, size_t side,
                       size_t source)
{
    const size_t place = out->layout.column_count++;
    struct compared_column *ours = &out->sources[place];
    *ours = (struct compared_column){role, side, source, "", ""};
    snprintf(ours->id, sizeof ours->id, side > 0 ? "%s#%zu" : "%s", column.id, side + 1);
    snprintf(ours->title, sizeof ours->title, role == COMPARED_FIGURE || side > 1 ? "%s %zu" : "%s", column.title,
             side + 1);
    out->columns[place] = (struct column){ours->id, ours->title, column.quantity, column.drop_order, NULL};
}

/* Where rows are matched by their order, each run has texts of its own. */
static bool is_label(enum view_kind kind, const struct column *column)
{
    const struct view_layout *base = view_layout(kind);
    const bool by_order =
        kind == VIEW_GPUS || kind == VIEW_DISPATCHES || (kind >= VIEW_STEPS && kind <= VIEW_COLLECTIVES);
    /* A run's verdict, limiter, bound and roofs are findings, and name no row. */
    static const char *const findings[] = {"note", "bound", "roofs"};
    const bool is_finding = (kind == VIEW_METRICS || kind == VIEW_ROOFLINE) &&
                            string_index(findings, COUNT_OF(findings), column->id) < COUNT_OF(findings);
    return strcmp(column->id, base->figure) != 0 && column->quantity == QUANTITY_TEXT && !is_finding &&
           (!by_order || layout_is_key(base, column));
}

/* Side by side there is room for the main figure and little else. */
static int drop_order_of_figure(enum view_kind kind, size_t place)
{
    const struct view_layout *base = view_layout(kind);
    const struct column *column = &base->columns[place];
    if (strcmp(column->id, base->figure) == 0)
        return 0;
    if (column->drop_order >= IN_FILES)
        return column->drop_order;
    /* A gap means little without its cause and the work that ended it. */
    if (kind == VIEW_GAPS && column->drop_order <= 2)
        return column->drop_order == 0 ? 1 + (place == base->name_column) : GAP_CHANGE_DROP_ORDER + 1;
    if (strcmp(column->id, "calls") == 0)
        return 5;
    return place == base->name_column || (view_is_of_trace(kind) && column->drop_order <= 1) ? 3 : IN_FILES;
}

static size_t busy_column(const struct view_layout *base)
{
    size_t column = 0;
    layout_find_column(base, "busy", &column);
    return column;
}

void compared_layout_judge_busy_time(struct compared_layout *layout)
{
    for (struct compared_column *source = layout->sources; source < layout->sources + layout->layout.column_count;
         source++) {
        if (source->role != COMPARED_DELTA && source->role != COMPARED_DELTA_PCT)
            continue;
        source->column = busy_column(view_layout(VIEW_STEPS));
        snprintf(source->title, sizeof source->title, "Busy change%s", source->role == COMPARED_DELTA ? "" : "%");
    }
}

void compared_layout_init(struct compared_layout *layout, enum view_kind kind, size_t side_count)
{
    const struct view_layout *base = view_layout(kind);
    size_t figure = 0;
    layout_find_column(base, base->figure, &figure);
    const enum quantity quantity = base->columns[figure].quantity;
    const int change_order = kind == VIEW_GAPS ? GAP_CHANGE_DROP_ORDER : 0;
    layout->layout = *base;
    layout->layout.columns = layout->columns;
    layout->layout.column_count = 0;
    layout->layout.bar = NULL;
    for (size_t side = 0; side < side_count; side++) {
        for (size_t i = 0; i < base->column_count; i++) {
            struct column column = base->columns[i];
            const bool labels = is_label(kind, &column);
            column.drop_order = labels ? column.drop_order : drop_order_of_figure(kind, i);
            if (side == 0 || !labels)
                add_column(layout, column, labels ? COMPARED_LABEL : COMPARED_FIGURE, side, i);
        }
        if (side == 0)
            continue;
        if (kind == VIEW_STEPS)
            add_column(layout, (struct column){"busy_delta_pct", "Busy change%", QUANTITY_PERCENT, 2, NULL},
                       COMPARED_DELTA_PCT, side, busy_column(base));
        add_column(layout,
                   (struct column){"delta", kind == VIEW_STEPS ? "Wall change" : "Change",
                                   quantity == QUANTITY_TEXT ? QUANTITY_REAL : quantity,
                                   view_is_of_counters(kind) ? IN_FILES : MAX(change_order, 1), NULL},
                   COMPARED_DELTA, side, figure);
        add_column(layout,
                   (struct column){"delta_pct", kind == VIEW_STEPS ? "Wall change%" : "Change%", QUANTITY_PERCENT,
                                   change_order, NULL},
                   COMPARED_DELTA_PCT, side, figure);
        add_column(layout, (struct column){"status", "Status", QUANTITY_TEXT, 2, NULL}, COMPARED_STATUS, side, figure);
    }
    /* Times sort by their change. Metrics have no unit in common, so they sort by its share. */
    if (kind <= VIEW_KERNELS || kind == VIEW_RANGES || kind == VIEW_OPERATORS)
        layout_find_column(&layout->layout, "delta_2", &layout->layout.default_sort);
    else if (kind == VIEW_METRICS || kind == VIEW_COUNTERS)
        layout_find_column(&layout->layout, "delta_pct_2", &layout->layout.default_sort);
}

size_t compared_default_sort(enum view_kind kind, const struct profile *first, size_t side_count)
{
    struct compared_layout layout;
    compared_layout_init(&layout, kind, side_count);
    return side_count > 1 ? layout.layout.default_sort : view_default_sort(kind, first);
}
