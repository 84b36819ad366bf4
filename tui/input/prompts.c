#include "input/prompts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "base/utf8.h"
#include "input/destinations.h"
#include "os/folder.h"
#include "output/sink.h"
#include "query/filter_type.h"
#include "runs/overwriting.h"
#include "terminal/keys.h"

struct prompt_wording prompt_wording(const struct prompt *prompt)
{
    if (prompt->kind == PROMPT_FILTER)
        return (struct prompt_wording){filter_types[prompt->filter]->prompt, filter_types[prompt->filter]->hint};
    if (prompt->kind == PROMPT_SEARCH)
        return (struct prompt_wording){"Search", regex_filter.hint};
    if (prompt->kind == PROMPT_GO)
        return (struct prompt_wording){"Go to",
                                       prompt->destination_count > 0 ? "a view, action or kernel" : "nothing matches"};
    if (prompt->kind == PROMPT_EXPORT)
        return (struct prompt_wording){"Export to", ".csv, .json, .txt, .html or .db"};
    return (struct prompt_wording){"File exists. Overwrite? (y/n)", ""};
}

static void open_live_prompt(struct prompt *prompt, enum prompt_kind kind, const char *value,
                             const struct history *history)
{
    free(prompt->earlier_value);
    prompt->earlier_value = string_copy(value);
    prompt->kind = prompt->earlier_value ? kind : PROMPT_NONE;
    prompt->has_problem = false;
    line_editor_open(&prompt->editor, value, history);
}

void prompt_for_filter(struct app *app, enum filter_kind kind)
{
    /* Under other names the kernels will have other ids. */
    if (kind == FILTER_KERNELS && app->model.wanted_changes & CHANGE_NAMES)
        model_await_query(&app->model, INT64_MAX);
    const char *value = app->model.filter.values[kind];
    app->prompt.filter = kind;
    open_live_prompt(&app->prompt, PROMPT_FILTER, value ? value : "", &app->prompt.filter_histories[kind]);
}

void prompt_for_search(struct app *app)
{
    open_live_prompt(&app->prompt, PROMPT_SEARCH, app_focused_pane(app)->view.search, &app->prompt.search_history);
}

static bool apply_search(struct app *app, const char *value)
{
    struct prompt *prompt = &app->prompt;
    struct pattern *pattern = NULL;
    const bool ok = strlen(value) < VIEW_TEXT_BYTES
                        ? pattern_compile(value, PATTERN_SMART_CASE, &pattern, &prompt->problem)
                        : error_set(&prompt->problem, "that is too long");
    pattern_free(pattern);
    prompt->has_problem = !ok;
    app_focused_pane(app)->is_pinned = false;
    if (ok)
        memcpy(app_focused_pane(app)->view.search, value, strlen(value) + 1);
    return ok;
}

/* False if the value is malformed, as one half typed often is; the last good one then stays. */
static bool apply_filter(struct app *app, const char *value)
{
    struct prompt *prompt = &app->prompt;
    struct model *model = &app->model;
    const char *present = model->filter.values[prompt->filter];
    if (strcmp(present ? present : "", value) != 0) {
        prompt->has_problem = !filter_set(&model->filter, prompt->filter, value, &prompt->problem);
        if (prompt->has_problem)
            return false;
        model_query(model);
    }
    const struct run *run = &model->runs->list[0];
    prompt->has_problem = !filter_check_names(
        &(struct filter_check){&model->filter, prompt->filter, run->profile, run->categories}, &prompt->problem);
    return true;
}

static bool is_refusal(uint32_t key)
{
    return key == PRESS_ESCAPE || key == CONTROL('C') || key == CONTROL('G');
}

static void press_in_live_prompt(struct app *app, uint32_t key)
{
    struct prompt *prompt = &app->prompt;
    const bool is_search = prompt->kind == PROMPT_SEARCH;
    bool (*const apply)(struct app *, const char *) = is_search ? apply_search : apply_filter;
    if (is_refusal(key)) {
        apply(app, prompt->earlier_value);
        prompt->kind = PROMPT_NONE;
        return;
    }
    line_editor_press(&prompt->editor, key);
    const char *value = text_string(&prompt->editor.line);
    if (!apply(app, value) || key != PRESS_ENTER)
        return;
    history_add(is_search ? &prompt->search_history : &prompt->filter_histories[prompt->filter], value);
    prompt->kind = PROMPT_NONE;
    if (prompt->has_problem)
        app_say(app, TONE_WARNING, "%s", prompt->problem.message);
}

/* It needs no quotes in a shell, and is neither hidden nor an option. */
static void add_file_name_part(struct text *name, const char *part, size_t length)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-";
    for (const char *end = part + length, *next = part; part < end; part = next) {
        const uint32_t code = utf8_next_glyph(&next, false).code;
        if (name->length == 0 && (code == '.' || code == '-'))
            continue;
        if (code < 0x80 ? strchr(plain, (int)code) != NULL : code != UTF8_REPLACEMENT)
            text_append(name, part, (size_t)(next - part));
        else
            text_add_char(name, '_');
    }
}

