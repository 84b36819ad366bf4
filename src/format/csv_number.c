#include "format/csv_number.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"

#define DIGITS "0123456789"

enum {
    LEARNING_BYTES = 64 << 10,
    /* Spreadsheets show numbers from 10^11 with an exponent, and save as few digits as they show. */
    FIRST_ROUNDED_EXPONENT = 11,
    MOST_ROUNDED_DECIMALS = 8,
};

bool csv_is_missing(const char *field)
{
    static const char *const words[] = {"None", "n/a", "NA", "#N/A", "NaN", "null", "-", "no data"};
    for (size_t i = 0; *field && (*field < '0' || *field > '9') && i < COUNT_OF(words); i++) {
        if (strcasecmp(field, words[i]) == 0)
            return true;
    }
    return *field == '\0';
}

/* What a number says by itself: its decimal mark, 0 for none, or '?' for one mark that could as well group thousands.
 */
static char own_decimal_mark(const char *digits)
{
    digits += *digits == '-';
    const char *first = strpbrk(digits, ".,");
    const char *dot = strrchr(digits, '.');
    const char *comma = strrchr(digits, ',');
    if (!first)
        return 0;
    const char *last = dot && (!comma || dot > comma) ? dot : comma;
    if (first != last)
        return *first == *last ? 0 : *last;
    const bool could_group =
        strspn(last + 1, DIGITS) == 3 && !last[4] && last > digits && last - digits <= 3 && digits[0] != '0';
    return could_group ? '?' : *last;
}

char csv_decimal_mark_of(const struct csv *csv, const char *digits, bool whole_numbers)
{
    const char own = own_decimal_mark(digits);
    if (own != '?')
        return own;
    const char mark = strchr(digits, ',') ? ',' : '.';
    if (mark == ',' && csv->groups_by_commas)
        return 0;
    if (mark == ',' && csv->separator == ';')
        return mark;
    if (csv->decimal_mark)
        return mark == csv->decimal_mark ? mark : 0;
    if (mark == ',')
        return whole_numbers ? 0 : '?';
    return whole_numbers && csv->separator == ';' ? '?' : mark;
}

/* The length of the field at `at`, with its quotes. */
static size_t field_length(const char *at, char separator)
{
    const char *quote = *at == '"' ? strchrnul(at + 1, '"') : at;
    return (size_t)(quote - at) + strcspn(quote, (const char[]){separator, '\r', '\n', '\0'});
}

void csv_learn_decimal_mark(struct csv *csv)
{
    bool has_point = false;
    bool has_comma = false;
    bool has_doubtful_comma = false;
    bool has_grouping_comma = false;
    const char *end = csv->source->data + MIN(csv->source->length, LEARNING_BYTES);
    for (const char *at = csv->source->data; at < end;) {
        const size_t whole = field_length(at, csv->separator);
        const size_t lead = MIN(strspn(at, "\" -"), whole);
        const size_t length = MIN(strspn(at + lead, DIGITS ".,"), whole - lead);
        struct number_text number;
        /* The window may end in the middle of a number. */
        if (length > 1 && length < sizeof number.text && at[whole] &&
            lead + length + strspn(at + lead + length, "\" ") >= whole) {
            memcpy(number.text, at + lead, length);
            number.text[length] = '\0';
            const char mark = own_decimal_mark(number.text);
            has_point |= mark == '.';
            has_comma |= mark == ',';
            const char *comma = strchr(number.text, ',');
            has_doubtful_comma |= mark == '?' && comma;
            has_grouping_comma |= (mark == '.' || !mark) && comma && strspn(comma + 1, DIGITS) == 3;
        }
        at += MIN(whole + 1, (size_t)(end - at));
    }
    csv->groups_by_commas = has_grouping_comma && !has_comma;
    /* A file with decimal commas can still have points, in version numbers such as 8.6. */
    if (csv->separator == ';' && (has_comma || (has_doubtful_comma && !has_point && !has_grouping_comma)))
        csv->decimal_mark = ',';
    else
        csv->decimal_mark = has_point == has_comma ? '\0' : has_point ? '.' : ',';
}

