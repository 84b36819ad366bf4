#include "input/trace_actions.h"
#include "input/counter_actions.h"
#include "input/pane_actions.h"
#include "input/timeline_actions.h"

void enter_trace_view(struct app *app, enum view_kind kind)
{
    struct model *model = &app->model;
    model->anchor = view_types[model->focus]->group == GROUP_MAIN ? model->focus : model->anchor;
    model->timeline_opener = model->anchor;
    model->focus = kind;
}

void open_view(struct app *app, int kind)
{
    if (view_types[kind]->group == GROUP_MAIN)
        app->model.focus = (enum view_kind)kind;
    else if (view_types[kind]->group == GROUP_COUNTERS)
        inspect(app, TAB_OF_VIEW(kind));
    else if (kind == VIEW_TIMELINE)
        open_timeline(app);
    else
        enter_trace_view(app, (enum view_kind)kind);
}

void show_row(struct app *app, int unused)
{
    (void)unused;
    struct pane *pane = app_focused_pane(app);
    if (pane_fold(pane, true))
        pane_move_by(pane, 1);
    else if (!pane_fold(pane, false) && pane_row_count(pane) > 0)
        open_timeline(app);
}

void next_grouping(struct app *app, int unused)
{
    (void)unused;
    static const char *const words[] = {[GROUPING_AS_FITS] = "module and operator",
                                        [GROUPING_OPERATOR] = "operator",
                                        [GROUPING_SHAPES] = "operator and shapes",
                                        [GROUPING_KERNEL] = "operator, shapes and kernel",
                                        [GROUPING_MODULE] = "module"};
    struct pane *pane = app_focused_pane(app);
    pane->view.grouping = view_grouping(&pane->view, app->model.selected.count > 1);
    do
        pane->view.grouping = (pane->view.grouping + 1) % GROUPING_COUNT;
    while (!(pane->view.type->groupings >> pane->view.grouping & 1));
    pane->is_pinned = false;
    app_say(app, TONE_PLAIN, "A row for each %s", words[pane->view.grouping]);
}

void switch_per_step(struct app *app, int unused)
{
    (void)unused;
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        app->model.panes[kind].view.per_step = !app->model.panes[kind].view.per_step;
    app->model.filter.keeps_to_steps = app->model.panes[VIEW_CATEGORIES].view.per_step;
    model_query(&app->model);
}

/* Where there is nothing to open, it moves inwards. Where there is nothing to close, outwards, and at last back. */
void fold_row(struct app *app, int opens)
{
    struct pane *pane = app_focused_pane(app);
    struct table_row row;
    if (pane_fold(pane, opens))
        return;
    const bool is_in_tree = pane->folding.all && pane_current_row(pane, &row);
    const uint32_t parent = is_in_tree ? pane->view.type->node(pane->table, row.item).parent : NO_PARENT;
    if (opens) {
        pane_move_by(pane, is_in_tree && folding_state(&pane->folding, pane->table, &row) == FOLD_OPEN ? 1 : 0);
    } else if (parent == NO_PARENT) {
        go_back(app, 0);
    } else {
        while (pane->cursor > 0 && table_row(pane->table, pane->cursor).item != parent)
            pane_move_by(pane, -1);
    }
}

void switch_tree(struct app *app, int unused)
{
    (void)unused;
    struct pane *pane = app_focused_pane(app);
    if (app->model.selected.count > 1)
        app_say(app, TONE_PLAIN, "Runs are compared label by label");
    else
        pane->view.form = pane->view.form == FORM_FLAT ? FORM_TREE : FORM_FLAT;
    pane->is_pinned = false;
}
