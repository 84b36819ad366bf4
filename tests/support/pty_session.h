/* A program on a pseudo-terminal, with libvterm as the terminal. Wait for what should appear, never for a duration. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>
#include <vterm.h>

#include "base/text.h"

/* As xterm sends them. A lone Escape must be followed by a wait, or it joins the next key. */
#define UP "\033OA"
#define DOWN "\033OB"
#define END "\033OF"
#define PAGE_DOWN "\033[6~"
#define ENTER "\r"
#define ESCAPE "\033"
#define BACKSPACE "\177"
#define CTRL_C "\003"
#define CTRL_U "\025"
#define CTRL_Z "\032"

struct pty_session {
    pid_t child;
    int fd;
    int columns, rows;
    VTerm *terminal;
    struct text received; /* every byte that the program wrote */
    struct text screen;   /* rows joined by newlines */
};

void pty_start(struct pty_session *session, int columns, int rows, const char *const *words);
void pty_send(struct pty_session *session, const char *keys);
void pty_click(struct pty_session *session, int button, int x, int y);
void pty_resize(struct pty_session *session, int columns, int rows);

/* Closes the terminal under the program, as a dropped connection does. */
void pty_hang_up(struct pty_session *session);

/* Takes in what arrives within the time. False if nothing did. */
bool pty_pump(struct pty_session *session, int timeout_ms);

typedef bool screen_condition(const char *screen, const void *context);

/* Each is false if the program ends, or 20 seconds pass, first. */
bool pty_wait_until(struct pty_session *session, screen_condition *holds, const void *context);
bool pty_wait_for(struct pty_session *session, const char *text);
bool pty_wait_for_absence(struct pty_session *session, const char *text);

/* Waits until the program has read every key, all its threads sleep, and all that it wrote is on the screen. A program
 * that sleeps on a timer counts as resting. False as above. */
bool pty_wait_for_rest(struct pty_session *session);

/* Where `text` starts on the screen; false if it is not there. */
bool pty_locate(const struct pty_session *session, const char *text, int *x, int *y);
VTermScreenCell pty_cell(const struct pty_session *session, int x, int y);

/* Waits for the program to end, and returns its status. */
int pty_wait_for_exit(struct pty_session *session);

/* Kills the program if it is still there. */
void pty_free(struct pty_session *session);
