/* What to tell the user about a block that has nothing in it. */
#pragma once

#include "table/table.h"

/* Of a view of counters: appends what the block lacks, and the command that would collect it. Nothing if it lacks
 * nothing. Returns whether the block has anything that a profiler measured. */
bool table_explain_missing(const struct table *table, enum metric_block block, struct text *out);

/* Appends that as a line for each of the view's blocks that has nothing. `article` is "the" or "The". */
void table_explain_empty_blocks(const struct table *table, const char *article, struct text *out);
