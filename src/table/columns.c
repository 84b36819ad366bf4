#include "table/columns.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

bool layout_find_column(const struct view_layout *layout, const char *id, size_t *column)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        char plain[sizeof(struct column_id)];
        snprintf(plain, sizeof plain, "%s", layout->columns[i].id);
        if (strchr(plain, '#'))
            *strchr(plain, '#') = '_';
        bool found = strcasecmp(plain, id) == 0;
        for (enum time_unit unit = TIME_S; unit < TIME_UNIT_COUNT; unit++)
            found = found || strcasecmp(column_id(&layout->columns[i], unit).text, id) == 0;
        if (found) {
            *column = i;
            return true;
        }
    }
    return false;
}

size_t layout_column_with(const struct view_layout *layout, enum column_trait trait)
{
    for (size_t column = 0; column < layout->column_count; column++) {
        if (layout->columns[column].traits & trait)
            return column;
    }
    return OWN_ORDER;
}

void layout_file_order(const struct view_layout *layout, size_t *order)
{
    for (int is_last = 0; is_last <= 1; is_last++) {
        for (size_t column = 0; column < layout->column_count; column++) {
            if (((layout->columns[column].traits & COLUMN_LAST) != 0) == is_last)
                *order++ = column;
        }
    }
}

struct column_id column_id(const struct column *column, enum time_unit unit)
{
    struct column_id id;
    const int stem = (int)strcspn(column->id, "#");
    const char *run = column->id[stem] ? column->id + stem + 1 : "";
    const char *time = quantity_is_time(column->quantity) ? time_unit_name(unit == TIME_AUTO ? TIME_NS : unit) : "";
    snprintf(id.text, sizeof id.text, "%.*s%s%s%s%s", stem, column->id, *time ? "_" : "", time, *run ? "_" : "", run);
    return id;
}

bool column_sorts_descending(const struct column *column)
{
    return column->quantity != QUANTITY_TEXT && column->quantity != QUANTITY_ID && column->quantity != QUANTITY_INSTANT;
}

bool cell_is_rise(const struct column *column, struct cell cell)
{
    return column->traits & (COLUMN_CHANGE | COLUMN_CHANGE_PCT | COLUMN_SECOND_CHANGE) &&
           (cell.integer > 0 || cell.real > 0);
}

struct shown_number column_shown(const struct column *column, struct cell cell, const struct format *format)
{
    const struct shown_number plain = cell_shown(cell, column->quantity, format);
    struct shown_number shown = plain;
    if (cell_is_rise(column, cell) && plain.digits.text[0] != '<')
        snprintf(shown.digits.text, sizeof shown.digits.text, "+%s", plain.digits.text);
    return shown;
}

void column_add_heading(const struct column *column, const struct format *format, struct text *out)
{
    text_add(out, column->title);
    if (quantity_is_time(column->quantity) && format->unit != TIME_AUTO)
        text_printf(out, " (%s)", time_unit_name(format->unit));
}

bool columns_share_stem(const char *first, const char *second)
{
    const size_t stem = strcspn(first, "#");
    return strcspn(second, "#") == stem && strncmp(first, second, stem) == 0;
}
