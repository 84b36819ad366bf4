#pragma once

#include "state/app.h"
#include "terminal/terminal.h"

/* Hands a key or a mouse event to the prompt, the page or the panes: whichever is on top. */
void input_handle(struct app *app, struct event event);
