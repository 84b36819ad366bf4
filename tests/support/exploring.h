/* Drives the real explorer. One session at a time, ended with the test. */
#pragma once

#include "support/pty_session.h"
#include "support/testing.h"

extern struct pty_session session;

#define EXPLORING(test) cmocka_unit_test_setup_teardown(test, sandbox_enter, exploring_leave)
int exploring_leave(void **state);

/* Starts it and waits for the first screen. */
#define explore(columns, rows, ...) \
    explore_words(__FILE__, __LINE__, columns, rows, WORDS(GPUSCOPE_BINARY, __VA_ARGS__))
void explore_words(const char *file, int line, int columns, int rows, const char *const *words);

#define press(keys) pty_send(&session, keys)
#define see(part) expect(pty_wait_for(&session, part), "\"%s\" never appeared:\n%s", part, text_string(&session.screen))
#define see_no(part) \
    expect(pty_wait_for_absence(&session, part), "\"%s\" never went:\n%s", part, text_string(&session.screen))

/* Clicks on the first character of `part`, once it is there. Buttons 4 and 5 are the wheel. */
void click_on(const char *part, int button);
VTermScreenCell cell_of(const char *part);

/* Presses e, names the file, and returns its content. */
const char *export_as(const char *name);

/* Presses q, which must end the program with status 0. */
void quit(void);
