#include "input/filter_actions.h"

#include <string.h>

#include "input/prompts.h"

void ask_filter(struct app *app, int kind)
{
    if (kind == FILTER_REGEX && view_types[app->model.focus]->traits & VIEW_SEARCHES)
        prompt_for_search(app);
    else
        prompt_for_filter(app, (enum filter_kind)kind);
}

static void apply_choice(struct app *app, const struct row_choice *choice, bool goes_back)
{
    struct model *model = &app->model;
    const char *present = model->filter.values[choice->kind];
    const bool removes = !goes_back && present && strcmp(present, choice->value.data) == 0;
    struct error err;
    if (!filter_set(&model->filter, choice->kind, removes ? NULL : choice->value.data, &err)) {
        app_say(app, TONE_ERROR, "%s", err.message);
        return;
    }
    model_query(model);
    if (goes_back)
        model->focus = model->anchor;
}

void filter_to_row(struct app *app, int goes_back)
{
    struct pane *pane = app_focused_pane(app);
    struct table_row row;
    struct row_choice choice = {0};
    if (!pane->view.type->choose || !pane_current_row(pane, &row))
        return;
    pane->view.type->choose(pane->table, &row, &choice);
    pane_move_to(pane, pane->cursor);
    if (choice.problem.length > 0)
        app_say(app, TONE_WARNING, "%s", choice.problem.data);
    else if (choice.value.length > 0 && !choice.value.failed)
        apply_choice(app, &choice, goes_back);
    text_free(&choice.value);
    text_free(&choice.problem);
}

void clear_filters(struct app *app, int unused)
{
    (void)unused;
    filter_free(&app->model.filter);
    model_query(&app->model);
}
