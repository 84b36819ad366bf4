/* Draws a task's progress on standard error, from a thread of its own. Start from {0}. */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "base/progress.h"

struct progress_bar {
    const struct progress *progress;
    bool is_running;
    pthread_t painter;
    sem_t finished;
};

/* Draws nothing without a terminal, or for a task that is soon over. */
void progress_bar_start(struct progress_bar *bar, const struct progress *progress);
/* Wipes it, if it was started. */
void progress_bar_stop(struct progress_bar *bar);
