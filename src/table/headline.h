/* The phrases above a table, on screen and in text. */
#pragma once

#include "base/text.h"
#include "metrics/readings.h"
#include "query/selection.h"
#include "table/cell.h"
#include "table/table.h"

/* "2 x H100 PCIe", "3 GPUs", or nothing if the file does not say. */
void headline_gpus(const struct profile *profile, struct text *out);

/* "1,204,311 dispatches", or "5,200 of 1,204,311 dispatches". */
void headline_calls(const struct selection *selection, struct text *out);

/* "busy 5.41 s of 5.99 s (90.3%)" */
void headline_busy(const struct selection *selection, const struct format *format, struct text *out);

/* ", 60.12 ms per step of 3 (1 partial), 52.50 ms busy in each, 2.10 ms in no step", of a table that is divided by
 * steps; else nothing. Under a filter on kernels, the time per step is their busy time. */
void headline_steps(const struct table *table, const struct format *format, struct text *out);
/* "per GPU", "merged" or "unknown". */
const char *headline_overlap(const struct profile *profile, enum overlap overlap);

/* "counters for 83.1% of GPU time", of a trace that was joined with counters; else nothing. */
void headline_coverage(const struct profile *profile, const struct readings *readings, struct text *out);
