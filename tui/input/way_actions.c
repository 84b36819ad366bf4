#include "input/way_actions.h"

#include "input/counter_actions.h"
#include "input/trace_actions.h"
#include "views/findings.h"

static void open_counters(struct app *app)
{
    const struct model *model = &app->model;
    int tab = 0;
    while (tab < TAB_COUNT && !model_can_fill_tab(model, tab))
        tab++;
    inspect(app, tab < TAB_COUNT ? tab : BLOCK_COMPUTE);
}

void open_tab(struct app *app, int tab)
{
    struct model *model = &app->model;
    enum view_kind kind = model->last_of_tab[tab];
    if ((int)view_types[model->focus]->tab == tab)
        return;
    if (tab == TAB_TIME) {
        model->focus = model->anchor;
        return;
    }
    if (tab == TAB_KERNEL && (kind == VIEW_CATEGORIES || kind == VIEW_METRICS)) {
        open_counters(app);
        return;
    }
    const bool was_open = kind != VIEW_CATEGORIES;
    for (enum view_kind other = VIEW_KIND_COUNT; !was_open && other-- > 0;) {
        if ((int)view_types[other]->tab == tab &&
            (model_can_fill(model, other) || kind == VIEW_CATEGORIES || !model_can_fill(model, kind)))
            kind = other;
    }
    if (kind == VIEW_ROOFLINE)
        inspect(app, BLOCK_ROOFLINE);
    else
        open_view(app, (int)kind);
}

void next_tab(struct app *app, int step)
{
    open_tab(app, ((int)view_types[app->model.focus]->tab + step + VIEW_TAB_COUNT) % VIEW_TAB_COUNT);
}

/* It shows all that passes the filters, in the order that the finding asks for. */
static void open_evidence(struct app *app, enum view_kind kind, enum metric_block block, const struct finding *finding)
{
    const char *sort = finding->texts[FINDING_SORT];
    struct model *model = &app->model;
    struct pane *pane = &model->panes[kind];
    if (view_types[kind]->group == GROUP_COUNTERS) {
        inspect(app, kind == VIEW_METRICS ? (int)block : TAB_OF_VIEW(kind));
        set_counters_scope(model, true);
    } else {
        open_view(app, (int)kind);
    }
    pane->lists_all = true;
    model->panes[VIEW_KERNELS].lists_all |= kind == VIEW_DISPATCHES;
    pane_seek(pane, finding->texts[FINDING_ROW]);
    pane->view.search[0] = '\0';
    if (sort && model->selected.count == 1 &&
        layout_find_column(&pane->view.type->layout, sort, &pane->view.sort_column))
        pane->view.reversed = false;
}

void show_evidence(struct app *app, int unused)
{
    (void)unused;
    struct model *model = &app->model;
    struct pane *pane = app_focused_pane(app);
    struct table_row row;
    struct error err;
    size_t run_index = 0;
    if (!pane_current_row(pane, &row))
        return;
    pane_move_to(pane, pane->cursor);
    struct finding finding = *finding_of_row(pane->table, &row, &run_index);
    const struct view_type *type = finding.texts[FINDING_VIEW] ? view_find(finding.texts[FINDING_VIEW]) : NULL;
    enum metric_block block = BLOCK_COMPUTE;
    struct row_choice choice = {0};
    if (finding.texts[FINDING_BLOCK])
        block_find(finding.texts[FINDING_BLOCK], &block);
    /* Each run has its own clock and its own kernel ids. */
    if (model->selected.count > 1) {
        pane->view.type->choose(pane->table, &row, &choice);
        finding.texts[FINDING_FILTERS + FILTER_FROM] = finding.texts[FINDING_FILTERS + FILTER_TO] = NULL;
        finding.texts[FINDING_FILTERS + FILTER_KERNELS] = NULL;
        finding.texts[FINDING_FILTERS + FILTER_REGEX] = choice.value.data;
    }
    filter_free(&model->evidence.filter);
    filter_free(&model->evidence.narrowed);
    if (type && filter_copy(&model->filter, &model->evidence.filter, &err) &&
        finding_narrow(&finding, &model->filter, &err) &&
        filter_copy(&model->filter, &model->evidence.narrowed, &err)) {
        model->evidence.anchor = model->anchor;
        open_evidence(app, view_kind_of(type), block, &finding);
        model->evidence.is_shown = true;
        model->evidence.view = model->focus;
        model_query(model);
    } else if (type) {
        app_say(app, TONE_ERROR, "%s", err.message);
    }
    text_free(&choice.value);
    text_free(&choice.problem);
}
