/* The actions on the views of a trace. Each is for the table in actions.c. */
#pragma once

#include "state/app.h"

void open_view(struct app *app, int kind);
void open_next_view(struct app *app, int step);
void switch_per_step(struct app *app, int unused);
void fold_range(struct app *app, int opens);
void switch_tree(struct app *app, int unused);
