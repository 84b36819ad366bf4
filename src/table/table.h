/* A view of a selection: sorted rows whose cells are worked out when asked for. For one thread at a time. */
#pragma once

#include "host/launch_context.h"
#include "table/view.h"

#define IDLE_NAME "CPU(non-GPU)"
#define IDLE_ROW UINT32_MAX

struct table {
    const struct selection *selection; /* borrowed */
    struct view view;
    const struct view_layout *layout;
    size_t name_column;

    size_t row_count;
    uint32_t *order;       /* the item of each row; NULL if the items are 0, 1, 2... */
    bool is_sorted;        /* by the view's `compute` */
    uint8_t *search_marks; /* by item; NULL unless the rows have been searched */
    void *result;          /* the view's own */

    int64_t idle;                           /* NO_VALUE unless shown and known */
    int64_t whole;                          /* what percentages are shares of: busy time, plus idle time when shown */
    int64_t step_count;                     /* what sums are divided by; 0 for nothing */
    const struct launch_contexts *contexts; /* NULL unless the view needs them */
    const void *derived;                    /* what the view needs, if anything */
    const void *drawn[MOST_DRAWN];          /* what it draws on; each may be NULL */
    struct comparison *comparison;          /* of several runs: then the rows are theirs, and there is no result */
};

struct table_row {
    uint32_t index;                 /* identifies the row under any filter, such as a kernel's index; or IDLE_ROW */
    uint32_t category, kernel, gpu; /* each where it applies, else 0 */
    struct sums sums;
    uint32_t item;             /* its place in the view's result */
    uint32_t run_index, match; /* in a comparison: the run whose row this is, and the comparison's own row */
};

/* Quick, unless view_is_slow. */
bool table_new(const struct selection *selection, const struct view *view, const struct progress *progress,
               struct table **out, struct error *err);
void table_free(struct table *table);

/* For a view's `compute`: makes rows of those of the items below `count` that `is_listed`, unless NULL, accepts. The
 * order has room for one row more. */
bool table_list_items(struct table *table, uint32_t count, bool (*is_listed)(const struct table *table, uint32_t item),
                      struct error *err);

struct table_row table_row(const struct table *table, size_t position);
/* Not for a comparison. */
struct table_row table_row_of_item(const struct table *table, uint32_t item);
struct cell table_cell(const struct table *table, const struct table_row *row, size_t column);
/* As table_cell, for people: a metric that is words, such as a verdict, has them in place of its value. */
struct cell cell_to_read(const struct table *table, const struct table_row *row, size_t column);

/* Absent if the view has no column with that id. */
struct cell table_cell_named(const struct table *table, const struct table_row *row, const char *id);
/* The text of that cell, or "". */
const char *table_text_named(const struct table *table, const struct table_row *row, const char *id);
/* What the row's bar shows, from 0 to 1; NaN for none. */
double table_bar(const struct table *table, const struct table_row *row);

/* Whether the medium has the column, going by its drop order alone. */
bool column_suits(const struct column *column, enum medium medium, const struct profile *profile);
/* Whether the medium leaves the column out unless the user names it. */
bool table_hides_column(const struct table *table, size_t column, enum medium medium);
/* The position of the row with that index; row_count if there is none. */
size_t table_find(const struct table *table, uint32_t index);
/* The same for a row of one of the runs that are compared. */
size_t table_find_of_run(const struct table *table, uint32_t run_index, uint32_t index);

/* For a table whose layout and rows are set: puts them in the view's order. Ties keep any order that they have. */
bool table_sort(struct table *table, const struct progress *progress, struct error *err);
/* Then puts each row of a tree under its parent, where its siblings keep their order. */
bool table_arrange_as_tree(struct table *table, struct error *err);
/* Then leaves only the rows that the view's search finds. */
bool table_search(struct table *table, struct error *err);
/* For a tree: as the view gives it, but open where the search found something inside. */
struct tree_node table_node(const struct table *table, uint32_t item);
