/* Columns as data. The screen, text, CSV, JSON and sorting all work from these. */
#pragma once

#include <stddef.h>

#include "base/array.h"
#include "base/text.h"
#include "table/cell.h"

#define OWN_ORDER SIZE_MAX /* in place of a column to sort by */
#define COLUMNS(array) .columns = (array), .column_count = COUNT_OF(array)

enum { MAX_RUNS = 16, MAX_COLUMNS = 24 * MAX_RUNS };

/* Drop orders of the metrics' columns that text and pages leave out unless there is a reason to have them. */
enum {
    METRIC_SPREAD = 6, /* quartiles and the like */
    METRIC_DETAIL = 9, /* the id, the table and the note */
};

/* Drop orders of columns that the screen's tables never show. */
enum {
    IN_TEXT_FOR_AMD = 99, /* and in every other file */
    IN_FILES,             /* CSV, JSON and databases */
    ON_REQUEST,
};

struct table;
struct table_row;

typedef struct cell cell_getter(const struct table *table, const struct table_row *row);

struct column {
    /* The CSV header, to which a time adds its unit; and the argument of --sort. In a comparison it may end in "#2",
     * for the suffix _2. */
    const char *id;
    const char *title;
    enum quantity quantity;
    int drop_order; /* on a narrow screen the highest goes first; 0 always stays */
    cell_getter *get;
};

struct view_layout {
    const char *name;
    const char *title, *row_title; /* "Categories", "Category" */
    const struct column *columns;
    size_t column_count;
    size_t name_column;  /* the text that takes whatever width is left */
    size_t default_sort; /* a column, or OWN_ORDER */
    cell_getter *bar;    /* a ratio worth drawing, or NULL */
    const char *keys;    /* ids, each between blanks: the columns by which the rows of two runs are matched */
    /* Likewise, or NULL: those that files have last, so that the others stay where scripts expect them. */
    const char *last_in_files;
    const char *figure; /* the id of the column whose change they are compared by */
};

/* Takes an id with or without a time unit: "elapsed", "elapsed_ns", "elapsed_ms". */
bool layout_find_column(const struct view_layout *layout, const char *id, size_t *column);
/* Whether it is one of the layout's `keys`. */
bool layout_is_key(const struct view_layout *layout, const struct column *column);
/* Fills `order` with all the columns, as CSV, JSON and databases have them. */
void layout_file_order(const struct view_layout *layout, size_t *order);

struct column_id {
    char text[48];
};

/* "elapsed_ms" */
struct column_id column_id(const struct column *column, enum time_unit unit);

/* Amounts sort with the largest first; names, ids and instants the other way. */
bool column_sorts_descending(const struct column *column);

/* Whether it holds the change between two runs, in either form; or in percent. */
bool column_is_change(const struct column *column);
bool column_is_share_of_change(const struct column *column);
/* Whether it is such a change, and upwards. */
bool cell_is_rise(const struct column *column, struct cell cell);
/* Whether two ids are of one figure, of whichever runs. */
bool columns_share_stem(const char *first, const char *second);

/* As cell_shown, with a plus before a rise. */
struct shown_number column_shown(const struct column *column, struct cell cell, const struct format *format);
/* Appends the title, with the time unit if one is chosen. */
void column_add_heading(const struct column *column, const struct format *format, struct text *out);
