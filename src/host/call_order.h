/* Calls by thread and start. */
#pragma once

#include "base/progress.h"
#include "host/host_events.h"

struct call_order {
    uint32_t *places; /* in the events' calls */
    uint32_t *firsts; /* by thread, and one more: where its calls begin */
};

/* `turns`, by call, leaves out those with 0 and orders those that start together. If it is NULL, all are taken and
 * those keep their order. False when memory runs out or on cancellation. Free the order whatever this returns. */
bool call_order_make(const struct host_events *events, const uint32_t *turns, const struct progress *progress,
                     struct call_order *order);
void call_order_free(struct call_order *order);
