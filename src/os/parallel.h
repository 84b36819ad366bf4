/* Runs independent tasks on the cores that this process may use. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "base/progress.h"

enum { PARALLEL_MAX_WORKERS = 32 };

/* `worker` is below parallel_workers(task_count), and no two tasks run at once with the same one. */
typedef bool parallel_task(void *context, size_t task, size_t worker, struct error *err);

/* How many workers parallel_run uses for that many tasks; at least 1. */
size_t parallel_workers(size_t task_count);

/* The caller is worker 0. Stops early, and is false, when a task fails or `progress` is cancelled. */
bool parallel_run(size_t task_count, parallel_task *run, void *context, const struct progress *progress,
                  struct error *err);
