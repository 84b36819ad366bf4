/* The times at which a thread or a stream was made to wait, which explain gaps. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A call that blocked its thread, or an order to a stream to wait. */
struct blocking_call {
    int64_t owner;  /* a thread; for a wait whose stream is known, a process */
    int64_t stream; /* NO_VALUE unless it is such a wait */
    int64_t start, end;
    uint32_t name;
};

/* Start from {0}, and free the list. */
struct blocking_calls {
    struct blocking_call *list;
    size_t count, capacity;
};

/* False when memory runs out. */
bool blocking_calls_add(struct blocking_calls *blocking_calls, struct blocking_call blocking);

/* By `owner`, `stream` and `start`. */
void blocking_calls_sort(struct blocking_calls *blocking_calls);

/* Once sorted: the place of the first blocking call that does not sort before these. */
size_t blocking_calls_seek(const struct blocking_calls *blocking_calls, int64_t owner, int64_t stream, int64_t start);
