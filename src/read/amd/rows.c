#include "read/amd/rows.h"
#include "format/csv_number.h"

#include <stdio.h>
#include <string.h>

bool rows_open(struct rows *rows, const struct input *input, const char *heading, struct error *err)
{
    *rows = (struct rows){.csv = {.source = input->source}};
    if (!csv_read_heading(&rows->csv, heading, err))
        return false;
    rows->column_count = csv_filled_width(&rows->csv);
    snprintf(rows->key_title, sizeof rows->key_title, "%.*s", (int)strcspn(heading, ","), heading);
    rows->key_column = csv_find_field(&rows->csv, rows->key_title);
    snprintf(rows->key_title, sizeof rows->key_title, "%s", csv_field(&rows->csv, rows->key_column));
    return true;
}

void rows_reject(struct rows *rows)
{
    rows->first_broken_line = rows->broken > 0 ? rows->first_broken_line : rows->csv.line;
    rows->broken += csv_record_lines(&rows->csv);
}

bool rows_next(struct rows *rows, bool *ok, struct error *err)
{
    struct csv *csv = &rows->csv;
    *ok = *ok && (!*rows->ambiguity.message || error_copy(err, &rows->ambiguity));
    while (*ok && (*ok = csv_next_record(csv, err)) && csv->field_count > 0) {
        const bool is_cut = csv->ending == CSV_INSIDE_QUOTES || (csv->ending == CSV_NO_NEWLINE && csv->source->is_cut);
        /* Files that were joined with cat repeat their heading. */
        if (csv_record_is_blank(csv) || strcmp(csv_field(csv, rows->key_column), rows->key_title) == 0)
            continue;
        if (!is_cut && csv->field_count >= rows->column_count && csv_filled_width(csv) <= rows->column_count &&
            !csv_record_is_total(csv))
            return true;
        rows_reject(rows);
    }
    return false;
}

static void note_ambiguity(struct rows *rows, size_t column)
{
    char title[32];
    snprintf(title, sizeof title, "column %zu", column + 1);
    if (!*rows->ambiguity.message)
        error_write(&rows->ambiguity, "line %llu: " CSV_AMBIGUOUS, (unsigned long long)rows->csv.line, title,
                    csv_field(&rows->csv, column));
}

int64_t rows_integer(struct rows *rows, size_t column)
{
    const char *field = csv_field(&rows->csv, column);
    int64_t value = NO_VALUE;
    if (number_parse_integer(field, &value))
        return value;
    const enum csv_number kind = csv_parse_number(&rows->csv, field, 0, &value);
    if (kind == CSV_NUMBER_AMBIGUOUS)
        note_ambiguity(rows, column);
    return kind == CSV_NUMBER_OK ? value : NO_VALUE;
}

int64_t rows_time(struct rows *rows, size_t column)
{
    const char *field = csv_field(&rows->csv, column);
    if (csv_is_rounded(field) && !*rows->rounding.message)
        error_write(&rows->rounding, "line %llu: " CSV_ROUNDED, (unsigned long long)rows->csv.line, "a timestamp",
                    field);
    return rows_integer(rows, column);
}

bool rows_real(struct rows *rows, size_t column, double *value)
{
    const enum csv_number kind = csv_parse_real(&rows->csv, csv_field(&rows->csv, column), value);
    if (kind == CSV_NUMBER_AMBIGUOUS)
        note_ambiguity(rows, column);
    return kind != CSV_NUMBER_MALFORMED;
}

bool rows_close(struct rows *rows, struct amd_run *run, struct error *err)
{
    const bool is_rounded = *rows->rounding.message != '\0';
    if (is_rounded)
        amd_run_note(run, NOTE_LOST_WORK, "its durations are wrong: %s", rows->rounding.message);
    if (rows->broken > 0)
        amd_run_note(run, NOTE_LOST_WORK, "dropped %s row%s or malformed, the first on line %llu",
                     number_count((int64_t)rows->broken).text,
                     rows->broken == 1 ? " that is cut short" : "s that are cut short",
                     (unsigned long long)rows->first_broken_line);
    csv_free(&rows->csv);
    return !is_rounded || !run->is_trace || error_copy(err, &rows->rounding);
}
