/* Writes a view. The explorer and `analyze` both come here, which is why their files are the same. */
#pragma once

#include "query/filter.h"
#include "table/comparison.h"
#include "views/views.h"

enum output_format { OUTPUT_TEXT, OUTPUT_CSV, OUTPUT_JSON, OUTPUT_DATABASE, OUTPUT_HTML, OUTPUT_FORMAT_COUNT };

struct export
{
    const char *path; /* "-" for standard output */
    enum output_format output_format;
    struct view view;
    struct format format;
    const struct filter *filter; /* the one that the runs have in common */

    const struct selected_run *selected; /* all the runs of a comparison, including the first; else NULL */
    size_t run_count;
    struct export_choices {
        const char *columns; /* only these, by id or by number; separated by commas. May be NULL, as may the next. */
        const char *more_columns; /* those that are left out unless asked for */
        size_t row_limit;         /* of the views that can be long; 0 for none */
        size_t sample_limit;      /* of the PC samples; 0 for none */
        const char *sample_order; /* the column that sorts PC samples beside another view; may be NULL */
        view_set other_views;     /* further views that text output includes */
        bool limits_other_views;  /* cut those to ten rows, unless `row_limit` is set */
        bool ends_with_findings;  /* text does, where they cost little */
        double reported_change;   /* in percent: rows of a comparison that changed by more get a note; 0 for none */
    } choices;
};

/* Start from {0}. */
struct export_outcome {
    size_t row_count;
    struct text notes; /* lines for the user on why something is empty; the caller frees it */
};

/* An error names the path. */
bool export_write(const struct selection *selection, const struct export *asked, struct progress *progress,
                  struct export_outcome *outcome, struct error *err);

/* Whether `list` names only columns of the layout. */
bool export_check_columns(const struct view_type *type, const struct view_layout *layout, const char *list,
                          struct error *err);

/* "txt", "csv", "json", "db" or "html": also the suffix. */
const char *output_format_name(enum output_format format);
bool output_format_parse(const char *name, enum output_format *format);

/* By the suffix of `path`; `otherwise` if that is none of ours. */
enum output_format output_format_of_path(const char *path, enum output_format otherwise);

/* A new string: `name` with the format's suffix, unless it has it or is no file to be made ("-", a device, a pipe). */
char *export_path(const char *name, enum output_format format);
