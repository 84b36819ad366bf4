#include "input/actions.h"

#include <string.h>

#include "cli/command_line.h"
#include "input/counter_actions.h"
#include "input/prompts.h"
#include "input/trace_actions.h"
#include "terminal/keys.h"

static void move_rows(struct app *app, int rows)
{
    pane_move_by(app_focused_pane(app), rows);
}

static void move_pages(struct app *app, int pages)
{
    struct pane *pane = app_focused_pane(app);
    const long rows = pages * (long)MAX(pane->page_rows, 1);
    pane->top = (size_t)MAX((long)pane->top + rows, 0);
    pane_move_by(pane, rows);
}

static void move_to_end(struct app *app, int direction)
{
    pane_move_to(app_focused_pane(app), direction > 0 ? SIZE_MAX : 0);
}

static void focus_pane(struct app *app, int kind)
{
    app->model.focus = (enum view_kind)kind;
}

static void cycle_panes(struct app *app, int step)
{
    const int pane_count = VIEW_GPUS + 1;
    if (view_is_of_counters(app->model.focus))
        inspect_next(app, step);
    else if (view_is_of_trace(app->model.focus))
        open_next_view(app, step);
    else
        focus_pane(app, ((int)app->model.focus + step + pane_count) % pane_count);
}

static void show_page(struct app *app, int page)
{
    app->page = (enum page_kind)page;
    app->page_top = 0;
}

static void show_details(struct app *app, int unused)
{
    (void)unused;
    if (pane_row_count(app_focused_pane(app)) > 0)
        show_page(app, PAGE_DETAILS);
}

static void open_row(struct app *app, int unused)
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

static void go_back(struct app *app, int unused)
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

static void list_all(struct app *app, int unused)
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

static void zoom(struct app *app, int unused)
{
    (void)unused;
    app->is_zoomed = !app->is_zoomed;
}

static void ask_filter(struct app *app, int kind)
{
    if (kind == FILTER_REGEX && app->model.focus == VIEW_COUNTERS)
        prompt_for_search(app);
    else
        prompt_for_filter(app, (enum filter_kind)kind);
}

void toggle_filter(struct app *app, enum filter_kind kind, const char *value)
{
    struct model *model = &app->model;
    const char *present = model->filter.values[kind];
    struct error err;
    if (filter_set(&model->filter, kind, present && value && strcmp(present, value) == 0 ? NULL : value, &err))
        model_query(model);
    else
        app_say(app, TONE_ERROR, "%s", err.message);
}

void toggle_exact_filter(struct app *app, enum filter_kind kind, const char *text)
{
    struct text pattern = {0};
    text_add_char(&pattern, '^');
    for (const char *c = text; *c; c++)
        text_printf(&pattern, strchr("\\^$.|?*+()[]{}", *c) ? "\\%c" : "%c", *c);
    text_add_char(&pattern, '$');
    toggle_filter(app, kind, pattern.failed ? NULL : pattern.data);
    text_free(&pattern);
}

static void filter_to_row(struct app *app, int unused)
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
    size_t column = 0;
    if (model->focus == VIEW_STEPS)
        filter_to_step(app);
    if (!filters[model->focus].column || !pane_current_row(pane, &row) || row.index == IDLE_ROW)
        return;
    const struct table *table = table_of_side(pane->table, row.side);
    /* Runs have their own kernel ids, so there the name has to do. */
    const bool by_name = model->focus == VIEW_KERNELS && model->sides.count > 1;
    layout_find_column(table->layout, by_name ? "kernel" : filters[model->focus].column, &column);
    const struct cell cell = table_cell(table, &row, column);
    if (cell.kind == CELL_ABSENT)
        return;
    pane_move_to(pane, pane->cursor);
    if (by_name || model->focus == VIEW_OPERATORS)
        toggle_exact_filter(app, by_name ? FILTER_REGEX : FILTER_RANGE, cell.text);
    else
        toggle_filter(app, filters[model->focus].kind,
                      cell.kind == CELL_TEXT ? cell.text : number_scaled(cell.integer, 0, 0).text);
}

static void choose_step(struct app *app, int unused)
{
    if (!app->model.filter.values[FILTER_STEPS] || pane_row_count(app_focused_pane(app)) > 1)
        filter_to_row(app, unused);
    app->model.focus = app->model.filter.values[FILTER_STEPS] ? app->model.anchor : app->model.focus;
}

static void clear_filters(struct app *app, int unused)
{
    (void)unused;
    filter_free(&app->model.filter);
    model_query(&app->model);
}

