/* Numbers in delimited text, in the spelling of any locale. */
#pragma once

#include <stdint.h>

#include "base/number.h"
#include "format/csv.h"

enum csv_number {
    CSV_NUMBER_OK,
    CSV_NUMBER_MISSING,
    CSV_NUMBER_MALFORMED,
    CSV_NUMBER_AMBIGUOUS, /* such as 1,234, where the mark may be a decimal one or group thousands */
};

/* Message formats for an ambiguous number and a rounded one. Each takes the column's title and the field. */
#define CSV_AMBIGUOUS "%s is \"%.40s\", which may be a fraction or thousands; write numbers as 1234.5"
#define CSV_ROUNDED "%s is \"%.40s\", as a spreadsheet rounds long numbers; use the file that the profiler wrote"

/* Empty, or a word that writers put in place of a value. */
bool csv_is_missing(const char *field);

/* Reads `field` times 10^scale. A scale of 0 says that the column holds whole numbers. */
enum csv_number csv_parse_number(const struct csv *csv, const char *field, int scale, int64_t *value);

/* The same for a measurement, which is NaN unless it is CSV_NUMBER_OK. */
enum csv_number csv_parse_real(const struct csv *csv, const char *field, double *value);

/* For a field that holds text or, usually, a whole number. Returns a number respelled as in the C locale, and anything
 * else unchanged. */
const char *csv_respell(const struct csv *csv, const char *field, struct number_text *storage);

/* Whether it has lost its last digits as in 1.23457E+15, which is of no use as a timestamp. */
bool csv_is_rounded(const char *field);

/* Which of '.' and ',' is the decimal mark of `digits`: 0 if neither, '?' if it cannot be told. */
char csv_decimal_mark_of(const struct csv *csv, const char *digits, bool whole_numbers);

/* After a header: sets csv->decimal_mark from the numbers on the lines that follow, without consuming them. */
void csv_learn_decimal_mark(struct csv *csv);
