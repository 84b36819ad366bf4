#include "input/counter_actions.h"

#include <stdio.h>
#include <string.h>

void inspect(struct app *app, int tab)
{
    struct model *model = &app->model;
    const bool was_inspecting = view_is_of_counters(model->focus);
    if (!was_inspecting) {
        model->anchor = model->focus;
        model->panes[VIEW_METRICS].lists_all = model->panes[VIEW_COUNTERS].lists_all = false;
    }
    if (tab == BLOCK_ROOFLINE && model->focus != VIEW_ROOFLINE) {
        const struct table *table = model->panes[VIEW_ROOFLINE].table;
        const struct roof_point *point = model_current_point(model);
        pane_move_to(&model->panes[VIEW_ROOFLINE],
                     point ? table_find(table, (uint32_t)(point - table->roofline.points)) : 0);
    }
    if (tab == TAB_COUNTERS || tab == BLOCK_ROOFLINE) {
        model->focus = tab == TAB_COUNTERS ? VIEW_COUNTERS : VIEW_ROOFLINE;
    } else {
        model->focus = VIEW_METRICS;
        model->panes[VIEW_METRICS].view.blocks = 1U << tab;
        model->panes[VIEW_METRICS].top = 0;
    }
}

void inspect_next(struct app *app, int step)
{
    inspect(app, view_is_of_counters(app->model.focus)
                     ? (model_inspected_tab(&app->model) + step + TAB_COUNT) % TAB_COUNT
                     : BLOCK_COMPUTE);
}

static bool has_any_work(const struct series *values)
{
    for (size_t row = 0; row < values->length; row++) {
        if (values->values[row] > 0)
            return true;
    }
    return false;
}

/* Goes from all to each that the profile has, and back to all. */
void next_roofline_choice(struct app *app, int kind)
{
    const struct metric_set *set = app->model.workload->metrics;
    struct pane *pane = &app->model.panes[VIEW_ROOFLINE];
    char *choice = kind == DEFINE_WORK ? pane->view.data_types : pane->view.levels;
    const char *next = "";
    bool is_past_choice = !*choice;
    for (const struct metric *metric = set->list; metric < set->list + set->count && !*next; metric++) {
        if ((int)metric->definition->kind != kind)
            continue;
        next = is_past_choice && has_any_work(&metric->values) ? metric->name : "";
        is_past_choice |= strcmp(metric->name, choice) == 0;
    }
    snprintf(choice, VIEW_TEXT_BYTES, "%s", next);
    pane->is_pinned = false;
    if (app->model.focus != VIEW_ROOFLINE)
        app_say(app, TONE_PLAIN, "Roofline %s: %s", kind == DEFINE_WORK ? "data type" : "memory level",
                *next ? next : "any");
}

void switch_points(struct app *app, int unused)
{
    (void)unused;
    struct pane *pane = &app->model.panes[VIEW_ROOFLINE];
    pane->view.per_dispatch = !pane->view.per_dispatch;
    pane->view.sort_column = OWN_ORDER;
    pane->is_pinned = false;
}

void switch_average(struct app *app, int unused)
{
    (void)unused;
    const enum average average =
        app->model.panes[VIEW_METRICS].view.average == AVERAGE_MEAN ? AVERAGE_WEIGHTED : AVERAGE_MEAN;
    for (enum view_kind kind = VIEW_METRICS; kind < VIEW_KIND_COUNT; kind++)
        app->model.panes[kind].view.average = average;
    app_say(app, TONE_PLAIN, "Several launches combine as %s",
            average == AVERAGE_MEAN ? "plain means" : "sums and ratios of sums");
}

void switch_band(struct app *app, int unused)
{
    (void)unused;
    app->prefers_blocks = !app->prefers_blocks;
}
