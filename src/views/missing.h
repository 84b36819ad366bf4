/* What to tell the user about a block that has nothing in it. */
#pragma once

#include "table/table.h"

/* Of a view of counters: appends what the block lacks, and the command that would collect it. Nothing if it lacks
 * nothing. Returns whether the block has anything that a profiler measured. */
bool table_explain_missing(const struct table *table, enum metric_block block, struct text *out);

/* The `explain` of a view that shows those blocks, a bit for each. */
void explain_blocks(const struct table *table, unsigned blocks, enum medium medium, struct text *out);
