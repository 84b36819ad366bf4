/* Invented hardware counters for the demo's kernels, as Nsight Compute would have measured them on an H100. */
#pragma once

#include "read/ncu/launches.h"

/* Which hardware resource a kernel mostly uses. */
enum demo_kind { DEMO_UNMEASURED, DEMO_TENSOR, DEMO_ATTENTION, DEMO_STREAMING, DEMO_TINY };

struct demo_launch {
    const char *name;
    enum demo_kind kind;
    bool is_prefill;
    int64_t typical_ns;
};

extern const struct gpu_limits demo_gpu_limits;

struct shape demo_shape(const struct demo_launch *launch);

/* Adds the launch to a report, unless it is DEMO_UNMEASURED. */
void demo_measure(const struct demo_launch *launch, struct ncu_launches *report);
