/* The event loop. It sleeps until a key, a signal or a finished job wakes it, so an idle screen costs nothing. */
#include "explorer.h"

#include <stdlib.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "draw/draw.h"
#include "input/input.h"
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

static bool paint(struct explorer *explorer, struct error *err)
{
    int width = 0;
    int height = 0;
    terminal_size(&width, &height);
    if (!canvas_resize(&explorer->canvas, width, height))
        return error_no_memory(err);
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
        take_event(explorer, explorer->app.exporter.job.is_active ? EXPORT_FRAME_MS : WAIT_FOR_EVER);
    }
    return true;
}

static bool run_on_terminal(struct explorer *explorer, struct workload *workload, const struct options *options,
                            struct error *err)
{
    struct terminal_traits traits;
    if (!terminal_open(&traits, err))
        return false;
    explorer->canvas.ascii = options->format.ascii || !traits.has_unicode;
    bool ok = true;
    if (!traits.has_colors) {
        theme_free(&explorer->theme);
        ok = theme_load(COLORLESS_THEME, &explorer->theme, err);
    }
    ok = ok && app_init(&explorer->app, workload, options, terminal_wake, err) && run_loop(explorer, err);
    app_free(&explorer->app); /* first, since its jobs wake the terminal */
    terminal_close();
    return ok;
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
    if (!terminal_is_usable())
        return analyze_command(options);
    struct explorer explorer = {0};
    struct workload workload = {0};
    struct error err;
    int status = theme_load(choose_theme(options), &explorer.theme, &err) ? workload_open(options, &workload)
                                                                          : console_fail(&err);
    if (status == STATUS_DONE && !run_on_terminal(&explorer, &workload, options, &err))
        status = console_fail(&err);
    canvas_free(&explorer.canvas);
    theme_free(&explorer.theme);
    workload_free(&workload);
    return explorer.signal ? STATUS_SIGNAL_BASE + explorer.signal : status;
}
