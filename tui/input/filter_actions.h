/* The actions that set and clear filters. Each is for the table in actions.c. */
#pragma once

#include "state/app.h"

/* `kind` is an enum filter_kind. */
void ask_filter(struct app *app, int kind);
/* Filters to the row under the cursor, or removes that filter if it is set. With `goes_back` it always sets it. */
void filter_to_row(struct app *app, int goes_back);
void clear_filters(struct app *app, int unused);