/* The length of the mark at `at`, if it is one that groups thousands. */
static size_t group_mark_length(const char *at)
{
    static const char *const marks[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019", "\xa0"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (strncmp(at, marks[i], strlen(marks[i])) == 0)
            return strlen(marks[i]);
    }
    return 0;
}

/* Without marks between thousands, and with a decimal point. */
static enum csv_number spell_plainly(const struct csv *csv, const char *field, bool whole_numbers,
                                     struct number_text *plain)
{
    if (csv_is_missing(field))
        return CSV_NUMBER_MISSING;
    const char mark = csv_decimal_mark_of(csv, field, whole_numbers);
    if (mark == '?')
        return CSV_NUMBER_AMBIGUOUS;
    size_t length = 0;
    size_t group = 3; /* digits after the last separator; Indian grouping has two in earlier groups */
    for (const char *at = field; *at;) {
        const size_t skipped = *at != mark && (*at < '0' || *at > '9') ? group_mark_length(at) : 0;
        group = skipped > 0 ? strspn(at + skipped, DIGITS) : group;
        if (length + 1 == sizeof plain->text || (skipped > 0 && (at == field || group < 2 || group > 3)))
            return CSV_NUMBER_MALFORMED;
        if (skipped == 0)
            plain->text[length++] = *at == mark ? '.' : *at;
        at += MAX(skipped, 1);
    }
    plain->text[length] = '\0';
    return group == 3 ? CSV_NUMBER_OK : CSV_NUMBER_MALFORMED;
}

enum csv_number csv_parse_number(const struct csv *csv, const char *field, int scale, int64_t *value)
{
    if (scale == 0 && number_parse_integer(field, value))
        return CSV_NUMBER_OK;
    struct number_text plain;
    const enum csv_number kind = spell_plainly(csv, field, scale == 0, &plain);
    return kind != CSV_NUMBER_OK || number_parse_scaled(plain.text, scale, value) ? kind : CSV_NUMBER_MALFORMED;
}

enum csv_number csv_parse_real(const struct csv *csv, const char *field, double *value)
{
    if (csv->decimal_mark != ',' && number_parse_real(field, value))
        return CSV_NUMBER_OK;
    struct number_text plain;
    const enum csv_number kind = spell_plainly(csv, field, false, &plain);
    if (kind == CSV_NUMBER_OK && number_parse_real(plain.text, value))
        return kind;
    *value = (double)NAN;
    if (strcasecmp(field + (*field == '-'), "inf") == 0)
        return CSV_NUMBER_MISSING;
    return kind == CSV_NUMBER_OK ? CSV_NUMBER_MALFORMED : kind;
}

const char *csv_respell(const struct csv *csv, const char *field, struct number_text *storage)
{
    double value = 0;
    const bool is_foreign = csv->decimal_mark == ',' || field[strspn(field, DIGITS ".-")];
    return is_foreign && spell_plainly(csv, field, true, storage) == CSV_NUMBER_OK &&
                   number_parse_real(storage->text, &value)
               ? storage->text
               : field;
}

bool csv_is_rounded(const char *field)
{
    if (!*field || !field[1] || (field[1] >= '0' && field[1] <= '9'))
        return false;
    const size_t decimals = field[1] == '.' || field[1] == ',' ? strspn(field + 2, DIGITS) : 0;
    const char *letter = field + 1 + (decimals > 0) + decimals;
    int64_t exponent = 0;
    return decimals <= MOST_ROUNDED_DECIMALS && (*letter == 'E' || *letter == 'e') &&
           number_parse_integer(letter + 1, &exponent) && exponent >= FIRST_ROUNDED_EXPONENT;
}
