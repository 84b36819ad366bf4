/* The median duration of every kernel, in one pass. */
#pragma once

#include "query/selection.h"

/* Returns a new array, indexed by kernel, of twice each median, which keeps it an integer. It is NO_VALUE for a kernel
 * without a median. */
bool medians_compute(const struct selection *selection, const struct progress *progress, int64_t **doubled,
                     struct error *err);
