/* Columns as data. The screen, text, CSV, JSON and sorting all work from these. */
#pragma once

#include <stddef.h>

#include "base/array.h"
#include "base/text.h"
#include "table/cell.h"

#define OWN_ORDER SIZE_MAX /* in place of a column to sort by */
#define COLUMNS(array) .layout = {(array), COUNT_OF(array)}

enum { MAX_RUNS = 16, MAX_COLUMNS = 36 * MAX_RUNS };

/* Drop orders of columns that the screen's tables never show. */
enum {
    IN_TEXT_FOR_AMD = 99, /* and in every other file */
    IN_FILES,             /* CSV, JSON and databases */
    ON_REQUEST,
};

enum column_trait {
    COLUMN_NAME = 1 << 0,    /* the text that names a row; it takes whatever width is left */
    COLUMN_SORTS = 1 << 1,   /* the table starts sorted by it */
    COLUMN_SUM = 1 << 2,     /* --per-step divides it */
    COLUMN_AVERAGE = 1 << 3, /* its values need not be whole */
    COLUMN_LAST = 1 << 4,    /* files have it last, so that the others stay where scripts expect them */
    COLUMN_ALWAYS = 1 << 5,  /* --cols keeps it unasked, as it keeps the name */
    COLUMN_BELOW = 1 << 6,   /* a sentence, which text prints under its row */
    COLUMN_COLORED = 1 << 7, /* drawn in the colour of the row's category */
    COLUMN_REMARK = 1 << 8,  /* drawn blank when absent, without the dash of a missing value */

    /* These two are filled only where the view's `extras` ask for them. */
    COLUMN_NEEDS_HOST = 1 << 9,
    COLUMN_COSTLY = 1 << 10, /* it takes a pass over the dispatches */

    /* In comparisons. Each run has its own copy of every column that is no key or label. */
    COLUMN_KEY = 1 << 11,           /* a text by which the rows of two runs are matched */
    COLUMN_LABEL = 1 << 12,         /* another text that matched rows share */
    COLUMN_BY_SPELLING = 1 << 13,   /* its texts have ranks that hold within one run only, so they sort by spelling */
    COLUMN_FIGURE = 1 << 14,        /* the runs are compared by its change */
    COLUMN_SECOND_FIGURE = 1 << 15, /* its change is shown too, and counts instead under a filter that splits steps */
    COLUMN_CHANGE = 1 << 16,        /* this and the next three are added by the comparison */
    COLUMN_CHANGE_PCT = 1 << 17,
    COLUMN_STATUS = 1 << 18,
    COLUMN_SECOND_CHANGE = 1 << 19, /* of the second figure */

    COLUMN_NEEDS_STACKS = 1 << 20, /* filled only on request too, since it may take reading the Python frames */

    COLUMN_EXTRAS = COLUMN_NEEDS_HOST | COLUMN_COSTLY | COLUMN_NEEDS_STACKS,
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
    unsigned traits;
};

struct view_layout {
    const struct column *columns;
    size_t column_count;
};

/* Takes an id with or without a time unit: "elapsed", "elapsed_ns", "elapsed_ms". */
bool layout_find_column(const struct view_layout *layout, const char *id, size_t *column);
/* The first column with that trait; OWN_ORDER if there is none. */
size_t layout_column_with(const struct view_layout *layout, enum column_trait trait);
/* Fills `order` with all the columns, as CSV, JSON and databases have them. */
void layout_file_order(const struct view_layout *layout, size_t *order);

struct column_id {
    char text[48];
};

/* "elapsed_ms" */
struct column_id column_id(const struct column *column, enum time_unit unit);

/* Amounts sort with the largest first; names, ids and instants the other way. */
bool column_sorts_descending(const struct column *column);

/* Whether the column holds the change between two runs, and that is upwards. */
bool cell_is_rise(const struct column *column, struct cell cell);
/* Whether two ids name the same figure, perhaps of different runs. */
bool columns_share_stem(const char *first, const char *second);

/* As cell_shown, with a plus before a rise. */
struct shown_number column_shown(const struct column *column, struct cell cell, const struct format *format);
/* Appends the title, with the time unit if one is chosen. */
void column_add_heading(const struct column *column, const struct format *format, struct text *out);
