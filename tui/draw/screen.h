/* Draws the app on a canvas. It changes only what follows from the screen's size: scrolling, widths and hotspots. */
#pragma once

#include "draw/draw.h"

void draw_screen(struct app *app, const struct theme *theme, struct canvas *canvas);
