#include "terminal/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <term.h>

#include "base/array.h"
#include "base/text.h"
#include "terminal/colors.h"
#include "terminal/events.h"
#include "terminal/fallback.h"
#include "terminal/signals.h"

enum { ESCAPE_DELAY_MS = 25, MAX_PAIRS = 256 };

static struct terminal {
    SCREEN *screen;
    FILE *keyboard;
    int wake_pipe[2];
    struct rescue rescue;
    bool is_gone;
    bool is_plain; /* a VT100 or a console: no Unicode to count on, and no clipboard */
    bool shows_cursor;
    struct {
        uint16_t foreground, background;
    } pairs[MAX_PAIRS]; /* pair 0 is the terminal's own */
    short pair_count;
    int color_count; /* 0, 8, 16 or 256 */
} tty;

/* Standard input may be the profile, coming down a pipe. */
static FILE *open_keyboard(void)
{
    return isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
}

static void close_keyboard(FILE *keyboard)
{
    if (keyboard && keyboard != stdin)
        fclose(keyboard);
}

bool terminal_is_usable(void)
{
    const char *name = getenv("TERM");
    FILE *keyboard = open_keyboard();
    const bool usable = keyboard && !(name && strcmp(name, "dumb") == 0);
    close_keyboard(keyboard);
    return usable;
}

void terminal_wake(void)
{
    const int saved = errno;
    /* If the pipe is full, a wake-up is on its way already. */
    while (write(tty.wake_pipe[1], "", 1) < 0 && errno == EINTR)
        continue;
    errno = saved;
}

/* NULL if the terminal lacks it. */
static char *capability(const char *name)
{
    char *codes = tigetstr(name);
    return (intptr_t)codes == -1 ? NULL : codes;
}

static void cut_out(char *codes, const char *part)
{
    char *found = codes ? strstr(codes, part) : NULL;
    if (found)
        memmove(found, found + strlen(part), strlen(found + strlen(part)) + 1);
}

/* The line-drawing character set is never chosen, so it need not be left at every change of style. */
static void drop_character_set_resets(void)
{
    cut_out(capability("sgr0"), "\033(B");
    cut_out(capability("sgr"), "%?%p9%t\033(0%e\033(B%;");
}

static int add_rescue_code(int code)
{
    if (tty.rescue.length < sizeof tty.rescue.codes)
        tty.rescue.codes[tty.rescue.length++] = (char)code;
    return code;
}

/* What endwin would send. */
static void plan_rescue(bool has_mouse)
{
    static const char *const undoing[] = {"sgr0", "smam", "cnorm", "rmkx", "clear", "rmcup"};
    /* CAN ends a sequence that was cut off. */
    tputs(has_mouse ? "\030\033[?1006;1000l" : "\030", 1, add_rescue_code);
    for (size_t i = 0; i < COUNT_OF(undoing); i++) {
        if (capability(undoing[i]))
            tputs(capability(undoing[i]), 1, add_rescue_code);
    }
}

/* A cluster node often lacks the terminfo entry for the user's terminal, and may have none at all. */
static SCREEN *open_screen(const char *name)
{
    int status = 0;
    if (*name && setupterm(name, STDOUT_FILENO, &status) == OK) {
        del_curterm(cur_term);
        return newterm(name, stdout, tty.keyboard);
    }
    return setenv("TERMINFO", fallback_terminfo, 1) == 0 ? newterm(FALLBACK_TERMINAL, stdout, tty.keyboard) : NULL;
}

/* In the background this stops the process until `fg`. Before then, the terminal's modes are the shell's business. */
static bool wait_for_foreground(void)
{
    while (tcdrain(STDOUT_FILENO) != 0) {
        if (errno != EINTR)
            return false;
    }
    return true;
}

/* The size that the terminal reports wins over LINES and COLUMNS, which are often left over from another terminal. */
static void follow_resize(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0)
        resize_term(size.ws_row, size.ws_col);
    terminal_repaint();
}

static void close_descriptors(void)
{
    close_keyboard(tty.keyboard);
    close(tty.wake_pipe[0]);
    close(tty.wake_pipe[1]);
}

