#include "state/app.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "names/name_level.h"
#include "runs/command_line.h"
#include "views/limits.h"

/* Shows the last warning, or else the last remark, since notes on the whole run come last. The demo's title already
 * says what it is, and a list of launches shows no overlap to remark on. */
static void greet(struct app *app)
{
    const struct profile *profile = app->model.runs->list[0].profile;
    const struct note *chosen = notes_gravest(&profile->notes);
    if (chosen &&
        !((app->model.runs->request->demo_count || model_is_of_counters(&app->model)) && chosen->kind == NOTE_REMARK))
        app_say(app, chosen->kind >= NOTE_WARNING ? TONE_WARNING : TONE_PLAIN, "Note: %s%s", chosen->text,
                profile->notes.count > 1 ? " (w shows all notes)" : "");
}

bool app_init(struct app *app, struct runs *runs, void (*notify)(void), struct error *err)
{
    *app = (struct app){.drag_from = -1,
                        .format = runs->request->format,
                        .prefers_blocks = profile_is_measured(runs->list[0].profile) ||
                                          estimates_derivation.is_promising(runs->list[0].profile) ||
                                          gpu_samples_derivation.is_promising(runs->list[0].profile)};
    if (!model_init(&app->model, runs, notify, err))
        return false;
    greet(app);
    model_update(&app->model);
    const struct scope shown = app_focused_pane(app)->view.scope;
    if (runs->request->within && (shown.kind != runs->view.scope.kind || shown.index != runs->view.scope.index))
        app_say(app, TONE_WARNING, "Nothing in --within %s passes the filters", runs->request->within);
    return true;
}

void app_free(struct app *app)
{
    app->model.top.job.progress.cancelled = true; /* an export may be waiting for the host that this reads */
    exporter_free(&app->exporter);
    model_free(&app->model);
    struct prompt *prompt = &app->prompt;
    line_editor_free(&prompt->editor);
    free(prompt->earlier_value);
    free(prompt->path);
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++)
        history_free(&prompt->filter_histories[kind]);
    history_free(&prompt->search_history);
    history_free(&prompt->export_history);
    history_free(&prompt->go_history);
    text_free(&app->message);
    text_free(&app->clipboard);
}

/* Whether there are steps is known only once the ranges have been read. */
static void check_steps(struct app *app)
{
    struct model *model = &app->model;
    bool lacks_steps = model->host.has_failed;
    for (size_t run_index = 0; runs_have_hosts(model->runs, NULL) && run_index < model->selected.count; run_index++)
        lacks_steps |= profile_known_contexts(model->selected.selections[run_index]->profile)->step_count == 0;
    if (!lacks_steps || !model->panes[VIEW_CATEGORIES].view.per_step)
        return;
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        model->panes[kind].view.per_step = false;
    model->filter.keeps_to_steps = false;
    model_query(model);
    app_say(app, TONE_WARNING, "There are no steps to divide by; I says what counts as one");
}

/* Keys that come faster than their changes are made share one job, so several changes may end at once. */
static void report_changes(struct app *app)
{
    const struct run *run = &app->model.runs->list[0];
    const unsigned changes = app->model.made_changes;
    const char *folder = run->settings.config_dir;
    const char *warnings = changes & CHANGE_PANELS ? text_string(&run->metrics->warnings) : "";
    const size_t rule_count = run->categories->rules->count;
    struct text words = {0}; /* each part starts with a separator */
    app->model.made_changes = 0;
    if (changes & CHANGE_NAMES)
        text_printf(&words, "; Names at level %d of %d: %s kernels%s", run->settings.name_level, FULL_NAME_LEVEL,
                    number_count(run->profile->kernel_count).text,
                    changes & CHANGE_UNPINS_BASELINE ? "; the baseline is unpinned" : "");
    if (changes & CHANGE_NORMAL_UNIT)
        text_printf(&words, "; Counts are per %s", normal_unit_name(run->settings.normal_unit) + strlen("per_"));
    if (changes & CHANGE_RULES)
        text_printf(&words, "; Reloaded %zu rule%s from %s", rule_count, rule_count == 1 ? "" : "s",
                    app->model.runs->request->rules);
    if (changes & CHANGE_PANELS)
        text_printf(&words, "; %s%s%s%.*s", folder ? "Metrics from the panels of " : "Built-in metrics",
                    folder ? folder : "", *warnings ? "; " : "", (int)strcspn(warnings, "\n"), warnings);
    if (words.length > 0)
        app_say(app, *warnings ? TONE_WARNING : TONE_PLAIN, "%s", text_string(&words) + strlen("; "));
    text_free(&words);
}

void app_update(struct app *app)
{
    app->model.shows_details = app->page == PAGE_DETAILS;
    check_steps(app);
    model_update(&app->model);
    report_changes(app);
    if (app->model.has_failed)
        app_say(app, TONE_ERROR, "%s", app->model.failure.message);
    else if (memory_has_run_out() && !app->exporter.job.is_active)
        app_say(app, TONE_ERROR, "Memory ran out, so what is shown may be incomplete");
    app->model.has_failed = false;
    if (!app->exporter.job.is_active) /* a running export must still see the flag, and fail */
        memory_forget_failure();

    struct exporter *exporter = &app->exporter;
    if (!job_collect(&exporter->job, false))
        return;
    if (exporter->job.succeeded) {
        app_say(app, TONE_PLAIN, "Wrote %s row%s to %s", number_count((int64_t)exporter->outcome.row_count).text,
                exporter->outcome.row_count == 1 ? "" : "s", exporter->path);
    } else {
        app_say(app, TONE_ERROR, "%s", exporter->job.err.message);
        app->wants_quit = false; /* the user has to see this */
    }
}

void app_say(struct app *app, enum tone tone, const char *format, ...)
{
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    const bool formatted = vasprintf(&message, format, arguments) >= 0;
    va_end(arguments);
    text_free(&app->message);
    text_add(&app->message, formatted ? message : "out of memory");
    app->tone = tone;
    if (formatted)
        free(message);
}

struct pane *app_focused_pane(struct app *app)
{
    return &app->model.panes[app->model.focus];
}

bool app_current_export(struct app *app, struct export *export)
{
    model_await_query(&app->model, INT64_MAX);
    app->model.made_changes = 0; /* the caller has its own message */
    *export = (struct export){.view = app_focused_pane(app)->view, .format = app->format, .filter = &app->model.filter};
    if ((export->view.type == &kernels_view || export->view.type == &dispatches_view) &&
        model_is_of_counters(&app->model))
        export->choices.more_columns = LIMIT_COLUMN_IDS;
    if (export->view.scope.kind == SCOPE_NOTHING)
        app_say(app, TONE_WARNING, "Idle time has no kernels or dispatches");
    return export->view.scope.kind != SCOPE_NOTHING;
}

void app_show_command(struct app *app)
{
    const char *command = text_string(&app->clipboard);
    if (app->clipboard.failed) { /* half a command would give another table */
        text_free(&app->clipboard);
        app_say(app, TONE_ERROR, "out of memory");
        return;
    }
    app_say(app, TONE_PLAIN, "%s", command);
    const char *piped = command_line_piped_run(app->model.runs->request);
    if (piped)
        text_printf(&app->message, "  # pipe the profile in again, or put its file in place of %s", piped);
    while (*command && !(*command & 0x80))
        command++;
    if (*command && app->shows_only_ascii)
        text_add(&app->message, "  # what is not ASCII shows here as ?");
}
