/* What a table comes to, in words. */
#pragma once

#include "table/table.h"

/* Each appends whole lines: what the table comes to or why it is empty, and what is doubtful about it. */
void table_summarise(const struct table *table, const struct format *format, struct text *out);
void table_warn(const struct table *table, struct text *out);
/* Appends what the view's own `explain` says, if it has one. */
void table_explain(const struct table *table, enum medium medium, struct text *out);
