/* The words and the chart under the table of steps. */
#pragma once

#include "analysis/step_sums.h"
#include "analysis/step_verdicts.h"
#include "table/table.h"

/* `sums` are like the launch contexts' steps. */
void summarise_steps(const struct table *table, const struct step_sums *sums, const enum step_verdict *verdicts,
                     const struct format *format, struct text *out);
