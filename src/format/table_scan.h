/* Reads columns of a whole SQLite table, in batches, on all cores. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/number.h"
#include "format/btree.h"
#include "format/sqlite.h"

enum { SCAN_SEQUENCE_BITS = 48 };

struct scan_batch {
    const int64_t *values; /* row by row; NO_VALUE for NULL and for a column that the table lacks */
    size_t row_count;
    uint64_t sequence; /* grows with the batch's place in the table; below 2^SCAN_SEQUENCE_BITS */
    size_t worker;     /* below PARALLEL_MAX_WORKERS; one worker's batches never arrive concurrently */
    const char *texts; /* see scan_text */
};

struct scanned_text {
    const char *bytes; /* without a NUL, and valid as long as the batch; NULL for NULL */
    size_t length;
};

/* What a value of one of the `text_columns` stands for. */
static inline struct scanned_text scan_text(const struct scan_batch *batch, int64_t value)
{
    return value == NO_VALUE ? (struct scanned_text){0}
                             : (struct scanned_text){batch->texts + (value >> BTREE_LENGTH_BITS), (uint32_t)value};
}

struct scan {
    const char *table;
    const char *const *columns; /* a NULL entry is a column that no table has */
    size_t column_count;        /* at most BTREE_MAX_COLUMNS */
    const char *stage;          /* for the progress bar */

    /* Called from several threads, in no particular order unless `is_ordered`. */
    bool (*take)(void *context, const struct scan_batch *batch, struct error *err);
    void *context;

    uint32_t text_columns; /* a bit for each column of texts or blobs; the others hold integers */
    bool is_ordered;       /* batches come one at a time, in the table's order, and `take` may use the database */
    bool is_lenient;       /* what is no integer is converted to one as by SQLite, and not refused */

    /* The last so many columns are a key, and batches have its number in their place: see btree_columns. */
    size_t key_count;
    uint32_t (*number_key)(void *context, size_t worker, const int64_t *row);
};

bool table_scan(const struct database *database, const struct scan *scan, struct error *err);
