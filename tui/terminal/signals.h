/* Signals while the terminal is in use. Most are noted for the event loop; a crash restores the terminal itself. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <termios.h>

/* What is needed to restore the terminal. It is prepared in advance, because a signal handler cannot call curses. */
struct rescue {
    struct termios modes;
    char codes[256];
    size_t length;
};

/* `rescue` is borrowed until signals_release. `wake` is called from the handlers. */
void signals_catch(const struct rescue *rescue, void (*wake)(void));
void signals_release(void);

/* The signal that asked the program to end, or 0. */
int signals_ending(void);

/* Whether SIGWINCH, SIGTSTP or SIGCONT came since it was last asked about. */
bool signals_take(int number);
