/* The real binary on other people's terminals, and every way of leaving one. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "support/exploring.h"
#include "support/fixtures.h"

#define RUN write_file("run.csv", PAPER_TRACE)
#define POINTER "\u25b8"
#define WIDE "\u6838\u5fc3"
#define ACCENTED "e\u0301"

/* "$0" is gpuscope. */
static void start_script(const char *script)
{
    pty_free(&session);
    pty_start(&session, 100, 24, WORDS("sh", "-c", script, GPUSCOPE_BINARY));
}

static void assert_only_ascii(void)
{
    for (const char *byte = text_string(&session.received); *byte; byte++)
        assert_false(*byte & 0x80);
}

static bool is_in_line_mode(void)
{
    struct termios modes;
    assert_int_equal(tcgetattr(session.fd, &modes), 0);
    return modes.c_lflag & ECHO && modes.c_lflag & ICANON && modes.c_lflag & ISIG;
}

/* libvterm does not tell which modes are on, so this goes by what was sent. */
static bool came_last(const char *code, const char *opposite)
{
    const char *rest = text_string(&session.received);
    for (const char *found = rest; (found = strstr(found, opposite)); found++)
        rest = found;
    return strstr(rest, code) != NULL;
}

static bool reports_mouse(void)
{
    return came_last("1000h", "1000l");
}

static void assert_restored(void)
{
    assert_true(is_in_line_mode());
    assert_false(reports_mouse());
    assert_lacks(text_string(&session.screen), "Categories");
    assert_true(came_last("\033[?25h", "\033[?25l"));
}

/* Keys, colours, the mouse and the way out. */
static void assert_fully_works(void)
{
    explore(80, 24, RUN);
    assert_int_equal(cell_of("comm  ").fg.indexed.idx, 203);
    press(DOWN);
    see(POINTER "attention");
    press("\033[F");
    see(POINTER "memory");
    click_on("comm  ", 1);
    see("Kernels in comm");
    /* A click in the old encoding, at a column that reads as q. */
    press("\033[M q!tt");
    see("unit: ms");
    quit();
    assert_restored();
}

static void a_terminal_that_the_machine_does_not_know(void **state)
{
    (void)state;
    /* These have only the built-in description, as has every name where there is no database. */
    for (const char *const *name = WORDS("xterm-unheard-of", "screen.unheard-of", "unknown", ""); *name; name++) {
        setenv("TERM", *name, 1);
        assert_fully_works();
    }
    unsetenv("TERM");
    assert_fully_works();
}

static void without_a_screen_the_view_is_printed(void **state)
{
    (void)state;
    setenv("TERM", "dumb", 1);
    pty_start(&session, 120, 24, WORDS(GPUSCOPE_BINARY, "analyze", "--tui", RUN));
    assert_int_equal(pty_wait_for_exit(&session), 0);
    see("so the view is printed");
    see("gemm       5.00 us");
    assert_lacks(text_string(&session.received), "\033");

    setenv("TERM", "xterm", 1);
    start_script("setsid -w \"$0\" run.csv </dev/null");
    assert_int_equal(pty_wait_for_exit(&session), 0);
    see("gemm       5.00 us");
}

static void the_cursor_and_the_focus_show_without_colour(void **state)
{
    (void)state;
    for (const char *const *name = WORDS("vt100", "vt220", "vt-unheard-of"); *name; name++) {
        setenv("TERM", *name, 1);
        explore(80, 24, RUN);
        assert_true(cell_of(">gemm").attrs.reverse);
        see("+= 1 Categories ===");
        press("\ty");
        see("+- 1 Categories ---");
        see("+= 2 Kernels in gemm ===");
        see("gpuscope analyze run.csv");
        quit();
        assert_only_ascii();
        assert_lacks(text_string(&session.received), "\033]");
        assert_lacks(text_string(&session.received), "38;5;");
    }
    setenv("TERM", "xterm-256color", 1);
    setenv("NO_COLOR", "1", 1);
    explore(80, 24, RUN);
    assert_true(cell_of(POINTER "gemm").attrs.reverse);
    see("\u2550 1 Categories \u2550");
}

static void every_theme_is_legible_in_eight_colours(void **state)
{
    (void)state;
    for (const char *const *name = WORDS("linux", "screen"); *name; name++) {
        for (const char *const *theme = WORDS("dark", "light", "colorblind"); *theme; theme++) {
            setenv("TERM", *name, 1);
            explore(120, 40, RUN, "--theme", *theme);
            see("median   2.00 us");
            for (int place = 0; place < session.columns * session.rows; place++) {
                const VTermScreenCell cell = pty_cell(&session, place % session.columns, place / session.columns);
                expect(cell.chars[0] <= ' ' || !vterm_color_is_equal(&cell.fg, &cell.bg), "%s hides cell %d", *theme,
                       place);
            }
            const VTermScreenCell under_cursor = cell_of("5.00 us 69.4");
            const VTermScreenCell other = cell_of("Elapsed");
            assert_false(vterm_color_is_equal(&under_cursor.bg, &other.bg));
            assert_lacks(text_string(&session.received), "8;5;");
        }
    }
}

