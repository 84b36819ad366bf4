/* The explorer without a terminal: layout, keys, and drawing at every size. */
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "draw/layout.h"
#include "draw/screen.h"
#include "input/actions.h"
#include "input/input.h"
#include "names/name_level.h"
#include "picker.h"
#include "support/fixtures.h"
#include "support/testing.h"
#include "support/torch_fixtures.h"
#include "terminal/keys.h"

enum { WIDE = 0x6838, ACCENT = 0x301 }; /* a character of two columns, and one of none */

static int area_of(struct rect rect)
{
    return rect.width * rect.height;
}

static void assert_tiles(const struct layout *layout, int width, int height)
{
    struct rect rects[VIEW_KIND_COUNT + 12] = {layout->header,    layout->tabs,      layout->finding,
                                               layout->note,      layout->footer,    layout->kernel,
                                               layout->durations, layout->blocks[0], layout->blocks[1],
                                               layout->blocks[2], layout->blocks[3], layout->empty_blocks};
    memcpy(rects + 12, layout->panes, sizeof layout->panes);
    int covered = 0;
    for (const struct rect *a = rects; a < rects + COUNT_OF(rects); a++) {
        expect(a->x >= 0 && a->y >= 0 && a->width >= 0 && a->height >= 0 && a->x + a->width <= width &&
                   a->y + a->height <= height,
               "a pane is off a screen of %dx%d", width, height);
        for (const struct rect *b = rects; b < a; b++)
            expect(MIN(a->x + a->width, b->x + b->width) <= MAX(a->x, b->x) ||
                       MIN(a->y + a->height, b->y + b->height) <= MAX(a->y, b->y),
                   "panes overlap at %dx%d", width, height);
        covered += area_of(*a);
    }
    expect(covered == width * height, "the panes leave a gap at %dx%d", width, height);
}

static void panes_tile_every_screen(void **state)
{
    (void)state;
    for (int width = 1; width <= 260; width++) {
        for (int height = 1; height <= 80; height++) {
            for (enum view_kind focus = 0; focus < VIEW_KIND_COUNT; focus++) {
                const struct layout layout = layout_screen(&(struct layout_request){
                    width, height, focus, false, width % 2, (unsigned)(width + height) % 15, (uint32_t)width % 12,
                    width % 5, height % 3 == 0, (uint32_t)width % 7, width % 4 * (height > 8)});
                assert_tiles(&layout, width, height);
                assert_true(height < 3 || area_of(layout.panes[focus]) > 0);
            }
        }
    }
}

/* The first view that has one of the traits; with none, the first of all. */
static enum view_kind view_with(unsigned traits)
{
    enum view_kind kind = 0;
    while (traits && !(view_types[kind]->traits & traits))
        kind++;
    return kind;
}

static void no_two_actions_share_a_key(void **state)
{
    (void)state;
    for (const struct action *action = actions; action < actions + action_count; action++) {
        for (size_t i = 0; i < KEYS_PER_ACTION && action->keys[i]; i++)
            assert_ptr_equal(action_for_key(action->keys[i], view_with(action->views)), action);
    }
}

static void lines_edit_as_in_a_shell(void **state)
{
    (void)state;
    const struct {
        uint32_t key;
        const char *line;
    } steps[] = {
        {WIDE, "a|b \u6838"},    {PRESS_LEFT, "a|b \u6838"}, {CONTROL('W'), "a|\u6838"},
        {PRESS_DELETE, "a|"},    {CONTROL('A'), "a|"},       {'x', "xa|"},
        {PRESS_UP, "newer"},     {PRESS_UP, "older"},        {PRESS_UP, "older"},
        {PRESS_DOWN, "newer"},   {PRESS_DOWN, "xa|"},        {PRESS_DOWN, "xa|"},
        {PRESS_BACKSPACE, "xa"}, {CONTROL('B'), "xa"},       {CONTROL('K'), "x"},
        {CONTROL('U'), ""},      {PRESS_BACKSPACE, ""},
    };
    struct history history = {0};
    struct line_editor editor = {0};
    history_add(&history, "older");
    history_add(&history, "newer");
    line_editor_open(&editor, "a|b ", &history);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        line_editor_press(&editor, steps[i].key);
        assert_string_equal(text_string(&editor.line), steps[i].line);
    }
    line_editor_free(&editor);
    history_free(&history);
}

static void ignore_wake(void)
{
}

static void finish_jobs(struct app *app)
{
    for (app_update(app); model_is_working(&app->model); app_update(app))
        usleep(20);
}

