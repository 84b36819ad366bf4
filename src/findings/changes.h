/* What the findings of compared runs gain, so that their changes account for the whole change in time. */
#pragma once

#include "findings/findings.h"

struct compared_run {
    const struct selection *selection;
    struct findings *findings;
    int64_t step_count; /* what its sums are divided by; 0 for nothing */
};

/* Adds to each run a row for the time of each category, and one for its unclaimed idle time. Their evidence says what
 * differs from the first run. */
bool findings_add_changes(const struct compared_run *runs, size_t count, struct error *err);
