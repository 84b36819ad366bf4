/* The filters that keep or drop a group whole: every kind before FILTER_DISPATCHES. */
#pragma once

#include "query/categories.h"
#include "query/filter.h"

/* Sets selected[group] to 1 or 0. */
bool filter_groups(const struct filter *filter, const struct profile *profile, const struct categories *categories,
                   const struct progress *progress, uint8_t *selected, struct error *err);

/* Sets marked[category] for each name in `list`. Commas separate the names, and so do blanks unless they are part of
 * one. `unknown`, unless NULL, gets the first that is none. False when memory runs out. */
bool mark_categories(const char *list, const struct rules *rules, uint8_t *marked, struct text *unknown);
