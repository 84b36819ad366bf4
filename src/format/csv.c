#include "format/csv.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "format/csv_number.h"

/* Where the line at `from` ends: at its LF, or at a lone CR, or at the end of the window. */
static size_t end_of_line(const struct source *source, size_t from)
{
    for (;;) {
        from += strcspn(source->data + from, "\r\n");
        if (from == source->length || source->data[from] != '\0')
            break;
        source->data[from] = '?'; /* a NUL would end the field early and without a trace */
    }
    return from + (source->data[from] == '\r' && source->data[from + 1] == '\n');
}

/* Whether a quoted field is still open after data[from..to), given whether one was before. */
static bool ends_in_quotes(const char *data, size_t from, size_t to, char separator, bool quoted)
{
    const char *end = data + to;
    for (const char *quote = data + from; (quote = memchr(quote, '"', (size_t)(end - quote))); quote++) {
        if (quoted && quote[1] == '"') {
            quote++;
        } else if (quoted) {
            quoted = false;
        } else {
            /* A quote opens a field only at its start; elsewhere it is an ordinary character. */
            const char *before = quote;
            while (before > data && before[-1] == ' ')
                before--;
            quoted = before == data || before[-1] == separator;
        }
    }
    return quoted;
}

/* Takes one line from the source, or with `heed_quotes` as many as a record has. */
static bool take_lines(struct csv *csv, bool heed_quotes, char **text, struct error *err)
{
    struct source *source = csv->source;
    csv->line = csv->lines_read + 1;
    bool quoted = false;
    size_t from = 0;
    size_t end = 0;
    for (;;) {
        end = end_of_line(source, from);
        /* One byte more than the line, to see the LF after a CR. */
        if (end + 1 >= source->length && !source->at_end) {
            if (source->length > CSV_MAX_RECORD_BYTES)
                return error_set(err, "line %llu is longer than %d MB, or a quote on it is never closed",
                                 (unsigned long long)csv->line, CSV_MAX_RECORD_BYTES >> 20);
            if (!source_fill(source, source->length + 1, err))
                return false;
            continue;
        }
        csv->lines_read++;
        quoted = heed_quotes && ends_in_quotes(source->data, from, end, csv->separator, quoted);
        if (!quoted || end == source->length)
            break;
        from = end + 1;
    }
    *text = source->length > 0 ? source->data : NULL;
    csv->ending = end < source->length ? CSV_WHOLE : CSV_NO_NEWLINE;
    csv->ending = quoted ? CSV_INSIDE_QUOTES : csv->ending;
    source->data[end > 0 && source->data[end - 1] == '\r' ? end - 1 : end] = '\0';
    source_consume(source, MIN(end + 1, source->length));
    return true;
}

bool csv_next_line(struct csv *csv, char **line, struct error *err)
{
    return take_lines(csv, false, line, err);
}

/* Text between a closing quote and the separator means that the quotes inside were not doubled: "say "hi"". It goes
 * to `out` with the quote before it, and without the one that really ends the field. */
static char *keep_stray_text(char *out, char *text, char separator)
{
    char *end = strchrnul(text, separator);
    size_t length = (size_t)(end - text);
    if (strspn(text, " \t") < length) {
        length -= end[-1] == '"';
        *out++ = '"';
        memmove(out, text, length);
        out += length;
    }
    if (out < end)
        *out = '\0';
    return end;
}

/* Undoes the quoting in place. Returns the separator after the field, or the end of the line. */
static char *unquote(char *field, char separator)
{
    char *out = field;
    for (char *at = field;; at += 2) {
        char *quote = strchrnul(at, '"');
        if (out != at)
            memmove(out, at, (size_t)(quote - at));
        out += quote - at;
        at = quote;
        if (at[0] == '\0' || at[1] != '"') {
            at += at[0] != '\0';
            *out = '\0';
            return *at == separator || !*at ? at : keep_stray_text(out, at, separator);
        }
        *out++ = '"';
    }
}

bool csv_split(struct csv *csv, char *line, struct error *err)
{
    csv->field_count = 0;
    for (char *at = line; at;) {
        if (csv->field_count == CSV_MAX_FIELDS)
            return error_set(err, "line %llu has more than %s columns", (unsigned long long)csv->line,
                             number_count(CSV_MAX_FIELDS).text);
        if (csv->field_count == csv->field_capacity &&
            !array_reserve(&csv->fields, &csv->field_capacity, csv->field_count + 1, sizeof *csv->fields))
            return error_no_memory(err);
        while (*at == ' ')
            at++;
        const bool quoted = *at == '"';
        char *field = csv->fields[csv->field_count++] = at + quoted;
        char *end = quoted ? unquote(field, csv->separator) : at;
        while (*end && *end != csv->separator)
            end++;
        at = *end ? end + 1 : NULL;
        while (!quoted && end > field && end[-1] == ' ')
            end--;
        *end = '\0';
    }
    return true;
}

