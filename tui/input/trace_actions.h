/* The actions on the views of a trace. Each is for the table in actions.c. */
#pragma once

#include "state/app.h"

/* As its key does: the timeline opens at the row under the cursor. */
void open_view(struct app *app, int kind);
/* Only gives a view of a trace the focus. */
void enter_trace_view(struct app *app, enum view_kind kind);
void show_row(struct app *app, int unused);
void next_grouping(struct app *app, int unused);
void switch_per_step(struct app *app, int unused);
void fold_row(struct app *app, int opens);
void switch_tree(struct app *app, int unused);
