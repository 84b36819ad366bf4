#include "table/columns.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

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

bool layout_is_key(const struct view_layout *layout, const struct column *column)
{
    char spaced[48];
    snprintf(spaced, sizeof spaced, " %s ", column->id);
    return strstr(layout->keys, spaced) != NULL;
}

struct column_id column_id(const struct column *column, enum time_unit unit)
{
    struct column_id id;
    const size_t stem = strcspn(column->id, "#");
    const bool is_time = quantity_is_time(column->quantity);
    snprintf(id.text, sizeof id.text, "%.*s%s%s%s%s", (int)stem, column->id, is_time ? "_" : "",
             is_time ? time_unit_name(unit == TIME_AUTO ? TIME_NS : unit) : "", column->id[stem] ? "_" : "",
             column->id + stem + (column->id[stem] != '\0'));
    return id;
}

bool column_sorts_descending(const struct column *column)
{
    return column->quantity != QUANTITY_TEXT && column->quantity != QUANTITY_ID && column->quantity != QUANTITY_INSTANT;
}

bool column_is_change(const struct column *column)
{
    return string_starts_with(column->id, "delta");
}

bool cell_is_rise(const struct column *column, struct cell cell)
{
    return column_is_change(column) && (cell.integer > 0 || cell.real > 0);
}
