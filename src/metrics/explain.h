/* Explains how a metric's value was computed. */
#pragma once

#include "metrics/metric_set.h"
#include "metrics/sample.h"

/* Appends its formula, and those of the symbols in it that are more than a constant. */
void explain_formula(const struct metric_set *set, const struct metric *metric, struct text *out);
/* Appends "SQ_WAVES = 16384, $cu_per_gpu = 304": the mean of each counter over the sample, and each constant. */
void explain_inputs(const struct metric_set *set, const struct metric *metric, const struct sample *sample,
                    struct text *out);
