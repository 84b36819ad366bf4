#include "output/export.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/list.h"
#include "base/text.h"
#include "output/writers.h"
#include "table/summary.h"

enum { USUAL_LIMIT = 10, CHANNELS_BLOCK = 18 };

static const struct {
    const char *name;
    bool (*write)(const struct table *table, const struct export *export, struct sink *sink, struct error *err);
} formats[OUTPUT_FORMAT_COUNT] = {
    [OUTPUT_TEXT] = {"txt", write_text},  [OUTPUT_CSV] = {"csv", write_csv},
    [OUTPUT_JSON] = {"json", write_json}, [OUTPUT_DATABASE] = {"db", write_database},
    [OUTPUT_HTML] = {"html", write_html},
};

static void note_changes(const struct table *table, const struct export *export, struct text *notes)
{
    const struct view_layout *layout = table->layout;
    for (size_t position = 0; position < table->row_count; position++) {
        const struct table_row row = table_row(table, position);
        for (size_t column = 0; column < layout->column_count; column++) {
            if (!(layout->columns[column].traits & COLUMN_CHANGE_PCT))
                continue;
            const struct cell cell = table_cell(table, &row, column);
            const double change =
                cell.kind == CELL_RATIO ? 100 * (double)cell.integer / (double)cell.divisor : cell.real;
            if (fabs(change) > export->choices.reported_change)
                text_printf(notes, "--report-diff: %s changed by %+.1f%% in run %s\n",
                            cell_shown_text(table_cell(table, &row, table->name_column), &export->format), change,
                            strchr(layout->columns[column].id, '#') + 1);
        }
    }
}

static void add_notes(const struct table *table, const struct export *export, struct text *notes)
{
    table_explain(table_of_run(table, table_has_baseline(table)), MEDIUM_CONSOLE, notes);
    if (export->choices.reported_change > 0)
        note_changes(table, export, notes);
    for (size_t run_index = 0; run_index < table_run_count(table); run_index++)
        table_warn(table_of_run(table, run_index), notes);
    /* Text output includes this explanation itself. */
    if (export->output_format != OUTPUT_TEXT)
        table_explain(table_of_run(table, table_has_baseline(table)), MEDIUM_FILE, notes);
}

void export_list_warnings(const struct table *table, struct text *out)
{
    for (size_t run_index = table_has_baseline(table); run_index < table_run_count(table); run_index++) {
        const struct profile *profile = table_of_run(table, run_index)->selection->profile;
        for (const struct note *note = profile->notes.list; note < profile->notes.list + profile->notes.count; note++) {
            if (note->kind >= NOTE_WARNING)
                text_printf(out, "%s: %s\n", profile->title, note->text);
        }
        table_warn(table_of_run(table, run_index), out);
    }
}

enum medium export_medium(const struct export *export)
{
    return export->output_format == OUTPUT_TEXT   ? MEDIUM_TEXT
           : export->output_format == OUTPUT_HTML ? MEDIUM_PAGE
                                                  : MEDIUM_FILE;
}

bool export_table(const struct selection *selection, const struct export *export, const struct view_type *type,
                  const struct progress *progress, struct table **out, struct error *err)
{
    const bool has_all = export_medium(export) == MEDIUM_FILE;
    const struct selected_run only = {selection, export->view.counters.metrics, NULL};
    const size_t run_count = export->selected ? export->run_count : 1;
    struct view view = export->view;
    view.extras = export_extras(export, type, selection->profile);
    /* A list that is cut must keep its hottest rows. */
    const bool is_cut = type->traits & VIEW_HAS_HOT_ROWS && export->choices.row_limit > 0;
    view.form = view.form == FORM_AS_FITS && (has_all || is_cut) ? FORM_FLAT : view.form;
    view.row_limit = export->choices.row_limit > 0 || has_all ? export->choices.row_limit : USUAL_LIMIT;
    view.is_unfolded = true;
    view.has_gains = false;
    view.is_early = type->traits & VIEW_DRAWS_FOR_TREE && view.form != FORM_TREE;
    view.counters.is_passed_on = export->output_format != OUTPUT_TEXT || strcmp(export->path, "-") != 0;
    view.counters.time_unit = export->format.unit;
    view.counters.keeps_empty = has_all;
    if (type != view.type) {
        view_retype(&view, type);
        view.sort_column = compared_default_sort(type, selection->profile, view_side_count(&view, run_count));
        view.reversed = false;
        if (type == &samples_view && export->choices.sample_order)
            layout_find_column(&type->layout, export->choices.sample_order, &view.sort_column);
    }
    return table_compare(export->selected ? export->selected : &only, run_count, &view, progress, out, err);
}

/* Cuts the table to its limit, and returns how many rows it had. */
static size_t limit_rows(struct table *table, const struct export *export)
{
    const size_t count = table->row_count;
    size_t limit = export->choices.row_limit;
    if (limit == 0 && table->view.type != export->view.type && export->choices.limits_other_views)
        limit = USUAL_LIMIT;
    if (limit > 0 && table->view.type->traits & VIEW_HAS_MANY_ROWS)
        table->row_count = MIN(count, limit);
    if (export->choices.sample_limit > 0 && table->view.type == &samples_view)
        table->row_count = MIN(count, export->choices.sample_limit);
    return count;
}

