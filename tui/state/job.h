/* One piece of work on a thread of its own, so that keys never wait for it. Start from {0}. */
#pragma once

#include <pthread.h>

#include "base/error.h"
#include "base/progress.h"

typedef bool job_work(void *context, struct progress *progress, struct error *err);

struct job {
    bool is_active; /* started, and not yet collected or cancelled */
    struct progress progress;
    bool succeeded; /* these two are set once it has been collected */
    struct error err;

    job_work *work;
    void *context;
    void (*notify)(void);
    pthread_t thread;
    bool has_thread;
    atomic_bool is_finished;
};

/* `notify` is called from the job's thread when it ends. The job owns the context until it is collected or
 * cancelled. */
void job_start(struct job *job, job_work *work, void *context, void (*notify)(void));

/* Returns true exactly once, after the job has ended. With `wait`, blocks until then. */
bool job_collect(struct job *job, bool wait);

/* Returns once the job, if any, has stopped. It may have succeeded just before. */
void job_cancel(struct job *job);
