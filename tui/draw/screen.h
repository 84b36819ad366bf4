/* Draws the app on a canvas. It changes only what follows from the screen's size: scrolling, widths and hotspots. */
#pragma once

#include "draw/draw.h"

/* As app_update, but makes no list of dispatches that a screen of that size would not show. */
void update_for_screen(struct app *app, int width, int height);
void draw_screen(struct app *app, const struct theme *theme, struct canvas *canvas);
