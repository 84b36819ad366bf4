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

void focus_pane(struct app *app, int kind)
{
    app->model.focus = (enum view_kind)kind;
}

void cycle_panes(struct app *app, int step)
{
    const int pane_count = VIEW_GPUS + 1;
    if (view_is_of_counters(app->model.focus))
        inspect_next(app, step);
    else if (view_is_of_trace(app->model.focus))
        open_next_view(app, step);
    else
        focus_pane(app, ((int)app->model.focus + step + pane_count) % pane_count);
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
    const bool has_children =
        model->focus == VIEW_CATEGORIES || (model->focus == VIEW_KERNELS && !model->workload->profile->is_summary);
    if (!has_children || row.index == IDLE_ROW) {
        show_details(app, unused);
        return;
    }
    model->focus++;
    model->panes[model->focus].lists_all = false;
}

void go_back(struct app *app, int unused)
{
    (void)unused;
    struct model *model = &app->model;
    if (model->focus > VIEW_GPUS) {
        model->focus = model->focus == VIEW_TIMELINE ? model->timeline_opener : model->anchor;
    } else if (model->focus != VIEW_CATEGORIES) {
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
    if (view_is_of_trace(app->model.focus) && !view_has_scope(app->model.focus))
        return;
    const bool is_drilled = app->model.focus != VIEW_CATEGORIES && app->model.focus != VIEW_GPUS;
    if (!is_drilled)
        app->model.focus = VIEW_KERNELS;
    struct pane *pane = app_focused_pane(app);
    pane->lists_all = !pane->lists_all || !is_drilled;
    if (view_is_of_counters(app->model.focus) && app->model.focus != VIEW_ROOFLINE)
        app->model.panes[VIEW_SAMPLES].lists_all = app->model.panes[VIEW_METRICS].lists_all =
            app->model.panes[VIEW_COUNTERS].lists_all = pane->lists_all;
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
    if (!app->model.workload->profile->has_starts) {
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
    if ((view->kind == VIEW_METRICS && app->model.sides.count == 1) || view->kind == VIEW_TIMELINE ||
        (view->kind == VIEW_ROOFLINE && view->per_dispatch) || column == OWN_ORDER)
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
    sort_by_column(app, app_focused_pane(app)->view.sort_column);
}
