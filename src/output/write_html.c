/* A view as a page, between the top findings and the breakdown of its selection and the blocks and roofline of its
 * scope. */
#include <math.h>
#include <string.h>

#include "output/html/page.h"
#include "output/writers.h"
#include "table/summary.h"
#include "views/memory_chart.h"

enum { USUAL_ROWS = 2000, GAUGE_WIDTH = 90 };

/* Rows `first` to `end` - 1 of a table. */
struct part {
    const struct table *table;
    const struct export *export;
    size_t first, end;
};

static bool has_values(const struct part *part, size_t column)
{
    for (size_t position = part->first; position < part->end; position++) {
        const struct table_row row = table_row(part->table, position);
        if (cell_to_read(part->table, &row, column).kind != CELL_ABSENT)
            return true;
    }
    return part->first == part->end;
}

static void choose_columns(const struct part *part, struct chosen_columns *chosen)
{
    struct export export = *part->export;
    if (part->table->view.type != export.view.type)
        export.choices.columns = NULL;
    choose_export_columns(part->table, &export, chosen);
    size_t kept = 0;
    for (size_t i = 0; i < chosen->count; i++) {
        if (has_values(part, chosen->list[i]))
            chosen->list[kept++] = chosen->list[i];
    }
    chosen->count = kept;
}

static void add_cell(struct cell cell, const struct column *column, const struct format *format, struct text *out)
{
    if (cell.kind == CELL_TEXT) {
        const char *shown = cell_shown_text(cell, format);
        const size_t indent = strspn(shown, " ");
        text_add(out, "<td class=\"t\"");
        if (indent > 0)
            text_printf(out, " style=\"padding-left:%.1fem\"", 0.7 + 0.5 * (double)indent);
        if (strcmp(shown, cell.text) != 0)
            page_wrap(" title=\"", cell.text, "\"", out);
        page_wrap(">", shown, "</td>", out);
        return;
    }
    const struct shown_number number = column_shown(column, cell, format);
    page_wrap(column->quantity == QUANTITY_TEXT ? "<td class=\"t\">" : "<td>", number.digits.text,
              *number.unit ? " " : "", out);
    text_printf(out, "%s</td>", number.unit);
}

static bool add_table(const struct part *part, struct sink *sink, struct error *err)
{
    const struct table *table = part->table;
    const struct format *format = &part->export->format;
    struct text *out = &sink->buffer;
    struct chosen_columns chosen;
    choose_columns(part, &chosen);
    text_add(out, "<div class=\"wide\"><table>\n<tr>");
    for (size_t i = 0; i < chosen.count; i++) {
        const struct column *column = &table->layout->columns[chosen.list[i]];
        struct text heading = {0};
        column_add_heading(column, format, &heading);
        page_wrap(column->quantity == QUANTITY_TEXT ? "<th class=\"t\">" : "<th>", text_string(&heading), "</th>", out);
        text_free(&heading);
    }
    text_add(out, "</tr>\n");
    bool ok = true;
    for (size_t position = part->first; ok && position < part->end; position++) {
        const struct table_row row = table_row(table, position);
        text_add(out, "<tr>");
        for (size_t i = 0; i < chosen.count; i++)
            add_cell(cell_to_read(table, &row, chosen.list[i]), &table->layout->columns[chosen.list[i]], format, out);
        const double share = table_bar(table, &row);
        if (!isnan(share))
            text_printf(out,
                        "<td><svg width=\"%d\" height=\"9\" style=\"max-width:none\"><rect width=\"%d\" height=\"9\" "
                        "fill=\"#8883\"/><rect width=\"%.1f\" height=\"9\" fill=\"%s\"/></svg></td>",
                        GAUGE_WIDTH, GAUGE_WIDTH, fmax(fmin(share, 1), 0) * GAUGE_WIDTH, page_color("", 0));
        text_add(out, "</tr>\n");
        ok = sink_row_done(sink, err);
    }
    text_add(out, "</table></div>\n");
    return ok;
}

/* Replaces `out` with the heading that a row stands under, and returns that. */
static const char *heading_at(const struct table *table, size_t position, struct text *out)
{
    const struct table_row row = table_row(table, position);
    text_truncate(out, 0);
    if (table->view.type->heading)
        table->view.type->heading(table, &row, MEDIUM_PAGE, out);
    return text_string(out);
}

/* A table for each heading. */
static bool add_tables(const struct table *table, const struct export *export, size_t count, struct sink *sink,
                       struct error *err)
{
    struct text heading = {0};
    struct text next = {0};
    bool ok = true;
    for (struct part part = {table, export, 0, 0}; ok && part.first < count; part.first = part.end) {
        heading_at(table, part.first, &heading);
        while (part.end < count && strcmp(heading_at(table, part.end, &next), text_string(&heading)) == 0)
            part.end++;
        if (heading.length > 0)
            page_wrap("<h3>", heading.data, "</h3>\n", &sink->buffer);
        ok = (!(heading.failed || next.failed) || error_no_memory(err)) && add_table(&part, sink, err);
    }
    text_free(&heading);
    text_free(&next);
    return ok;
}

