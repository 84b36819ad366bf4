/* What the parts of the screen are drawn with: boxes, tabs, gauges and colours. */
#pragma once

#include "draw/theme.h"
#include "state/app.h"
#include "terminal/canvas.h"

struct frame {
    struct app *app;
    const struct theme *theme;
    const struct style *styles; /* the theme's, by role */
    struct canvas *canvas;
};

/* Draws a bar of the value as a share of its peak, if it has one, across the pen's remaining width. A tick
 * marks the baseline, unless that is NULL. */
void draw_gauge(const struct frame *frame, struct pen pen, const struct reading *reading,
                const struct reading *baseline, struct style style);

/* Draws wrapped text, starting at that row of the area. Returns the row after the text. */
int draw_wrapped(const struct frame *frame, struct rect area, int row, const char *text, struct style style);

int count_wrapped_rows(const struct frame *frame, int width, const char *text);
/* For the name of a view that the profile has nothing for. */
struct style unfilled_style(const struct frame *frame);
void draw_rule(const struct frame *frame, int x, int y, int width);

enum { FOLD_WIDTH = 2 }; /* of the mark before a row of a tree, and of each level of its indent */

/* Says whether a row of a tree is open, and moves the pen past that. */
void draw_fold_mark(struct pen *pen, enum fold fold, struct style style);

/* Cuts `rows` and a rule above them off the bottom of `area`, if that leaves enough. */
struct rect take_footnote(const struct frame *frame, struct rect *area, int rows);

/* A row of tabs. Those that do not fit scroll off the left. */
struct tab {
    const char *name;
    struct hotspot hotspot; /* without its area */
    bool is_empty;
};
void draw_tabs(const struct frame *frame, struct rect *area, const struct tab *tabs, size_t count, size_t current);

/* A border with a title. Returns the inside. `number` is the key that focuses it, or 0. */
struct rect draw_box(const struct frame *frame, struct rect area, char number, const char *title, bool has_focus);

/* Words in the bottom border, at its right. */
void draw_box_note(const struct frame *frame, struct rect area, const char *note);

/* Writes in the bottom border which of several runs the pane shows. */
void draw_run_note(const struct frame *frame, struct rect area, uint32_t run_index);
/* `category` may be IDLE_ROW. */
struct style category_style(const struct frame *frame, uint32_t category);
struct style scope_style(const struct frame *frame, struct scope scope);
void add_hotspot(const struct frame *frame, struct hotspot hotspot);
