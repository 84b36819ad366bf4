/* Messages, the progress bar of a long task, and the signals that cancel one. */
#pragma once

#include "base/error.h"
#include "base/progress.h"

enum exit_status {
    STATUS_DONE = 0,
    STATUS_FAILED = 1, /* unreadable input or failed output */
    STATUS_USAGE = 2,
    STATUS_OVER_LIMIT = 3,
    STATUS_SIGNAL_BASE = 128, /* plus the signal that cancelled */
};

/* The program's first and last calls. console_close returns the exit status, which reflects any failure to write
 * standard output. */
void console_open(void);
int console_close(int status);

/* Writes to standard output: as it is for a script, and with control codes made harmless for a terminal. */
void console_print(const char *format, ...) PRINTF_LIKE(1, 2);

/* Prints "gpuscope: MESSAGE" as one line, with control codes made harmless. */
void console_say(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same, but -q silences it. */
void console_warn(const char *format, ...) PRINTF_LIKE(1, 2);
void console_warn_lines(const char *lines);
void console_set_quiet(bool is_quiet);
/* Prints the error. Returns STATUS_FAILED, or the status for the signal that cancelled the last task. */
int console_fail(const struct error *err);

/* Until console_end_task, a signal cancels the returned progress. With `shows_bar`, a terminal shows a progress bar. */
struct progress *console_begin_task(bool shows_bar);
void console_end_task(void);
