/* Which columns an export has, and what is read in them. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "output/writers.h"

/* Numbers count the columns of the CSV, unless the view numbers them as rocprof-compute's tables do. */
static bool find_column(const struct view_type *type, const struct view_layout *layout, const char *word,
                        size_t *column)
{
    static const char *const synonyms[][2] = {
        {"Avg", "value"}, {"Tips", "description"}, {"Pct of Peak", "pct_of_peak"}, {"Std Dev", "std_dev"}};
    int64_t number = 0;
    if (number_parse_integer(word, &number) && type->numbered_columns) {
        const char *const *id = type->numbered_columns;
        for (; *id && number > 0; number--)
            id++;
        return number == 0 && *id && layout_find_column(layout, *id, column);
    }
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

bool export_check_columns(const struct view_type *type, const struct view_layout *layout, const char *list,
                          struct error *err)
{
    size_t column = 0;
    for (struct column_id word; next_word(&list, &word);) {
        if (!find_column(type, layout, word.text, &column))
            return error_set(err, "the %s view has no column \"%s\"", type->name, word.text);
    }
    return true;
}

/* Listing a figure of the first run also lists it for the other runs. The main figure also brings its change. */
static bool is_listed(const struct view_type *type, const struct view_layout *layout, const char *list, size_t column)
{
    const bool is_change = layout->columns[column].traits & (COLUMN_CHANGE | COLUMN_CHANGE_PCT);
    const char *id = layout->columns[is_change ? layout_column_with(layout, COLUMN_FIGURE) : column].id;
    size_t found = 0;
    for (struct column_id word; next_word(&list, &word);) {
        if (!find_column(type, layout, word.text, &found))
            continue;
        const char *named = layout->columns[found].id;
        if (found == column || (!strchr(named, '#') && columns_share_stem(named, id)))
            return true;
    }
    return false;
}

static bool is_asked_for(const struct export *export, const struct view_type *type, const struct view_layout *layout,
                         size_t column)
{
    return is_listed(type, layout, export->choices.columns, column) ||
           is_listed(type, layout, export->choices.more_columns, column);
}

unsigned export_extras(const struct export *export, const struct view_type *type, const struct profile *profile)
{
    struct compared_layout compared;
    const struct view view = {.type = type, .baseline = export->view.baseline};
    const struct view_layout *layout =
        layout_for_runs(&compared, type, view_side_count(&view, export->selected ? export->run_count : 1));
    unsigned extras = 0;
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column *column = &layout->columns[i];
        if (column->traits & COLUMN_EXTRAS &&
            (column_suits(column, export_medium(export), profile) || is_asked_for(export, type, layout, i)))
            extras |= column->traits & COLUMN_EXTRAS;
    }
    return extras;
}

void choose_export_columns(const struct table *table, const struct export *export, struct chosen_columns *out)
{
    const struct view_layout *layout = table->layout;
    const enum medium medium = export_medium(export);
    const bool is_limited = export->choices.columns && table->view.type == export->view.type;
    size_t order[MAX_COLUMNS];
    layout_file_order(layout, order);
    out->count = 0;
    for (size_t place = 0; place < layout->column_count; place++) {
        const size_t column = medium == MEDIUM_FILE ? order[place] : place;
        const bool names_row = layout->columns[column].traits & (COLUMN_NAME | COLUMN_ALWAYS);
        if (is_asked_for(export, table->view.type, layout, column) ||
            ((!is_limited || names_row) && !table_hides_column(table, column, medium)))
            out->list[out->count++] = column;
    }
}
