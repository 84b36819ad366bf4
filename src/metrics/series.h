/* A column with a value for each row: the input and output of formulas. A constant has length 0 and is held in
 * `rest`. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "profile/counters.h"

struct series {
    const double *values;
    size_t length;
    double rest;   /* the value of every row from `length` on */
    double *owned; /* `values`, if this series is to free them; else NULL */
};

#define NO_SERIES ((struct series){.rest = NO_READING})

static inline double series_at(const struct series *series, size_t row)
{
    return row < series->length ? series->values[row] : series->rest;
}

static inline bool series_is_missing(const struct series *series)
{
    return series->length == 0 && isnan(series->rest);
}

static inline struct series series_borrow(const struct series *series)
{
    return (struct series){series->values, series->length, series->rest, NULL};
}

static inline void series_free(struct series *series)
{
    free(series->owned);
    *series = NO_SERIES;
}

/* `column` may be NO_COUNTER. */
static inline struct series series_of_counter(const struct counters *counters, uint32_t column)
{
    if (column == NO_COUNTER)
        return NO_SERIES;
    return (struct series){counters->columns[column].values, counters->columns[column].length, NO_READING, NULL};
}
