/* The part of ranges_compute that goes by the host's time. Start from {0}. */
#pragma once

#include "analysis/host_choice.h"
#include "analysis/idle_curves.h"
#include "analysis/ranges.h"

struct range_timer {
    struct host_choice choice;
    struct idle_curves curves;
};

/* Free the timer whatever this returns. */
bool range_timer_begin(struct range_timer *timer, const struct selection *selection, struct scope scope,
                       const struct host_index *index, const struct progress *progress, struct error *err);
/* Marks the nodes of the ranges that launch nothing but hold idle time, and the nodes around those. */
void range_timer_mark_idle_nodes(struct range_timer *timer, uint8_t *node_is_used);
/* `rows` is by node, with UINT32_MAX for one that has no row. False when memory runs out. */
bool range_timer_add(struct range_timer *timer, const uint8_t *frame_is_used, const uint32_t *rows,
                     struct range_rows *out);
void range_timer_free(struct range_timer *timer);
