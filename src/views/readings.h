/* What the views of metrics, raw counters and the roofline share. */
#pragma once

#include "metrics/roofline.h"
#include "views/common.h"

#define CLAMPED_NOTE "counters of two passes disagree by over 1%, and a negative difference counted as 0"

/* As reading_request_of expects them. */
#define DRAWS_ON_TRACE .draws_on = {&estimates_derivation, &gpu_samples_derivation}

struct counter_result {
    struct readings readings; /* of the roofline: those of its block, which say what was collected */
    struct roofline roofline;
    struct explanation {
        char *formula, *inputs;
    } * explanations; /* like the readings; NULL unless they are wanted */
};

void release_readings(void *result);
struct reading_request reading_request_of(const struct table *table, const struct progress *progress);

/* Both are empty for a comparison, and for a view without readings. */
const struct readings *table_readings(const struct table *table);
const struct roofline *table_roofline(const struct table *table);

/* For a view whose items are its readings. */
struct table_row reading_row(const struct table *table, uint32_t item);
cell_getter reading_calls_cell, reading_note_cell;

static inline const struct reading *reading_of(const struct table *table, const struct table_row *row)
{
    return &table_readings(table)->list[row->item];
}

/* Launches of different numbers are compared with a baseline, so their amounts must be means. */
static inline bool table_has_means(const struct table *table)
{
    return table->view.is_compared && table->view.baseline.kind != SCOPE_ALL;
}

/* For a table that is compared, gives each reading its scale: its peak, or else by the largest value of its unit. */
bool scale_readings(struct table *table, struct error *err);
double reading_scale(const struct table *table, const struct table_row *row);

/* Appends a line on the metrics that were clamped to 0, if there are any. */
void note_clamped(const struct table *table, struct text *out);
/* Appends a line for each reason to doubt that the samples are of the selected work alone. */
void warn_of_samples(const struct table *table, struct text *out);
/* Of a view of metrics: where the block's first reading comes from. */
enum metric_source table_source_of_block(const struct table *table, enum metric_block block);
/* Appends --average, if it is not the default. */
void spell_average(const struct view *view, struct text *out);
