/* Theoretical occupancy, from a launch's shape. It ignores NVIDIA's clusters. */
#pragma once

#include "profile/counters.h"

/* Internal counters, for launches of which the profiler stored none. The limits are in blocks per SM. */
#define COUNTER_OCCUPANCY "occupancy__pct"

/* Adds occupancy__pct, __warps, __max_warps, __waves, __limit_*, and the text occupancy__limiter, to every row that has
 * a block size, registers, shared memory and a known GPU. Where the profiler stored a figure, that is taken. */
void occupancy_derive(struct counters *counters);
/* The same for AMD's Instinct GPUs and gfx115x, with limits in workgroups per CU, or per pair of CUs. */
void amd_occupancy_derive(struct counters *counters);

enum occupancy_resource { RESOURCE_REGISTERS, RESOURCE_BLOCK_SIZE, RESOURCE_SHARED, RESOURCE_COUNT };

/* The warps that an SM would hold if a launch used another amount of one resource, and all else stayed. */
struct occupancy_curve {
    double own; /* the launch's amount */
    double max_warps;
    struct occupancy_step {
        double from, to, warps; /* both ends are included */
    } steps[160];
    size_t step_count; /* 0 if too little is known of the launch or its GPU */
};

void occupancy_curve_of(const struct counters *counters, uint32_t row, enum occupancy_resource resource,
                        struct occupancy_curve *out);
void amd_occupancy_curve_of(const struct counters *counters, uint32_t row, enum occupancy_resource resource,
                            struct occupancy_curve *out);
