/* Metrics whose formulas use the duration, and so can be evaluated only once the dispatches are chosen. */
#pragma once

#include "metrics/accumulator.h"
#include "metrics/readings.h"

/* Evaluates the formula for each dispatch of the request, and weighs by time. */
bool add_up_timed(const struct reading_request *request, const struct metric *metric, struct accumulator *sums,
                  struct error *err);
