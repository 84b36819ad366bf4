/* The median duration of every kernel, in one pass. */
#pragma once

#include "query/selection.h"

/* A new array like the profile's kernels: twice each median, so that it is whole. NO_VALUE where there is none. */
bool medians_compute(const struct selection *selection, const struct progress *progress, int64_t **doubled,
                     struct error *err);
