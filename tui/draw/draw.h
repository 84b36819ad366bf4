/* Draws the app on a canvas. It changes only what follows from the screen's size: scrolling, widths and hotspots. */
#pragma once

#include "draw/theme.h"
#include "state/app.h"
#include "terminal/canvas.h"

void draw_screen(struct app *app, const struct theme *theme, struct canvas *canvas);

/* The rest is for the parts of the screen. */

struct frame {
    struct app *app;
    const struct theme *theme;
    const struct style *styles; /* the theme's, by role */
    struct canvas *canvas;
};

void draw_header(const struct frame *frame, struct rect area);
void draw_footer(const struct frame *frame, struct rect area);
void draw_pane(const struct frame *frame, struct rect area, enum view_kind kind);
void draw_kernel(const struct frame *frame, struct rect area);
void draw_durations(const struct frame *frame, struct rect area);
void draw_page(const struct frame *frame, struct rect area);

/* A border with a title. Returns the inside. `number` is the key that focuses it, or 0. */
struct rect draw_box(const struct frame *frame, struct rect area, char number, const char *title, bool has_focus);

/* Words in the bottom border, at its right. */
void draw_box_note(const struct frame *frame, struct rect area, const char *note);

/* `category` may be IDLE_ROW. */
struct style category_style(const struct frame *frame, uint32_t category);
void add_hotspot(const struct frame *frame, struct hotspot hotspot);
