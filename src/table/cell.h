/* One typed value of a table, and its two spellings: exact for files, and for people. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/number.h"
#include "base/time_unit.h"

enum quantity {
    QUANTITY_TEXT,
    QUANTITY_ID,
    QUANTITY_COUNT,
    QUANTITY_DURATION, /* nanoseconds */
    QUANTITY_INSTANT,  /* nanoseconds on the file's clock */
    QUANTITY_PERCENT,  /* a ratio, shown times 100 */
    QUANTITY_REAL,     /* a measurement; in a column of raw counters, now and then a text */
};

enum cell_kind { CELL_ABSENT, CELL_INTEGER, CELL_RATIO, CELL_REAL, CELL_TEXT };

struct cell {
    enum cell_kind kind;
    int64_t integer; /* the value; a ratio's numerator; or where a text sorts */
    int64_t divisor; /* of a ratio, above 0 */
    double real;
    const char *text;  /* borrowed from the profile or the rules */
    const char *brief; /* the text's short form; or, of a number, the words that people read in its place */
};

#define RANK_BY_SPELLING INT64_MIN
#define ABSENT_CELL ((struct cell){.kind = CELL_ABSENT})

/* Each is absent for NO_VALUE, a divisor of 0, what is not finite, or NULL. */
struct cell cell_integer(int64_t value);
struct cell cell_ratio(int64_t numerator, int64_t divisor);
struct cell cell_real(double value);
struct cell cell_text(const char *text, int64_t rank);
/* A text that sorts by its spelling. Absent for NULL and "". */
struct cell cell_of_words(const char *text);

/* NaN for a text or an absent cell. A ratio is not yet times 100. */
double cell_number(struct cell cell);
/* Rises with the value. Not for absent cells, nor for texts that sort by their spelling. */
uint64_t cell_sort_key(struct cell cell);

struct format {
    enum time_unit unit;
    int decimals; /* ALL_DECIMALS unless the user chose */
    bool full_names;
    bool ascii;
};

bool quantity_is_time(enum quantity quantity);

/* A number for CSV or JSON: in nanoseconds unless a unit is chosen, and unrounded unless decimals are. */
struct number_text cell_exact(struct cell cell, enum quantity quantity, const struct format *format);

/* A number for reading, "-" if absent. */
struct shown_number {
    struct number_text digits;
    const char *unit; /* "ms" for a time when each picks its own unit; else "" */
};

struct shown_number cell_shown(struct cell cell, enum quantity quantity, const struct format *format);

/* The text of a text cell, "-" if absent. */
const char *cell_shown_text(struct cell cell, const struct format *format);

/* For running text, so always with its unit: "3.96 ms". */
struct number_text format_time(struct cell time, const struct format *format);

/* A measurement in about four digits, with its unit and a prefix: "771.2 GB/s", "25%". */
struct number_text format_measure(double value, const char *unit, const struct format *format);

/* An integer where it comes out even. `count` is above 0. */
static inline struct cell cell_mean(int64_t sum, int64_t count)
{
    return sum % count == 0 ? cell_integer(sum / count) : cell_ratio(sum, count);
}
