/* Goes through the rows of one of AMD's CSV files, and counts those that cannot be used. */
#pragma once

#include "format/csv.h"
#include "read/amd/run.h"

struct rows {
    struct csv csv;
    size_t column_count;
    size_t key_column; /* the first required column, used to recognise a repeated heading */
    char key_title[64];
    uint64_t broken, first_broken_line;
    struct error ambiguity, rounding; /* of the first number that has that fault; else empty */
};

/* Reads up to the heading, which is then the current record. Close the rows whatever this returns. */
bool rows_open(struct rows *rows, const struct input *input, const char *heading, struct error *err);
/* Moves to the next whole row. False at the end, and also after an error, which clears `ok`. */
bool rows_next(struct rows *rows, bool *ok, struct error *err);
/* Counts the current row as broken. */
void rows_reject(struct rows *rows);
/* NO_VALUE if it is missing or not a number. Fractions are rounded. An ambiguous number makes the next rows_next
 * fail. */
int64_t rows_integer(struct rows *rows, size_t column);
/* The same for a timestamp, which also notes whether a spreadsheet has rounded it. */
int64_t rows_time(struct rows *rows, size_t column);
/* NaN if it is missing. False if it is no number. */
bool rows_real(struct rows *rows, size_t column, double *value);
/* Warns of the broken rows. Fails for a trace with rounded timestamps, which would be useless. */
bool rows_close(struct rows *rows, struct amd_run *run, struct error *err);
