#include "state/job.h"

static void *run(void *argument)
{
    struct job *job = argument;
    job->succeeded = job->work(job->context, &job->progress, &job->err);
    job->is_finished = true;
    job->notify();
    return NULL;
}

void job_start(struct job *job, job_work *work, void *context, void (*notify)(void))
{
    job->is_active = true;
    job->is_finished = false;
    job->progress.cancelled = false;
    progress_begin(&job->progress, "Working", 0);
    job->work = work;
    job->context = context;
    job->notify = notify;
    job->has_thread = pthread_create(&job->thread, NULL, run, job) == 0;
    if (!job->has_thread)
        run(job); /* if no thread can be started, run it here instead of failing */
}

bool job_collect(struct job *job, bool wait)
{
    if (!job->is_active || (!wait && !job->is_finished))
        return false;
    if (job->has_thread)
        pthread_join(job->thread, NULL);
    job->is_active = false;
    return true;
}

void job_cancel(struct job *job)
{
    job->progress.cancelled = true;
    job_collect(job, true);
}
