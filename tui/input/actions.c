#include "input/actions.h"

#include "cli/command_line.h"
#include "input/counter_actions.h"
#include "input/filter_actions.h"
#include "input/pane_actions.h"
#include "input/prompts.h"
#include "input/timeline_actions.h"
#include "input/trace_actions.h"
#include "terminal/keys.h"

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
    {{'z'}, switch_zoom, 0, "Zoom the pane", .brief = "zoom", .brief_rank = 10},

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
