/* Presses every key of the action table in every view, and lists the slowest first frames and settling times. It drives
 * the explorer in this process, so that it can tell the main thread's work from that of the jobs. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bench/bench.h"
#include "draw/screen.h"
#include "input/actions.h"
#include "input/counter_actions.h"
#include "input/input.h"
#include "input/trace_actions.h"
#include "names/name_level.h"
#include "terminal/keys.h"

enum {
    WIDTH = 160,
    HEIGHT = 50,
    LISTED = 6,
    FRAME_LIMIT_NS = 30000000,
    FULL_FROM_DISPATCHES =
        1000000, /* a smaller benchmark only shows that it runs, on one input and with each key in one view */
};

struct key_times {
    enum view_kind view;
    uint32_t key;
    int64_t frame_ns, frame_cpu_ns, settled_ns;
    int64_t later_cpu_ns; /* the main thread's longest turn while the results come in */
};

struct driver {
    struct runs runs;
    struct theme theme;
    struct canvas canvas;
    struct app app;
    struct key_times *timings;
    size_t count;
};

static void ignore_wake(void)
{
}

static int64_t thread_cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void paint(struct driver *driver)
{
    update_for_screen(&driver->app, WIDTH, HEIGHT);
    draw_screen(&driver->app, &driver->theme, &driver->canvas);
}

/* Returns the CPU time of the longest turn. */
static int64_t settle(struct driver *driver)
{
    int64_t longest = 0;
    for (bool is_last = false; !is_last; usleep(200)) {
        const int64_t began = thread_cpu_ns();
        update_for_screen(&driver->app, WIDTH, HEIGHT);
        is_last = !model_is_working(&driver->app.model);
        if (is_last)
            paint(driver);
        const int64_t turn = thread_cpu_ns() - began;
        longest = MAX(longest, turn);
    }
    return longest;
}

static void press(struct driver *driver, uint32_t key)
{
    input_handle(&driver->app, (struct event){EVENT_KEY, .key = key});
}

/* Of a key that asks for a filter, the first character typed counts too. */
static struct key_times time_key(struct driver *driver, enum view_kind view, uint32_t key)
{
    struct key_times timing = {view, key, -clock_now_ns(), -thread_cpu_ns(), -clock_now_ns(), 0};
    press(driver, key);
    if (driver->app.prompt.kind == PROMPT_FILTER || driver->app.prompt.kind == PROMPT_SEARCH)
        press(driver, '1');
    paint(driver);
    timing.frame_ns += clock_now_ns();
    timing.frame_cpu_ns += thread_cpu_ns();
    timing.later_cpu_ns = settle(driver);
    timing.settled_ns += clock_now_ns();
    return timing;
}

/* In a copy of this process, so that each key meets the same explorer. No job may be running. */
static bool try_key(struct driver *driver, enum view_kind view, uint32_t key, struct error *err)
{
    int ends[2];
    if (pipe(ends) != 0)
        return error_set(err, "cannot make a pipe");
    struct key_times *times = &driver->timings[driver->count++];
    const pid_t child = fork();
    if (child == 0) {
        *times = time_key(driver, view, key);
        _exit(write(ends[1], times, sizeof *times) != sizeof *times);
    }
    close(ends[1]);
    const bool ok = read(ends[0], times, sizeof *times) == sizeof *times;
    close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return ok || error_set(err, "%s failed in the view %s", key_spelling(key).text, view_types[view]->name);
}

/* False if the runs have no such view. */
static bool enter(struct driver *driver, enum view_kind view)
{
    struct app *app = &driver->app;
    open_view(app, VIEW_CATEGORIES);
    if (view == VIEW_METRICS || view == VIEW_ROOFLINE)
        inspect(app, view == VIEW_METRICS ? BLOCK_COMPUTE : BLOCK_ROOFLINE);
    else
        open_view(app, (int)view);
    settle(driver);
    /* A copy of this process would wait for ever on a lock that one of these jobs holds. */
    for (model_look_ahead(&app->model); app->model.index.job.is_active || app->model.top.job.is_active;
         model_look_ahead(&app->model)) {
        usleep(200);
        model_collect_top(&app->model);
    }
    return app->model.focus == view;
}

static bool press_in_each_view(const struct bench *bench, struct driver *driver, struct error *err)
{
    const bool is_full = bench->dispatches >= FULL_FROM_DISPATCHES;
    /* What is derived once for all views is then there for every copy. */
    for (enum view_kind view = 0; is_full && view < VIEW_KIND_COUNT; view++)
        enter(driver, view);
    bool ok = true;
    for (enum view_kind view = 0; ok && view < VIEW_KIND_COUNT; view++) {
        const bool is_there = enter(driver, view);
        for (size_t i = 0; ok && is_there && i < action_count; i++) {
            const bool is_pressed = is_full || i % VIEW_KIND_COUNT == view;
            if (is_pressed && action_for_key(actions[i].keys[0], view) == &actions[i])
                ok = try_key(driver, view, actions[i].keys[0], err);
        }
    }
    return ok;
}