static void add_memory_chart(const struct table *table, struct text *out)
{
    static const char *const openings[] = {[CHART_FAINT] = "<span style=\"color:var(--faint)\">",
                                           [CHART_PLAIN] = "<span>",
                                           [CHART_NAME] = "<span style=\"font-weight:600\">",
                                           [CHART_BUSY] = "<span style=\"color:#c98a00\">",
                                           [CHART_FULL] = "<span style=\"color:#e5484d\">"};
    struct memory_chart chart;
    struct text part = {0};
    memory_chart_draw(table, &(struct format){.decimals = ALL_DECIMALS}, &chart);
    text_add(out, "<pre class=\"wide\" style=\"line-height:1.15\">");
    for (int row = 0; row < CHART_ROWS; row++) {
        for (int column = 0; column < CHART_COLUMNS; text_truncate(&part, 0)) {
            const enum chart_tone tone = memory_chart_spell(&chart, row, &column, &part);
            page_wrap(openings[tone], text_string(&part), "</span>", out);
        }
        text_add_char(out, '\n');
    }
    text_add(out, "</pre>\n");
    out->failed |= part.failed;
    text_free(&part);
}

static bool add_view(const struct table *table, const struct export *export, struct sink *sink, struct error *err)
{
    struct text *out = &sink->buffer;
    struct text words = {0};
    view_describe(&table->view, table_of_run(table, table->view.scope.run_index)->selection, &words);
    page_wrap("<h2>", text_string(&words), "</h2>\n", out);
    text_truncate(&words, 0);
    for (size_t run_index = 0; table->view.type == &roofline_view && run_index < table_run_count(table); run_index++) {
        if (table->comparison)
            page_wrap("<h3>", table_of_run(table, run_index)->selection->profile->title, "</h3>\n", out);
        page_roofline(table_of_run(table, run_index), &export->format, out);
    }
    if (memory_chart_has_arrows(table))
        add_memory_chart(table, out);
    const size_t count =
        MIN(table->row_count, export->choices.row_limit > 0 && table->view.type->group != GROUP_COUNTERS
                                  ? export->choices.row_limit
                                  : USUAL_ROWS);
    const bool ok = add_tables(table, export, count, sink, err);
    if (count == 0 && !table->comparison)
        table_explain(table, MEDIUM_PAGE, &words);
    if (count == 0 && words.length == 0)
        text_add(&words, "Nothing here is selected.\n");
    if (count < table->row_count)
        text_printf(&words, "%s of %s rows are listed.\n", number_count((int64_t)count).text,
                    number_count((int64_t)table->row_count).text);
    table_summarise(table, &export->format, &words);
    page_paragraphs(&words, out);
    return ok;
}

static void add_breakdown(const struct table *table, const struct export *export, struct text *out)
{
    struct breakdown breakdown = {0};
    bool has_times = true;
    for (size_t run_index = table_has_baseline(table); run_index < table_run_count(table); run_index++) {
        const struct selection *selection = table_of_run(table, run_index)->selection;
        has_times &= selection->profile->has_durations;
        out->failed |=
            !breakdown_add(&breakdown, selection->profile->title, selection,
                           export->view.shows_idle ? selection_idle(selection, export->view.wall_ns) : NO_VALUE);
    }
    breakdown_sort(&breakdown);
    if (has_times && breakdown.row_count > 0 && !out->failed)
        page_breakdown(&breakdown, &export->format, false, out);
    breakdown_free(&breakdown);
}

static void add_warnings(const struct table *table, struct sink *sink)
{
    struct text *out = &sink->buffer;
    struct text warnings = {0};
    /* A page gets shared, so it is worth reading the launch calls to warn of lost work. */
    for (size_t run_index = 0; run_index < table_run_count(table); run_index++) {
        const struct launch_contexts *contexts = NULL;
        struct error problem;
        if (!profile_launch_contexts(table_of_run(table, run_index)->selection->profile, sink->progress, &contexts,
                                     &problem))
            text_printf(&warnings, "it is unknown whether launches lost their work: %s\n", problem.message);
    }
    export_list_warnings(table, &warnings);
    out->failed |= warnings.failed;
    for (char *rest = warnings.data, *line = NULL; (line = string_next_line(&rest));)
        page_wrap("<p><strong>Warning:</strong> ", line, "</p>\n", out);
    text_free(&warnings);
}

bool write_html(const struct table *table, const struct export *export, struct sink *sink, struct error *err)
{
    static const struct view_type *const extras[] = {&metrics_view, &traffic_view, &roofline_view};
    const struct selection *first = table->selection;
    struct text headline = {0};
    page_open(table->comparison && !table_has_baseline(table) ? "Runs compared" : first->profile->title, &sink->buffer);
    write_text_headline(table, &export->format, &headline);
    page_paragraphs(&headline, &sink->buffer);
    add_warnings(table, sink);
    bool ok = write_html_findings(table, export, sink, err);
    add_breakdown(table, export, &sink->buffer);
    ok = ok && add_view(table, export, sink, err);

    struct export of_blocks = *export;
    of_blocks.view.counters.blocks = export->view.type == &metrics_view || *export->view.counters.metric_ids
                                         ? export->view.counters.blocks
                                         : ALL_BLOCKS;
    for (size_t i = 0; ok && i < COUNT_OF(extras); i++) {
        struct table *extra = NULL;
        if (extras[i] == table->view.type)
            continue;
        ok = export_table(first, &of_blocks, extras[i], sink->progress, &extra, err);
        if (ok && (extras[i] == &traffic_view ? memory_chart_has_arrows(extra) : extra->row_count > 0))
            ok = add_view(extra, export, sink, err);
        table_free(extra);
    }
    page_close(&sink->buffer);
    return ok;
}
