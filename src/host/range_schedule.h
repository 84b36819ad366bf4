/* Which ranges apply to which threads. A range of a whole process applies to each of its threads that launch work, and
 * one of a thread that waits for a backward pass also to the threads that run it. */
#pragma once

#include "host/host_events.h"

/* For matched events. Fills their `schedule`, unless that is up to date. False when memory runs out. */
bool range_schedule_make(struct host_events *events);
