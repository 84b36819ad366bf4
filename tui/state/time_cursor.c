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
    const int64_t origin = timeline->selection->profile->starts[0];
    const int column = window_column_of(window, window->cursor);
    const size_t place = lane_seek(timeline, lane, origin + window->cursor);
    const struct slice slice = lane_slice(timeline, lane, origin + window_time_at(window, column),
                                          origin + window_time_at(window, column + 1));
    const bool is_on_piece = place < lane->count && lane_piece(timeline, lane, place).start <= origin + window->cursor;
    *out = (struct time_cursor){.timeline = timeline,
                                .lane = lane,
                                .origin = origin,
                                .place = place,
                                .is_on_piece = is_on_piece,
                                .is_busy = is_on_piece || slice.busy > 0,
                                .dispatch = is_on_piece ? lane->rows[place] : slice.row};
    return true;
}
