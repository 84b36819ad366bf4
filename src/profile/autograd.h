/* PyTorch runs a backward pass on threads of its own, while the thread that called backward() waits. Their work belongs
 * to the ranges that are open on that thread. */
#pragma once

#include "profile/host_events.h"

#define NO_THREAD UINT32_MAX

/* For matched events. A new array by thread, of whether it runs backward passes and launches work. NULL when memory
 * runs out. */
bool *autograd_find_workers(const struct host_events *events);
/* Likewise: the thread that waits for each of those, and NO_THREAD for the others. */
uint32_t *autograd_find_waiters(const struct host_events *events);
/* Whether a range of a waiting thread can be around a call of backward(). An operator cannot. */
bool autograd_passes_on(const char *label);
