/* The actions on the timeline. But for the last, each is for the table in actions.c. */
#pragma once

#include "state/app.h"
#include "terminal/terminal.h"

/* At the dispatch, gap, collective or step under the cursor. */
void open_timeline(struct app *app);
void zoom_time(struct app *app, int direction);
void move_in_time(struct app *app, int columns);
void pan_time(struct app *app, int direction);
void step_to_dispatch(struct app *app, int direction);
/* From a dispatch to its launch call, and from a lane of the host to the work of its next launch. */
void follow_launch(struct app *app, int unused);
void show_whole_run(struct app *app, int unused);
void show_next_run(struct app *app, int unused);
void open_lane(struct app *app, int unused);
void describe_dispatch(struct app *app, int unused);
void filter_to_window(struct app *app, int unused);
/* `lane` is the hotspot under the pointer. */
void use_mouse_on_lane(struct app *app, const struct hotspot *lane, struct event event);