static void next_unit(struct app *app, int unused)
{
    (void)unused;
    app->format.unit = (app->format.unit + 1) % TIME_UNIT_COUNT;
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        pane_forget_widths(&app->model.panes[kind]);
}

static void switch_names(struct app *app, int unused)
{
    (void)unused;
    app->format.full_names = !app->format.full_names;
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        pane_forget_widths(&app->model.panes[kind]);
}

static void switch_overlap(struct app *app, int unused)
{
    (void)unused;
    if (!app->model.workload->profile->has_starts) {
        app_say(app, TONE_WARNING, "This profile has no start times, so its overlap is unknown");
        return;
    }
    app->model.overlap = app->model.overlap == OVERLAP_GPU ? OVERLAP_MERGED : OVERLAP_GPU;
    model_query(&app->model);
}

static void switch_idle(struct app *app, int unused)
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

static void next_sort(struct app *app, int unused)
{
    (void)unused;
    const struct pane *pane = app_focused_pane(app);
    size_t column = pane->view.sort_column;
    if (!pane->table)
        return;
    const size_t count = pane->table->layout->column_count;
    for (size_t tries = 0; tries == 0 || (tries < count && !pane_column_says_something(pane, column)); tries++)
        column = (column + 1) % count;
    sort_by_column(app, column);
}

static void reverse_sort(struct app *app, int unused)
{
    (void)unused;
    sort_by_column(app, app_focused_pane(app)->view.sort_column);
}

static void export_table(struct app *app, int format)
{
    prompt_for_export(app, (enum output_format)format);
}

static void copy_command(struct app *app, int unused)
{
    (void)unused;
    struct export export;
    if (!app_current_export(app, &export))
        return;
    text_free(&app->clipboard);
    command_line_write(app->options, &app->model.workload->settings,
                       app->model.sides.selections[export.view.scope.side], &export, &app->clipboard);
    app_show_command(app);
}

static void reload_rules(struct app *app, int unused)
{
    (void)unused;
    struct error err;
    if (app->exporter.job.is_active) {
        app_say(app, TONE_WARNING, "The rules cannot change while an export is being written");
    } else if (model_reload_rules(&app->model, app->options->rules, &err)) {
        const size_t count = app->model.workload->categories->rules->count;
        app_say(app, TONE_PLAIN, "Reloaded %zu rule%s from %s", count, count == 1 ? "" : "s", app->options->rules);
    } else {
        app_say(app, TONE_ERROR, "%s", err.message);
    }
}

static void repaint(struct app *app, int unused)
{
    (void)unused;
    app->wants_repaint = true;
}

static void suspend(struct app *app, int unused)
{
    (void)unused;
    app->wants_suspend = true;
}

static void quit(struct app *app, int is_interrupt)
{
    if (is_interrupt && app->exporter.job.is_active)
        app->exporter.job.progress.cancelled = true;
    else
        app->wants_quit = true;
}

#define IN(view) .views = 1U << (view)

