/* A table for reading, under the same headline as the explorer's. */
#include <stdio.h>
#include <string.h>
#include <unistr.h>

#include "base/utf8.h"
#include "output/writers.h"
#include "table/headline.h"
#include "table/summary.h"
#include "views/memory_chart.h"
#include "views/readings.h"

enum { GAP = 2, LONGEST_INNER_TEXT = 44 };

struct printer {
    const struct table *table;
    const struct format *format;
    size_t columns[MAX_COLUMNS]; /* in the order printed */
    size_t column_count;
    bool has_values[MAX_COLUMNS];
    int widths[MAX_COLUMNS]; /* by the table's column */
    struct text content;     /* of the cell in hand */
    struct chosen_columns chosen;
    struct text heading; /* the last one printed */
};

/* At a character's start, and with dots. */
static void shorten(struct text *text, size_t most)
{
    if (text->length <= most)
        return;
    const uint8_t *bytes = (const uint8_t *)text->data;
    const uint8_t *cut_character = u8_check(bytes, most - strlen("..."));
    text_truncate(text, cut_character ? (size_t)(cut_character - bytes) : most - strlen("..."));
    text_add(text, "...");
}

/* The text of a cell, or the column's title if `row` is NULL. */
static const char *spell(struct printer *printer, const struct table_row *row, size_t column)
{
    const struct table *table = printer->table;
    const struct format *format = printer->format;
    const struct cell cell = row ? cell_to_read(table, row, column) : ABSENT_CELL;
    const struct column *definition = &table->layout->columns[column];
    struct text *content = &printer->content;
    text_truncate(content, 0);
    if (!row) {
        column_add_heading(definition, format, content);
    } else if (cell.kind == CELL_TEXT) {
        utf8_add_printable(content, cell_shown_text(cell, format), format->ascii);
        if (table->view.type->group == GROUP_TRACE && column != table->name_column && !format->full_names)
            shorten(content, LONGEST_INNER_TEXT);
    } else {
        const struct shown_number number = column_shown(definition, cell, format);
        text_add(content, number.digits.text);
        if (*number.unit)
            text_printf(content, definition->quantity == QUANTITY_DURATION ? " %-2s" : " %s", number.unit);
    }
    return text_string(content);
}

static void measure(struct printer *printer, const struct table_row *row)
{
    for (size_t i = 0; i < printer->chosen.count; i++) {
        const size_t column = printer->chosen.list[i];
        const int width = utf8_width(spell(printer, row, column), false);
        printer->widths[column] = MAX(printer->widths[column], width);
        printer->has_values[column] |= row && cell_to_read(printer->table, row, column).kind != CELL_ABSENT;
    }
}

static void end_line(struct text *out)
{
    size_t length = out->length;
    while (length > 0 && out->data[length - 1] == ' ')
        length--;
    text_truncate(out, length);
    text_add_char(out, '\n');
}

static void print_line(struct printer *printer, const struct table_row *row, struct text *out)
{
    const struct view_layout *layout = printer->table->layout;
    for (size_t i = 0; i < printer->column_count; i++) {
        const size_t column = printer->columns[i];
        const char *content = spell(printer, row, column);
        const size_t padding = (size_t)(printer->widths[column] - utf8_width(content, false));
        const bool on_left = layout->columns[column].quantity == QUANTITY_TEXT;
        text_repeat(out, ' ', (i > 0 ? GAP : 0) + (on_left ? 0 : padding));
        text_add(out, content);
        text_repeat(out, ' ', on_left && i + 1 < printer->column_count ? padding : 0);
    }
    end_line(out);
}

static void add_line(struct text *line, const struct format *format, struct text *out)
{
    utf8_add_printable(out, text_string(line), format->ascii);
    text_add_char(out, '\n');
    out->failed |= line->failed;
    text_truncate(line, 0);
}

static void print_run(const struct table *table, const struct format *format, const char *prefix, struct text *out)
{
    const struct selection *selection = table->selection;
    const struct profile *profile = selection->profile;
    struct text line = {0};
    text_printf(&line, "%s%s: ", prefix, profile->title);
    const size_t before_gpus = line.length;
    headline_gpus(profile, &line);
    text_add(&line, line.length > before_gpus ? ", " : "");
    headline_calls(selection, &line);
    add_line(&line, format, out);

    headline_busy(selection, format, &line);
    headline_steps(table, format, &line);
    text_printf(&line, ", overlap: %s", headline_overlap(profile, selection->overlap));
    if (!filter_is_empty(&selection->filter))
        text_add(&line, ", filter: ");
    filter_describe(&selection->filter, &line);
    add_line(&line, format, out);
    if (table->view.type->traits & VIEW_HAS_READINGS)
        headline_coverage(profile, table_readings(table), &line);
    if (line.length > 0)
        add_line(&line, format, out);
    for (size_t i = 0; i < profile->notes.count; i++) {
        text_printf(&line, "note: %s", profile->notes.list[i].text);
        if (profile->notes.list[i].kind == NOTE_REMARK && !strstr(text_string(out), text_string(&line)))
            add_line(&line, format, out);
        text_truncate(&line, 0);
    }
    text_free(&line);
}

void write_text_headline(const struct table *table, const struct format *format, struct text *out)
{
    for (size_t run_index = table_has_baseline(table); run_index < table_run_count(table); run_index++) {
        char prefix[32] = "";
        if (table->comparison && !table_has_baseline(table))
            snprintf(prefix, sizeof prefix, "run %zu: ", run_index + 1);
        print_run(table_of_run(table, run_index), format, prefix, out);
    }
    if (table->view.baseline.kind == SCOPE_ALL || !view_takes_baseline(&table->view))
        return;
    struct text line = {0};
    text_add(&line, "baseline: ");
    baseline_describe(table->view.baseline, table->selection->profile, &line);
    text_add(&line, "; amounts are compared for each launch");
    add_line(&line, format, out);
    text_free(&line);
}

