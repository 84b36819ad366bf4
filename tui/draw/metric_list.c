/* The metrics of a block, with a bar each. In a comparison the bar is the last run's, and its tick the first's. */
#include <stdio.h>
#include <string.h>

#include "draw/facts.h"
#include "draw/parts.h"

enum { GAP = 2, LONGEST_GAUGE = 40, SHORTEST_GAUGE = 8, PERCENT_WIDTH = 6, COMPARED_NAME = 22, WIDEST_TITLE = 28 };

/* Widths of the columns; 0 for one that is left out. Each run has a value, and each but the first a change. */
struct metric_grid {
    int id, name, values[MAX_RUNS], change, gauge, percent, range, count, title;
};

/* One row's readings. */
struct metric_row {
    const struct metric *metric;
    const struct reading *readings[MAX_RUNS]; /* NULL where a run lacks it */
    const struct table *table;                /* of the last run that has it */
    const struct reading *reading;            /* likewise */
};

static struct metric_row row_at(const struct table *table, size_t position)
{
    const struct table_row row = table_row(table, position);
    struct metric_row out = {.table = table_of_run(table, row.run_index)};
    out.reading = reading_of(out.table, &row);
    for (size_t run_index = 0; run_index < table_run_count(table); run_index++) {
        struct table_row own;
        if (!table_row_of_run(table, &row, run_index, &own))
            continue;
        out.table = table_of_run(table, run_index);
        out.reading = out.readings[run_index] = reading_of(out.table, &own);
    }
    out.metric = &out.table->view.counters.metrics->list[out.reading->source];
    return out;
}

static const char *id_of(const struct metric *metric)
{
    return metric->id && !metric->is_plain_counter ? metric->id : "";
}

static struct number_text spell_count(const struct metric_row *row)
{
    struct number_text text = number_count(row->reading->calls);
    const size_t length = strlen(text.text);
    snprintf(text.text + length, sizeof text.text - length, "/%s",
             number_count(table_readings(row->table)->calls).text);
    return text;
}

static struct number_text spell_share(const struct reading *reading, const struct format *format)
{
    return reading->peak != 100 && isfinite(reading->value / reading->peak)
               ? format_measure(round(100 * reading->value / reading->peak), "%", format)
               : (struct number_text){""};
}

/* The flows of the memory chart are in no table. */
static const char *table_name(const struct metric *metric)
{
    return metric->table ? metric->table->name : "Traffic";
}

/* Of several runs, only the last has room for a unit that is words. */
static struct number_text spell_value(const struct frame *frame, const struct table *table,
                                      const struct metric_row *row, size_t run_index)
{
    const struct reading *reading = row->readings[run_index];
    const struct table *own = table_of_run(table, run_index);
    if (!reading)
        return (struct number_text){"-"};
    const bool is_brief = table->comparison && strcmp(row->metric->unit, "%") != 0 &&
                          (reading != row->reading || frame->canvas->width < 100);
    return spell_reading(own, reading, is_brief, &frame->app->format);
}

static struct number_text run_title(const struct table *table, size_t run_index)
{
    struct number_text title;
    if (table_has_baseline(table))
        snprintf(title.text, sizeof title.text, "%s", run_index == 0 ? "Baseline" : "Value");
    else
        snprintf(title.text, sizeof title.text, "Run %zu", run_index + 1);
    return title;
}

static struct metric_grid measure(const struct frame *frame, const struct table *table)
{
    struct metric_grid grid = {.change = table->comparison ? (int)strlen("Change") : 0};
    for (size_t position = 0; position < table->row_count; position++) {
        const struct metric_row row = row_at(table, position);
        grid.id = MAX(grid.id, (int)strlen(id_of(row.metric)));
        grid.name = MAX(grid.name, canvas_text_width(frame->canvas, row.metric->name));
        for (size_t i = 0; i < table_run_count(table); i++) {
            if (!(table->comparison && row.reading->text))
                grid.values[i] =
                    MAX(grid.values[i], canvas_text_width(frame->canvas, spell_value(frame, table, &row, i).text));
            grid.values[i] = MAX(grid.values[i], table->comparison ? (int)strlen(run_title(table, i).text) : 0);
            grid.change = MAX(grid.change,
                              (int)strlen(spell_change(table_of_run(table, i), row.readings[0], row.readings[i]).text));
        }
        if (table->comparison) {
            grid.title = MAX(grid.title, canvas_text_width(frame->canvas, table_name(row.metric)));
            continue;
        }
        grid.percent = MAX(grid.percent, 1 + (int)strlen(spell_share(row.reading, &frame->app->format).text));
        grid.range =
            MAX(grid.range,
                isnan(row.reading->value) ? 0 : (int)strlen(spell_range(table, row.reading, &frame->app->format).text));
        grid.count = MAX(grid.count, table_readings(table)->calls > 1 ? (int)strlen(spell_count(&row).text) : 0);
    }
    grid.title = table->view.sort_column == OWN_ORDER ? 0 : MIN(grid.title, WIDEST_TITLE);
    return grid;
}

