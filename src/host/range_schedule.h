/* Which ranges apply to which threads. A range of a whole process applies to each of its threads that launch work, and
 * one of a thread that waits for a backward pass also to the threads that run it. */
#pragma once

#include "host/host_events.h"

/* By thread and start. Of ranges that start together, the outer comes first. */
struct range_schedule {
    uint64_t *threads;
    uint32_t *ranges; /* places in the events' */
    size_t count, thread_capacity, range_capacity;
};

/* For matched events. False when memory runs out. Free the schedule whatever this returns. */
bool range_schedule_make(const struct host_events *events, struct range_schedule *schedule);
void range_schedule_free(struct range_schedule *schedule);