static struct event random_event(struct random *random, const struct canvas *canvas)
{
    const struct action *action = &actions[random_between(random, 0, (int64_t)action_count - 1)];
    const int64_t choice = random_between(random, 0, 9);
    if (choice == 0)
        return (struct event){(enum event_kind)random_between(random, EVENT_CLICK, EVENT_WHEEL_DOWN),
                              .x = (int)random_between(random, 0, canvas->width),
                              .y = (int)random_between(random, 0, canvas->height)};
    if (choice <= 2)
        return (struct event){EVENT_KEY, .key = choice == 1 ? PRESS_ENTER : PRESS_ESCAPE};
    /* No export, which would write files under whatever name was typed next, even outside the sandbox. */
    const bool exports = action->keys[0] == 'e' || action->keys[0] == 'E';
    return (struct event){EVENT_KEY, .key = exports ? 'x' : action->keys[0]};
}

/* No control code, and no half of a wide character. */
static void assert_sound(const struct canvas *canvas)
{
    for (int place = 0; place < canvas->width * canvas->height; place++) {
        const uint32_t code = canvas->cells[place].code;
        const bool follows_wide = place % canvas->width > 0 && canvas->cells[place - 1].code == WIDE;
        expect(follows_wide ? code == 0 : code >= ' ' && (!canvas->ascii || code < 0x7f), "%#x at %d of %dx%d", code,
               place, canvas->width, canvas->height);
        assert_false(code == WIDE && (place + 1) % canvas->width == 0);
    }
    assert_true(canvas->cursor_x < canvas->width && (canvas->cursor_x < 0 || canvas->cursor_y < canvas->height));
}

static struct run_request request_for(const char **paths)
{
    return (struct run_request){
        .paths = paths,
        .path_count = (size_t)(paths[0] != NULL) + (paths[1] != NULL),
        .settings = {.name_level = FULL_NAME_LEVEL},
        .rules = DEFAULT_RULES,
        .demo_count = !paths[0],
        .view = {.type = &categories_view, .counters.blocks = ALL_BLOCKS, .sort_column = 1, .wall_ns = NO_VALUE},
        .format = {.decimals = ALL_DECIMALS}};
}

/* Whatever was pressed, the sums must end up as those of a fresh query. The sanitizers watch the rest. */
static void mash_keys(const char *path, const char *other)
{
    const char *paths[] = {path, other};
    struct error err;
    const struct run_request request = request_for(paths);
    struct runs runs;
    struct theme theme;
    struct canvas canvas = {0};
    struct app app;
    struct random random = {11};
    assert_ok(runs_open(&request, NULL, &runs, &err));
    assert_ok(theme_load(DEFAULT_THEME, &theme, &err) && app_init(&app, &runs, ignore_wake, &err));
    for (int step = 0; step < (path ? 3000 : 1200); step++) {
        const int64_t most = step % 2 ? 24 : 220;
        assert_true(
            canvas_resize(&canvas, (int)random_between(&random, 1, most), (int)random_between(&random, 1, most / 3)));
        if (step % 4 < 2) /* so that their tables get drawn too */
            finish_jobs(&app);
        else
            app_update(&app);
        draw_screen(&app, &theme, &canvas);
        assert_sound(&canvas);
        const struct event event = random_event(&random, &canvas);
        if (event.kind == EVENT_KEY || event.y + 1 < canvas.height)
            input_handle(&app, event);
        if (step % 20 > 0)
            continue;
        struct selection *fresh = NULL;
        model_await_query(&app.model, INT64_MAX);
        assert_ok(selection_compute(runs.list[0].profile, runs.list[0].categories, &app.model.filter, app.model.overlap,
                                    NULL, &fresh, &err));
        assert_memory_equal(&fresh->all, &app.model.selection->all, sizeof fresh->all);
        selection_free(fresh);
    }
    app_free(&app);
    canvas_free(&canvas);
    theme_free(&theme);
    runs_free(&runs);
}

static void any_keys_at_any_size(void **state)
{
    (void)state;
    mash_keys(
        write_file("trace.csv", PAPER_TRACE "7000,0,,,\u6838\u6838\u6838\u6838\u6838\u6838\u6838\u6838\u6838\033\n"),
        NULL);
    mash_keys(NULL, NULL);
    mash_keys(TRAINING, NULL);
    mash_keys(TRAINING, "trace.csv");
    mash_keys(write_file("counters.csv", PAPER_COUNTERS), TRAINING);
    mash_keys(write_file("summary.csv", "Total Time (ns),Instances,Name\n5,2,gemm\n0,1,other\n"), NULL);
}

