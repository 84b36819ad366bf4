/* --fail-over: whether a later run got slower than the first. */
#pragma once

#include "cli/options.h"
#include "table/comparison.h"

/* Returns the exit status, and prints the reason unless that is STATUS_DONE. */
int verdict_on_growth(const struct options *options, const struct selected_run *selected, size_t count);