const struct action actions[] = {
    {{PRESS_UP, 'k'}, move_rows, -1, "By rows", .heading = "Move"},
    {{PRESS_DOWN, 'j'}, move_rows, 1, .help = NULL},
    {{PRESS_PAGE_UP}, move_pages, -1, .help = "By pages"},
    {{PRESS_PAGE_DOWN}, move_pages, 1, .help = NULL},
    {{PRESS_HOME}, move_to_end, -1, .help = "To either end"},
    {{PRESS_END}, move_to_end, 1, .help = NULL},
    {{PRESS_ENTER, PRESS_RIGHT}, open_row, 0, "Open the row", .brief = "open", .brief_rank = 1},
    {{PRESS_ESCAPE, PRESS_BACKSPACE, PRESS_LEFT}, go_back, 0, "Go back", .brief = "back", .brief_rank = 4},
    {{PRESS_TAB}, cycle_panes, 1, "To another pane", .brief = "pane", .brief_rank = 6},
    {{PRESS_BACK_TAB}, cycle_panes, -1, .help = NULL},
    {{'1'}, focus_pane, VIEW_CATEGORIES, .help = "To that pane"},
    {{'2'}, focus_pane, VIEW_KERNELS, .help = NULL},
    {{'3'}, focus_pane, VIEW_DISPATCHES, .help = NULL},
    {{'4'}, focus_pane, VIEW_GPUS, .help = NULL},

    {{'/'}, ask_filter, FILTER_REGEX, "Kernels by regex", "kernel", 1, .heading = "Filter"},
    {{'!'}, ask_filter, FILTER_EXCLUDE, "Exclude by regex", .brief = "exclude", .brief_rank = 9},
    {{'c'}, ask_filter, FILTER_CATEGORIES, .help = "Categories, kernel ids"},
    {{'#'}, ask_filter, FILTER_KERNELS, .help = NULL},
    {{'g'}, ask_filter, FILTER_GPUS, "GPUs", .brief = "gpu", .brief_rank = 2},
    {{'r'}, ask_filter, FILTER_RANKS, .help = "Ranks"},
    {{'='}, ask_filter, FILTER_STREAMS, .help = "Streams"},
    {{'d'}, ask_filter, FILTER_DISPATCHES, "Dispatch ids", .brief = "dispatch", .brief_rank = 3},
    {{'@'}, ask_filter, FILTER_RANGE, .help = "Ranges by regex"},
    {{'$'}, ask_filter, FILTER_STEPS, .help = "Steps"},
    {{'<'}, ask_filter, FILTER_FROM, .help = "From and to a time"},
    {{'>'}, ask_filter, FILTER_TO, .help = NULL},
    {{' '}, filter_to_row, 0, "Only this row", .brief = "only", .brief_rank = 10},
    {{'x'}, clear_filters, 0, "Clear all filters", .brief = "clear", .brief_rank = 7},

    {{'t'}, next_unit, 0, "Next time unit", "unit", 4, .heading = "View"},
    {{'o'}, switch_overlap, 0, "Overlap per GPU, or merged", .brief = "overlap", .brief_rank = 8},
    {{'i'}, switch_idle, 0, "Idle time as a row", .brief = "idle", .brief_rank = 9},
    {{'%'}, switch_per_step, 0, .help = "Sums per step"},
    {{'s'}, next_sort, 0, "Sort: next column, reverse", .brief = "sort", .brief_rank = 5},
    {{'S'}, reverse_sort, 0, .help = NULL},
    {{'a'}, list_all, 0, "All kernels, or all dispatches", .brief = "all", .brief_rank = 7},
    {{'n'}, switch_names, 0, .help = "Full or short kernel names"},
    {{'V'}, next_name_level, 0, .help = "Fewer template arguments"},
    {{'v'}, show_details, 0, "Details and full name", .brief = "details", .brief_rank = 6},
    {{'z'}, zoom, 0, "Zoom the pane", .brief = "zoom", .brief_rank = 10},

    {{'H'}, open_view, VIEW_RANGES, "Host ranges, as a tree", "ranges", 3, .heading = "Questions"},
    {{'O'}, open_view, VIEW_OPERATORS, .help = "Operators and input shapes"},
    {{'I'}, open_view, VIEW_STEPS, .help = "Steps"},
    {{'T'}, open_timeline, 0, "Timeline, at this row", .brief = "timeline", .brief_rank = 2},
    {{'G'}, open_view, VIEW_GAPS, "Idle gaps and their causes", .brief = "gaps", .brief_rank = 5},
    {{'K'}, open_view, VIEW_RANKS, "Ranks and communication", .brief = "ranks", .brief_rank = 6},
    {{'C'}, open_view, VIEW_COLLECTIVES, .help = "Collectives: who is late"},
    {{PRESS_ENTER}, choose_step, 0, "On a step: choose it", "choose", 1, IN(VIEW_STEPS)},
    {{PRESS_ENTER},
     open_timeline,
     0,
     "On a gap or collective: show it",
     "show",
     1,
     .views = 1U << VIEW_GAPS | 1U << VIEW_COLLECTIVES},

    {{PRESS_RIGHT}, fold_range, true, "Unfold, fold", "unfold", 1, "In the ranges", IN(VIEW_RANGES)},
    {{PRESS_LEFT}, fold_range, false, NULL, IN(VIEW_RANGES)},
    {{PRESS_ENTER}, choose_range, true, "Choose it, and go back or stay", "choose", 1, IN(VIEW_RANGES)},
    {{' '}, choose_range, false, NULL, IN(VIEW_RANGES)},
    {{'F'}, switch_tree, 0, "A flat list, or the tree", "flat", 2, IN(VIEW_RANGES)},

    {{'+'}, zoom_time, -1, "Zoom in, out; or the wheel", "in", 1, "In the timeline", IN(VIEW_TIMELINE)},
    {{'-', '_'}, zoom_time, 1, NULL, "out", 1, IN(VIEW_TIMELINE)},
    {{PRESS_LEFT, 'h'}, move_in_time, -1, "Move the cursor", IN(VIEW_TIMELINE)},
    {{PRESS_RIGHT, 'l'}, move_in_time, 1, NULL, IN(VIEW_TIMELINE)},
    {{'['}, pan_time, -1, "Pan; or drag", IN(VIEW_TIMELINE)},
    {{']'}, pan_time, 1, NULL, "pan", 2, IN(VIEW_TIMELINE)},
    {{','}, step_to_dispatch, -1, "To the dispatch before, after", IN(VIEW_TIMELINE)},
    {{'.'}, step_to_dispatch, 1, NULL, "next", 4, IN(VIEW_TIMELINE)},
    {{PRESS_HOME}, show_whole_run, 0, "The whole run", "all", 4, IN(VIEW_TIMELINE)},
    {{PRESS_ENTER}, open_lane, 0, "Streams; or to the dispatch", "open", 2, IN(VIEW_TIMELINE)},
    {{'v'}, describe_dispatch, 0, "The dispatch's details", IN(VIEW_TIMELINE)},
    {{' '}, filter_to_window, 0, "Only this stretch of time", "only", 2, IN(VIEW_TIMELINE)},
    {{'X'}, show_next_run, 0, "The next of several runs", IN(VIEW_TIMELINE)},

    {{'5'}, inspect, BLOCK_COMPUTE, "Open that block", .heading = "Counters"},
    {{'6'}, inspect, BLOCK_MEMORY, .help = NULL},
    {{'7'}, inspect, BLOCK_OCCUPANCY, .help = NULL},
    {{'8'}, inspect, BLOCK_ROOFLINE, .help = NULL},
    {{'b'}, inspect_next, 1, "Each block in turn", .brief = "blocks", .brief_rank = 2},
    {{'9'}, inspect, TAB_COUNTERS, .help = "Raw counters; / searches"},
    {{'0'}, inspect, TAB_SYSTEM, .help = "The system's facts"},
    {{'f'}, next_roofline_choice, DEFINE_WORK, .help = "Roofline's type, level"},
    {{'m'}, next_roofline_choice, DEFINE_TRAFFIC, .help = NULL},
    {{'p'}, switch_points, 0, .help = "A point per dispatch"},
    {{'A'}, switch_average, 0, .help = "Weighted or plain means"},
    {{'N'}, next_normal_unit, 0, .help = "AMD: per kernel, wave, cycle..."},
    {{'P'}, switch_panels, 0, .help = "AMD: ROCm's panels, or ours"},
    {{'B'}, switch_band, 0, .help = "Blocks, or GPUs and kernel"},

    {{'e'}, export_table, OUTPUT_CSV, "Export the table", "export", 1, .heading = "Other"},
    {{'E'}, export_table, OUTPUT_HTML, .help = "Export a page, with bars, blocks and roofline"},
    {{'y'}, copy_command, 0, .help = "Show and copy its command line"},
    {{'R'}, reload_rules, 0, .help = "Reload the rule file"},
    {{'w'}, show_page, PAGE_ABOUT, .help = "Warnings, and about this run"},
    {{CONTROL('L')}, repaint, 0, .help = "Repaint"},
    {{CONTROL('Z')}, suspend, 0, .help = "Suspend"},
    {{CONTROL('C')}, quit, true, .help = "Cancel an export, or quit"},
    {{'?', PRESS_F1}, show_page, PAGE_HELP, "Help", .brief = "help"},
    {{'q'}, quit, false, "Quit", .brief = "quit"},
};

const size_t action_count = COUNT_OF(actions);

const struct action *action_spell_keys(const struct action *first, struct text *out)
{
    const struct action *action = first;
    do {
        for (size_t i = 0; i < KEYS_PER_ACTION && action->keys[i]; i++)
            text_printf(out, "%s%s", action > first || i > 0 ? " " : "", key_spelling(action->keys[i]).text);
    } while (++action < actions + action_count && !action->help);
    return action;
}

const struct action *action_for_key(uint32_t key, enum view_kind focus)
{
    const struct action *found = NULL;
    for (const struct action *action = actions; key != 0 && action < actions + action_count; action++) {
        for (size_t k = 0; k < KEYS_PER_ACTION; k++) {
            if (action->keys[k] == key && (action->views >> focus & 1 || (!action->views && !found)))
                found = action;
        }
    }
    return found;
}
