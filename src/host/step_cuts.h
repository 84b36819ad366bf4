/* Where the kernels of each GPU start to repeat: the borders of steps in a run that marks none. */
#pragma once

#include "host/launch_context.h"

struct step_cut {
    uint32_t row;     /* the first kernel of a repeat; after the last repeat, the first dispatch that may be in none */
    int64_t start;    /* on the GPU */
    int64_t launched; /* NO_VALUE if unknown */
    int64_t wall;     /* of the repeat that starts here */
};

/* Those of a GPU's stream with the most kernels. */
struct step_cuts {
    struct step_cut *list; /* one more than the repeats; NULL if nothing repeats */
    uint32_t repeat_count, period;
    int64_t stream;
    uint32_t kernel_count; /* on that stream */
    bool launches_rise;    /* every cut has a launch time of its own, which those inside a graph have not */
    bool has_open_end;     /* no part of a further repeat follows the last */
};

/* A new array, by GPU. NULL when memory runs out. */
struct step_cuts *step_cuts_find(const struct profile *profile, const struct launch_contexts *contexts);
void step_cuts_free(struct step_cuts *cuts, uint32_t gpu_count);
