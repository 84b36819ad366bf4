#include "input/counter_actions.h"

#include "metrics/panels.h"
#include "names/name_level.h"

#include <stdio.h>
#include <string.h>

void set_counters_scope(struct model *model, bool lists_all)
{
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++) {
        if (view_types[kind]->group == GROUP_COUNTERS && kind != VIEW_ROOFLINE)
            model->panes[kind].lists_all = lists_all;
    }
}

void inspect(struct app *app, int tab)
{
    struct model *model = &app->model;
    if (!model_has_tab(model, tab)) {
        app_say(app, TONE_WARNING, "Not in this profile: %s",
                view_types[view_of_tab(tab)]->lacks(model->runs->list[0].profile));
        return;
    }
    const bool was_inspecting = view_types[model->focus]->group == GROUP_COUNTERS;
    if (!was_inspecting) {
        model->anchor = view_types[model->focus]->group == GROUP_MAIN ? model->focus : model->anchor;
        /* Runs that each have their own kernel share no row to go by. */
        const struct filter *own = model->runs->request->own_filters;
        set_counters_scope(model, own->values[FILTER_KERNELS] || own->values[FILTER_DISPATCHES]);
    }
    if (tab == BLOCK_ROOFLINE && model->focus != VIEW_ROOFLINE && model->selected.count == 1) {
        const struct table *table = model->panes[VIEW_ROOFLINE].table;
        const struct roof_point *point = model_current_point(model);
        pane_move_to(&model->panes[VIEW_ROOFLINE],
                     point ? table_find(table, (uint32_t)(point - table_roofline(table)->points)) : 0);
    }
    model->focus = view_of_tab(tab);
    if (model->focus == VIEW_METRICS) {
        model->panes[VIEW_METRICS].view.counters.metric_ids[0] = '\0';
        model->panes[VIEW_METRICS].view.counters.blocks = 1U << tab;
        model->panes[VIEW_METRICS].top = 0;
    }
}

void inspect_next(struct app *app, int step)
{
    int tab =
        view_types[app->model.focus]->group == GROUP_COUNTERS ? model_inspected_tab(&app->model) : BLOCK_COMPUTE - step;
    do
        tab = (tab + step + TAB_COUNT) % TAB_COUNT;
    while (!model_has_tab(&app->model, tab));
    inspect(app, tab);
}

static void change_settings(struct app *app, enum change change, struct settings settings)
{
    if (app->exporter.job.is_active)
        app_say(app, TONE_ERROR, "That cannot change while an export is being written");
    else
        model_change(&app->model, change, settings);
}

static bool has_amd_counters(struct app *app)
{
    const struct profile *profile = app->model.runs->list[0].profile;
    const bool has_them = profile_has_raw_amd_counters(profile);
    if (!has_them)
        app_say(app, TONE_WARNING, "That needs the raw counters of an AMD GPU");
    return has_them;
}

void next_normal_unit(struct app *app, int unused)
{
    (void)unused;
    struct settings settings = model_wanted_settings(&app->model);
    settings.normal_unit = (settings.normal_unit + 1) % NORMAL_UNIT_COUNT;
    if (has_amd_counters(app))
        change_settings(app, CHANGE_NORMAL_UNIT, settings);
}

void switch_panels(struct app *app, int unused)
{
    (void)unused;
    struct settings settings = model_wanted_settings(&app->model);
    const char *chosen = app->model.runs->request->settings.config_dir;
    const char *panels = chosen ? chosen : INSTALLED_PANELS;
    settings.config_dir = settings.config_dir ? NULL : panels;
    if (has_amd_counters(app))
        change_settings(app, CHANGE_PANELS, settings);
}

void next_name_level(struct app *app, int unused)
{
    (void)unused;
    struct settings settings = model_wanted_settings(&app->model);
    settings.name_level = settings.name_level > 1 ? settings.name_level - 1 : FULL_NAME_LEVEL;
    change_settings(app, CHANGE_NAMES, settings);
}

static bool has_any_work(const struct series *values)
{
    for (size_t row = 0; row < values->length; row++) {
        if (values->values[row] > 0)
            return true;
    }
    return false;
}

static bool has_estimates_of(const struct estimates *estimates, enum math math)
{
    for (size_t cell = 0; cell < estimates->cell_count; cell++) {
        if (estimates->cells[cell].math == math)
            return true;
    }
    return false;
}