static void locales_and_homes(void **state)
{
    (void)state;
    write_file("run.csv", PAPER_TRACE "7000,9000,,,gemm_" WIDE "\n");
    const struct {
        const char *environment;
        bool has_unicode;
    } cases[] = {
        {"LANG=C", true},
        {"LANG=xx_YY.UTF-8 HOME=/nowhere", true},
        {"HOME=run.csv LINES=5 COLUMNS=9", true},
        {"LANG=xx_YY.ISO-8859-1 HOME=$PWD/run.csv", false},
        {"LANG=C TMUX=1", false},
        {"LANG=C TERM=screen", false},
        {"LANG=xx_YY.UTF-8 STY=1", false},
        {"LANG=C.UTF-8 STY=1", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        start_script(formatted("unset LC_ALL LC_CTYPE LANG HOME; GPUSCOPE_CACHE_AFTER_MS=0 %s exec \"$0\" run.csv",
                               cases[i].environment));
        see(cases[i].has_unicode ? "gemm_" WIDE : "gemm_??");
        press("/" WIDE ENTER);
        see("1 of 7 dispatches");
        quit();
        assert_lacks(text_string(&session.received), "gpuscope:");
        if (!cases[i].has_unicode)
            assert_only_ascii();
    }
    assert_int_equal(count_entries("."), 1);
}

static void wide_and_combining_characters(void **state)
{
    (void)state;
    explore(80, 24, write_file(WIDE ".json.gz", PAPER_TRACE "7000,9000,,,gemm_" WIDE ACCENTED "\u202ex\n"));
    see("gpuscope  " WIDE ".json.gz");
    int x = 0;
    int y = 0;
    see("gemm_" WIDE ACCENTED "?x ");
    pty_locate(&session, "gemm_" WIDE, &x, &y);
    assert_int_equal(pty_cell(&session, 79, y).chars[0], 0x2502);

    press("/" WIDE ACCENTED);
    see("Kernel regex: " WIDE ACCENTED);
    see("1 of 7 dispatches");
    press(ENTER "E");
    see("Export to: " WIDE "-categories.html");
    press(ENTER);
    see("Wrote 1 row to " WIDE "-categories.html");
    quit();
}

static void any_size_from_the_start(void **state)
{
    (void)state;
    const int sizes[][2] = {{1, 1}, {2, 1}, {1, 2}, {3, 3}, {200, 1}, {1, 60}};
    pty_start(&session, 1, 1, WORDS(GPUSCOPE_BINARY, RUN));
    while (!reports_mouse() && pty_pump(&session, 20000))
        continue;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        pty_resize(&session, sizes[i][0], sizes[i][1]);
        press("?j/x" CTRL_C "T1");
        pty_pump(&session, 50);
    }
    pty_resize(&session, 30, 4);
    see("No room for a table");
    pty_resize(&session, 80, 24);
    see(POINTER "gemm ");
    quit();
}

static void keys_come_from_the_terminal_when_the_profile_is_piped(void **state)
{
    (void)state;
    RUN;
    start_script("cat run.csv | \"$0\" /dev/stdin");
    see("6 dispatches");
    press(DOWN "y");
    see(POINTER "attention");
    see("gpuscope analyze /dev/stdin  # pipe the profile in again");
    quit();
    assert_restored();
}

static void every_way_out_restores_the_terminal(void **state)
{
    (void)state;
    const int signals[] = {
        SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGXCPU, SIGUSR1,
#ifndef __SANITIZE_THREAD__ /* which delivers these in a way of its own */
        SIGSEGV, SIGBUS,  SIGABRT,
#endif
    };
    assert_int_equal(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}), 0);
    RUN;
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        start_script("ASAN_OPTIONS=handle_segv=0:handle_sigbus=0 exec \"$0\" run.csv");
        see("q quit");
        assert_true(reports_mouse());
        kill(session.child, signals[i]);
        assert_int_equal(pty_wait_for_exit(&session), 128 + signals[i]);
        assert_restored();
    }
    explore(80, 24, RUN);
    press(CTRL_C);
    assert_int_equal(pty_wait_for_exit(&session), 0);
    assert_restored();

    start_script("\"$0\" absent.csv");
    assert_int_equal(pty_wait_for_exit(&session), 1);
    see("absent.csv: cannot open it");
    assert_true(is_in_line_mode());
}

static void start_shell(void)
{
    setenv("G", GPUSCOPE_BINARY, 1);
    pty_start(&session, 100, 40, WORDS("env", "-u", "ENV", "PS1=ready> ", "sh", "-i"));
    see("ready>");
}