/* Keeps a column only if `least` columns are left beside it. */
static void keep_if_room(int *width, int *room, int least)
{
    *width = *room >= least + GAP + *width ? *width : 0;
    *room -= *width > 0 ? *width + GAP : 0;
}

static struct metric_grid fit(const struct frame *frame, const struct table *table, int room)
{
    struct metric_grid grid = measure(frame, table);
    for (size_t i = 0; i < table_run_count(table); i++)
        room -= grid.values[i] + GAP + (i > 0 ? grid.change + GAP : 0);
    /* Rows that are sorted by their change have no headings, so the id must tell like names apart. */
    const int least_name = table->comparison ? MIN(grid.name, COMPARED_NAME) : grid.name;
    grid.percent = table->comparison ? 0 : MAX(grid.percent, PERCENT_WIDTH);
    const int least_gauge = grid.percent + SHORTEST_GAUGE;
    keep_if_room(&grid.id, &room, least_name + (table->comparison ? 0 : GAP + least_gauge));
    grid.name = MAX(MIN(grid.name, MAX(room - GAP - least_gauge, MIN(least_name, room))), 0);
    room -= grid.name + GAP;
    /* The range and count of the metric under the cursor are below the list too, so here they may go. */
    keep_if_room(&grid.range, &room, least_gauge);
    keep_if_room(&grid.count, &room, least_gauge);
    keep_if_room(&grid.title, &room, 2 * least_gauge);
    grid.gauge = MAX(MIN(room, LONGEST_GAUGE + grid.percent), 0);
    return grid;
}

/* Words are wider than numbers, so they run on across the columns, and are said once where they stay the same. */
static void draw_words(const struct frame *frame, struct pen line, const struct metric_row *row, size_t last)
{
    const char *before = NULL;
    for (size_t i = 0; i <= last; i++) {
        const char *words = row->readings[i] && row->readings[i]->text ? row->readings[i]->text : "-";
        if (before && strcmp(before, words) == 0 && last == 1)
            pen_write(&line, ", in both", PLAIN);
        else if (before)
            pen_write(&line, ", then ", PLAIN);
        if (!before || strcmp(before, words) != 0 || last > 1)
            pen_write(&line, words, frame->styles[ROLE_STRONG]);
        before = words;
    }
}

static void draw_row(const struct frame *frame, struct pen line, const struct metric_grid *grid,
                     const struct table *table, const struct metric_row *row, bool is_lit)
{
    const struct format *format = &frame->app->format;
    const struct style faint = is_lit ? PLAIN : frame->styles[ROLE_FAINT];
    const struct reading *reading = row->reading;
    const size_t last = table_run_count(table) - 1;
    struct pen field = pen_take(&line, grid->id, GAP);
    pen_write(&field, id_of(row->metric), faint);
    field = pen_take(&line, grid->name, GAP);
    pen_write(&field, row->metric->name, PLAIN);
    if (last > 0 && reading->text) {
        draw_words(frame, line, row, last);
        return;
    }
    for (size_t i = 0; i <= last; i++) {
        field = pen_take(&line, grid->values[i], GAP);
        pen_write_right(&field, spell_value(frame, table, row, i).text, i == last ? frame->styles[ROLE_STRONG] : PLAIN);
        field = pen_take(&line, i > 0 ? grid->change : 0, GAP);
        pen_write_right(&field, spell_change(table_of_run(table, i), row->readings[0], row->readings[i]).text, PLAIN);
    }
    field = pen_take(&line, grid->gauge, GAP);
    const int gauge_end = field.end - grid->percent;
    if (grid->percent > 0 && pen_room(&field) >= grid->percent)
        pen_write_right(&field, spell_share(reading, format).text, faint);
    field.end = gauge_end;
    if (row->readings[last])
        draw_gauge(frame, field, reading, last > 0 ? row->readings[0] : NULL, scope_style(frame, table->view.scope));
    field = pen_take(&line, grid->range, GAP);
    pen_write_right(&field, isnan(reading->value) ? "" : spell_range(row->table, reading, format).text, faint);
    field = pen_take(&line, grid->count, GAP);
    pen_write_right(&field, spell_count(row).text, faint);
    field = pen_take(&line, grid->title, GAP);
    pen_write(&field, table_name(row->metric), faint);
}