/* Without ".json.gz" or the like. */
static size_t stem_length(const char *name)
{
    const char *end = name_find_ending(name, "");
    const char *dot = memrchr(name, '.', (size_t)(end - name));
    return (size_t)((dot && dot > name ? dot : end) - name);
}

/* "train-kernels-gemm.csv" */
static void suggest_name(const struct app *app, const struct view *view, struct text *name)
{
    const struct run *run = &app->model.runs->list[0];
    const char *title = app->model.runs->request->demo_count ? "demo" : run->profile->title;
    add_file_name_part(name, title, path_is_folder(run->name) ? strlen(title) : stem_length(title));
    text_add(name, name->length > 0 ? "" : "run");
    text_printf(name, "-%s", view->type->name);
    if (view->scope.kind == SCOPE_CATEGORY) {
        const char *category = run->categories->rules->categories[view->scope.index];
        text_add_char(name, '-');
        add_file_name_part(name, category, strlen(category));
    } else if (view->scope.kind == SCOPE_KERNEL) {
        text_printf(name, "-k%u",
                    app->model.selected.selections[view->scope.run_index]->profile->kernels[view->scope.index].id);
    }
}

void prompt_for_export(struct app *app, enum output_format format)
{
    struct export export;
    if (app->exporter.job.is_active) {
        app_say(app, TONE_WARNING, "An export is still being written; Ctrl-C cancels it");
        return;
    }
    if (!app_current_export(app, &export))
        return;
    struct text name = {0};
    suggest_name(app, &export.view, &name);
    text_printf(&name, ".%s", output_format_name(format));
    app->prompt.kind = PROMPT_EXPORT;
    app->prompt.has_problem = false;
    line_editor_open(&app->prompt.editor, text_string(&name), &app->prompt.export_history);
    text_free(&name);
}

static void start_export(struct app *app)
{
    struct export export;
    struct error err;
    app->prompt.kind = PROMPT_NONE;
    if (!app_current_export(app, &export))
        return;
    export.path = app->prompt.path;
    export.output_format = output_format_of_path(export.path, OUTPUT_CSV);
    if (!exporter_start(&app->exporter, &app->model, &export, &err))
        app_say(app, TONE_ERROR, "%s", err.message);
}

static bool choose_path(struct app *app, const char *name, struct error *err)
{
    if (!*name || sink_is_standard_output(name) || string_ends_with(name, "/"))
        return error_set(err, "name a file");
    const char *home = string_starts_with(name, "~/") ? getenv("HOME") : NULL;
    char *expanded = string_printf("%s%s", home ? home : "", name + (home != NULL));
    free(app->prompt.path);
    app->prompt.path = expanded ? export_path(expanded, output_format_of_path(expanded, OUTPUT_CSV)) : NULL;
    free(expanded);
    /* A pipe or a device could block the export for ever, or write over the screen. */
    struct stat status;
    if (app->prompt.path && stat(app->prompt.path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(err, "that is no plain file");
    return app->prompt.path ? may_overwrite(app->model.runs->request, app->prompt.path, err) : error_no_memory(err);
}

static void press_in_export(struct app *app, uint32_t key)
{
    struct prompt *prompt = &app->prompt;
    line_editor_press(&prompt->editor, key);
    const char *name = text_string(&prompt->editor.line);
    prompt->has_problem = key == PRESS_ENTER && !choose_path(app, name, &prompt->problem);
    if (is_refusal(key))
        prompt->kind = PROMPT_NONE;
    if (key != PRESS_ENTER || prompt->has_problem)
        return;
    history_add(&prompt->export_history, name);
    struct stat status;
    if (lstat(prompt->path, &status) == 0)
        prompt->kind = PROMPT_OVERWRITE;
    else
        start_export(app);
}

void prompt_press(struct app *app, uint32_t key)
{
    if (app->prompt.kind == PROMPT_FILTER || app->prompt.kind == PROMPT_SEARCH) {
        press_in_live_prompt(app, key);
    } else if (app->prompt.kind == PROMPT_EXPORT) {
        press_in_export(app, key);
    } else if (app->prompt.kind == PROMPT_GO && is_refusal(key)) {
        app->prompt.kind = PROMPT_NONE;
    } else if (app->prompt.kind == PROMPT_GO) {
        press_in_destinations(app, key);
    } else if (key == 'y' || key == 'Y') {
        start_export(app);
    } else if (key == 'n' || key == 'N' || key == PRESS_ENTER || is_refusal(key)) {
        app->prompt.kind = PROMPT_NONE;
        app_say(app, TONE_PLAIN, "Kept %s as it was", app->prompt.path);
    }
}
