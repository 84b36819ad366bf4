#include "os/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "base/array.h"

struct crew {
    size_t task_count;
    parallel_task *run;
    void *context;
    const struct progress *progress;
    struct error *err; /* written by the first worker that fails */
    atomic_size_t next_task;
    atomic_bool failed;
};

struct worker {
    struct crew *crew;
    size_t number;
    pthread_t thread;
};

static size_t core_count;

static void count_cores(void)
{
    /* Affinity and not the machine's size: a batch scheduler may have granted 4 cores of 256. */
    cpu_set_t allowed;
    const long cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    core_count = (size_t)MIN(MAX(cores, 1), PARALLEL_MAX_WORKERS);
}

size_t parallel_workers(size_t task_count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_cores);
    return MIN(core_count, MAX(task_count, 1));
}

static void *work(void *argument)
{
    const struct worker *worker = argument;
    struct crew *crew = worker->crew;
    struct error err;
    while (!atomic_load(&crew->failed)) {
        const size_t task = atomic_fetch_add(&crew->next_task, 1);
        if (task >= crew->task_count)
            break;
        const bool ok = progress_cancelled(crew->progress) ? error_cancelled(&err)
                                                           : crew->run(crew->context, task, worker->number, &err);
        if (!ok && !atomic_exchange(&crew->failed, true))
            *crew->err = err;
    }
    return NULL;
}

bool parallel_run(size_t task_count, parallel_task *run, void *context, const struct progress *progress,
                  struct error *err)
{
    struct crew crew = {.task_count = task_count, .run = run, .context = context, .progress = progress, .err = err};
    struct worker workers[PARALLEL_MAX_WORKERS] = {{.crew = &crew}};
    const size_t wanted = parallel_workers(task_count);
    size_t started = 1;
    for (; started < wanted; started++) {
        workers[started] = (struct worker){.crew = &crew, .number = started};
        /* At a thread limit, the workers that did start share the tasks. */
        if (pthread_create(&workers[started].thread, NULL, work, &workers[started]) != 0)
            break;
    }
    work(&workers[0]);
    for (size_t i = 1; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    return !atomic_load(&crew.failed);
}
