#include "input/trace_actions.h"

void open_view(struct app *app, int kind)
{
    struct model *model = &app->model;
    model->anchor = model->focus <= VIEW_GPUS ? model->focus : model->anchor;
    model->timeline_opener = model->anchor;
    model->focus = (enum view_kind)kind;
}

void open_next_view(struct app *app, int step)
{
    const int count = VIEW_METRICS - VIEW_RANGES;
    open_view(app, VIEW_RANGES + ((int)app->model.focus - VIEW_RANGES + step + count) % count);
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
void fold_range(struct app *app, int opens)
{
    struct pane *pane = app_focused_pane(app);
    struct table_row row;
    if (pane_fold(pane, opens))
        return;
    const bool is_in_tree = pane->folding.all && pane_current_row(pane, &row);
    const uint32_t parent = is_in_tree ? pane->table->ranges.list[row.item].parent : NO_PARENT;
    if (opens) {
        pane_move_by(pane, is_in_tree && folding_state(&pane->folding, pane->table, &row) == FOLD_OPEN ? 1 : 0);
    } else if (parent == NO_PARENT) {
        app->model.focus = app->model.anchor;
    } else {
        while (pane->cursor > 0 && table_row(pane->table, pane->cursor).item != parent)
            pane_move_by(pane, -1);
    }
}

void switch_tree(struct app *app, int unused)
{
    (void)unused;
    struct pane *pane = app_focused_pane(app);
    if (app->model.sides.count > 1)
        app_say(app, TONE_PLAIN, "Runs are compared label by label");
    else
        pane->view.range_form = pane->view.range_form == RANGES_FLAT ? RANGES_AS_TREE : RANGES_FLAT;
    pane->is_pinned = false;
}
