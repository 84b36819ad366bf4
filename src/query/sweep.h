#pragma once

#include "query/selection.h"

/* Fills the sums and frontiers of a selection whose groups and rows are chosen. Uses all cores. */
bool sweep(struct selection *selection, const struct progress *progress, struct error *err);
