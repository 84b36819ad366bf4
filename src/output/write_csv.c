/* RFC 4180, but with lines that end in LF alone, as Unix tools expect. */
#include <string.h>

#include "base/utf8.h"
#include "output/writers.h"

static void add_field(struct text *out, const char *text)
{
    const bool quoted = strpbrk(text, ",\"\r\n") != NULL;
    if (quoted)
        text_add_char(out, '"');
    if (text[0] && strchr("=+-@\t\r", text[0]))
        text_add_char(out, '\''); /* or a spreadsheet would run it as a formula */
    for (const char *quote = NULL; quoted && (quote = strchr(text, '"')); text = quote + 1) {
        text_append(out, text, (size_t)(quote - text));
        text_add(out, "\"\"");
    }
    text_add(out, text);
    if (quoted)
        text_add_char(out, '"');
}

static bool is_ascii(const char *text)
{
    uint64_t bits = 0;
    size_t length = strlen(text);
    for (uint64_t word = 0; length >= sizeof word; bits |= word) {
        length -= sizeof word;
        memcpy(&word, text + length, sizeof word);
    }
    while (length > 0)
        bits |= (unsigned char)text[--length];
    return (bits & UINT64_C(0x8080808080808080)) == 0;
}

void csv_add_field(struct text *out, const char *text)
{
    if (is_ascii(text)) {
        add_field(out, text);
        return;
    }
    /* The name of a file or of a category may be in another encoding. */
    struct text valid = {0};
    utf8_add_valid(&valid, text);
    add_field(out, text_string(&valid));
    out->failed |= valid.failed;
    text_free(&valid);
}

bool write_csv(const struct table *table, const struct export *export, struct sink *sink, struct error *err)
{
    const struct view_layout *layout = table->layout;
    struct chosen_columns chosen;
    choose_export_columns(table, export, &chosen);
    struct text *out = &sink->buffer;
    for (size_t i = 0; i < chosen.count; i++) {
        text_add(out, column_id(&layout->columns[chosen.list[i]], export->format.unit).text);
        text_add_char(out, i + 1 < chosen.count ? ',' : '\n');
    }
    for (size_t position = 0; position < table->row_count; position++) {
        const struct table_row row = table_row(table, position);
        for (size_t i = 0; i < chosen.count; i++) {
            const struct cell cell = table_cell(table, &row, chosen.list[i]);
            if (cell.kind == CELL_TEXT)
                csv_add_field(out, cell.text);
            else if (cell.kind != CELL_ABSENT)
                text_add(out, cell_exact(cell, layout->columns[chosen.list[i]].quantity, &export->format).text);
            text_add_char(out, i + 1 < chosen.count ? ',' : '\n');
        }
        if (!sink_row_done(sink, err))
            return false;
    }
    return true;
}
