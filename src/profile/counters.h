/* Hardware counters as columns of doubles, with a row for each measured launch. Start from {0}.
 * Running out of memory sets `failed`, and later changes do nothing. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#include "base/interner.h"

#define NO_COUNTER UINT32_MAX

/* Missing is NaN. */
#define NO_READING ((double)NAN)

struct counter {
    double *values;          /* in base units; for text, ids in `texts` */
    size_t length, capacity; /* rows from `length` on lack it */
    uint32_t unit;           /* an id in `texts` plus one; 0 if the file gave none */
    bool is_text;
    bool is_internal; /* derived by gpuscope, so not listed among the vendor's counters */
};

/* A finding of the profiler's own rules about a launch. */
struct advice {
    uint32_t row;
    uint32_t title, text; /* ids in `texts` */
    double speedup_pct;   /* the share of the launch's time that it could save; NaN for any other estimate */
};

struct counters {
    uint32_t row_count;
    struct interner names;
    struct counter *columns; /* by the id in `names` */
    size_t column_capacity;
    struct interner texts;
    struct advice *advice; /* those of one row are together */
    size_t advice_count, advice_capacity;

    /* For each row, the fraction of a dispatch that it represents. Several measurements of one launch shape add up to
     * 1. A row that holds only a summary's minima or maxima has 0. */
    double *shares;
    size_t share_capacity;

    uint64_t value_count, cell_count;
    bool failed;
};

uint32_t counters_add_row(struct counters *counters, double share);

/* Adds the column if it is new. NO_COUNTER after a failure, which the setters accept. */
uint32_t counters_column(struct counters *counters, const char *name);
uint32_t counters_internal_column(struct counters *counters, const char *name);
uint32_t counters_find(const struct counters *counters, const char *name);

/* A column's first value decides whether it holds numbers or text. A value of the other kind is ignored, as is NaN. */
void counters_set(struct counters *counters, uint32_t column, uint32_t row, double value);
void counters_set_text(struct counters *counters, uint32_t column, uint32_t row, const char *text);
void counters_set_unit(struct counters *counters, uint32_t column, const char *unit);

/* Sets a value only if the row does not have one yet. */
void counters_supply(struct counters *counters, const char *name, uint32_t row, double value);
void counters_add_advice(struct counters *counters, uint32_t row, const char *title, const char *text,
                         double speedup_pct);
/* Adds a column under `name` that is like one of `other`, without its values. */
uint32_t counters_column_like(struct counters *counters, const char *name, const struct counters *other,
                              uint32_t column);

/* Sets a cell to what `other` has in that column and row, be it a number or a text. */
void counters_copy_cell(struct counters *counters, uint32_t column, uint32_t row, const struct counters *other,
                        uint32_t other_column, uint32_t other_row);

/* Copies a column of `other` under `name`. Its row r goes to rows[r], or without `rows` to first_row + r. A value that
 * is there already stays. */
uint32_t counters_copy_column(struct counters *counters, const char *name, const struct counters *other,
                              uint32_t column, const uint32_t *rows, uint32_t first_row);
/* Appends all the rows of `other`, and returns the first. */
uint32_t counters_append(struct counters *counters, const struct counters *other);

static inline double counters_get(const struct counters *counters, uint32_t column, uint32_t row)
{
    return column != NO_COUNTER && row < counters->columns[column].length ? counters->columns[column].values[row]
                                                                          : NO_READING;
}

/* These look a counter up by name, which is too slow for loops. Asking for the wrong kind, number or text, gives a
 * missing value. */
double counters_number(const struct counters *counters, const char *name, uint32_t row);
const char *counters_string(const struct counters *counters, const char *name, uint32_t row);

const char *counters_name(const struct counters *counters, uint32_t column);
const char *counters_text(const struct counters *counters, uint32_t id);
void counters_free(struct counters *counters);
