/* PyTorch traces that are too long or too regular to spell out. Times are microseconds. */
#pragma once

#include "support/torch_fixtures.h"

/* One process's events. Start from {0}, and set what differs. */
struct tracing {
    struct text events;
    const char *label; /* goes before each pid, as in a merged trace; may be NULL */
    int process, device;
    int64_t offset; /* is added to every time */
    int launches;
};

void trace_range(struct tracing *tracing, int thread, const char *name, int64_t start, int64_t duration);
/* Returns the call's correlation id. */
int trace_call(struct tracing *tracing, int thread, const char *name, int64_t start, int64_t duration);
void trace_kernel(struct tracing *tracing, int correlation, int stream, const char *name, int64_t start,
                  int64_t duration);
/* A launch on the process's main thread, and its kernel on stream 7. */
void trace_launch(struct tracing *tracing, const char *name, int64_t launched, int64_t start, int64_t duration);
/* The events so far, which are then forgotten. */
const char *trace_events(struct tracing *tracing);

/* The members that write_trace needs to make a file one rank of so many. */
const char *as_rank(int rank, int world_size);
