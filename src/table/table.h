/* A view of a selection: sorted rows whose cells are worked out when asked for. For one thread at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "metrics/roofline.h"
#include "query/dispatch_list.h"
#include "query/gaps.h"
#include "query/hot_spots.h"
#include "query/operators.h"
#include "query/ranges.h"
#include "query/ranks.h"
#include "query/selection.h"
#include "query/step_sums.h"
#include "query/timeline.h"
#include "table/view.h"

#define IDLE_NAME "CPU(non-GPU)"
#define IDLE_ROW UINT32_MAX
#define CLAMPED_NOTE "counters of two passes disagree by over 1%, and a negative difference counted as 0"

struct table {
    const struct selection *selection; /* borrowed */
    struct view view;
    const struct view_layout *layout;
    size_t row_count;

    int64_t idle;  /* NO_VALUE unless shown and known */
    int64_t whole; /* what percentages are shares of: busy time, plus idle time when shown */

    uint32_t *order; /* indexes, or positions in `dispatches`; NULL for dispatches in their own order */
    struct dispatch_list *dispatches;
    struct readings readings; /* of the roofline view: its block's, which say what was collected */
    struct roofline roofline;
    struct hot_spots hot_spots;
    int64_t *doubled_medians; /* by kernel */
    struct explanation {
        char *formula, *inputs;
    } * explanations;              /* like the readings */
    const struct origins *origins; /* NULL unless the view needs them */
    int64_t step_count;            /* what sums are divided by; 0 for nothing */
    struct range_rows ranges;
    struct operator_rows operators;
    struct step_sums *steps;
    struct timeline timeline;
    struct gaps gaps;
    struct ranks ranks;
    struct comparison *comparison; /* of several runs: then the rows are theirs, and the rest is unused */
};

struct table_row {
    uint32_t index;                 /* of the category, kernel, dispatch, GPU, metric, counter or point; or IDLE_ROW */
    uint32_t category, kernel, gpu; /* each where it applies, else 0 */
    struct sums sums;
    uint32_t item;        /* its place among the table's readings or points */
    uint32_t side, match; /* in a comparison: the run whose row this is, and the comparison's own row */
};

/* Quick, unless view_is_slow. */
bool table_new(const struct selection *selection, const struct view *view, const struct progress *progress,
               struct table **out, struct error *err);
void table_free(struct table *table);

struct table_row table_row(const struct table *table, size_t position);
struct cell table_cell(const struct table *table, const struct table_row *row, size_t column);

/* Absent if the view has no column with that id. */
struct cell table_cell_named(const struct table *table, const struct table_row *row, const char *id);
/* The text of that cell, or "". */
const char *table_text_named(const struct table *table, const struct table_row *row, const char *id);
/* What the row's bar shows, from 0 to 1; NaN for none. */
double table_bar(const struct table *table, const struct table_row *row);

/* Of a dispatch's start and its offset, people are shown only one. CSV, JSON and databases do not ask. */
bool table_hides_column(const struct table *table, size_t column);
/* The position of the row with that index; row_count if there is none. */
size_t table_find(const struct table *table, uint32_t index);
/* The same for a row of one of the runs that are compared. */
size_t table_find_of_side(const struct table *table, uint32_t side, uint32_t index);

/* For a table whose layout and rows are set: puts them in the view's order. Ties keep any order that they have. */
bool table_sort(struct table *table, const struct progress *progress, struct error *err);