/* The order of rocprof-compute's report, in which the metrics start at block 2. */
static double place_in_report(enum view_kind kind)
{
    if (kind == VIEW_CHANNELS)
        return CHANNELS_BLOCK;
    return view_types[kind]->amd_ids ? strtod(view_types[kind]->amd_ids, NULL) : 2;
}

/* Removes and returns the view that comes first in the report. */
static const struct view_type *take_first(view_set *views)
{
    enum view_kind first = (enum view_kind)__builtin_ctzll(*views);
    for (enum view_kind kind = first; kind < VIEW_KIND_COUNT; kind++)
        first = *views & VIEW_BIT(kind) && place_in_report(kind) < place_in_report(first) ? kind : first;
    *views &= ~VIEW_BIT(first);
    return view_types[first];
}

/* Text has a chart in place of the metrics' rows for each channel. */
static view_set views_in_text(const struct table *own, const struct export *export)
{
    const view_set views = export->choices.other_views | VIEW_BIT(view_kind_of(own->view.type));
    const struct counter_choices *choices = &own->view.counters;
    bool has_channels = choices->blocks == ALL_BLOCKS;
    for (struct list_item id = {.text = choices->metric_ids}; list_next(&id, ",");)
        has_channels |= strtod(id.text, NULL) == CHANNELS_BLOCK;
    return views & VIEW_BIT(VIEW_METRICS) && has_channels && !choices->metrics->config_dir &&
                   !channels_view.lacks(own->selection->profile)
               ? views | VIEW_BIT(VIEW_CHANNELS)
               : views;
}

static bool write_text_views(struct table *own, const struct export *export, struct sink *sink, struct text *notes,
                             struct error *err)
{
    write_text_headline(own, &export->format, &sink->buffer);
    bool ok = true;
    for (view_set views = views_in_text(own, export); ok && views;) {
        const struct view_type *type = take_first(&views);
        struct table *table = type == own->view.type ? own : NULL;
        ok = table || export_table(own->selection, export, type, sink->progress, &table, err);
        if (ok && table != own)
            table_explain(table_of_run(table, table_has_baseline(table)), MEDIUM_CONSOLE, notes);
        const size_t count = ok ? limit_rows(table, export) : 0;
        if (count > 0 || type != &channels_view || table == own)
            ok = ok && write_text(table, export, sink, err);
        if (ok && count > table->row_count)
            text_printf(&sink->buffer, "and %s more; %s sets how many are listed\n",
                        number_count((int64_t)(count - table->row_count)).text,
                        type == &samples_view ? "--pc-sampling-rows" : "--max-stat-num");
        if (table != own)
            table_free(table);
    }
    return ok && (!export->choices.ends_with_findings || write_text_findings(own, export, sink, err));
}

bool export_write(const struct selection *selection, const struct export *asked, struct progress *progress,
                  struct export_outcome *outcome, struct error *err)
{
    struct export own = *asked;
    const struct export *export = &own;
    own.view.reading = progress;
    struct table *table = NULL;
    struct sink sink;
    progress_begin(progress, "Sorting", 0);
    bool ok = export_table(selection, export, export->view.type, progress, &table, err) &&
              sink_open(export->path, progress, &sink, err);
    if (ok) {
        if (export_medium(export) == MEDIUM_FILE)
            limit_rows(table, export);
        progress_begin(progress, "Writing", table->row_count);
        const bool is_whole = export->output_format == OUTPUT_TEXT
                                  ? write_text_views(table, export, &sink, &outcome->notes, err)
                                  : formats[export->output_format].write(table, export, &sink, err);
        ok = sink_close(&sink, is_whole, err);
        outcome->row_count = table->row_count;
        add_notes(table, export, &outcome->notes);
    }
    if (!ok)
        error_prefix(err, "%s: ", strcmp(export->path, "-") == 0 ? "standard output" : export->path);
    table_free(table);
    return ok;
}

const char *output_format_name(enum output_format format)
{
    return formats[format].name;
}

bool output_format_parse(const char *name, enum output_format *format)
{
    for (enum output_format candidate = 0; candidate < OUTPUT_FORMAT_COUNT; candidate++) {
        if (strcasecmp(name, formats[candidate].name) == 0) {
            *format = candidate;
            return true;
        }
    }
    return false;
}

enum output_format output_format_of_path(const char *path, enum output_format otherwise)
{
    const char *dot = strrchr(path, '.');
    enum output_format format = otherwise;
    return dot && output_format_parse(dot + 1, &format) ? format : otherwise;
}

char *export_path(const char *name, enum output_format format)
{
    struct stat status;
    const bool is_stream = sink_is_standard_output(name) ||
                           (stat(name, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
    if (is_stream || output_format_of_path(name, OUTPUT_FORMAT_COUNT) == format)
        return string_copy(name);
    return string_printf("%s.%s", name, formats[format].name);
}
