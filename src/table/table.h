/* A view of a selection: sorted rows whose cells are worked out when asked for. For one thread at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "query/dispatch_list.h"
#include "query/selection.h"
#include "table/columns.h"

#define IDLE_NAME "CPU(non-GPU)"
#define IDLE_ROW UINT32_MAX

struct view {
    enum view_kind kind;
    struct scope scope;
    size_t sort_column;
    bool reversed;   /* against the column's usual direction */
    bool shows_idle; /* adds the row IDLE_NAME to all categories or all kernels */
    int64_t wall_ns; /* for that row; NO_VALUE to go by the span */
};

struct table {
    const struct selection *selection; /* borrowed */
    struct view view;
    const struct view_layout *layout;
    size_t row_count;

    int64_t idle;  /* NO_VALUE unless shown and known */
    int64_t whole; /* what percentages are shares of: busy time, plus idle time when shown */

    uint32_t *order; /* indexes, or positions in `dispatches`; NULL for dispatches in their own order */
    struct dispatch_list *dispatches;
};

struct table_row {
    uint32_t index;                 /* of the category, kernel, dispatch or GPU; or IDLE_ROW */
    uint32_t category, kernel, gpu; /* each where it applies, else 0 */
    struct sums sums;
};

/* Quick, unless view_is_slow. */
bool table_new(const struct selection *selection, const struct view *view, const struct progress *progress,
               struct table **out, struct error *err);
void table_free(struct table *table);

/* True if making the table takes a pass over the dispatches. */
bool view_is_slow(const struct view *view);
bool view_equal(const struct view *a, const struct view *b);

struct table_row table_row(const struct table *table, size_t position);
struct cell table_cell(const struct table *table, const struct table_row *row, size_t column);

/* The position of the row with that index; row_count if there is none. */
size_t table_find(const struct table *table, uint32_t index);

/* Appends "Kernels in gemm". */
void view_describe(const struct view *view, const struct selection *selection, struct text *out);
