#include "state/time_cursor.h"

bool time_cursor_find(const struct model *model, struct time_cursor *out)
{
    const struct pane *pane = &model->panes[VIEW_TIMELINE];
    const struct time_window *window = &model->window;
    struct table_row row;
    if (!pane_current_row(pane, &row))
        return false;
    const struct timeline *timeline = pane->table->result;
    const struct lane *lane = &timeline->lanes[row.item];
    const int64_t origin = profile_first_start(timeline->selection->profile);
    const int column = window_column_of(window, window->cursor);
    *out = (struct time_cursor){timeline,
                                lane,
                                origin,
                                origin + window->cursor,
                                origin + window_time_at(window, column),
                                .to = origin + window_time_at(window, column + 1)};
    if (lane_is_of_host(lane) || lane_is_curve(lane))
        return true;
    const struct slice slice = lane_slice(timeline, lane, out->from, out->to);
    out->place = lane_seek(timeline, lane, out->time);
    out->is_on_piece = out->place < lane->count && lane_piece(timeline, lane, out->place).start <= out->time;
    out->is_busy = out->is_on_piece || slice.busy > 0;
    out->dispatch = out->is_on_piece ? lane->rows[out->place] : slice.row;
    return true;
}

bool time_cursor_block(const struct time_cursor *cursor, uint32_t level, struct block *out)
{
    const struct track track = lane_track(cursor->lane, level);
    return track_find(&track, cursor->from, cursor->time, cursor->to, out);
}
