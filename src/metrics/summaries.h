/* Metrics whose formulas reduce a whole selection, as those of AMD's panels do. They are evaluated anew for each. */
#pragma once

#include "metrics/metric_set.h"
#include "metrics/sample.h"

/* `metric` is the last of the set. A formula that can have no value gets a line in the set's warnings. */
bool summaries_compile(struct metric_set *set, struct metric *metric, struct error *err);

struct summary_results {
    double statistics[STATISTIC_COUNT];
    double calls; /* how many dispatches had its inputs */
    bool has_clamped;
};

bool summaries_evaluate(const struct metric *metric, const struct sample *sample, bool per_launch,
                        struct summary_results *out, struct error *err);
