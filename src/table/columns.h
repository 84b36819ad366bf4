/* The columns of each view, as data. The screen, text, CSV, JSON and sorting all work from these. */
#pragma once

#include <stddef.h>

#include "table/cell.h"

enum view_kind {
    VIEW_CATEGORIES,
    VIEW_KERNELS,
    VIEW_DISPATCHES,
    VIEW_GPUS,
    VIEW_METRICS,
    VIEW_COUNTERS,
    VIEW_ROOFLINE,
    VIEW_KIND_COUNT
};

/* These show counters, and the others times. */
static inline bool view_is_of_counters(enum view_kind kind)
{
    return kind >= VIEW_METRICS;
}

#define OWN_ORDER SIZE_MAX /* in place of a column to sort by */
#define COLUMNS(array) array, COUNT_OF(array)

enum { MAX_COLUMNS = 16 };

struct table;
struct table_row;

struct column {
    const char *id; /* the CSV header, to which a time adds its unit; and the argument of --sort */
    const char *title;
    enum quantity quantity;
    int drop_order; /* on a narrow screen the highest goes first; 0 always stays */
    struct cell (*get)(const struct table *table, const struct table_row *row);
};

struct view_layout {
    const char *name;
    const struct column *columns;
    size_t column_count;
    size_t name_column;  /* the text that takes whatever width is left */
    size_t default_sort; /* a column, or OWN_ORDER */
    struct cell (*bar)(const struct table *table, const struct table_row *row); /* a ratio worth drawing, or NULL */
};

const struct view_layout *view_layout(enum view_kind kind);
bool view_find(const char *name, enum view_kind *kind);

/* Takes an id with or without a time unit: "elapsed", "elapsed_ns", "elapsed_ms". */
bool view_find_column(enum view_kind kind, const char *id, size_t *column);

struct column_id {
    char text[48];
};

/* "elapsed_ms" */
struct column_id column_id(const struct column *column, enum time_unit unit);

/* Amounts sort with the largest first; names, ids and instants the other way. */
bool column_sorts_descending(const struct column *column);

struct cell kernel_cell(const struct table *table, const struct table_row *row);