static void draw_headings(const struct frame *frame, struct pen line, const struct metric_grid *grid,
                          const struct table *table)
{
    const struct style faint = frame->styles[ROLE_FAINT];
    struct pen field = pen_take(&line, grid->name + (grid->id > 0 ? grid->id + GAP : 0), GAP);
    if (table->view.type == &metrics_view)
        pen_write(&field, table->view.sort_column == OWN_ORDER ? "By table (s: by change)" : "By change (s: by table)",
                  faint);
    for (size_t i = 0; i < table_run_count(table); i++) {
        field = pen_take(&line, grid->values[i], GAP);
        pen_write_right(&field, run_title(table, i).text, faint);
        field = pen_take(&line, i > 0 ? grid->change : 0, GAP);
        pen_write_right(&field, "Change", faint);
    }
}

static bool opens_table(const struct table *table, size_t position)
{
    return table->view.sort_column == OWN_ORDER &&
           (position == 0 ||
            strcmp(table_name(row_at(table, position).metric), table_name(row_at(table, position - 1).metric)) != 0);
}

/* The pane's `top` counts lines here, since each table has a heading. */
static void draw_rows(const struct frame *frame, struct rect area, struct pane *pane, const struct metric_grid *grid)
{
    const struct table *table = pane->table;
    size_t cursor_line = 0;
    for (size_t position = 0; position <= pane->cursor; position++)
        cursor_line += (size_t)opens_table(table, position) + (position < pane->cursor);
    pane->page_rows = (size_t)MAX(area.height, 1);
    pane->top = MIN(pane->top, cursor_line - opens_table(table, pane->cursor));
    pane->top = MAX(pane->top + pane->page_rows, cursor_line + 1) - pane->page_rows;

    int line = -(int)pane->top;
    for (size_t position = 0; position < table->row_count && line < area.height; position++, line++) {
        const struct metric_row row = row_at(table, position);
        if (opens_table(table, position)) {
            struct pen pen = pen_in(frame->canvas, area, line++);
            pen_write(&pen, table_name(row.metric), frame->styles[ROLE_HEADING]);
        }
        if (line < 0 || line >= area.height)
            continue;
        const struct rect place = {area.x, area.y + line, area.width, 1};
        struct pen pen = pen_in(frame->canvas, area, line);
        if (position == pane->cursor) {
            canvas_tint(frame->canvas, place, frame->styles[ROLE_CURSOR]);
            canvas_symbol(frame->canvas, pen.x, pen.y, SYMBOL_POINTER, PLAIN);
        }
        pen.x++;
        add_hotspot(frame, (struct hotspot){place, HOTSPOT_ROW, view_kind_of(table->view.type), (uint32_t)position});
        draw_row(frame, pen, grid, table, &row, position == pane->cursor);
    }
}

static void explain_row(const struct frame *frame, struct rect area, const struct metric_row *row, bool names_table)
{
    const struct metric *metric = row->metric;
    const struct reading *reading = row->reading;
    const struct format *format = &frame->app->format;
    struct text facts = {0};
    if (names_table)
        text_printf(&facts, "%s: %s%s%s, ", table_name(metric), metric->name, *metric->unit ? " in " : "",
                    metric->unit);
    text_printf(&facts, "%s launches", spell_count(row).text);
    if (reading->lowest < reading->highest)
        text_printf(&facts, ", %s", spell_range(row->table, reading, format).text);
    if (isfinite(reading->peak) && reading->peak != 100)
        text_printf(&facts, ", of %s", format_measure(reading->peak, metric->unit, format).text);
    if (metric->id)
        text_printf(&facts, ", %s", metric->id);
    const char *help = metric->definition->texts[KEY_HELP];
    struct pen pen = pen_in(frame->canvas, area, area.height - 1);
    pen_write(&pen, text_string(&facts), frame->styles[ROLE_FAINT]);
    area.height--;
    draw_wrapped(frame, area, 0, help ? help : "", PLAIN);
    text_free(&facts);
}

void draw_metric_list(const struct frame *frame, struct rect area, struct pane *pane)
{
    const struct table *table = pane->table;
    const struct metric_row current = row_at(table, pane->cursor);
    const struct metric_grid grid = fit(frame, table, area.width - 1);
    explain_row(frame, take_footnote(frame, &area, area.width < 130 ? 3 : 2), &current, table->comparison != NULL);
    if (table->comparison && area.height > 1) {
        draw_headings(frame, pen_in(frame->canvas, (struct rect){area.x + 1, area.y, area.width - 1, 1}, 0), &grid,
                      table);
        area.y++;
        area.height--;
    }
    draw_rows(frame, area, pane, &grid);
}
