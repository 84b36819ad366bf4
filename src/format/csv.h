/* Reads delimited text: RFC 4180, and the variants that profilers and spreadsheets write. Start from {.source =
 * ...}. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "format/source.h"

enum { CSV_MAX_RECORD_BYTES = 16 << 20, CSV_MAX_FIELDS = 100000 };

struct csv {
    struct source *source;
    char separator;
    char decimal_mark;     /* as the file's numbers show it; 0 if they do not */
    bool groups_by_commas; /* the file has numbers such as 1,234,567 or 1,234.5, and no decimal commas */

    /* The current record. Fields are unquoted strings, valid until the next call. */
    char **fields;
    size_t field_count, field_capacity;
    uint64_t line; /* on which it starts, from 1 */
    enum csv_ending {
        CSV_WHOLE,
        CSV_NO_NEWLINE,   /* the file ends here, without one */
        CSV_INSIDE_QUOTES /* the file ends here, in the middle of a field */
    } ending;

    uint64_t lines_read;
};

/* Reads the next line as it stands, for text around a table whose quotes mean nothing. NULL at the end of the file. */
bool csv_next_line(struct csv *csv, char **line, struct error *err);

/* Splits `line` in place into the current record. */
bool csv_split(struct csv *csv, char *line, struct error *err);

/* Reads and splits the next record, which may span lines. At the end of the file, field_count is 0. */
bool csv_next_record(struct csv *csv, struct error *err);

/* True if every field is empty or blank. */
bool csv_record_is_blank(const struct csv *csv);

/* How many lines the current record spans. A stray quote joins several rows into one broken record, and all are
 * lost. */
uint64_t csv_record_lines(const struct csv *csv);

/* The number of fields without the empty ones at the end, which spreadsheets often add. */
size_t csv_filled_width(const struct csv *csv);

/* True for a row of sums that someone has added. */
bool csv_record_is_total(const struct csv *csv);

/* Makes the current record the header: trims blanks inside its quotes, and learns the decimal mark from the rows
 * below. */
void csv_take_heading(struct csv *csv);
void csv_free(struct csv *csv);

/* Whether one of the first lines of the source has a field for each of `names`, which are separated by commas. A name
 * may list other spellings after '|'. Letter case is ignored. */
bool csv_has_heading(const struct source *source, const char *names);

/* The separator of `line` if it is a header with all of `names`, else 0. */
char csv_separator_of_heading(const char *line, const char *names);

/* Reads up to a header with all of `names`, makes it the current record, and takes the separator from it. */
bool csv_read_heading(struct csv *csv, const char *names, struct error *err);

/* Finds the field of the current record that is the first of `spellings`, separated by '|'. NO_FIELD if it has none. */
#define NO_FIELD SIZE_MAX
size_t csv_find_field(const struct csv *csv, const char *spellings);
void csv_find_fields(const struct csv *csv, const char *const *spellings, size_t count, size_t *places);

/* "" for NO_FIELD, and past the end of a short record. */
static inline const char *csv_field(const struct csv *csv, size_t place)
{
    return place < csv->field_count ? csv->fields[place] : "";
}
