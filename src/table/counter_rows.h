/* The rows of the views of counters. */
#pragma once

#include "table/table.h"

/* Works out and sorts the rows of a table whose view is set. */
bool counter_list(struct table *table, const struct progress *progress, struct error *err);
struct table_row counter_row(const struct table *table, uint32_t item);
void counter_rows_free(struct table *table);