/* Every size up to 8x7, then a few larger ones. False after the last. */
static bool next_size(struct canvas *canvas, int *step)
{
    static const int widths[] = {1, 2, 3, 4, 5, 6, 7, 8, 11, 17, 41};
    static const int heights[] = {1, 2, 3, 4, 5, 6, 7, 11};
    const size_t row = (size_t)*step / COUNT_OF(widths);
    if (row == COUNT_OF(heights))
        return false;
    canvas->ascii = *step % 4 == 3;
    assert_true(canvas_resize(canvas, widths[(size_t)(*step)++ % COUNT_OF(widths)], heights[row]));
    return true;
}

/* What each key opens, with a wide character typed into it if it is a prompt. */
static void draw_after_each_key(const char *path, const char *other)
{
    const char *paths[] = {path, other};
    const struct run_request request = request_for(paths);
    struct error err;
    struct runs runs;
    struct theme theme;
    struct canvas canvas = {0};
    assert_ok(runs_open(&request, NULL, &runs, &err));
    assert_ok(theme_load(COLORLESS_THEME, &theme, &err));
    for (const struct action *action = actions; action < actions + action_count; action++) {
        struct app app;
        assert_ok(app_init(&app, &runs, ignore_wake, &err));
        input_handle(&app, (struct event){EVENT_KEY, .key = action->keys[0]});
        for (int i = 0; i < 3 && app.prompt.kind != PROMPT_NONE; i++)
            input_handle(&app, (struct event){EVENT_KEY, .key = i == 1 ? ACCENT : WIDE});
        finish_jobs(&app);
        for (int step = 0; next_size(&canvas, &step);) {
            draw_screen(&app, &theme, &canvas);
            assert_sound(&canvas);
        }
        app_free(&app);
    }
    canvas_free(&canvas);
    theme_free(&theme);
    runs_free(&runs);
}

static void every_screen_at_every_small_size(void **state)
{
    (void)state;
    draw_after_each_key(
        write_trace("\u6838\u6838.json",
                    ANNOTATION("\u6838\u6838", 0, 9) LAUNCH(1, 1, 1) KERNEL("\u6838\u6838e\u0301", 7, 5, 9, 1), ""),
        NULL);
    draw_after_each_key(write_file("counters.csv", PAPER_COUNTERS), TRAINING);
}

static void the_picker_takes_any_keys_at_any_size(void **state)
{
    (void)state;
    static const uint32_t keys[] = {
        PRESS_UP, PRESS_DOWN, PRESS_PAGE_UP,   PRESS_PAGE_DOWN, PRESS_END,    PRESS_HOME, ' ',
        WIDE,     'a',        PRESS_BACKSPACE, PRESS_BACKSPACE, PRESS_ESCAPE, PRESS_ENTER};
    write_file("run.csv", PAPER_TRACE);
    for (const char *const *name = WORDS("a", "\u6838\u6838\u6838", "\u6838a"); *name; name++)
        assert_int_equal(gpuscope("database", "--import", "-w", "run.csv", "--db", "all.db", "--name", *name).status,
                         0);
    struct error err;
    struct library library = {0};
    struct theme theme;
    struct canvas canvas = {0};
    struct random random = {5};
    assert_ok(theme_load(DEFAULT_THEME, &theme, &err) && library_read_file("all.db", &library, &err));
    struct picker picker = {.title = "\u6838\u6838\033", .library = &library, .most = 2};
    for (int round = 0; round < 20; round++) {
        for (int step = 0; next_size(&canvas, &step);) {
            picker_draw(&picker, &theme, &canvas);
            assert_sound(&canvas);
            const struct event key = {EVENT_KEY, .key = keys[random_between(&random, 0, COUNT_OF(keys) - 1)]};
            picker_handle(&picker, step % 5 ? key : random_event(&random, &canvas), canvas.height);
            assert_true(picker.cursor < library.count && picker.chosen_count <= picker.most);
            for (size_t i = 0; i < picker.chosen_count; i++)
                assert_true(picker.chosen[i] < library.count);
        }
    }
    canvas_free(&canvas);
    theme_free(&theme);
    library_free(&library);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(panes_tile_every_screen),          SANDBOXED(no_two_actions_share_a_key),
        SANDBOXED(lines_edit_as_in_a_shell),         SANDBOXED(any_keys_at_any_size),
        SANDBOXED(every_screen_at_every_small_size), SANDBOXED(the_picker_takes_any_keys_at_any_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
