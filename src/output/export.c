#include "output/export.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/text.h"
#include "output/writers.h"
#include "table/missing.h"
#include "table/trace_summary.h"

enum { USUAL_LIMIT = 10 };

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
            if (!column_is_share_of_change(&layout->columns[column]))
                continue;
            const struct cell cell = table_cell(table, &row, column);
            const double change =
                cell.kind == CELL_RATIO ? 100 * (double)cell.integer / (double)cell.divisor : cell.real;
            if (fabs(change) > export->choices.reported_change)
                text_printf(notes, "--report-diff: %s changed by %+.1f%% in run %s\n",
                            cell_shown_text(table_cell(table, &row, layout->name_column), &export->format), change,
                            strchr(layout->columns[column].id, '#') + 1);
        }
    }
}

static void add_notes(const struct table *table, const struct export *export, struct text *notes)
{
    const bool is_by_dispatch =
        table->selection->filter.values[FILTER_DISPATCHES] || table->selection->filter.values[FILTER_GPUS];
    if (is_by_dispatch && (table->view.kind == VIEW_SAMPLES || export->choices.other_views >> VIEW_SAMPLES & 1))
        text_add(notes, "PC samples are kept by kernel: these are all those of the selected kernels\n");
    if (table->view.kind == VIEW_METRICS && *table->view.metric_ids && table->row_count == 0 &&
        table->readings.calls > 0 && !table->view.keeps_empty)
        text_add(notes, "-b: none of those metrics has a value here; -g shows which inputs are missing\n");
    size_t clamped = 0;
    for (size_t i = 0; i < table->readings.count; i++)
        clamped += table->readings.list[i].has_clamped;
    if (clamped > 0)
        text_printf(notes, "in %zu metric%s, %s\n", clamped, clamped == 1 ? "" : "s", CLAMPED_NOTE);
    if (export->choices.reported_change > 0)
        note_changes(table, export, notes);
    for (size_t side = 0; side < table_side_count(table); side++)
        trace_warn(table_of_side(table, side), notes);

    /* Text says so itself. Only for blocks that were asked for by name: few profiles have them all. */
    const struct table *first = table_of_side(table, 0);
    if (export->output_format != OUTPUT_TEXT && view_blocks(&first->view) != ALL_BLOCKS && first->roofline.count == 0)
        table_explain_empty_blocks(first, "the", notes);
}

void export_list_warnings(const struct table *table, struct text *out)
{
    for (size_t side = 0; side < table_side_count(table); side++) {
        const struct profile *profile = table_of_side(table, side)->selection->profile;
        for (const struct note *note = profile->notes.list; note < profile->notes.list + profile->notes.count; note++) {
            if (note->kind >= NOTE_WARNING)
                text_printf(out, "%s: %s\n", profile->title, note->text);
        }
        trace_warn(table_of_side(table, side), out);
    }
}

bool export_is_for_reading(const struct export *export)
{
    return export->output_format == OUTPUT_TEXT || export->output_format == OUTPUT_HTML;
}

/* Whether the columns that the user named have this in them. */
static bool mentions(const struct export *export, const char *word)
{
    const struct export_choices *choices = &export->choices;
    return (choices->columns && strcasestr(choices->columns, word)) ||
           (choices->more_columns && strcasestr(choices->more_columns, word));
}

bool export_table(const struct selection *selection, const struct export *export, enum view_kind kind,
                  const struct progress *progress, struct table **out, struct error *err)
{
    const bool has_all = !export_is_for_reading(export);
    const struct side only = {selection, export->view.metrics};
    const size_t side_count = export->sides ? export->side_count : 1;
    struct view view = export->view;
    view.metric_time_unit = export->format.unit;
    view.has_medians = has_all || profile_is_of_amd(selection->profile) || mentions(export, "median");
    view.explains |= mentions(export, "formula") || mentions(export, "inputs");
    view.has_origins = mentions(export, "operator") || mentions(export, "shapes") || mentions(export, "range") ||
                       mentions(export, "step");
    view.range_form = view.range_form == RANGES_AS_FITS && has_all ? RANGES_FLAT : view.range_form;
    view.gap_limit = export->choices.row_limit > 0 || has_all ? export->choices.row_limit : USUAL_LIMIT;
    view.opens_streams = true;
    view.keeps_empty = has_all || view.explains;
    if (kind != view.kind) {
        view.kind = kind;
        view.sort_column = compared_default_sort(kind, selection->profile, side_count);
        view.reversed = false;
        if (kind == VIEW_SAMPLES && export->choices.sample_order)
            layout_find_column(view_layout(kind), export->choices.sample_order, &view.sort_column);
    }
    return table_compare(export->sides ? export->sides : &only, side_count, &view, progress, out, err);
}

/* Cuts the table to its limit, and returns how many rows it had. */
static size_t limit_rows(struct table *table, const struct export *export)
{
    const size_t count = table->row_count;
    size_t limit = export->choices.row_limit;
    if (limit == 0 && table->view.kind != export->view.kind && export->choices.limits_other_views)
        limit = USUAL_LIMIT;
    if (limit > 0 && view_can_be_long(table->view.kind))
        table->row_count = MIN(count, limit);
    return count;
}

/* In the order of rocprof-compute's report. */
static bool write_text_views(struct table *own, const struct export *export, struct sink *sink, struct error *err)
{
    static const enum view_kind order[VIEW_KIND_COUNT] = {
        VIEW_CATEGORIES, VIEW_GPUS,     VIEW_KERNELS,  VIEW_DISPATCHES, VIEW_RANGES,      VIEW_OPERATORS,
        VIEW_STEPS,      VIEW_TIMELINE, VIEW_GAPS,     VIEW_RANKS,      VIEW_COLLECTIVES, VIEW_SYSTEM,
        VIEW_METRICS,    VIEW_COUNTERS, VIEW_ROOFLINE, VIEW_SAMPLES};
    write_text_headline(own, &export->format, &sink->buffer);
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(order); i++) {
        struct table *table = order[i] == own->view.kind ? own : NULL;
        if (!table && !(export->choices.other_views >> order[i] & 1))
            continue;
        ok = table || export_table(own->selection, export, order[i], sink->progress, &table, err);
        const size_t count = ok ? limit_rows(table, export) : 0;
        ok = ok && write_text(table, export, sink, err);
        if (ok && count > table->row_count)
            text_printf(&sink->buffer, "and %s more; --max-stat-num sets how many are listed\n",
                        number_count((int64_t)(count - table->row_count)).text);
        if (table != own)
            table_free(table);
    }
    return ok;
}

bool export_write(const struct selection *selection, const struct export *export, struct progress *progress,
                  struct export_outcome *outcome, struct error *err)
{
    struct table *table = NULL;
    struct sink sink;
    progress_begin(progress, "Sorting", 0);
    bool ok = export_table(selection, export, export->view.kind, progress, &table, err) &&
              sink_open(export->path, progress, &sink, err);
    if (ok) {

        if (!export_is_for_reading(export))
            limit_rows(table, export);
        progress_begin(progress, "Writing", table->row_count);
        const bool is_whole = export->output_format == OUTPUT_TEXT
                                  ? write_text_views(table, export, &sink, err)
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
