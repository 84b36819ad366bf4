/* The calls of CUDA or HIP by name. */
#pragma once

#include "analysis/longest.h"
#include "analysis/spread.h"
#include "host/host_index.h"
#include "query/dispatch_list.h"

struct api_row {
    uint32_t name; /* an id in the index's texts */
    struct spread durations;
    int64_t gpu_idle;               /* within the calls; NO_VALUE if their processes launch nothing */
    int64_t held_up_calls, held_up; /* the launches that found their stream's queue full, and their time */
    int64_t queued_count, queued;   /* the dispatches that started after their call returned, and how long after */
    /* Its calls by duration. `place` is in the index's, and `extra` the GPU idle time. */
    struct longest longest;
};

/* Start from {0}. */
struct api_rows {
    struct api_row *list;
    size_t count, capacity;
    int64_t total;
};

/* Each row keeps its `limit` longest calls, or with 0 all. Free the rows whatever this returns. */
bool api_compute(const struct selection *selection, struct scope scope, const struct host_index *index, size_t limit,
                 const struct progress *progress, struct api_rows *out, struct error *err);
void api_rows_free(struct api_rows *rows);

/* From the return of a dispatch's call to its start. NO_VALUE without a call, or if it began before that returned. */
int64_t queued_time(const struct profile *profile, const struct host_index *index, uint32_t dispatch);

/* Of a kernel's selected dispatches that have a launch call. */
struct launch_times {
    struct spread calls, queued;
};

/* A new array by kernel. Free it whatever this returns. */
bool launch_times_compute(const struct selection *selection, const struct host_index *index,
                          const struct progress *progress, struct launch_times **out, struct error *err);
