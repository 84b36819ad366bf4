/* What XLA's instructions cost, from the ranges that it puts around their kernels. Start from {0}, and free the costs
 * whatever a function returns. */
#pragma once

#include "base/progress.h"
#include "base/text.h"
#include "format/csv.h"
#include "profile/profile.h"

enum cost_reduction { REDUCE_MAX, REDUCE_MIN, REDUCE_SUM };

struct instruction_costs {
    enum cost_reduction reduction; /* over an instruction's rows: one for each range, thread and kernel */
    bool skips_autotuning;

    struct interner names; /* in the order of their first rows */
    double *microseconds;  /* indexed like `names` */
    size_t capacity;
    size_t skipped; /* rows or kernels left out because they are autotuning */
};

bool costs_read_profile(struct instruction_costs *costs, const struct profile *profile, struct progress *progress,
                        struct error *err);
/* Whether it is the CSV of nvtx_kern_sum. */
bool costs_probe_csv(const struct source *source);
bool costs_read_csv(struct instruction_costs *costs, struct source *source, struct error *err);
/* Appends them as the text of XLA's ProfiledInstructionsProto. */
void costs_write(const struct instruction_costs *costs, struct text *out);
void costs_free(struct instruction_costs *costs);
