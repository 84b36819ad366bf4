/* The event loop. It sleeps until a key, a signal or a finished job wakes it, so an idle screen costs nothing. */
#include "explorer.h"

#include <stdlib.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "draw/draw.h"
#include "input/input.h"
#include "picker.h"
#include "terminal/keys.h"
#include "terminal/terminal.h"

enum {
    /* A frame waits this long for the jobs that a key started, so that most keys cost one frame and nothing flickers.
     */
    PATIENCE_MS = 16,
    EXPORT_FRAME_MS = 100,
    NS_PER_MS = 1000000,
};

struct explorer {
    struct app app;
    struct theme theme;
    struct canvas canvas;
    int signal; /* that ended it, or 0 */
};

static bool fit_canvas(struct explorer *explorer, struct error *err)
{
    int width = 0;
    int height = 0;
    terminal_size(&width, &height);
    return canvas_resize(&explorer->canvas, width, height) || error_no_memory(err);
}

static bool paint(struct explorer *explorer, struct error *err)
{
    if (!fit_canvas(explorer, err))
        return false;
    draw_screen(&explorer->app, &explorer->theme, &explorer->canvas);
    terminal_show(&explorer->canvas);
    return true;
}

static void serve_requests(struct app *app)
{
    if (app->wants_repaint)
        terminal_repaint();
    if (app->wants_suspend)
        terminal_suspend();
    if (app->clipboard.length > 0)
        terminal_copy(text_string(&app->clipboard));
    app->wants_repaint = app->wants_suspend = false;
    text_truncate(&app->clipboard, 0);
}

static bool is_over(const struct explorer *explorer)
{
    return explorer->signal || (explorer->app.wants_quit && !explorer->app.exporter.job.is_active);
}

/* False if there was no input. */
static bool take_event(struct explorer *explorer, int timeout_ms)
{
    const struct event event = terminal_wait(timeout_ms);
    if (event.kind == EVENT_SIGNAL)
        explorer->signal = event.signal;
    else if (event.kind != EVENT_NONE)
        input_handle(&explorer->app, event);
    app_update(&explorer->app);
    serve_requests(&explorer->app);
    return event.kind != EVENT_NONE;
}

/* Takes the keys that are already waiting, and the results that come in soon. */
static void catch_up(struct explorer *explorer)
{
    const int64_t deadline = clock_now_ns() + (int64_t)PATIENCE_MS * NS_PER_MS;
    for (int64_t left = deadline - clock_now_ns(); left > 0 && !is_over(explorer); left = deadline - clock_now_ns()) {
        const bool waits = model_is_working(&explorer->app.model);
        if (!take_event(explorer, waits ? (int)(left / NS_PER_MS) + 1 : 0) && !waits)
            return;
    }
}

static bool run_loop(struct explorer *explorer, struct error *err)
{
    app_update(&explorer->app);
    for (catch_up(explorer); !is_over(explorer); catch_up(explorer)) {
        if (!paint(explorer, err))
            return false;
        model_index(&explorer->app.model);
        workload_save(explorer->app.model.workload);
        take_event(explorer, explorer->app.exporter.job.is_active ? EXPORT_FRAME_MS : WAIT_FOR_EVER);
    }
    return true;
}

/* Close the terminal if this succeeds. */
static bool open_terminal(struct explorer *explorer, const struct options *options, struct error *err)
{
    struct terminal_traits traits;
    if (!terminal_open(&traits, err))
        return false;
    explorer->canvas.ascii = options->format.ascii || !traits.has_unicode;
    if (traits.has_colors)
        return true;
    theme_free(&explorer->theme);
    const bool ok = theme_load(COLORLESS_THEME, &explorer->theme, err);
    if (!ok)
        terminal_close();
    return ok;
}

static bool run_on_terminal(struct explorer *explorer, struct workload *workload, const struct options *options,
                            struct error *err)
{
    if (!open_terminal(explorer, options, err))
        return false;
    bool ok = app_init(&explorer->app, workload, options, terminal_wake, err);
    explorer->app.shows_only_ascii = explorer->canvas.ascii;
    ok = ok && run_loop(explorer, err);
    app_free(&explorer->app); /* first, since its jobs wake the terminal */
    terminal_close();
    return ok;
}

