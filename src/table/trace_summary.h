/* What the views of a trace come to, in words. */
#pragma once

#include "table/table.h"

/* Appends what the table comes to, or why it is empty, a line each. */
void trace_summarise(const struct table *table, const struct format *format, struct text *out);
/* Appends what is doubtful about it, a line each. */
void trace_warn(const struct table *table, struct text *out);
