#include "input/pane_actions.h"

#include "input/counter_actions.h"
#include "input/trace_actions.h"

void move_rows(struct app *app, int rows)
{
    pane_move_by(app_focused_pane(app), rows);
}

void move_pages(struct app *app, int pages)
{
    struct pane *pane = app_focused_pane(app);
    const long rows = pages * (long)MAX(pane->page_rows, 1);
    pane->top = (size_t)MAX((long)pane->top + rows, 0);
    pane_move_by(pane, rows);
}

void move_to_end(struct app *app, int direction)
{
    pane_move_to(app_focused_pane(app), direction > 0 ? SIZE_MAX : 0);
}

void cycle_panes(struct app *app, int step)
{
    struct model *model = &app->model;
    const enum view_group group = view_types[model->focus]->group;
    if (group == GROUP_COUNTERS) {
        inspect_next(app, step);
        return;
    }
    do
        model->focus = (enum view_kind)(((int)model->focus + step + VIEW_KIND_COUNT) % VIEW_KIND_COUNT);
    while (view_types[model->focus]->group != group);
    model->timeline_opener = model->anchor;
}

void show_page(struct app *app, int page)
{
    app->page = (enum page_kind)page;
    app->page_top = 0;
}

void show_details(struct app *app, int unused)
{
    (void)unused;
    if (pane_row_count(app_focused_pane(app)) > 0)
        show_page(app, PAGE_DETAILS);
}

void open_row(struct app *app, int unused)
{
    struct model *model = &app->model;
    struct pane *pane = app_focused_pane(app);
    struct table_row row;
    if (!pane_current_row(pane, &row))
        return;
    pane_move_to(pane, pane->cursor);
    const struct view_type *child = pane->view.type->child;
    const bool has_children = child && !(child->lacks && child->lacks(model->runs->list[0].profile));
    if (row.index == IDLE_ROW && view_types[model->focus]->group == GROUP_MAIN) {
        open_view(app, VIEW_IDLE);
        return;
    }
    if (!has_children) {
        show_details(app, unused);
        return;
    }
    model->focus = view_kind_of(child);
    model->panes[model->focus].lists_all = false;
}

static bool is_at_home(const struct model *model)
{
    if (!model_is_of_counters(model))
        return model->focus == VIEW_CATEGORIES;
    return model->focus == VIEW_DISPATCHES && model->panes[VIEW_DISPATCHES].lists_all &&
           model->panes[VIEW_KERNELS].lists_all;
}

void go_back(struct app *app, int unused)
{
    (void)unused;
    struct model *model = &app->model;
    if (model_goes_back_to_findings(model)) {
        model->focus = VIEW_FINDINGS;
    } else if (view_types[model->focus]->group != GROUP_MAIN) {
        model->focus = model->focus == VIEW_TIMELINE ? model->timeline_opener : model->anchor;
    } else if (!is_at_home(model) && model_is_of_counters(model) && model->focus != VIEW_DISPATCHES &&
               (model->focus != VIEW_KERNELS || app_focused_pane(app)->lists_all)) {
        model_show_launches(model);
    } else if (!is_at_home(model)) {
        app_focused_pane(app)->lists_all = false;
        model->focus = model->focus == VIEW_DISPATCHES ? VIEW_KERNELS : VIEW_CATEGORIES;
    } else if (app->is_zoomed) {
        app->is_zoomed = false;
    } else if (!filter_is_empty(&model->filter)) {
        app_say(app, TONE_PLAIN, "x clears the filters");
    }
}

void list_all(struct app *app, int unused)
{
    (void)unused;
    if (view_types[app->model.focus]->group == GROUP_TRACE &&
        !(view_types[app->model.focus]->traits & VIEW_TAKES_SCOPE))
        return;
    const bool is_drilled = app->model.focus != VIEW_CATEGORIES && app->model.focus != VIEW_GPUS;
    if (!is_drilled)
        app->model.focus = VIEW_KERNELS;
    struct pane *pane = app_focused_pane(app);
    pane->lists_all = !pane->lists_all || !is_drilled;
    if (view_types[app->model.focus]->group == GROUP_COUNTERS && app->model.focus != VIEW_ROOFLINE)
        set_counters_scope(&app->model, pane->lists_all);
}

void switch_zoom(struct app *app, int unused)
{
    (void)unused;
    app->is_zoomed = !app->is_zoomed;
}

static void forget_widths(struct app *app)
{
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        pane_forget_widths(&app->model.panes[kind]);
}

void next_unit(struct app *app, int unused)
{
    (void)unused;
    app->format.unit = (app->format.unit + 1) % TIME_UNIT_COUNT;
    forget_widths(app);
}

void switch_names(struct app *app, int unused)
{
    (void)unused;
    app->format.full_names = !app->format.full_names;
    forget_widths(app);
}

void switch_overlap(struct app *app, int unused)
{
    (void)unused;
    if (!app->model.runs->list[0].profile->has_starts) {
        app_say(app, TONE_WARNING, "This profile has no start times, so its overlap is unknown");
        return;
    }
    app->model.overlap = app->model.overlap == OVERLAP_GPU ? OVERLAP_MERGED : OVERLAP_GPU;
    model_query(&app->model);
}

void switch_idle(struct app *app, int unused)
{
    (void)unused;
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        app->model.panes[kind].view.shows_idle = !app->model.panes[kind].view.shows_idle;
}

void sort_by_column(struct app *app, size_t column)
{
    struct view *view = &app_focused_pane(app)->view;
    if (view->type == &metrics_view) {
        /* Its rows are by change, or else in the order of their tables. */
        const size_t by_change = compared_default_sort(view->type, app->model.runs->list[0].profile,
                                                       view_side_count(view, app->model.selected.count));
        view->sort_column = view->sort_column == OWN_ORDER ? by_change : OWN_ORDER;
        view->reversed = false;
        return;
    }
    if (view->type == &timeline_view || (view->type == &roofline_view && view->counters.per_dispatch) ||
        column == OWN_ORDER)
        return;
    view->reversed = column == view->sort_column && !view->reversed;
    view->sort_column = column;
}

void next_sort(struct app *app, int unused)
{
    (void)unused;
    const struct pane *pane = app_focused_pane(app);
    size_t column = pane->view.sort_column;
    if (!pane->table)
        return;
    const size_t count = pane->table->layout->column_count;
    for (size_t tries = 0; tries < count; tries++) {
        column = (column + 1) % count; /* OWN_ORDER wraps round to the first */
        if (pane_column_says_something(pane, column))
            break;
    }
    sort_by_column(app, column);
}

void reverse_sort(struct app *app, int unused)
{
    (void)unused;
    struct view *view = &app_focused_pane(app)->view;
    if (view->type == &metrics_view)
        view->reversed = view->sort_column != OWN_ORDER && !view->reversed;
    else
        sort_by_column(app, view->sort_column);
}
