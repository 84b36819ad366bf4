/* One view of several runs, side by side. */
#pragma once

#include "table/compared_layout.h"
#include "table/table.h"

struct selected_run {
    const struct selection *selection;
    const struct metric_set *metrics;
    const char *input; /* the words of a command that open this run, each after a blank; may be NULL */
};

/* Of one run, this is table_new, unless the view meets a baseline: that then stands as a first run. The view's scope
 * says which run it is of, and its sort column is of the compared layout. */
bool table_compare(const struct selected_run *selected, size_t count, const struct view *view,
                   const struct progress *progress, struct table **out, struct error *err);

/* For the table. */
struct table_row comparison_row(const struct comparison *comparison, uint32_t match);
struct cell comparison_cell(const struct comparison *comparison, uint32_t match, size_t column);
enum compared_role comparison_role(const struct comparison *comparison, size_t column);
/* A change sorts by its size, whichever way it went. */
struct cell comparison_sort_cell(const struct comparison *comparison, uint32_t match, size_t column);
/* The match that has the row of that run with that index; beyond the last if there is none. */
size_t comparison_find(const struct table *table, uint32_t run_index, uint32_t index);
void comparison_free(struct comparison *comparison);
/* The row of one of the runs. False if that run lacks it. */
bool table_row_of_run(const struct table *table, const struct table_row *row, size_t run_index, struct table_row *out);
size_t table_run_count(const struct table *table);
/* The table of one of the runs; `table` itself if it compares nothing. */
const struct table *table_of_run(const struct table *table, size_t run_index);
/* The table of the run that the view's scope is of. */
const struct table *table_of_scope(const struct table *table);
/* Whether it compares a baseline with the view's scope. */
bool table_has_baseline(const struct table *table);
