/* Runs the program once for each pass, and writes a workload folder in rocprof-compute's layout. */
#pragma once

#include "collect/request.h"
#include "metrics/metric_set.h"

/* `set` has the machine's facts and no profile. After a failure the result may still name finished passes. */
bool amd_collect(const struct collect_request *request, const struct metric_set *set, struct collect_result *result,
                 struct error *err);
