/* The rows of the views of a trace. */
#pragma once

#include "table/table.h"

/* Works out and sorts the rows of a table whose view is set. */
bool trace_list(struct table *table, const struct progress *progress, struct error *err);
/* Its index is the same under any filter. */
struct table_row trace_row(const struct table *table, uint32_t item);
void trace_rows_free(struct table *table);
