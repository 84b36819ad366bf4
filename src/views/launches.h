/* What the views of the host's side share. */
#pragma once

#include "views/common.h"

/* A text of the table's launch contexts. Absent for NO_TEXT. */
struct cell context_text_cell(const struct table *table, uint32_t text);
/* For a row whose index is a dispatch. They are absent unless the table has launch contexts. */
cell_getter dispatch_operator_cell, dispatch_shapes_cell, dispatch_range_cell, dispatch_step_cell;

/* Says what the profile lacks in launch calls and ranges, and how to record them. */
void summarise_launches(const struct table *table, const struct format *format, struct text *out);
/* When a dispatch was launched, under that label, and the ranges around the call as the file names them. */
void describe_launch(const struct table *table, uint32_t dispatch, const char *label, const struct format *format,
                     struct details *out);
