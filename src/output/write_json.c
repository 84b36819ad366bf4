/* An array with one object a line, keyed like the CSV. */
#include "base/utf8.h"
#include "output/writers.h"

static void add_string(struct text *out, const char *text)
{
    text_add_char(out, '"');
    while (*text) {
        size_t plain = 0;
        while (text[plain] >= ' ' && text[plain] < 0x7f && text[plain] != '"' && text[plain] != '\\')
            plain++;
        text_append(out, text, plain);
        text += plain;
        const uint32_t code = *text ? utf8_next(&text) : 0;
        char bytes[UTF8_MAX_BYTES];
        if (code == '"' || code == '\\')
            text_printf(out, "\\%c", (char)code);
        else if (code && utf8_is_control(code))
            text_printf(out, "\\u%04x", code);
        else if (code)
            text_append(out, bytes, utf8_encode(code, bytes));
    }
    text_add_char(out, '"');
}

bool write_json(const struct table *table, const struct export *export, struct sink *sink, struct error *err)
{
    const struct view_layout *layout = table->layout;
    struct chosen_columns chosen;
    choose_export_columns(table, export, &chosen);
    struct column_id keys[MAX_COLUMNS];
    for (size_t i = 0; i < chosen.count; i++)
        keys[i] = column_id(&layout->columns[chosen.list[i]], export->format.unit);

    struct text *out = &sink->buffer;
    text_add(out, "[");
    for (size_t position = 0; position < table->row_count; position++) {
        const struct table_row row = table_row(table, position);
        text_add(out, position > 0 ? ",\n{" : "\n{");
        for (size_t i = 0; i < chosen.count; i++) {
            const struct cell cell = table_cell(table, &row, chosen.list[i]);
            text_add(out, i > 0 ? ", " : "");
            add_string(out, keys[i].text);
            text_add(out, ": ");
            if (cell.kind == CELL_ABSENT)
                text_add(out, "null");
            else if (cell.kind == CELL_TEXT)
                add_string(out, cell.text);
            else
                text_add(out, cell_exact(cell, layout->columns[chosen.list[i]].quantity, &export->format).text);
        }
        text_add(out, "}");
        if (!sink_row_done(sink, err))
            return false;
    }
    text_add(out, table->row_count > 0 ? "\n]\n" : "]\n");
    return true;
}
