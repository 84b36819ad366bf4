#include "input/actions.h"

#include "input/counter_actions.h"
#include "input/destinations.h"
#include "input/filter_actions.h"
#include "input/pane_actions.h"
#include "input/prompts.h"
#include "input/timeline_actions.h"
#include "input/trace_actions.h"
#include "input/way_actions.h"
#include "query/filter_type.h"
#include "runs/command_line.h"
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
    command_line_write(app->model.runs->request, &app->model.runs->list[0].settings,
                       app->model.selected.selections[export.view.scope.run_index], &export, &app->clipboard);
    app_show_command(app);
}

static void reload_rules(struct app *app, int unused)
{
    (void)unused;
    if (app->exporter.job.is_active)
        app_say(app, TONE_WARNING, "The rules cannot change while an export is being written");
    else
        model_change(&app->model, CHANGE_RULES, model_wanted_settings(&app->model));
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

#define IN(trait) .views = (trait)

/* An entry without keys stands for those that the registries declare: all the filters, or one group of views. */
static const struct action template[] = {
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
    {.run = open_view, .argument = GROUP_MAIN},
    {{'{'}, next_tab, -1, .help = "To another tab"},
    {{'}'}, next_tab, 1, .help = NULL},
    {{':'}, prompt_for_destination, 0, .help = "To any view, action or kernel"},

    {.run = ask_filter, .heading = "Filter"},
    {{' '}, filter_to_row, false, "Only this row", .brief = "only", .brief_rank = 10},
    {{'x'}, clear_filters, 0, "Clear all filters", .brief = "clear", .brief_rank = 7},

    {{'t'}, next_unit, 0, "Next time unit", "unit", 4, .heading = "View"},
    {{'o'}, switch_overlap, 0, "Overlap per GPU, or merged", .brief = "overlap", .brief_rank = 8},
    {{'i'}, switch_idle, 0, "Idle time as a row", .brief = "idle row", .brief_rank = 9},
    {{'%'}, switch_per_step, 0, .help = "Sums per step"},
    {{'s'}, next_sort, 0, "Sort: next column, reverse", .brief = "sort", .brief_rank = 5},
    {{'S'}, reverse_sort, 0, .help = NULL},
    {{'a'}, list_all, 0, "All kernels, or all dispatches", .brief = "all", .brief_rank = 7},
    {{'n'}, switch_names, 0, .help = "Full or short kernel names"},
    {{'V'}, next_name_level, 0, .help = "Fewer template arguments"},
    {{'v'}, show_details, 0, "Details and full name", .brief = "details", .brief_rank = 6},
    {{'z'}, switch_zoom, 0, "Zoom the pane", .brief = "zoom", .brief_rank = 10},

    {.run = open_view, .argument = GROUP_TRACE, .heading = "Questions"},
    {{PRESS_ENTER, PRESS_RIGHT}, show_evidence, 0, "On a finding: its evidence", "evidence", 1, IN(VIEW_ENTER_LEADS)},
    {{PRESS_ENTER}, filter_to_row, true, "On a part of the run: choose it", "choose", 1, IN(VIEW_ENTER_CHOOSES)},
    {{PRESS_ENTER}, show_row, 0, "On a moment: show it", "show", 1, IN(VIEW_ENTER_LOCATES)},
    {{'F'}, next_grouping, 0, "Operators, memory: group otherwise", IN(VIEW_HAS_GROUPINGS)},

    {{PRESS_RIGHT}, fold_row, true, "Unfold, fold", "unfold", 1, "In a tree", IN(VIEW_HAS_FORMS)},
    {{PRESS_LEFT}, fold_row, false, NULL, IN(VIEW_HAS_FORMS)},
    {{'F'}, switch_tree, 0, "A flat list, or the tree", "flat", 2, IN(VIEW_HAS_FORMS)},

    {{'+'}, zoom_time, -1, "Zoom in, out; or the wheel", "in", 1, "In the timeline", IN(VIEW_IS_TIMELINE)},
    {{'-', '_'}, zoom_time, 1, NULL, "out", 1, IN(VIEW_IS_TIMELINE)},
    {{PRESS_LEFT, 'h'}, move_in_time, -1, "Move the cursor", IN(VIEW_IS_TIMELINE)},
    {{PRESS_RIGHT, 'l'}, move_in_time, 1, NULL, IN(VIEW_IS_TIMELINE)},
    {{'['}, pan_time, -1, "Pan; or drag", IN(VIEW_IS_TIMELINE)},
    {{']'}, pan_time, 1, NULL, "pan", 2, IN(VIEW_IS_TIMELINE)},
    {{','}, step_to_dispatch, -1, "To the one before, after", IN(VIEW_IS_TIMELINE)},
    {{'.'}, step_to_dispatch, 1, NULL, "next", 4, IN(VIEW_IS_TIMELINE)},
    {{'u'}, follow_launch, 0, "From work to its launch, and back", "launch", 3, IN(VIEW_IS_TIMELINE)},
    {{PRESS_HOME}, show_whole_run, 0, "The whole run", "all", 4, IN(VIEW_IS_TIMELINE)},
    {{PRESS_ENTER}, open_lane, 0, "Streams, dispatch; zoom to a range", "open", 2, IN(VIEW_IS_TIMELINE)},
    {{'v'}, describe_dispatch, 0, "The dispatch's details", IN(VIEW_IS_TIMELINE)},
    {{' '}, filter_to_window, 0, "Only this stretch of time", "only", 2, IN(VIEW_IS_TIMELINE)},
    {{'X'}, show_next_run, 0, "The next of several runs", IN(VIEW_IS_TIMELINE)},

    {{'5'}, inspect, BLOCK_COMPUTE, "Open that block", .heading = "Counters"},
    {{'6'}, inspect, BLOCK_MEMORY, .help = NULL},
    {{'7'}, inspect, BLOCK_OCCUPANCY, .help = NULL},
    {{'8'}, inspect, BLOCK_ROOFLINE, .help = NULL},
    {{'b'}, inspect_next, 1, "Each block in turn", .brief = "blocks", .brief_rank = 2},
    {.run = open_view, .argument = GROUP_COUNTERS},
    {{'.'}, next_hot_row, 1, "Source: the next hottest line, back", "next hot", 1, IN(VIEW_HAS_HOT_ROWS)},
    {{','}, next_hot_row, -1, NULL, IN(VIEW_HAS_HOT_ROWS)},
    {{'*'}, pin_baseline, 0, .help = "Pin as the baseline, or unpin"},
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

struct action actions[COUNT_OF(template) + FILTER_KIND_COUNT + VIEW_KIND_COUNT];
size_t action_count;

/* The first one that is added gets the entry's heading. */
static void add_binding(struct action *entry, const struct binding *binding, int argument)
{
    if (!binding->key)
        return;
    actions[action_count++] =
        (struct action){{(uint32_t)binding->key}, entry->run,          argument,       binding->help,
                        binding->brief,           binding->brief_rank, entry->heading, 0};
    entry->heading = NULL;
}

__attribute__((constructor)) static void complete_actions(void)
{
    for (size_t i = 0; i < COUNT_OF(template); i++) {
        struct action entry = template[i];
        if (entry.keys[0]) {
            actions[action_count++] = entry;
            continue;
        }
        for (enum filter_kind kind = 0; entry.run == ask_filter && kind < FILTER_KIND_COUNT; kind++)
            add_binding(&entry, &filter_types[kind]->binding, (int)kind);
        for (enum view_kind kind = 0; entry.run == open_view && kind < VIEW_KIND_COUNT; kind++) {
            if ((int)view_types[kind]->group == entry.argument)
                add_binding(&entry, &view_types[kind]->binding, (int)kind);
        }
    }
}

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
            if (action->keys[k] == key && (action->views & view_types[focus]->traits || (!action->views && !found)))
                found = action;
        }
    }
    return found;
}