/* Asks until the shell says so. */
static void wait_for_stop(void)
{
    press("clear; until jobs >jobs.txt; grep -q Stopped jobs.txt; do sleep 0.01; done; echo has' 'stopped\n");
    see("has stopped");
}

static void suspending_and_coming_back(void **state)
{
    (void)state;
    RUN;
    start_shell();
    press("\"$G\" run.csv\n");
    see("q quit");
    press("/gem" CTRL_Z);
    see("Stopped");
    assert_false(reports_mouse());
    pty_resize(&session, 130, 40);
    press("bg\n");
    wait_for_stop();
    assert_lacks(text_string(&session.screen), "Categories");
    press("fg\n");
    see("Kernel regex: gem");
    see("4 GPUs");
    assert_true(reports_mouse());
    press("m_s" ENTER);
    see("busy 1.00 us");

    /* From outside, with and without warning. */
    const pid_t job = tcgetpgrp(session.fd);
    for (const int *number = (const int[]){SIGTSTP, SIGSTOP, 0}; *number; number++) {
        kill(job, *number);
        see("Stopped");
        press("stty sane; clear; fg\n");
        see_no("Stopped");
        see("q quit");
        assert_false(is_in_line_mode());
    }
    press(CTRL_Z);
    see_no("q quit");
    wait_for_stop();
    press("kill %1; bg; wait; echo all' 'over\n");
    see("all over");
    press(formatted("while kill -0 %d 2>&-; do jobs >jobs.txt; sleep 0.01; done; echo is' 'gone\n", (int)job));
    see("is gone");
    assert_false(reports_mouse());
}

static int feed(const char *pipe)
{
    const int fd = open(pipe, O_WRONLY | O_CLOEXEC); /* once the loader has it open */
    assert_int_equal(write(fd, PAPER_TRACE, strlen(PAPER_TRACE)), strlen(PAPER_TRACE));
    return fd;
}

static void suspended_while_loading_and_started_in_the_background(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    start_shell();
    press("\"$G\" pipe\n");
    const int fd = feed("pipe");
    see("Ctrl-C cancels");
    press(CTRL_Z);
    see("Stopped");
    press("bg; echo goes' 'on\n");
    see("goes on");
    close(fd);
    /* What the shell does to the terminal meanwhile must not be what the explorer later restores. */
    press("stty -echo\n");
    wait_for_stop();
    assert_lacks(text_string(&session.received), "\033[?1049h");
    press("stty echo; fg; stty -a; echo has' 'ended\n");
    see("q quit");
    press("q");
    see("has ended");
    see(" echo ");
    assert_lacks(text_string(&session.screen), "-echo ");
}

static void a_dropped_connection_ends_it(void **state)
{
    (void)state;
    explore(80, 24, RUN);
    pty_hang_up(&session);
    assert_int_equal(pty_wait_for_exit(&session), 128 + SIGHUP);

    /* Here no signal reaches it. */
    start_script("trap '' HUP; \"$0\" run.csv; exit $?");
    see("q quit");
    pty_hang_up(&session);
    assert_int_equal(pty_wait_for_exit(&session), 128 + SIGHUP);

    assert_int_equal(mkfifo("pipe", 0600), 0);
    for (int ignores = 0; ignores < 2; ignores++) {
        start_script(ignores ? "trap '' HUP; \"$0\" pipe; exit $?" : "exec \"$0\" pipe");
        const int fd = feed("pipe");
        see("Ctrl-C cancels");
        pty_hang_up(&session);
        if (ignores)
            close(fd);
        assert_int_equal(pty_wait_for_exit(&session), ignores ? 1 : 128 + SIGHUP);
        if (!ignores)
            close(fd);
    }

    start_script("trap '' HUP; \"$0\" analyze --tui --demo --view dispatches; exit $?");
    see("q quit");
    press("e" CTRL_U "all.json" ENTER);
    see_no("q quit");
    see_no("Export to");
    pty_hang_up(&session);
    assert_int_equal(pty_wait_for_exit(&session), 128 + SIGHUP);
    assert_int_equal(count_entries("."), 2 + (access("all.json", F_OK) == 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXPLORING(a_terminal_that_the_machine_does_not_know),
        EXPLORING(without_a_screen_the_view_is_printed),
        EXPLORING(the_cursor_and_the_focus_show_without_colour),
        EXPLORING(every_theme_is_legible_in_eight_colours),
        EXPLORING(locales_and_homes),
        EXPLORING(wide_and_combining_characters),
        EXPLORING(any_size_from_the_start),
        EXPLORING(keys_come_from_the_terminal_when_the_profile_is_piped),
        EXPLORING(every_way_out_restores_the_terminal),
        EXPLORING(suspending_and_coming_back),
        EXPLORING(suspended_while_loading_and_started_in_the_background),
        EXPLORING(a_dropped_connection_ends_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
