/* The selected GPU time by step. */
#pragma once

#include "host/launch_context.h"
#include "query/selection.h"

/* Times are those of each GPU, added. */
struct step_sums {
    int64_t calls, total, busy, span;
    int64_t first_start;
    int64_t wall; /* of the whole step, on the selected GPU where it took longest */
    int64_t room; /* that for each of those GPUs, added; NO_VALUE if it does not fit */
    int64_t lost; /* launches without recorded work, where the filters would show that work */
};

/* A new array like the launch contexts' steps, with one more for the work in none. Free it whatever this returns. */
bool steps_compute(const struct selection *selection, const struct progress *progress, struct step_sums **out,
                   struct error *err);
