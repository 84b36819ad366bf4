/* Sets up a model, and moves it to another place in the runs. */
#include "state/model.h"

enum { SCREENFUL = 24 };

void model_go_to_dispatch(struct model *model, uint32_t run_index, uint32_t dispatch)
{
    const struct run *run = &model->runs->list[run_index];
    const uint32_t kernel = profile_group_of(run->profile, dispatch)->kernel;
    pane_pin(&model->panes[VIEW_CATEGORIES], run_index, run->categories->verdicts[kernel].category);
    pane_pin(&model->panes[VIEW_KERNELS], run_index, kernel);
    pane_pin(&model->panes[VIEW_DISPATCHES], run_index, dispatch);
    model->focus = VIEW_DISPATCHES;
}

void model_show_run(struct model *model, uint32_t run_index)
{
    const struct profile *profile = model->runs->list[run_index].profile;
    model->timeline_run_index = run_index;
    model->panes[VIEW_TIMELINE].view.is_unfolded |= profile->gpu_count == 1;
    window_show_all(&model->window, profile->has_starts ? profile_last_end(profile) - profile_first_start(profile) : 1);
}

bool model_is_of_counters(const struct model *model)
{
    return model->is_of_counters;
}

void model_show_launches(struct model *model)
{
    model->focus = VIEW_DISPATCHES;
    model->panes[VIEW_KERNELS].lists_all = model->panes[VIEW_DISPATCHES].lists_all = true;
}

void model_set_baseline(struct model *model, struct scope baseline)
{
    for (struct pane *pane = model->panes; pane < model->panes + VIEW_KIND_COUNT; pane++) {
        const size_t sides = view_side_count(&pane->view, 1);
        pane->view.baseline = view_takes_baseline(&pane->view) ? baseline : (struct scope){.kind = SCOPE_ALL};
        size_t speedup = 0;
        const bool loses_sort = baseline.kind == SCOPE_ALL &&
                                layout_find_column(&pane->view.type->layout, "speedup", &speedup) &&
                                pane->view.sort_column == speedup;
        if (view_side_count(&pane->view, 1) == sides && !loses_sort)
            continue;
        pane->view.sort_column =
            compared_default_sort(pane->view.type, model->runs->list[0].profile, view_side_count(&pane->view, 1));
        pane->view.reversed = pane->is_pinned = false;
    }
    /* Two launches of one kernel need a point each. */
    model->panes[VIEW_ROOFLINE].view.counters.per_dispatch =
        baseline.kind == SCOPE_DISPATCH && model_is_of_counters(model);
    model->panes[VIEW_ROOFLINE].is_pinned = false;
}

/* Puts the cursors where they make the focused pane show the requested view. */
static void enter_view(struct model *model)
{
    const struct view *view = &model->runs->view;
    const size_t run_count = model->runs->count;
    struct pane *panes = model->panes;
    model->focus = view_kind_of(view->type);
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++) {
        panes[kind].view = *view;
        view_retype(&panes[kind].view, view_types[kind]);
        const size_t sides = view_side_count(&panes[kind].view, run_count);
        const bool is_as_asked = kind == model->focus && kind != VIEW_TIMELINE && (kind != VIEW_METRICS || sides > 1);
        panes[kind].view.sort_column = is_as_asked
                                           ? view->sort_column
                                           : compared_default_sort(view_types[kind], model->runs->list[0].profile,
                                                                   kind == VIEW_TIMELINE ? 1 : sides);
        panes[kind].view.reversed = kind == model->focus && view->reversed;
        panes[kind].view.form = view->form == FORM_FLAT || run_count > 1 ? FORM_FLAT : FORM_TREE;
        panes[kind].view.row_limit = SCREEN_ROW_LIMIT;
        panes[kind].lists_all = view_types[kind]->group != GROUP_MAIN && view->scope.kind == SCOPE_ALL;
    }
    model->timeline_opener = model->anchor = view->scope.kind == SCOPE_KERNEL ? VIEW_KERNELS : VIEW_CATEGORIES;
    const bool is_drilled = view->type == &kernels_view || view->type == &dispatches_view;
    panes[VIEW_KERNELS].lists_all = is_drilled && view->scope.kind == SCOPE_ALL;
    panes[VIEW_DISPATCHES].lists_all = view->type == &dispatches_view && view->scope.kind != SCOPE_KERNEL;
    if (view->scope.kind == SCOPE_CATEGORY)
        pane_pin(&panes[VIEW_CATEGORIES], 0, view->scope.index);
    if (view->scope.kind == SCOPE_KERNEL) {
        pane_pin(&panes[VIEW_CATEGORIES], 0, model->runs->list[0].categories->verdicts[view->scope.index].category);
        pane_pin(&panes[VIEW_KERNELS], 0, view->scope.index);
    }
    if (model->runs->request->has_default_view && view->type == &categories_view && model_is_of_counters(model)) {
        model_show_launches(model);
        /* Of more than fit a screen, the longest are what there is to see. */
        if (model->runs->list[0].profile->calls > SCREENFUL && model->runs->list[0].profile->has_durations)
            layout_find_column(&dispatches_view.layout, "duration", &panes[VIEW_DISPATCHES].view.sort_column);
    }
    panes[VIEW_ROOFLINE].view.counters.per_dispatch |=
        view->baseline.kind == SCOPE_DISPATCH && model_is_of_counters(model);
    pane_pin(&panes[VIEW_TIMELINE], 0, 0); /* the first GPU, below the lanes of the host */
    model_show_run(model, 0);
    window_put_cursor(&model->window, model->window.whole / 2);
}

/* No job may be running. */
static bool query_now(struct model *model, struct error *err)
{
    struct filter filter = {0};
    struct selected_runs selected = {0};
    const bool ok = filter_copy(&model->filter, &filter, err) &&
                    runs_select(model->runs, &filter, model->overlap, NULL, &selected, err);
    if (ok)
        model_adopt(model, &selected, &filter);
    selected_runs_free(&selected);
    filter_free(&filter);
    return ok;
}

bool model_init(struct model *model, struct runs *runs, void (*notify)(void), struct error *err)
{
    *model = (struct model){
        .runs = runs, .notify = notify, .overlap = runs->request->overlap, .distribution_kernel = NO_KERNEL};
    const struct profile *profile = runs->list[0].profile;
    model->is_of_counters = runs->count == 1 && !profile->is_summary && profile_is_of_counters(profile);
    model->query.runs = runs;
    enter_view(model);
    const bool ok = filter_copy(&runs->request->filter, &model->filter, err) && query_now(model, err);
    model->contents = selected_contents(&model->selected);
    return ok;
}

void model_free(struct model *model)
{
    model_cancel_jobs(model); /* first, since a change may be waiting for the host that one of them is reading */
    model_cancel_change(model);
    model_adopt(model, &(struct selected_runs){0}, &model->filter);
    filter_free(&model->selection_filter);
    filter_free(&model->evidence.filter);
    filter_free(&model->evidence.narrowed);
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        pane_free(&model->panes[kind]);
}
