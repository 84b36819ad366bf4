/* The only interface to curses. There is one terminal, and only the main thread may use it, except for
 * terminal_wake. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "terminal/canvas.h"

struct terminal_traits {
    bool has_colors;
    bool has_unicode; /* judged by the terminal's name; the locale must allow it too */
};

enum event_kind {
    EVENT_NONE, /* the time ran out, terminal_wake was called, or the size changed */
    EVENT_KEY,
    EVENT_CLICK,
    EVENT_RELEASE,
    EVENT_WHEEL_UP,
    EVENT_WHEEL_DOWN,
    EVENT_SIGNAL, /* told to stop, or the terminal has gone */
};

struct event {
    enum event_kind kind;
    uint32_t key; /* see keys.h */
    int x, y;
    int signal;
};

enum { WHEEL_ROWS = 3 }; /* that one notch scrolls */
enum { WAIT_FOR_EVER = -1 };

/* False where a full screen cannot work: TERM=dumb, or no keyboard. */
bool terminal_is_usable(void);
bool terminal_open(struct terminal_traits *traits, struct error *err);
void terminal_close(void);

struct event terminal_wait(int timeout_ms);

/* Ends the current or next terminal_wait. From any thread. */
void terminal_wake(void);

void terminal_size(int *width, int *height);

/* Sends only what differs from the last canvas. */
void terminal_show(const struct canvas *canvas);
void terminal_repaint(void);

/* Stops the process as Ctrl-Z does, and returns when it is continued. */
void terminal_suspend(void);

/* Asks the user's terminal, even across ssh, to put `text` on the clipboard. There is no telling whether it did. */
void terminal_copy(const char *text);
