/* The actions that lead from one part of the explorer to another. Each is for the table in actions.c. */
#pragma once

#include "state/app.h"

/* `tab` is an enum view_tab. It opens the view of it that was last open, or else the first that has something. */
void open_tab(struct app *app, int tab);
void next_tab(struct app *app, int step);
/* Goes from a finding to its evidence, with its filters set. */
void show_evidence(struct app *app, int unused);
