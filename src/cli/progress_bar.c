#include "cli/progress_bar.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"

enum { FIRST_FRAME_MS = 200, FRAME_MS = 80, BAR_WIDTH = 28 };

/* A job in the background must not draw over the shell's prompt. */
static bool may_paint(void)
{
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground < 0 || foreground == getpgrp();
}

static void paint_frame(const struct progress *progress)
{
    const uint64_t done = progress->done;
    const uint64_t total = progress->total;
    struct text line = {0};
    text_printf(&line, "%-20s", progress->stage);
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

static bool finishes_within(struct progress_bar *bar, long milliseconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += milliseconds * 1000000;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    return sem_timedwait(&bar->finished, &deadline) == 0;
}

static void *paint(void *context)
{
    struct progress_bar *bar = context;
    bool painted = false;
    for (long wait = FIRST_FRAME_MS; !finishes_within(bar, wait); wait = FRAME_MS) {
        painted = may_paint();
        if (painted)
            paint_frame(bar->progress);
    }
    if (painted && may_paint())
        fputs("\r\033[K", stderr);
    return NULL;
}

void progress_bar_start(struct progress_bar *bar, const struct progress *progress)
{
    const char *terminal = getenv("TERM");
    bar->progress = progress;
    bar->is_running = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0) &&
                      sem_init(&bar->finished, 0, 0) == 0 && pthread_create(&bar->painter, NULL, paint, bar) == 0;
}

void progress_bar_stop(struct progress_bar *bar)
{
    if (!bar->is_running)
        return;
    sem_post(&bar->finished);
    pthread_join(bar->painter, NULL);
    sem_destroy(&bar->finished);
    bar->is_running = false;
}
