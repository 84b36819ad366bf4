/* The host's sums of a whole run are the same at every open, so the profile and the cache keep them. */
#pragma once

#include "analysis/api_calls.h"
#include "analysis/idle.h"
#include "analysis/ranges.h"
#include "table/table.h"

/* Each gives the sums that the table's view asks for. If `*is_borrowed`, they stay the profile's. Otherwise free them,
 * whatever this returns. */
bool table_range_sums(const struct table *table, const struct progress *progress, struct range_rows *out,
                      bool *is_borrowed, struct error *err);
bool table_idle_sums(const struct table *table, const struct progress *progress, struct idle_rows *out,
                     bool *is_borrowed, struct error *err);
bool table_api_sums(const struct table *table, const struct progress *progress, struct api_rows *out, bool *is_borrowed,
                    struct error *err);
