#include "cli/console.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/utf8.h"
#include "cli/progress_bar.h"
#include "os/temporary.h"

/* A dropped connection or `timeout` sends its signal twice in quick succession. That must not count as a second
 * Ctrl-C. */
#define REPEAT_NS INT64_C(1000000000)

static const int cancelling_signals[] = {SIGINT, SIGTERM, SIGHUP};

/* Static because a signal handler has no other way to it. */
static struct {
    struct progress progress;
    atomic_int signal;
    _Atomic int64_t signal_time;
    struct sigaction previous[COUNT_OF(cancelling_signals)];
    struct progress_bar bar;
} task;

static bool warns = true;
static bool prints_to_terminal;
static atomic_bool has_lost_reader;
static int print_error; /* errno of the first console_print that failed */

static void end_outright(int number)
{
    const int interrupted_errno = errno;
    temporary_abandon_all();
    signal(number, SIG_DFL);
    raise(number);
    errno = interrupted_errno;
}

static void note_failed_write(int number)
{
    if (number == SIGPIPE)
        has_lost_reader = true;
}

/* What nohup or the like had us ignore stays ignored. No SA_RESTART, so that a blocked read or write returns. */
static void catch_signal(int number, void (*handler)(int), struct sigaction *previous)
{
    sigaction(number, NULL, previous);
    if (previous->sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

void console_open(void)
{
    static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGUSR1, SIGUSR2};
    struct sigaction previous;
    prints_to_terminal = isatty(STDOUT_FILENO);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        catch_signal(ending_signals[i], end_outright, &previous);
    /* With these two caught, the write fails as on a full disk, and the program can clean up. Unlike SIG_IGN, a handler
     * is not inherited by the programs that gpuscope starts. */
    catch_signal(SIGXFSZ, note_failed_write, &previous);
    catch_signal(SIGPIPE, note_failed_write, &previous);
}

int console_close(int status)
{
    if (memory_has_run_out()) {
        console_say("out of memory");
        status = STATUS_FAILED;
    }
    if (status == STATUS_DONE && (fflush(stdout) != 0 || ferror(stdout) || print_error)) {
        struct error err;
        error_write_failure(&err, print_error ? print_error : errno);
        error_prefix(&err, "standard output: ");
        status = console_fail(&err);
    }
    if (status == STATUS_SIGNAL_BASE + SIGPIPE && has_lost_reader)
        end_outright(SIGPIPE);
    return status;
}

void console_print(const char *format, ...)
{
    char *string = NULL;
    struct text harmless = {0};
    va_list arguments;
    va_start(arguments, format);
    const bool is_formatted = vasprintf(&string, format, arguments) >= 0;
    va_end(arguments);
    if (is_formatted && prints_to_terminal)
        utf8_add_harmless(&harmless, string);
    if (!is_formatted || harmless.failed || fputs(prints_to_terminal ? text_string(&harmless) : string, stdout) < 0)
        print_error = print_error ? print_error : errno;
    if (is_formatted)
        free(string);
    text_free(&harmless);
}

static void say(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

static void say(const char *format, va_list arguments)
{
    char message[2 * sizeof(struct error)];
    vsnprintf(message, sizeof message, format, arguments);
    struct text line = {0};
    utf8_add_printable(&line, message, false);
    fprintf(stderr, "gpuscope: %s\n", line.failed ? "out of memory" : text_string(&line));
    text_free(&line);
}

void console_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void console_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (warns)
        say(format, arguments);
    va_end(arguments);
}

void console_warn_lines(const char *lines)
{
    for (const char *line = lines; *line; line += strspn(line, "\n")) {
        console_warn("%.*s", (int)strcspn(line, "\n"), line);
        line += strcspn(line, "\n");
    }
}

void console_set_quiet(bool is_quiet)
{
    warns = !is_quiet;
}

int console_fail(const struct error *err)
{
    /* A reader such as `head` has seen enough, which is nothing to complain of. */
    if (has_lost_reader && err->kind == ERROR_CLOSED_PIPE)
        return STATUS_SIGNAL_BASE + SIGPIPE;
    /* After memory has run out, any other error may only be a consequence. */
    console_say("%s", memory_has_run_out() && err->kind != ERROR_NO_MEMORY ? "out of memory" : err->message);
    memory_forget_failure();
    return task.signal ? STATUS_SIGNAL_BASE + task.signal : STATUS_FAILED;
}

/* A second Ctrl-C ends the program outright. */
static void cancel(int number)
{
    if (!task.signal)
        task.signal_time = clock_now_ns();
    else if (number == SIGINT || clock_now_ns() - task.signal_time > REPEAT_NS)
        end_outright(number);
    task.signal = number;
    task.progress.cancelled = true;
}

struct progress *console_begin_task(bool shows_bar)
{
    progress_begin(&task.progress, "Opening", 0);
    for (size_t i = 0; i < COUNT_OF(cancelling_signals); i++)
        catch_signal(cancelling_signals[i], cancel, &task.previous[i]);
    if (shows_bar)
        progress_bar_start(&task.bar, &task.progress);
    return &task.progress;
}

void console_end_task(void)
{
    progress_bar_stop(&task.bar);
    for (size_t i = 0; i < COUNT_OF(cancelling_signals); i++)
        sigaction(cancelling_signals[i], &task.previous[i], NULL);
}