static int count_colors(const char *name)
{
    /* The description may be the built-in fallback, so the terminal's name is checked too. */
    if (string_starts_with(name, "vt") || !has_colors() || start_color() != OK || use_default_colors() != OK ||
        COLORS < 8)
        return 0;
    /* Where colours are given as RGB, only the first eight are indexes. */
    if (COLORS == 256)
        return 256;
    return COLORS == 16 || COLORS == 88 ? 16 : 8;
}

bool terminal_open(struct terminal_traits *traits, struct error *err)
{
    const char *name = getenv("TERM");
    name = name ? name : "";
    tty = (struct terminal){.wake_pipe = {-1, -1}, .pair_count = 1};
    events_forget();
    tty.keyboard = open_keyboard();
    if (!tty.keyboard || !wait_for_foreground() || tcgetattr(STDOUT_FILENO, &tty.rescue.modes) != 0 ||
        pipe2(tty.wake_pipe, O_NONBLOCK | O_CLOEXEC) != 0) {
        error_write(err, "cannot use the terminal: %s", strerror(errno));
        close_descriptors();
        return false;
    }
    signals_catch(&tty.rescue, terminal_wake); /* before curses, which then leaves them alone */
    tty.screen = open_screen(name);
    if (!tty.screen || !capability("cup")) {
        terminal_close();
        return error_set(err, "a full screen cannot be drawn with TERM=%s; set another, or use `gpuscope analyze`",
                         name);
    }
    raw();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    typeahead(-1);
    curs_set(0);
    mouseinterval(0);
    plan_rescue(mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL) != 0);
    drop_character_set_resets();
    repeat_char = NULL; /* many that call themselves xterm lack it, and curses uses it outside UTF-8 */
    follow_resize();
    tty.color_count = count_colors(name);
    tty.is_plain = string_starts_with(name, "vt") || string_starts_with(name, "linux") || strcmp(name, "ansi") == 0;
    *traits = (struct terminal_traits){.has_colors = tty.color_count > 0, .has_unicode = !tty.is_plain};
    return true;
}

void terminal_close(void)
{
    if (tty.screen) {
        /* A job that is killed while it is stopped is in the background, where this would only stop it again. */
        void (*const previous)(int) = signal(SIGTTOU, SIG_IGN);
        endwin();
        signal(SIGTTOU, previous);
        delscreen(tty.screen);
    }
    signals_release();
    close_descriptors();
}

/* Takes the screen back after a stop. Signals must have been released, so that `kill` ends a job that waits here. */
static void resume(void)
{
    tty.is_gone = !wait_for_foreground();
    signals_catch(&tty.rescue, terminal_wake);
    if (tty.is_gone)
        return;
    if (!isendwin())
        endwin(); /* so that the next update sets every mode again */
    follow_resize();
    doupdate();
}

static void stop(pid_t processes)
{
    endwin();
    signals_release();
    kill(processes, SIGTSTP);
    resume();
}

/* False if none had come. */
static bool serve_signals(void)
{
    if (signals_take(SIGTSTP)) {
        stop(getpid());
    } else if (signals_take(SIGCONT)) { /* after SIGSTOP, which gives no warning */
        signals_release();
        resume();
    } else if (signals_take(SIGWINCH)) {
        follow_resize();
    } else {
        return false;
    }
    return true;
}

static int ending_signal(void)
{
    if (signals_ending())
        return signals_ending();
    return tty.is_gone ? SIGHUP : 0;
}

