/* Which steps took unusually long or short, by their wall time on the selected GPUs. */
#pragma once

#include "host/launch_context.h"
#include "host/phase.h"
#include "query/selection.h"

enum step_verdict {
    STEP_USUAL,
    STEP_WARM_UP, /* it is slow, as is every step before it, and hardly any later one */
    STEP_OUTLIER,
};

/* A new array like the launch contexts' steps; NULL when memory runs out. A step is judged among all steps of the run,
 * so that choosing it does not change its verdict. */
enum step_verdict *steps_judge(const struct selection *selection, const struct launch_contexts *contexts);

/* PHASE_UNATTRIBUTED unless its label says. */
enum phase step_phase(const struct launch_contexts *contexts, uint32_t step);