/* Goes from all to each that the profile has, and back to all. */
void next_roofline_choice(struct app *app, int kind)
{
    const struct metric_set *set = app->model.runs->list[0].metrics;
    struct pane *pane = &app->model.panes[VIEW_ROOFLINE];
    char *choice = kind == DEFINE_WORK ? pane->view.counters.data_types : pane->view.counters.levels;
    const char *next = "";
    bool is_past_choice = !*choice;
    for (const struct metric *metric = set->list; metric < set->list + set->count && !*next; metric++) {
        if ((int)metric->definition->kind != kind)
            continue;
        next = is_past_choice && has_any_work(&metric->values) ? metric->name : "";
        is_past_choice |= strcmp(metric->name, choice) == 0;
    }
    const struct estimates *estimates = profile_derived(app->model.runs->list[0].profile, &estimates_derivation);
    for (enum math math = 0; kind == DEFINE_WORK && estimates && math < MATH_UNKNOWN && !*next; math++) {
        next = is_past_choice && has_estimates_of(estimates, math) ? math_names[math] : "";
        is_past_choice |= strcmp(math_names[math], choice) == 0;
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
    pane->view.counters.per_dispatch = !pane->view.counters.per_dispatch;
    pane->view.sort_column = OWN_ORDER;
    pane->is_pinned = false;
}

void next_hot_row(struct app *app, int step)
{
    struct pane *pane = app_focused_pane(app);
    const size_t next = pane_next_hot(pane, pane->cursor, step);
    if (next < pane_row_count(pane))
        pane_move_to(pane, next);
    else
        app_say(app, TONE_PLAIN, step > 0 ? "No further hot line" : "No line is hotter");
}

void switch_average(struct app *app, int unused)
{
    (void)unused;
    const enum average average =
        app->model.panes[VIEW_METRICS].view.counters.average == AVERAGE_MEAN ? AVERAGE_WEIGHTED : AVERAGE_MEAN;
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++) {
        if (view_types[kind]->group == GROUP_COUNTERS)
            app->model.panes[kind].view.counters.average = average;
    }
    app_say(app, TONE_PLAIN, "Several launches combine as %s",
            average == AVERAGE_MEAN ? "plain means" : "sums and ratios of sums");
}

/* SCOPE_ALL if the cursor is on neither a kernel nor a dispatch. */
static struct scope scope_to_pin(const struct model *model)
{
    const enum view_kind kind = model->focus == VIEW_ROOFLINE ? VIEW_ROOFLINE : model_subject_pane(model);
    struct table_row row;
    if (view_types[model->focus]->group == GROUP_TRACE || kind == VIEW_CATEGORIES ||
        !pane_current_row(&model->panes[kind], &row) || row.index == IDLE_ROW)
        return (struct scope){.kind = SCOPE_ALL};
    if (kind != VIEW_ROOFLINE)
        return (struct scope){view_types[kind]->row_scope, row.index, 0};
    const struct roof_point *point = &table_roofline(model->panes[kind].table)->points[row.item];
    return point->dispatch == NO_DISPATCH ? (struct scope){SCOPE_KERNEL, point->kernel, 0}
                                          : (struct scope){SCOPE_DISPATCH, point->dispatch, 0};
}

void pin_baseline(struct app *app, int unused)
{
    (void)unused;
    struct model *model = &app->model;
    const struct scope pinned = model->panes[VIEW_METRICS].view.baseline;
    if (model->selected.count > 1) {
        app_say(app, TONE_WARNING, "Of several runs, the first is the baseline");
        return;
    }
    const struct scope chosen = scope_to_pin(model);
    if (chosen.kind != SCOPE_ALL && (chosen.kind != pinned.kind || chosen.index != pinned.index)) {
        model_set_baseline(model, chosen);
        app_say(app, TONE_PLAIN, "Pinned as the baseline. Move to another row; * on this one unpins it");
    } else if (pinned.kind != SCOPE_ALL) {
        model_set_baseline(model, (struct scope){.kind = SCOPE_ALL});
        app_say(app, TONE_PLAIN, "No baseline");
    } else {
        app_say(app, TONE_WARNING, "A baseline is a kernel or a dispatch: put the cursor on one");
    }
}

void switch_band(struct app *app, int unused)
{
    (void)unused;
    app->prefers_blocks = !app->prefers_blocks;
}