static bool run_picker(struct explorer *explorer, const struct options *options, struct picker *picker,
                       struct error *err)
{
    if (!open_terminal(explorer, options, err))
        return false;
    bool ok = true;
    while (picker->state == PICKING && !explorer->signal && (ok = fit_canvas(explorer, err))) {
        picker_draw(picker, &explorer->theme, &explorer->canvas);
        terminal_show(&explorer->canvas);
        const struct event event = terminal_wait(WAIT_FOR_EVER);
        explorer->signal = event.kind == EVENT_SIGNAL ? event.signal : 0;
        if (event.kind == EVENT_KEY && event.key == CONTROL('l'))
            terminal_repaint();
        if (event.kind == EVENT_KEY && event.key == CONTROL('z'))
            terminal_suspend();
        picker_handle(picker, event, explorer->canvas.height);
    }
    terminal_close();
    return ok;
}

/* The options, with the workloads that the user picked. */
struct choice {
    struct options options;
    const char *runs[MAX_RUNS];
    struct library libraries[MAX_RUNS];
    bool is_given_up;
};

/* Asks about each run that is a library of several, and about the user's own library. */
static bool choose_workloads(struct explorer *explorer, struct choice *choice, struct error *err)
{
    struct options *options = &choice->options;
    const size_t count = options->merges ? 0 : options->run_count;
    for (size_t side = 0; side < count && !choice->is_given_up; side++) {
        const char *path = options->runs[side];
        struct library *library = &choice->libraries[side];
        /* A sort column belongs to the table of one run or to that of several, so it fixes their number. */
        struct picker picker = {
            .title = path, .library = library, .most = count == 1 && options->has_default_view ? MAX_RUNS : 1};
        if (options->workloads[side] || !store_probe(path))
            continue;
        if (!library_read_file(path, library, err))
            return false;
        if (library->count < (options->library ? 1 : 2))
            continue;
        if (!run_picker(explorer, options, &picker, err))
            return false;
        choice->is_given_up = picker.state != PICKED;
        for (size_t i = 0; i < picker.chosen_count; i++) {
            options->workloads[side + i] = library->entries[picker.chosen[i]].label;
            choice->runs[i] = path;
        }
        if (picker.chosen_count > 1) {
            options->runs = choice->runs;
            options->run_count = picker.chosen_count;
            options->view.sort_column = compared_default_sort(options->view.kind, NULL, picker.chosen_count);
        }
    }
    return true;
}

/* As no-color.org asks: NO_COLOR sets the default, and a choice on the command line overrides it. */
static const char *choose_theme(const struct options *options)
{
    const char *no_color = getenv("NO_COLOR");
    if (options->theme)
        return options->theme;
    return no_color && *no_color ? COLORLESS_THEME : DEFAULT_THEME;
}

int explore_command(const struct options *options)
{
    if (!terminal_is_usable()) {
        if (options->wants_explorer)
            console_warn("--tui: this terminal has no full screen or no keyboard, so the view is printed");
        return analyze_command(options);
    }
    struct explorer explorer = {0};
    struct workload workload = {0};
    struct error err;
    struct choice choice = {.options = *options};
    int status = theme_load(choose_theme(options), &explorer.theme, &err) && choose_workloads(&explorer, &choice, &err)
                     ? STATUS_DONE
                     : console_fail(&err);
    if (status == STATUS_DONE && !choice.is_given_up)
        status = workload_open(&choice.options, &workload);
    if (status == STATUS_DONE && !choice.is_given_up && !run_on_terminal(&explorer, &workload, &choice.options, &err))
        status = console_fail(&err);
    if (explorer.signal)
        workload_end_saving(&workload, false);
    canvas_free(&explorer.canvas);
    theme_free(&explorer.theme);
    workload_free(&workload);
    for (size_t side = 0; side < MAX_RUNS; side++)
        library_free(&choice.libraries[side]);
    return explorer.signal ? STATUS_SIGNAL_BASE + explorer.signal : status;
}
