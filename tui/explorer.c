/* The event loop. It sleeps until a key, a signal or a finished job wakes it, so an idle screen costs nothing. */
#include "explorer.h"

#include <stdlib.h>

#include "draw/screen.h"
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

/* Like the terminal, the picker and the explorer share it. It may come from a pipe, so it is loaded once. */
static struct theme chosen_theme;

struct explorer {
    struct app app;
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

static void update(struct explorer *explorer)
{
    int width = 0;
    int height = 0;
    terminal_size(&width, &height);
    update_for_screen(&explorer->app, width, height);
}

static bool paint(struct explorer *explorer, struct error *err)
{
    if (!fit_canvas(explorer, err))
        return false;
    draw_screen(&explorer->app, &chosen_theme, &explorer->canvas);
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
    update(explorer);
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
    update(explorer);
    for (catch_up(explorer); !is_over(explorer); catch_up(explorer)) {
        if (!paint(explorer, err))
            return false;
        model_look_ahead(&explorer->app.model);
        runs_start_saving(explorer->app.model.runs);
        take_event(explorer, explorer->app.exporter.job.is_active ? EXPORT_FRAME_MS : WAIT_FOR_EVER);
    }
    return true;
}

/* As no-color.org asks: NO_COLOR sets the default, and a choice on the command line overrides it. */
static const char *choose_theme(const struct run_request *request)
{
    const char *no_color = getenv("NO_COLOR");
    if (request->theme)
        return request->theme;
    return no_color && *no_color ? COLORLESS_THEME : DEFAULT_THEME;
}

static bool begin(const struct run_request *request, struct error *err)
{
    return theme_load(choose_theme(request), &chosen_theme, err);
}

static void end(void)
{
    theme_free(&chosen_theme);
}

static void close_terminal(struct explorer *explorer, int *signal)
{
    terminal_close();
    canvas_free(&explorer->canvas);
    *signal = explorer->signal;
}

/* Close the terminal if this succeeds. */
static bool open_terminal(struct explorer *explorer, const struct run_request *request, struct error *err)
{
    struct terminal_traits traits;
    if (!terminal_open(&traits, err))
        return false;
    explorer->canvas.ascii = request->format.ascii || !traits.has_unicode;
    if (traits.has_colors)
        return true;
    theme_free(&chosen_theme);
    const bool ok = theme_load(COLORLESS_THEME, &chosen_theme, err);
    if (!ok)
        terminal_close();
    return ok;
}

static bool explore(struct runs *runs, int *signal, struct error *err)
{
    struct explorer explorer = {0};
    if (!open_terminal(&explorer, runs->request, err))
        return false;
    bool ok = app_init(&explorer.app, runs, terminal_wake, err);
    explorer.app.shows_only_ascii = explorer.canvas.ascii;
    ok = ok && run_loop(&explorer, err);
    app_free(&explorer.app); /* first, since its jobs wake the terminal */
    close_terminal(&explorer, signal);
    return ok;
}

static bool ask(const struct run_request *request, struct workload_question *question, int *signal, struct error *err)
{
    struct explorer explorer = {0};
    struct picker picker = {.title = question->title, .library = question->library, .most = question->most};
    if (!open_terminal(&explorer, request, err))
        return false;
    bool ok = true;
    while (picker.state == PICKING && !explorer.signal && (ok = fit_canvas(&explorer, err))) {
        picker_draw(&picker, &chosen_theme, &explorer.canvas);
        terminal_show(&explorer.canvas);
        const struct event event = terminal_wait(WAIT_FOR_EVER);
        explorer.signal = event.kind == EVENT_SIGNAL ? event.signal : 0;
        if (event.kind == EVENT_KEY && event.key == CONTROL('l'))
            terminal_repaint();
        if (event.kind == EVENT_KEY && event.key == CONTROL('z'))
            terminal_suspend();
        picker_handle(&picker, event, explorer.canvas.height);
    }
    close_terminal(&explorer, signal);
    for (; picker.state == PICKED && question->chosen_count < picker.chosen_count; question->chosen_count++)
        question->chosen[question->chosen_count] = picker.chosen[question->chosen_count];
    return ok;
}

const struct front_end explorer_front_end = {terminal_is_usable, begin, ask, explore, end};
