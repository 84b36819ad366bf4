#include "input/input.h"

#include "input/actions.h"
#include "input/counter_actions.h"
#include "input/destinations.h"
#include "input/pane_actions.h"
#include "input/prompts.h"
#include "input/timeline_actions.h"
#include "input/trace_actions.h"
#include "input/way_actions.h"
#include "terminal/keys.h"

/* A key typed right after a filter or a setting should act on its result, if that comes too soon for anyone to notice
 * the wait. */
#define TYPE_AHEAD_PATIENCE_NS INT64_C(30000000)

/* False if the key is not one that scrolls. The page is kept within its length when it is drawn. */
static bool scroll_page(struct app *app, uint32_t key)
{
    const int far = 1 << 20;
    const struct {
        uint32_t key;
        int rows;
    } moves[] = {
        {PRESS_UP, -1},
        {'k', -1},
        {PRESS_DOWN, 1},
        {'j', 1},
        {PRESS_PAGE_UP, -app->page_height},
        {PRESS_PAGE_DOWN, app->page_height},
        {' ', app->page_height},
        {PRESS_HOME, -far},
        {PRESS_END, far},
    };
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        if (moves[i].key == key) {
            app->page_top = MIN(MAX(app->page_top + moves[i].rows, 0), far);
            return true;
        }
    }
    return false;
}

/* False if the key is not the page's, and goes on to act on the panes. */
static bool press_in_page(struct app *app, uint32_t key)
{
    static const uint32_t closing_keys[] = {PRESS_ESCAPE, PRESS_BACKSPACE, PRESS_LEFT, PRESS_ENTER, PRESS_RIGHT};
    static const uint32_t opening_keys[] = {[PAGE_HELP] = '?', [PAGE_DETAILS] = 'v', [PAGE_ABOUT] = 'w'};
    if (scroll_page(app, key))
        return true;
    bool only_closes = key == opening_keys[app->page];
    for (size_t i = 0; i < COUNT_OF(closing_keys); i++)
        only_closes |= key == closing_keys[i];
    /* The unit applies to the page itself. */
    if (key != 't' && key != CONTROL('L') && key != CONTROL('Z'))
        app->page = PAGE_NONE;
    return only_closes;
}

static void press(struct app *app, uint32_t key)
{
    const bool is_for_terminal = key == CONTROL('L') || key == CONTROL('Z');
    if (app->prompt.kind != PROMPT_NONE && !is_for_terminal) {
        prompt_press(app, key);
        return;
    }
    if (app->page != PAGE_NONE && press_in_page(app, key))
        return;
    const struct action *action = action_for_key(key, app->model.focus);
    if (!action)
        return;
    if (key == PRESS_ENTER || key == PRESS_RIGHT || key == ' ')
        model_await_query(&app->model, TYPE_AHEAD_PATIENCE_NS);
    else if (app->model.wanted_changes)
        model_await_query(&app->model, TYPE_AHEAD_PATIENCE_NS / 3);
    action->run(app, action->argument);
}

static const struct hotspot *hotspot_at(const struct app *app, int x, int y)
{
    for (size_t i = app->hotspot_count; i-- > 0;) {
        if (rect_contains(app->hotspots[i].area, x, y))
            return &app->hotspots[i];
    }
    return NULL;
}

static void click(struct app *app, const struct hotspot *hotspot, int y)
{
    if (hotspot->kind == HOTSPOT_KEY) {
        press(app, hotspot->value);
        return;
    }
    if (hotspot->kind == HOTSPOT_TAB) {
        inspect(app, (int)hotspot->value);
        return;
    }
    if (hotspot->kind == HOTSPOT_GROUP) {
        open_tab(app, (int)hotspot->value);
        return;
    }
    if (hotspot->kind == HOTSPOT_VIEW) {
        enter_trace_view(app, hotspot->pane);
        return;
    }
    const bool had_focus = app->model.focus == hotspot->pane;
    app->model.focus = hotspot->pane;
    struct pane *pane = app_focused_pane(app);
    const size_t position = pane->top + (size_t)(y - hotspot->area.y);
    if (hotspot->kind == HOTSPOT_HEADING)
        sort_by_column(app, hotspot->value);
    else if (hotspot->kind == HOTSPOT_ROW)
        pane_move_to(pane, hotspot->value);
    else if (hotspot->kind == HOTSPOT_ROWS && had_focus && position == pane->cursor && pane->is_pinned)
        press(app, PRESS_ENTER); /* so a double click opens a row */
    else if (hotspot->kind == HOTSPOT_ROWS && position < pane_row_count(pane))
        pane_move_to(pane, position);
}

static void use_mouse(struct app *app, struct event event)
{
    const struct hotspot *hotspot = hotspot_at(app, event.x, event.y);
    const int rows = event.kind == EVENT_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS;
    if (app->page != PAGE_NONE && event.kind == EVENT_CLICK)
        app->page = PAGE_NONE;
    else if (app->page != PAGE_NONE)
        app->page_top = MAX(app->page_top + rows, 0);
    else if (hotspot && hotspot->kind == HOTSPOT_LANE)
        use_mouse_on_lane(app, hotspot, event);
    else if (hotspot && event.kind == EVENT_CLICK)
        click(app, hotspot, event.y);
    else if (hotspot && hotspot->kind <= HOTSPOT_ROW)
        pane_move_by(&app->model.panes[hotspot->pane], rows);
}

/* The list may have changed since it was drawn. */
static void click_destination(struct app *app, size_t place)
{
    if (app->prompt.kind == PROMPT_GO && place < app->prompt.destination_count)
        go_to_destination(app, place);
}

void input_handle(struct app *app, struct event event)
{
    if (event.kind == EVENT_RELEASE && app->drag_from >= 0)
        window_pan(&app->model.window, app->drag_from - event.x);
    app->drag_from = -1;
    if (event.kind == EVENT_RELEASE)
        return;
    text_truncate(&app->message, 0);
    const struct hotspot *hotspot = event.kind == EVENT_CLICK ? hotspot_at(app, event.x, event.y) : NULL;
    if (event.kind == EVENT_KEY)
        press(app, event.key);
    else if (hotspot && hotspot->kind == HOTSPOT_DESTINATION)
        click_destination(app, hotspot->value);
    else if (app->prompt.kind == PROMPT_NONE)
        use_mouse(app, event);
}
