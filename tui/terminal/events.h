/* Makes events of the keys and mouse reports that curses reads. For terminal.c, while the screen is open. */
#pragma once

#include "terminal/terminal.h"

/* False if nothing is waiting. */
bool events_read(struct event *event);
/* Drops what an earlier screen left unread. */
void events_forget(void);
