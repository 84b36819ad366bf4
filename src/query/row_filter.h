/* Applies the filters that keep or drop single dispatches, and cuts what is left to the time window. */
#pragma once

#include "query/selection.h"

/* Sets a selection's window, row bits, coverages and steps, once its groups are chosen. Uses all cores. */
bool row_filter_apply(struct selection *selection, const struct progress *progress, struct error *err);

/* Clears the bits of the rows from `first` to `end` - 1. */
void drop_rows(uint64_t *bits, size_t first, size_t end);
