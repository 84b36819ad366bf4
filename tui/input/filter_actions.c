#include "input/filter_actions.h"

#include <string.h>

#include "input/prompts.h"

void ask_filter(struct app *app, int kind)
{
    if (kind == FILTER_REGEX && app->model.focus == VIEW_COUNTERS)
        prompt_for_search(app);
    else
        prompt_for_filter(app, (enum filter_kind)kind);
}

/* Sets a filter, or with the value that it has, removes it. */
static void toggle_filter(struct app *app, enum filter_kind kind, const char *value)
{
    struct model *model = &app->model;
    const char *present = model->filter.values[kind];
    struct error err;
    if (filter_set(&model->filter, kind, present && value && strcmp(present, value) == 0 ? NULL : value, &err))
        model_query(model);
    else
        app_say(app, TONE_ERROR, "%s", err.message);
}

/* The same for a pattern that matches that text alone. */
static void toggle_exact_filter(struct app *app, enum filter_kind kind, const char *text)
{
    struct text pattern = {0};
    text_add_char(&pattern, '^');
    for (const char *c = text; *c; c++)
        text_printf(&pattern, strchr("\\^$.|?*+()[]{}", *c) ? "\\%c" : "%c", *c);
    text_add_char(&pattern, '$');
    toggle_filter(app, kind, pattern.failed ? NULL : pattern.data);
    text_free(&pattern);
}

/* Runs may number their steps differently, so each gets the number that it has in this row. */
static void filter_to_step(struct app *app)
{
    struct pane *pane = app_focused_pane(app);
    struct table_row row;
    if (!pane_current_row(pane, &row) || row.item == table_of_side(pane->table, row.side)->origins->step_count)
        return;
    int64_t numbers[MAX_RUNS] = {0};
    bool differ = false;
    for (size_t side = 0; side < app->model.sides.count; side++) {
        struct table_row own;
        if (!table_row_of_side(pane->table, &row, side, &own)) {
            app_say(app, TONE_WARNING, "Run %zu has no step in this row; $ takes steps such as 4 vs 9", side + 1);
            return;
        }
        numbers[side] = table_of_side(pane->table, side)->origins->steps[own.item].number;
        differ |= numbers[side] != numbers[0];
    }
    struct text value = {0};
    for (size_t side = 0; side < (differ ? app->model.sides.count : 1); side++)
        text_printf(&value, "%s%lld", side > 0 ? RUN_SEPARATOR : "", (long long)numbers[side]);
    pane_move_to(pane, pane->cursor);
    toggle_filter(app, FILTER_STEPS, value.failed ? NULL : value.data);
    text_free(&value);
}

void filter_to_row(struct app *app, int unused)
{
    (void)unused;
    static const struct {
        const char *column; /* whose value the filter takes */
        enum filter_kind kind;
    } filters[VIEW_KIND_COUNT] = {
        [VIEW_CATEGORIES] = {"category", FILTER_CATEGORIES},
        [VIEW_KERNELS] = {"id", FILTER_KERNELS},
        [VIEW_DISPATCHES] = {"id", FILTER_DISPATCHES},
        [VIEW_GPUS] = {"gpu", FILTER_GPUS},
        [VIEW_OPERATORS] = {"operator", FILTER_RANGE},
        [VIEW_GAPS] = {"gpu", FILTER_GPUS},
        [VIEW_RANKS] = {"gpu", FILTER_GPUS},
    };
    struct model *model = &app->model;
    struct pane *pane = app_focused_pane(app);
    struct table_row row;
    if (model->focus == VIEW_STEPS)
        filter_to_step(app);
    if (!filters[model->focus].column || !pane_current_row(pane, &row) || row.index == IDLE_ROW)
        return;
    const struct table *table = table_of_side(pane->table, row.side);
    /* Runs have their own kernel ids, so there the name has to do. */
    const bool by_name = model->focus == VIEW_KERNELS && model->sides.count > 1;
    const struct cell cell = table_cell_named(table, &row, by_name ? "kernel" : filters[model->focus].column);
    if (cell.kind == CELL_ABSENT)
        return;
    pane_move_to(pane, pane->cursor);
    if (by_name || model->focus == VIEW_OPERATORS)
        toggle_exact_filter(app, by_name ? FILTER_REGEX : FILTER_RANGE, cell.text);
    else
        toggle_filter(app, filters[model->focus].kind,
                      cell.kind == CELL_TEXT ? cell.text : number_scaled(cell.integer, 0, 0).text);
}

void choose_step(struct app *app, int unused)
{
    if (!app->model.filter.values[FILTER_STEPS] || pane_row_count(app_focused_pane(app)) > 1)
        filter_to_row(app, unused);
    if (app->model.filter.values[FILTER_STEPS])
        app->model.focus = app->model.anchor;
}

void choose_range(struct app *app, int goes_back)
{
    struct model *model = &app->model;
    struct pane *pane = app_focused_pane(app);
    struct table_row row;
    if (!pane_current_row(pane, &row))
        return;
    const struct table *table = table_of_side(pane->table, row.side);
    const struct range_row *range = &table->ranges.list[row.item];
    struct error ignored; /* removing a filter cannot fail */
    pane_move_to(pane, pane->cursor);
    if (goes_back)
        filter_set(&model->filter, range->path ? FILTER_RANGE_PATH : FILTER_RANGE, NULL, &ignored);
    if (range->path)
        toggle_filter(app, FILTER_RANGE_PATH, range->path);
    else
        toggle_exact_filter(app, FILTER_RANGE, origins_text(table->origins, range->label));
    if (goes_back)
        model->focus = model->anchor;
}

void clear_filters(struct app *app, int unused)
{
    (void)unused;
    filter_free(&app->model.filter);
    model_query(&app->model);
}