static void print_title(const struct table *table, const struct export *export, struct text *out)
{
    struct text line = {0};
    text_add_char(out, '\n');
    view_describe(&table->view, table_of_run(table, table->view.scope.run_index)->selection, &line);
    if (table->view.scope.kind != SCOPE_ALL || export->choices.other_views || table->view.type != export->view.type)
        add_line(&line, &export->format, out);
    text_free(&line);
}

static void print_heading(struct printer *printer, const struct table_row *row, struct text *out)
{
    struct text line = {0};
    printer->table->view.type->heading(printer->table, row, MEDIUM_TEXT, &line);
    if (strcmp(text_string(&line), text_string(&printer->heading)) != 0) {
        text_truncate(&printer->heading, 0);
        text_add(&printer->heading, text_string(&line));
        text_add_char(out, '\n');
        add_line(&line, printer->format, out);
    }
    text_free(&line);
}

/* Sentences and formulas go under their row. */
static void print_long_cells(struct printer *printer, const struct table_row *row, struct text *out)
{
    struct text line = {0};
    for (size_t i = 0; i < printer->chosen.count; i++) {
        const struct column *column = &printer->table->layout->columns[printer->chosen.list[i]];
        const char *text =
            column->traits & COLUMN_BELOW ? table_cell(printer->table, row, printer->chosen.list[i]).text : NULL;
        if (text) {
            const bool is_of_one_side = printer->table->comparison && !(column->traits & COLUMN_LABEL);
            text_printf(&line, "    %s: %s", is_of_one_side ? column->title : column->id, text);
            add_line(&line, printer->format, out);
        }
    }
    text_free(&line);
}

/* Columns with nothing in them are left out. Long names go last, unless each compared run has its own. */
static void choose_columns(struct printer *printer)
{
    const struct table *table = printer->table;
    const struct column *columns = table->layout->columns;
    const bool name_goes_last = table->view.type->traits & VIEW_HAS_LONG_NAMES &&
                                columns[table->name_column].traits & COLUMN_NAME &&
                                !(table->comparison && columns[table->name_column].traits & COLUMN_FIGURE);
    for (size_t i = 0; i < printer->chosen.count; i++) {
        const size_t column = printer->chosen.list[i];
        if ((printer->has_values[column] || table->row_count == 0) && !(columns[column].traits & COLUMN_BELOW) &&
            !(name_goes_last && column == table->name_column))
            printer->columns[printer->column_count++] = column;
    }
    if (name_goes_last)
        printer->columns[printer->column_count++] = table->name_column;
}

void write_text_lines(struct text *lines, const char *before_each, const struct format *format, struct text *out)
{
    for (char *rest = lines->data, *line = NULL; (line = string_next_line(&rest));) {
        text_add(out, before_each);
        utf8_add_printable(out, line, format->ascii);
        text_add_char(out, '\n');
    }
    out->failed |= lines->failed;
    text_free(lines);
}

static void print_memory_chart(const struct table *table, const struct format *format, struct text *out)
{
    struct memory_chart chart;
    memory_chart_draw(table, format, &chart);
    for (int row = 0; row < CHART_ROWS; row++) {
        for (int column = 0; column < CHART_COLUMNS;)
            memory_chart_spell(&chart, row, &column, out);
        end_line(out);
    }
    text_add_char(out, '\n');
}

/* Prints a paragraph for each thing that is missing, and then the table's conclusion. */
static void print_remarks(const struct table *table, const struct format *format, struct text *out)
{
    struct text lines = {0};
    table_explain(table, MEDIUM_TEXT, &lines);
    write_text_lines(&lines, "\n", format, out);
    table_summarise(table, format, &lines);
    text_add(out, lines.length > 0 ? "\n" : "");
    write_text_lines(&lines, "", format, out);
}

bool write_text(const struct table *table, const struct export *export, struct sink *sink, struct error *err)
{
    struct printer printer = {.table = table, .format = &export->format};
    bool ok = true;
    choose_export_columns(table, export, &printer.chosen);
    measure(&printer, NULL);
    for (size_t position = 0; ok && position < table->row_count; position++) {
        const struct table_row row = table_row(table, position);
        measure(&printer, &row);
        ok = !progress_cancelled(sink->progress) || error_cancelled(err);
    }
    choose_columns(&printer);
    print_title(table, export, &sink->buffer);
    if (memory_chart_has_arrows(table))
        print_memory_chart(table, &export->format, &sink->buffer);
    print_line(&printer, NULL, &sink->buffer);
    for (size_t position = 0; ok && position < table->row_count; position++) {
        const struct table_row row = table_row(table, position);
        if (table->view.type->heading)
            print_heading(&printer, &row, &sink->buffer);
        print_line(&printer, &row, &sink->buffer);
        print_long_cells(&printer, &row, &sink->buffer);
        ok = sink_row_done(sink, err);
    }
    if (!table->comparison || table->view.type->comparing.summarise)
        print_remarks(table, &export->format, &sink->buffer);
    else if (table->row_count == 0)
        print_remarks(table_of_scope(table), &export->format, &sink->buffer);
    ok = ok && (!printer.content.failed || error_no_memory(err));
    text_free(&printer.content);
    text_free(&printer.heading);
    return ok;
}