struct event terminal_wait(int timeout_ms)
{
    struct event event = {.kind = EVENT_NONE};
    /* Curses may hold keys that it has already read, so it is asked before the descriptor is. */
    if (!ending_signal() && (serve_signals() || events_read(&event)))
        return event;
    struct pollfd waited[] = {{fileno(tty.keyboard), POLLIN, 0}, {STDOUT_FILENO, 0, 0}, {tty.wake_pipe[0], POLLIN, 0}};
    poll(waited, COUNT_OF(waited), ending_signal() ? 0 : timeout_ms);
    char wakes[64];
    while (read(tty.wake_pipe[0], wakes, sizeof wakes) > 0)
        continue;
    tty.is_gone |= ((waited[0].revents | waited[1].revents) & (POLLHUP | POLLERR | POLLNVAL)) != 0;
    if (!ending_signal() && !serve_signals() && waited[0].revents & POLLIN) {
        /* A job whose shell has exited still sees input waiting, but may never be able to read it. */
        errno = 0;
        tty.is_gone = !events_read(&event) && (errno == EIO || errno == EBADF);
    }
    return ending_signal() ? (struct event){.kind = EVENT_SIGNAL, .signal = ending_signal()} : event;
}

void terminal_size(int *width, int *height)
{
    getmaxyx(stdscr, *height, *width);
}

static short curses_color(uint16_t color)
{
    return (short)(color < COLOR_FIRST_INDEXED ? -1 : color - COLOR_FIRST_INDEXED);
}

static short pair_of(struct style style)
{
    /* Plain text gets a pair too: on the way back to pair 0, curses resets everything, at twice the bytes. */
    if (tty.color_count == 0)
        return 0;
    style.foreground = MAX(style.foreground, COLOR_TERMINAL);
    style.background = MAX(style.background, COLOR_TERMINAL);
    for (short pair = 1; pair < tty.pair_count; pair++) {
        if (tty.pairs[pair].foreground == style.foreground && tty.pairs[pair].background == style.background)
            return pair;
    }
    if (tty.pair_count >= MIN(MAX_PAIRS, COLOR_PAIRS))
        return 0;
    tty.pairs[tty.pair_count].foreground = style.foreground;
    tty.pairs[tty.pair_count].background = style.background;

    init_pair(tty.pair_count, curses_color(style.foreground), curses_color(style.background));
    return tty.pair_count++;
}

static attr_t attributes_of(struct style style)
{
    return (style.attributes & ATTRIBUTE_BOLD ? A_BOLD : 0) | (style.attributes & ATTRIBUTE_DIM ? A_DIM : 0) |
           (style.attributes & ATTRIBUTE_UNDERLINE ? A_UNDERLINE : 0) |
           (style.attributes & ATTRIBUTE_REVERSE ? A_REVERSE : 0);
}

void terminal_show(const struct canvas *canvas)
{
    const struct canvas_cell *cell = canvas->cells;
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++, cell++) {
            if (cell->code == 0)
                continue;
            const wchar_t characters[] = {(wchar_t)cell->code, (wchar_t)cell->mark, 0};
            const bool is_reduced = tty.color_count > 0 && tty.color_count < 256;
            const struct style style = is_reduced ? colors_reduce(cell->style, tty.color_count == 16) : cell->style;
            cchar_t character;
            setcchar(&character, characters, attributes_of(style), pair_of(style), NULL);
            mvadd_wch(y, x, &character);
        }
    }
    const bool shows_cursor = canvas->cursor_x >= 0;
    /* A cursor that cannot be hidden waits in the corner. */
    move(shows_cursor ? canvas->cursor_y : canvas->height - 1, shows_cursor ? canvas->cursor_x : canvas->width - 1);
    leaveok(stdscr, !shows_cursor && cursor_invisible);
    refresh();
    if (shows_cursor != tty.shows_cursor)
        curs_set(shows_cursor);
    tty.shows_cursor = shows_cursor;
}

void terminal_repaint(void)
{
    clearok(curscr, TRUE);
}

void terminal_suspend(void)
{
    stop(0); /* the whole group, as the key would, so that a wrapper script stops too */
}

void terminal_copy(const char *text)
{
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if (tty.is_plain)
        return;
    fputs("\033]52;c;", stdout);
    for (size_t at = 0, length = strlen(text); at < length; at += 3) {
        const size_t taken = MIN(length - at, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (i < taken ? (unsigned char)text[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            putchar(i <= taken ? alphabet[(bits >> (18 - 6 * i)) & 63] : '=');
    }
    fputs("\a", stdout);
    fflush(stdout);
    terminal_repaint(); /* some print what they do not understand, or find too long */
}