static int by_frame(const void *first, const void *second)
{
    return COMPARE(((const struct key_times *)second)->frame_ns, ((const struct key_times *)first)->frame_ns);
}

static int by_later_turn(const void *first, const void *second)
{
    return COMPARE(((const struct key_times *)second)->later_cpu_ns, ((const struct key_times *)first)->later_cpu_ns);
}

static int by_settling(const void *first, const void *second)
{
    return COMPARE(((const struct key_times *)second)->settled_ns, ((const struct key_times *)first)->settled_ns);
}

static void list_slowest(struct driver *driver, const char *title, int (*compare)(const void *, const void *))
{
    qsort(driver->timings, driver->count, sizeof *driver->timings, compare);
    printf("  %-24s %10s %10s %10s %10s\n", title, "frame ms", "its CPU", "later turn", "settled");
    for (const struct key_times *timing = driver->timings; timing < driver->timings + MIN(driver->count, LISTED);
         timing++)
        printf("    %-12s %-9s %10.1f %10.1f %10.1f %10.1f\n", view_types[timing->view]->name,
               key_spelling(timing->key).text, (double)timing->frame_ns / 1e6, (double)timing->frame_cpu_ns / 1e6,
               (double)timing->later_cpu_ns / 1e6, (double)timing->settled_ns / 1e6);
}

static void report(struct driver *driver)
{
    size_t late = 0;
    for (size_t i = 0; i < driver->count; i++)
        late += driver->timings[i].frame_ns > FRAME_LIMIT_NS;
    const struct profile *profile = driver->runs.list[0].profile;
    printf("\nEvery key %s, %s dispatches, %s names: %zu presses, %zu first frames over %d ms\n",
           driver->runs.count > 1 ? "in a comparison" : "on one run", number_count(profile->calls).text,
           number_count(profile->kernel_count).text, driver->count, late, FRAME_LIMIT_NS / 1000000);
    list_slowest(driver, "slowest first frames", by_frame);
    list_slowest(driver, "longest later turns", by_later_turn);
    list_slowest(driver, "slowest to settle", by_settling);
}

static bool press_all(const struct bench *bench, const char *path, size_t run_count, struct error *err)
{
    const char *paths[] = {path, path};
    const struct run_request request = {
        .paths = paths,
        .path_count = run_count,
        .settings = {.name_level = FULL_NAME_LEVEL},
        .rules = DEFAULT_RULES,
        .view = {.type = &categories_view, .counters.blocks = ALL_BLOCKS, .sort_column = 1, .wall_ns = NO_VALUE},
        .format = {.decimals = ALL_DECIMALS}};
    struct driver *driver = calloc(1, sizeof *driver);
    if (!driver)
        return error_no_memory(err);
    driver->timings = array_new(action_count * VIEW_KIND_COUNT, sizeof *driver->timings);
    bool ok = ((driver->timings && canvas_resize(&driver->canvas, WIDTH, HEIGHT)) || error_no_memory(err)) &&
              theme_load(DEFAULT_THEME, &driver->theme, err) && runs_open(&request, NULL, &driver->runs, err);
    if (ok) {
        ok = app_init(&driver->app, &driver->runs, ignore_wake, err) && press_in_each_view(bench, driver, err);
        app_free(&driver->app);
    }
    if (ok)
        report(driver);
    runs_free(&driver->runs);
    theme_free(&driver->theme);
    canvas_free(&driver->canvas);
    free(driver->timings);
    free(driver);
    return ok;
}

static bool press_alone_and_compared(const struct bench *bench, const char *path, struct error *err)
{
    return press_all(bench, path, 1, err) && press_all(bench, path, 2, err);
}

bool bench_every_key(const struct bench *bench, const char *path, struct error *err)
{
    if (path)
        return press_alone_and_compared(bench, path, err);
    path = "keys.sqlite";
    const int64_t dispatches = bench->dispatches / 10;
    const int names = (int)MIN(bench->dispatches / 50, INT32_MAX);
    const bool ok = generate_export(path, SHAPE_HEAVY, dispatches, err) && press_alone_and_compared(bench, path, err) &&
                    (bench->dispatches < FULL_FROM_DISPATCHES ||
                     (generate_export_with_names(path, SHAPE_HEAVY, dispatches, names, err) &&
                      press_alone_and_compared(bench, path, err)));
    remove(path);
    return ok;
}
