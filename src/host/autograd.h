/* PyTorch runs a backward pass on threads of its own, while the thread that called backward() waits. Their work belongs
 * to the ranges that are open on that thread. */
#pragma once

#include "host/host_events.h"

/* For matched events. A new array by thread: for one that runs backward passes and launches work, the thread that waits
 * for it; otherwise NO_THREAD. NULL when memory runs out. */
uint32_t *autograd_find_waiters(const struct host_events *events);
/* Whether a range of a waiting thread can be around a call of backward(). An operator cannot. */
bool autograd_passes_on(const char *label);
