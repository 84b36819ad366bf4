#include "cli/console.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "base/utf8.h"

enum { FIRST_FRAME_MS = 200, FRAME_MS = 80, BAR_WIDTH = 28 };

static const int cancelling_signals[] = {SIGINT, SIGTERM, SIGHUP};

/* Static because a signal handler has no other way to it. */
static struct {
    struct progress progress;
    atomic_int signal;
    struct sigaction previous[COUNT_OF(cancelling_signals)];
    bool has_painter;
    pthread_t painter;
    sem_t finished;
} task;

static bool warns = true;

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
    /* Whatever else is said may only be a consequence. */
    console_say("%s", memory_has_run_out() && !strstr(err->message, "out of memory") ? "out of memory" : err->message);
    memory_forget_failure();
    return task.signal ? STATUS_SIGNAL_BASE + task.signal : STATUS_FAILED;
}

static void cancel(int signal)
{
    task.signal = signal;
    task.progress.cancelled = true;
}

static void paint_frame(void)
{
    const uint64_t done = task.progress.done;
    const uint64_t total = task.progress.total;
    struct text line = {0};
    text_printf(&line, "%-20s", task.progress.stage);
    if (total > 0) {
        const double share = (double)MIN(done, total) / (double)total;
        const size_t filled = (size_t)(share * BAR_WIDTH);
        text_add(&line, " [");
        text_repeat(&line, '#', filled);
        text_repeat(&line, '.', BAR_WIDTH - filled);
        text_printf(&line, "] %3d%%", (int)(share * 100));
    } else if (done > 0) {
        text_printf(&line, " %.1f MB", (double)done / 1e6);
    }
    text_add(&line, "  Ctrl-C cancels");
    struct winsize size = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
        text_truncate(&line, size.ws_col - 1U); /* a wrapped line could not be drawn over */
    fprintf(stderr, "\r%s\033[K", text_string(&line));
    text_free(&line);
}

static bool finishes_within(long milliseconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += milliseconds * 1000000;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    return sem_timedwait(&task.finished, &deadline) == 0;
}

static void *paint(void *unused)
{
    bool painted = false;
    for (; !finishes_within(painted ? FRAME_MS : FIRST_FRAME_MS); painted = true)
        paint_frame();
    if (painted)
        fputs("\r\033[K", stderr);
    return unused;
}

struct progress *console_begin_task(bool shows_bar)
{
    progress_begin(&task.progress, "Opening", 0);
    /* No SA_RESTART, so that a blocked read or write returns. A second Ctrl-C ends the program outright. */
    const struct sigaction action = {.sa_handler = cancel, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(cancelling_signals); i++) {
        sigaction(cancelling_signals[i], NULL, &task.previous[i]);
        if (task.previous[i].sa_handler != SIG_IGN) /* as under nohup */
            sigaction(cancelling_signals[i], &action, NULL);
    }
    const char *terminal = getenv("TERM");
    task.has_painter = shows_bar && isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0) &&
                       sem_init(&task.finished, 0, 0) == 0 && pthread_create(&task.painter, NULL, paint, NULL) == 0;
    return &task.progress;
}

void console_end_task(void)
{
    if (task.has_painter) {
        sem_post(&task.finished);
        pthread_join(task.painter, NULL);
        sem_destroy(&task.finished);
    }
    for (size_t i = 0; i < COUNT_OF(cancelling_signals); i++)
        sigaction(cancelling_signals[i], &task.previous[i], NULL);
}