bool csv_next_record(struct csv *csv, struct error *err)
{
    char *text = NULL;
    return take_lines(csv, true, &text, err) && csv_split(csv, text, err);
}

bool csv_record_is_blank(const struct csv *csv)
{
    for (size_t i = 0; i < csv->field_count; i++) {
        if (csv->fields[i][strspn(csv->fields[i], " \t\x1a")] != '\0') /* 0x1a is DOS's end of file */
            return false;
    }
    return true;
}

uint64_t csv_record_lines(const struct csv *csv)
{
    /* An unclosed quote also swallows the empty line after the last newline, which must not count. */
    return MAX(csv->lines_read - csv->line + (csv->ending != CSV_INSIDE_QUOTES), 1);
}

size_t csv_filled_width(const struct csv *csv)
{
    size_t width = csv->field_count;
    while (width > 0 && !csv->fields[width - 1][0])
        width--;
    return width;
}

bool csv_record_is_total(const struct csv *csv)
{
    static const char *const words[] = {"Total", "TOTAL", "Grand Total"};
    const char *first = csv_field(csv, 0);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (first[0] == words[i][0] && strcmp(first, words[i]) == 0)
            return true;
    }
    return false;
}

void csv_take_heading(struct csv *csv)
{
    for (size_t i = 0; i < csv->field_count; i++)
        csv->fields[i] = string_trim(csv->fields[i]);
    csv_learn_decimal_mark(csv);
}

void csv_free(struct csv *csv)
{
    free(csv->fields);
    csv->fields = NULL;
}

enum { LINES_BEFORE_HEADING = 200 };

#define FIELD_EDGES ",;\t\" \r\n"

/* Returns the separator beside the field, or 0 if the line has no such field. */
static char find_in_line(const char *line, size_t length, const char *name, size_t name_length)
{
    for (size_t at = 0; at + name_length <= length; at++) {
        if ((at > 0 && !strchr(FIELD_EDGES, line[at - 1])) || strncasecmp(line + at, name, name_length) != 0)
            continue;
        const size_t after = at + name_length + strspn(line + at + name_length, "\" ");
        size_t before = at;
        while (before > 0 && strchr("\" ", line[before - 1]))
            before--;
        if ((after >= length || strchr(",;\t", line[after])) && (before == 0 || strchr(",;\t", line[before - 1])))
            return after < length ? line[after] : before > 0 ? line[before - 1] : ',';
    }
    return '\0';
}

char csv_separator_of_heading(const char *line, const char *names)
{
    const size_t length = strcspn(line, "\r\n");
    char separator = '\0';
    for (const char *name = names; *name; name += *name == ',') {
        separator = '\0';
        for (; *name && *name != ','; name += *name == '|') {
            const size_t name_length = strcspn(name, "|,");
            separator = separator ? separator : find_in_line(line, length, name, name_length);
            name += name_length;
        }
        if (!separator)
            break;
    }
    return separator;
}

bool csv_has_heading(const struct source *source, const char *names)
{
    const char *line = source->data;
    for (int i = 0; i < LINES_BEFORE_HEADING && *line; i++) {
        if (csv_separator_of_heading(line, names))
            return true;
        line += strcspn(line, "\r\n");
        line += strspn(line, "\r\n");
    }
    return false;
}

bool csv_read_heading(struct csv *csv, const char *names, struct error *err)
{
    char *line = NULL;
    for (int i = 0; i < LINES_BEFORE_HEADING; i += *line != '\0') {
        if (!csv_next_line(csv, &line, err))
            return false;
        if (!line)
            return csv->lines_read == 1 ? error_set(err, "the file is empty")
                                        : error_set(err, "no line has the columns %s", names);
        csv->separator = csv_separator_of_heading(line, names);
        if (csv->separator) {
            const bool ok = csv_split(csv, line, err);
            csv_take_heading(csv);
            return ok;
        }
    }
    return error_set(err, "none of its first %d lines has the columns %s", LINES_BEFORE_HEADING, names);
}

size_t csv_find_field(const struct csv *csv, const char *spellings)
{
    for (const char *name = spellings; *name; name += *name == '|') {
        const size_t length = strcspn(name, "|");
        for (size_t place = 0; place < csv->field_count; place++) {
            if (strncasecmp(csv->fields[place], name, length) == 0 && csv->fields[place][length] == '\0')
                return place;
        }
        name += length;
    }
    return NO_FIELD;
}

void csv_find_fields(const struct csv *csv, const char *const *spellings, size_t count, size_t *places)
{
    for (size_t i = 0; i < count; i++)
        places[i] = csv_find_field(csv, spellings[i]);
}
