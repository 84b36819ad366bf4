/* The times at which a thread or a stream was made to wait, which explain gaps. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A call that blocked its thread, or an order to a stream to wait. */
struct pause {
    int64_t owner;  /* a thread; for a wait whose stream is known, a process */
    int64_t stream; /* NO_VALUE unless it is such a wait */
    int64_t start, end;
    uint32_t name;
};

/* Start from {0}, and free the list. */
struct pauses {
    struct pause *list;
    size_t count, capacity;
};

/* False when memory runs out. */
bool pauses_add(struct pauses *pauses, struct pause pause);

/* By `owner`, `stream` and `start`. */
void pauses_sort(struct pauses *pauses);

/* Once sorted: the place of the first pause that does not sort before these. */
size_t pauses_seek(const struct pauses *pauses, int64_t owner, int64_t stream, int64_t start);
