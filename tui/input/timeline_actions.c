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
        lane = profile->gpu_count + streams.of_group[dispatch_group(profile, dispatch)];
    }
    pane_pin(pane, 0, lane);
    streams_free(&streams);
}

/* With many GPUs, threads are folded into them. */
static void go_to_calls(struct model *model, const struct profile *profile, uint32_t dispatch)
{
    struct pane *pane = &model->panes[VIEW_TIMELINE];
    const struct host_index *index = profile_derived(profile, &host_index_derivation);
    const uint32_t thread = index->contexts->of_dispatch[dispatch].thread;
    pane->view.is_unfolded = true;
    folding_set(&pane->folding, pane->table, profile_group_of(profile, dispatch)->gpu, true);
    folding_set(&pane->folding, pane->table, index->threads[thread].gpu, true);
    pane_pin(pane, 0, host_lane_id(LANE_CALLS, thread));
}

/* Where a filter leaves only a sliver of the run, such as one step, the whole run would show nothing of it. */
static void frame_selection(struct model *model)
{
    const struct selection *selection = model->selected.selections[model->timeline_run_index];
    const struct tally *all = &selection->all.tally;
    if (selection->profile->has_starts && all->calls > 0 && tally_span(all) < model->window.length / 4)
        window_frame(&model->window, all->first_start - profile_first_start(selection->profile),
                     all->last_end - profile_first_start(selection->profile), 0.05);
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
    if (!pane->view.type->locate || !pane_current_row(pane, &row)) {
        frame_selection(model);
        return;
    }
    const struct table *table = table_of_run(pane->table, row.run_index);
    const struct profile *profile = table->selection->profile;
    if (!profile->has_starts || !pane->view.type->locate(table, &row, &place))
        return;
    model_show_run(model, row.run_index);
    window_frame(&model->window, place.from - profile_first_start(profile), place.to - profile_first_start(profile),
                 place.margin);
    if (place.cursor != NO_VALUE)
        window_put_cursor(&model->window, place.cursor - profile_first_start(profile));
    if (place.dispatch != NO_DISPATCH && place.lane == ON_CALLS)
        go_to_calls(model, profile, place.dispatch);
    else if (place.dispatch != NO_DISPATCH)
        go_to_lane(model, profile, place.dispatch, place.lane == ON_STREAM);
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

static void go_to_middle(struct model *model, const struct time_cursor *cursor, int64_t start, int64_t end)
{
    window_reach(&model->window, start - cursor->origin, end - cursor->origin);
    window_put_cursor(&model->window, start + (end - start) / 2 - cursor->origin);
}

/* The outermost level at which the block under the cursor does not fill most of the window: the one that the user has
 * zoomed to. The lane's count of tracks if there is none. */
static uint32_t level_in_focus(const struct time_cursor *cursor, const struct time_window *window)
{
    uint32_t level = 0;
    for (struct block block; level < cursor->lane->track_count && time_cursor_block(cursor, level, &block) &&
                             block.end - block.start >= window->length / 4 * 3;)
        level++;
    return level;
}

static void step_to_block(struct model *model, const struct time_cursor *cursor, int direction)
{
    const uint32_t level = level_in_focus(cursor, &model->window);
    const struct track track = lane_track(cursor->lane, MIN(level, cursor->lane->track_count - 1));
    size_t position = track_seek(&track, cursor->time);
    if (direction > 0)
        position += position < track.count && track_block(&track, position).start <= cursor->time;
    else /* A block of no length ends at the cursor that is on it. */
        do
            position--;
        while (position < track.count && track_block(&track, position).start >= cursor->time);
    if (position < track.count)
        go_to_middle(model, cursor, track_block(&track, position).start, track_block(&track, position).end);
}

void step_to_dispatch(struct app *app, int direction)
{
    struct time_cursor cursor;
    if (!time_cursor_find(&app->model, &cursor))
        return;
    if (lane_is_of_host(cursor.lane)) {
        step_to_block(&app->model, &cursor, direction);
        return;
    }
    const size_t place = direction > 0 ? cursor.place + cursor.is_on_piece : cursor.place - 1;
    if (place >= cursor.lane->count)
        return;
    const struct piece piece = lane_piece(cursor.timeline, cursor.lane, place);
    go_to_middle(&app->model, &cursor, piece.start, piece.end);
}

static void go_to_launch(struct app *app, const struct time_cursor *cursor)
{
    const struct host_index *index = cursor->timeline->index;
    /* In a gap, the launch that matters is that of the work which ends it. */
    const uint32_t dispatch = cursor->is_busy                       ? cursor->dispatch
                              : cursor->place < cursor->lane->count ? cursor->lane->rows[cursor->place]
                                                                    : NO_DISPATCH;
    const struct indexed_call *call = index && dispatch != NO_DISPATCH ? index_call_of(index, dispatch) : NULL;
    if (!call) {
        app_say(app, TONE_PLAIN, "%s",
                dispatch == NO_DISPATCH ? "No work follows in this lane."
                : index                 ? "Its launch call is not in the profile."
                                        : "The launch calls are not read yet.");
        return;
    }
    app->followed_dispatch = dispatch;
    go_to_middle(&app->model, cursor, call->start, call->end);
    go_to_calls(&app->model, cursor->timeline->selection->profile, dispatch);
}

/* The first that ends after the cursor, which may lie inside the call that is drawn. NULL if there is none. */
static const struct indexed_call *next_launch(const struct time_cursor *cursor)
{
    enum { MOST_NESTED = 16 };
    const struct host_index *index = cursor->timeline->index;
    const struct extent_in calls = index->threads[cursor->lane->thread].calls;
    size_t place = calls.first;
    BISECT(place, calls.end, index->calls[place].start < cursor->time);
    for (place -= MIN(place - calls.first, MOST_NESTED); place < calls.end; place++) {
        const struct indexed_call *call = &index->calls[place];
        if (call->launches && (call->end > cursor->time || call->start == cursor->time))
            return call;
    }
    return NULL;
}

/* A graph's launch has many dispatches, so the way back leads to the one that the user came from. */
static void go_to_launched(struct app *app, const struct time_cursor *cursor)
{
    const struct profile *profile = cursor->timeline->selection->profile;
    const struct indexed_call *call = cursor->lane->kind == LANE_STEPS ? NULL : next_launch(cursor);
    if (!call) {
        app_say(app, TONE_PLAIN, "Nothing is launched from here on in this lane.");
        return;
    }
    const bool returns = app->followed_dispatch < profile->dispatch_count &&
                         index_call_of(cursor->timeline->index, app->followed_dispatch) == call;
    const uint32_t dispatch = returns ? app->followed_dispatch : call->around.last_launch;
    if (!selection_has(cursor->timeline->selection, dispatch)) {
        app_say(app, TONE_PLAIN, "The filters leave out the work of that launch.");
        return;
    }
    go_to_middle(&app->model, cursor, dispatch_start(profile, dispatch),
                 dispatch_start(profile, dispatch) + dispatch_duration(profile, dispatch));
    go_to_lane(&app->model, profile, dispatch, true);
}

void follow_launch(struct app *app, int unused)
{
    (void)unused;
    struct time_cursor cursor;
    if (time_cursor_find(&app->model, &cursor))
        (lane_is_of_host(cursor.lane) ? go_to_launched : go_to_launch)(app, &cursor);
}

static void zoom_to_block(struct time_window *window, const struct time_cursor *cursor)
{
    const uint32_t level = level_in_focus(cursor, window);
    struct block block;
    if (level == cursor->lane->track_count || !time_cursor_block(cursor, level, &block))
        return;
    window_frame(window, block.start - cursor->origin, block.end - cursor->origin, 0.05);
    if (block.start <= cursor->time && cursor->time < block.end)
        window_put_cursor(window, cursor->time - cursor->origin);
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
    if (lane_is_of_host(cursor.lane)) {
        zoom_to_block(&app->model.window, &cursor);
    } else if (cursor.lane->kind == LANE_GPU) {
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
    const struct number_text from = spell_exactly(MAX(window->from, 0));
    const struct number_text to = spell_exactly(MAX(window->from + window->length, 1));
    const bool removes = (window->from <= 0 && window->from + window->length >= window->whole) ||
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
