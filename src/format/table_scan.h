/* Reads integer columns of a whole SQLite table, in batches, on all cores. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "format/sqlite.h"

enum { SCAN_SEQUENCE_BITS = 48 };

struct scan_batch {
    const int64_t *values; /* row by row; NO_VALUE for NULL and for a column that the table lacks */
    size_t row_count;
    uint64_t sequence; /* grows with the batch's place in the table; below 2^SCAN_SEQUENCE_BITS */
    size_t worker;     /* below PARALLEL_MAX_WORKERS; one worker's batches never arrive concurrently */
};

struct scan {
    const char *table;
    const char *const *columns; /* a NULL entry is a column that no table has */
    size_t column_count;        /* at most BTREE_MAX_COLUMNS */
    const char *stage;          /* for the progress bar */

    /* Called from several threads, in no particular order. */
    bool (*take)(void *context, const struct scan_batch *batch, struct error *err);
    void *context;
};

bool table_scan(const struct database *database, const struct scan *scan, struct error *err);
