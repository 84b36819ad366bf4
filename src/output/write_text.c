/* A table for reading, under the same headline as the explorer's. */
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"
#include "output/writers.h"
#include "table/headline.h"
#include "table/missing.h"
#include "table/trace_summary.h"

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
    bool has_headings;   /* over each of AMD's tables, in place of two columns */
    struct text heading; /* the last one */
};

/* At a character's start, and with dots. */
static void shorten(struct text *text, size_t most)
{
    if (text->length <= most)
        return;
    size_t length = most - strlen("...");
    while ((text->data[length] & 0xc0) == 0x80)
        length--;
    text_truncate(text, length);
    text_add(text, "...");
}

/* Without a row, the title. */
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
        if (view_is_of_trace(table->view.kind) && column != table->layout->name_column && !format->full_names)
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
    size_t length = out->length;
    while (length > 0 && out->data[length - 1] == ' ')
        length--;
    text_truncate(out, length);
    text_add_char(out, '\n');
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
    if (view_is_of_counters(table->view.kind) && !view_is_of_annex(table->view.kind))
        headline_coverage(profile, &table->readings, &line);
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
    for (size_t side = 0; side < table_side_count(table); side++) {
        char prefix[32] = "";
        if (table->comparison)
            snprintf(prefix, sizeof prefix, "run %zu: ", side + 1);
        print_run(table_of_side(table, side), format, prefix, out);
    }
}

static void print_title(const struct table *table, const struct export *export, struct text *out)
{
    struct text line = {0};
    text_add_char(out, '\n');
    view_describe(&table->view, table_of_side(table, table->view.scope.side)->selection, &line);
    if (table->view.scope.kind != SCOPE_ALL || export->choices.other_views)
        add_line(&line, &export->format, out);
    text_free(&line);
}

static void print_heading(struct printer *printer, const struct table_row *row, struct text *out)
{
    struct text line = {0};
    const char *block = table_text_named(printer->table, row, "block");
    const char *name = table_text_named(printer->table, row, "table");
    const bool names_block = !*printer->table->view.metric_ids && strcmp(block, name) != 0;
    text_printf(&line, "%s%s%s", names_block ? block : "", names_block ? ": " : "", name);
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
        const char *text = column->drop_order == ON_REQUEST && printer->table->view.kind == VIEW_METRICS
                               ? table_cell(printer->table, row, printer->chosen.list[i]).text
                               : NULL;
        if (text) {
            text_printf(&line, "    %s: %s", column->id, text);
            add_line(&line, printer->format, out);
        }
    }
    text_free(&line);
}

static bool has_long_names(const struct table *table)
{
    const enum view_kind kind = table->view.kind;
    if (kind == VIEW_SYSTEM)
        return !table->comparison;
    return view_can_be_long(kind) || (view_is_of_counters(kind) && kind != VIEW_METRICS);
}

/* One that text has only when it is asked for. */
static bool is_extra(const struct printer *printer, size_t column)
{
    const struct table *table = printer->table;
    const struct column *definition = &table->layout->columns[column];
    if (table->view.kind == VIEW_METRICS && definition->drop_order == METRIC_DETAIL)
        return !printer->has_headings || column > 0;
    if (table->view.kind == VIEW_METRICS && definition->drop_order == METRIC_SPREAD)
        return !*table->view.metric_ids && !table->view.metrics->config_dir;
    return (printer->has_headings && strcmp(definition->id, "block") == 0) || table_hides_column(table, column) ||
           definition->drop_order >= (profile_is_of_amd(table->selection->profile) ? IN_FILES : IN_TEXT_FOR_AMD);
}

/* Columns with nothing in them are left out. Long names go last, where they push nothing out of sight. */
static void choose_columns(struct printer *printer, const struct export *export)
{
    const struct table *table = printer->table;
    const enum view_kind kind = table->view.kind;
    const bool is_of_amd = profile_is_of_amd(table->selection->profile);
    const bool name_goes_last = has_long_names(table);
    printer->has_headings = kind == VIEW_METRICS && is_of_amd && table->view.sort_column == OWN_ORDER;
    for (size_t i = 0; i < printer->chosen.count; i++) {
        const size_t column = printer->chosen.list[i];
        const struct column *definition = &table->layout->columns[column];
        const bool goes_below = kind == VIEW_METRICS && definition->drop_order == ON_REQUEST;
        if ((printer->has_values[column] || table->row_count == 0) && !goes_below &&
            (!is_extra(printer, column) || export_asks_for(table, export, column)) &&
            !(name_goes_last && column == table->layout->name_column))
            printer->columns[printer->column_count++] = column;
    }
    if (name_goes_last)
        printer->columns[printer->column_count++] = table->layout->name_column;
}

/* What the blocks lack, and what a view of a trace comes to. */
static void print_remarks(const struct table *table, const struct format *format, struct text *out)
{
    const struct view *view = &table->view;
    const unsigned blocks = view_blocks(view);
    for (enum metric_block block = 0; block < BLOCK_COUNT; block++) {
        struct text why = {0};
        const bool has_some = blocks >> block & 1 && table_explain_missing(table, block, &why);
        if (why.length > 0) {
            text_printf(out, "\n%s %s block ", has_some ? "The rest of the" : "The", block_name(block));
            add_line(&why, format, out);
        }
        text_free(&why);
    }
    struct text summary = {0};
    trace_summarise(table, format, &summary);
    text_add(out, summary.length > 0 ? "\n" : "");
    for (char *rest = summary.data, *line = NULL; (line = string_next_line(&rest));) {
        utf8_add_printable(out, line, format->ascii);
        text_add_char(out, '\n');
    }
    text_free(&summary);
    if (view->kind == VIEW_ROOFLINE && table->row_count == 0 && view->metrics->line != LINE_RDNA)
        text_add(out, "\nNo point: no kernel here has both work of the chosen type and traffic at the chosen level.\n");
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
    choose_columns(&printer, export);
    print_title(table, export, &sink->buffer);
    print_line(&printer, NULL, &sink->buffer);
    for (size_t position = 0; ok && position < table->row_count; position++) {
        const struct table_row row = table_row(table, position);
        if (printer.has_headings)
            print_heading(&printer, &row, &sink->buffer);
        print_line(&printer, &row, &sink->buffer);
        print_long_cells(&printer, &row, &sink->buffer);
        ok = sink_row_done(sink, err);
    }
    if (!table->comparison)
        print_remarks(table, &export->format, &sink->buffer);
    ok = ok && (!printer.content.failed || error_no_memory(err));
    text_free(&printer.content);
    text_free(&printer.heading);
    return ok;
}
