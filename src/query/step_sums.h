/* The selected GPU time by step. */
#pragma once

#include "profile/origins.h"
#include "query/selection.h"

/* Times are those of each GPU, added. */
struct step_sums {
    int64_t calls, total, busy, span;
    int64_t first_start;
};

/* A new array like the origins' steps, with one more for the work in none. Free it whatever this returns. */
bool steps_compute(const struct selection *selection, const struct progress *progress, struct step_sums **out,
                   struct error *err);
