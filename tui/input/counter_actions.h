/* The actions on the views of counters. Each is for the table in actions.c. */
#pragma once

#include "state/app.h"

/* `tab` is a block, or one of the TAB_ values. */
void inspect(struct app *app, int tab);
void inspect_next(struct app *app, int step);

/* `kind` is DEFINE_WORK or DEFINE_TRAFFIC. */
void next_roofline_choice(struct app *app, int kind);
void switch_points(struct app *app, int unused);
void next_hot_row(struct app *app, int step);
void switch_average(struct app *app, int unused);
void pin_baseline(struct app *app, int unused);
void switch_band(struct app *app, int unused);
void next_normal_unit(struct app *app, int unused);
void switch_panels(struct app *app, int unused);
void next_name_level(struct app *app, int unused);

/* Not for the table: whether the tabs of counters describe all the work, or one row. The roofline has its own choice.
 */
void set_counters_scope(struct model *model, bool lists_all);
