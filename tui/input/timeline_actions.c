#include "input/timeline_actions.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "input/pane_actions.h"
#include "input/trace_actions.h"
#include "profile/streams.h"
#include "state/time_cursor.h"

static void go_to_lane(struct model *model, const struct profile *profile, uint32_t dispatch, bool to_stream)
{
    struct pane *pane = &model->panes[VIEW_TIMELINE];
    struct streams streams = {0};
    uint32_t lane = profile_group_of(profile, dispatch)->gpu;
    if (to_stream && streams_list(profile, &streams)) {
        pane->view.is_unfolded = true;
        folding_set(&pane->folding, pane->table, lane, true);
        lane = profile->gpu_count + streams.of_group[profile->dispatch_groups[dispatch]];
    }
    pane_pin(pane, 0, lane);
    streams_free(&streams);
}

void open_timeline(struct app *app)
{
    struct model *model = &app->model;
    const enum view_kind opener = model->focus;
    const struct pane *pane = app_focused_pane(app);
    struct table_row row;
    struct row_place place;
    if (opener == VIEW_TIMELINE)
        return;
    enter_trace_view(app, VIEW_TIMELINE);
    model->timeline_opener = opener;
    if (!pane->view.type->locate || !pane_current_row(pane, &row))
        return;
    const struct table *table = table_of_run(pane->table, row.run_index);
    const struct profile *profile = table->selection->profile;
    if (!profile->has_starts || !pane->view.type->locate(table, &row, &place))
        return;
    model_show_run(model, row.run_index);
    window_frame(&model->window, place.from - profile->starts[0], place.to - profile->starts[0], place.margin);
    if (place.cursor != NO_VALUE)
        window_put_cursor(&model->window, place.cursor - profile->starts[0]);
    if (place.dispatch != NO_DISPATCH)
        go_to_lane(model, profile, place.dispatch, place.is_on_stream);
}

void zoom_time(struct app *app, int direction)
{
    window_zoom(&app->model.window, direction < 0 ? 0.5 : 2);
}

void move_in_time(struct app *app, int columns)
{
    window_move_cursor(&app->model.window, columns);
}

void pan_time(struct app *app, int direction)
{
    window_pan(&app->model.window, direction * MAX(app->model.window.columns / 2, 1));
}

void step_to_dispatch(struct app *app, int direction)
{
    struct time_cursor cursor;
    if (!time_cursor_find(&app->model, &cursor))
        return;
    const size_t place = direction > 0 ? cursor.place + cursor.is_on_piece : cursor.place - 1;
    if (place >= cursor.lane->count)
        return;
    const struct piece piece = lane_piece(cursor.timeline, cursor.lane, place);
    window_put_cursor(&app->model.window, piece.start + (piece.end - piece.start) / 2 - cursor.origin);
}

void show_whole_run(struct app *app, int unused)
{
    (void)unused;
    model_show_run(&app->model, app->model.timeline_run_index);
}

void show_next_run(struct app *app, int unused)
{
    (void)unused;
    model_show_run(&app->model, (uint32_t)((app->model.timeline_run_index + 1) % app->model.selected.count));
}

void open_lane(struct app *app, int unused)
{
    (void)unused;
    struct pane *pane = app_focused_pane(app);
    struct time_cursor cursor;
    if (!time_cursor_find(&app->model, &cursor))
        return;
    if (!cursor.lane->is_stream) {
        pane->view.is_unfolded = true;
        if (!pane_fold(pane, true))
            pane_fold(pane, false);
    } else if (cursor.is_busy) {
        model_go_to_dispatch(&app->model, app->model.timeline_run_index, cursor.dispatch);
    }
}

void describe_dispatch(struct app *app, int unused)
{
    (void)unused;
    struct time_cursor cursor;
    if (!time_cursor_find(&app->model, &cursor) || !cursor.is_busy)
        return;
    model_go_to_dispatch(&app->model, app->model.timeline_run_index, cursor.dispatch);
    show_page(app, PAGE_DETAILS);
}

static struct number_text spell_exactly(int64_t time)
{
    const enum time_unit unit = time_unit_fitting(time);
    struct number_text text;
    snprintf(text.text, sizeof text.text, "%s%s", number_scaled(time, time_unit_scale(unit), ALL_DECIMALS).text,
             time_unit_name(unit));
    return text;
}

/* Pressed again, or with the whole run in sight, it removes the filter. */
void filter_to_window(struct app *app, int unused)
{
    (void)unused;
    struct model *model = &app->model;
    const struct time_window *window = &model->window;
    char *const *present = model->filter.values;
    const struct number_text from = spell_exactly(window->from);
    const struct number_text to = spell_exactly(window->from + window->length);
    const bool removes = window->length == window->whole ||
                         (present[FILTER_FROM] && present[FILTER_TO] && strcmp(present[FILTER_FROM], from.text) == 0 &&
                          strcmp(present[FILTER_TO], to.text) == 0);
    struct error err;
    if (!filter_set(&model->filter, FILTER_FROM, removes ? NULL : from.text, &err) ||
        !filter_set(&model->filter, FILTER_TO, removes ? NULL : to.text, &err))
        app_say(app, TONE_ERROR, "%s", err.message);
    model_query(model);
}

void use_mouse_on_lane(struct app *app, const struct hotspot *lane, struct event event)
{
    struct time_window *window = &app->model.window;
    window_move_cursor(window, event.x - lane->area.x - window_column_of(window, window->cursor));
    if (event.kind == EVENT_CLICK) {
        pane_move_to(&app->model.panes[VIEW_TIMELINE], lane->value);
        app->drag_from = event.x;
    } else {
        window_zoom(window, event.kind == EVENT_WHEEL_UP ? 1 / 1.5 : 1.5);
    }
}
