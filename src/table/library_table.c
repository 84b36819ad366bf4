#include "table/library_table.h"

#include "base/array.h"
#include "base/utf8.h"
#include "table/cell.h"

#include <time.h>

static void add_date(int64_t ns, struct text *out)
{
    char date[32] = "-";
    struct tm local;
    const time_t seconds = ns / 1000000000;
    if (localtime_r(&seconds, &local))
        strftime(date, sizeof date, "%Y-%m-%d %H:%M", &local);
    text_add(out, date);
}

void library_add_cell(const struct library_entry *entry, enum library_column column, bool ascii, struct text *out)
{
    static const char *const headings[LIBRARY_COLUMN_COUNT] = {"Workload", "Calls", "Total",  "GPUs",
                                                               "Imported", "Size",  "Format", "Source"};
    const struct format format = {.decimals = ALL_DECIMALS, .ascii = ascii};
    if (!entry) {
        text_add(out, headings[column]);
        return;
    }
    switch (column) {
    case LIBRARY_CALLS:
        text_add(out, number_count(entry->calls).text);
        break;
    case LIBRARY_TOTAL:
        text_add(out, entry->total == NO_VALUE ? "-" : format_time(cell_integer(entry->total), &format).text);
        break;
    case LIBRARY_GPUS:
        text_add(out, entry->gpus == NO_VALUE ? "-" : number_count(entry->gpus).text);
        text_add(out, *entry->gpu_model ? " x " : "");
        utf8_add_printable(out, gpu_short_model(entry->gpu_model), ascii);
        break;
    case LIBRARY_IMPORTED:
        add_date(entry->id, out);
        break;
    case LIBRARY_SIZE:
        text_printf(out, "%s %s", number_scaled(entry->bytes, entry->bytes < 1000000 ? 3 : 6, 1).text,
                    entry->bytes < 1000000 ? "kB" : "MB");
        break;
    case LIBRARY_NAME:
        utf8_add_printable(out, entry->label, ascii);
        break;
    case LIBRARY_FORMAT:
        utf8_add_printable(out, entry->format, ascii);
        break;
    default:
        utf8_add_printable(out, entry->source, ascii);
    }
}

bool library_column_is_number(enum library_column column)
{
    return column == LIBRARY_CALLS || column == LIBRARY_TOTAL || column == LIBRARY_SIZE;
}

int library_column_width(const struct library *library, enum library_column column, bool ascii)
{
    struct text cell = {0};
    int width = 0;
    for (size_t i = 0; i <= library->count; i++) {
        text_truncate(&cell, 0);
        library_add_cell(i < library->count ? &library->entries[i] : NULL, column, ascii, &cell);
        width = MAX(width, utf8_width(text_string(&cell), ascii));
    }
    text_free(&cell);
    return width;
}
