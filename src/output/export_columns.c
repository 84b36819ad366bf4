/* Which columns an export has, and what is read in them. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "output/writers.h"

/* Numbers count the columns of the CSV, but those of metrics count as in rocprof-compute's tables. */
static bool find_column(enum view_kind kind, const struct view_layout *layout, const char *word, size_t *column)
{
    static const char *const numbered[] = {"metric", "value", "min", "max", "unit", "peak", "pct_of_peak"};
    static const char *const synonyms[][2] = {
        {"Avg", "value"}, {"Tips", "description"}, {"Pct of Peak", "pct_of_peak"}, {"Std Dev", "std_dev"}};
    int64_t number = 0;
    if (number_parse_integer(word, &number) && kind == VIEW_METRICS)
        return number >= 0 && (size_t)number < COUNT_OF(numbered) &&
               layout_find_column(layout, numbered[number], column);
    if (number_parse_integer(word, &number)) {
        size_t order[MAX_COLUMNS];
        layout_file_order(layout, order);
        const bool is_there = number >= 0 && (size_t)number < layout->column_count;
        *column = is_there ? order[number] : 0;
        return is_there;
    }
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        word = strcasecmp(word, synonyms[i][0]) == 0 ? synonyms[i][1] : word;
    return layout_find_column(layout, word, column);
}

/* False after the last. */
static bool next_word(const char **list, struct column_id *word)
{
    *list = *list ? *list + strspn(*list, ",") : "";
    const size_t length = strcspn(*list, ",");
    snprintf(word->text, sizeof word->text, "%.*s", (int)length, *list);
    *list += length;
    return length > 0;
}

bool export_check_columns(enum view_kind kind, const struct view_layout *layout, const char *list, struct error *err)
{
    size_t column = 0;
    for (struct column_id word; next_word(&list, &word);) {
        if (!find_column(kind, layout, word.text, &column))
            return error_set(err, "the %s view has no column \"%s\"", layout->name, word.text);
    }
    return true;
}

/* A figure of the first run brings those of the others, and with the main figure its change. */
static bool is_listed(const struct table *table, const char *list, size_t column)
{
    const struct view_layout *layout = table->layout;
    const char *id = column_is_change(&layout->columns[column]) ? layout->figure : layout->columns[column].id;
    size_t found = 0;
    for (struct column_id word; next_word(&list, &word);) {
        if (!find_column(table->view.kind, layout, word.text, &found))
            continue;
        const char *named = layout->columns[found].id;
        if (found == column || (!strchr(named, '#') && columns_share_stem(named, id)))
            return true;
    }
    return false;
}

bool export_asks_for(const struct table *table, const struct export *export, size_t column)
{
    return is_listed(table, export->choices.columns, column) || is_listed(table, export->choices.more_columns, column);
}

/* A dispatch's offset is for reading, in place of a start that is too long. */
static bool is_on_request(const struct table *table, const struct export *export, size_t column)
{
    const struct column *definition = &table->layout->columns[column];
    return definition->drop_order == ON_REQUEST ||
           (table->view.kind == VIEW_DISPATCHES && export->output_format != OUTPUT_TEXT &&
            string_starts_with(definition->id, "offset"));
}

void choose_export_columns(const struct table *table, const struct export *export, struct chosen_columns *out)
{
    const struct view_layout *layout = table->layout;
    const bool is_limited = export->choices.columns && table->view.kind == export->view.kind;
    out->count = 0;
    size_t order[MAX_COLUMNS];
    layout_file_order(layout, order);
    for (size_t place = 0; place < layout->column_count; place++) {
        const size_t column = export_is_for_reading(export) ? place : order[place];
        const bool names_row = column == layout->name_column || (table->view.kind == VIEW_METRICS && column == 0);
        if (export_asks_for(table, export, column) || (is_limited ? names_row : !is_on_request(table, export, column)))
            out->list[out->count++] = column;
    }
}
