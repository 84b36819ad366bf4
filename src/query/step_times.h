/* How long each step took on the selected GPUs. */
#pragma once

#include "host/launch_context.h"
#include "query/selection.h"

struct step_time {
    int64_t wall, pace; /* see struct step_wall; the second may be NO_VALUE */
    uint32_t gpus;      /* that have work in it */
};

/* Returns a new array with the longest times of each step on any selected GPU, indexed like the launch contexts' steps.
 * NULL when memory runs out. */
struct step_time *steps_times(const struct selection *selection, const struct launch_contexts *contexts);
