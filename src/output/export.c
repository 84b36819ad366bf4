#include "output/export.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "output/writers.h"

static const struct {
    const char *name;
    bool (*write)(const struct table *table, const struct export *export, struct sink *sink, struct error *err);
} formats[OUTPUT_FORMAT_COUNT] = {
    [OUTPUT_TEXT] = {"txt", write_text},
    [OUTPUT_CSV] = {"csv", write_csv},
    [OUTPUT_JSON] = {"json", write_json},
};

/* Only for blocks that were asked for by name: few profiles have them all. */
static void explain_empty_blocks(const struct table *table, struct text *notes)
{
    const unsigned blocks = view_blocks(&table->view);
    for (enum metric_block block = 0; blocks != ALL_BLOCKS && block < BLOCK_COUNT; block++) {
        struct text why = {0};
        if (blocks >> block & 1 && !table_explain_missing(table, block, &why) && why.length > 0 &&
            table->roofline.count == 0)
            text_printf(notes, "the %s block %s\n", block_name(block), text_string(&why));
        text_free(&why);
    }
}

bool export_write(const struct selection *selection, const struct export *export, struct progress *progress,
                  struct export_outcome *outcome, struct error *err)
{
    struct table *table = NULL;
    struct sink sink;
    struct view view = export->view;
    view.metric_time_unit = export->format.unit;
    progress_begin(progress, "Sorting", 0);
    bool ok = table_new(selection, &view, progress, &table, err) && sink_open(export->path, progress, &sink, err);
    if (ok) {
        progress_begin(progress, "Writing", table->row_count);
        ok = sink_close(&sink, formats[export->output_format].write(table, export, &sink, err), err);
        outcome->row_count = table->row_count;
        if (export->output_format != OUTPUT_TEXT) /* which says so itself */
            explain_empty_blocks(table, &outcome->notes);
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
    const bool is_stream = strcmp(name, "-") == 0 || strcmp(name, "/dev/stdout") == 0 ||
                           (stat(name, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
    if (is_stream || output_format_of_path(name, OUTPUT_FORMAT_COUNT) == format)
        return strdup(name);
    return string_printf("%s.%s", name, formats[format].name);
}
