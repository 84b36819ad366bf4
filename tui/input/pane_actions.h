/* The actions that move among rows and panes, and change how they are shown. Each is for the table in actions.c. */
#pragma once

#include "state/app.h"

void move_rows(struct app *app, int rows);
void move_pages(struct app *app, int pages);
void move_to_end(struct app *app, int direction);
void cycle_panes(struct app *app, int step);
void open_row(struct app *app, int unused);
void go_back(struct app *app, int unused);
void list_all(struct app *app, int unused);
void switch_zoom(struct app *app, int unused);

/* `page` is an enum page_kind. */
void show_page(struct app *app, int page);
void show_details(struct app *app, int unused);

void next_unit(struct app *app, int unused);
void switch_names(struct app *app, int unused);
void switch_overlap(struct app *app, int unused);
void switch_idle(struct app *app, int unused);
void next_sort(struct app *app, int unused);
void reverse_sort(struct app *app, int unused);

/* Not for the table: sorts the focused pane by a column, or the other way if it already is. */
void sort_by_column(struct app *app, size_t column);
