/* One function for each output format. */
#pragma once

#include "output/export.h"
#include "output/sink.h"

bool write_csv(const struct table *table, const struct export *export, struct sink *sink, struct error *err);
bool write_json(const struct table *table, const struct export *export, struct sink *sink, struct error *err);
bool write_html(const struct table *table, const struct export *export, struct sink *sink, struct error *err);
/* Only the table: text can have several under one headline. */
bool write_text(const struct table *table, const struct export *export, struct sink *sink, struct error *err);
void write_text_headline(const struct table *table, const struct format *format, struct text *out);
/* Every view, as a table each. */
bool write_database(const struct table *table, const struct export *export, struct sink *sink, struct error *err);

struct chosen_columns {
    size_t list[MAX_COLUMNS];
    size_t count;
};

/* Chooses the columns that the user named, in place of or in addition to the format's default ones. */
void choose_export_columns(const struct table *table, const struct export *export, struct chosen_columns *out);
/* Which of COLUMN_EXTRAS the export will show for that view. */
unsigned export_extras(const struct export *export, const struct view_type *type, const struct profile *profile);
/* Builds the table of any view in the form that files use. */
bool export_table(const struct selection *selection, const struct export *export, const struct view_type *type,
                  const struct progress *progress, struct table **out, struct error *err);

/* Appends a field, quoted if necessary, and escaped so that a spreadsheet does not run it as a formula. */
void csv_add_field(struct text *out, const char *text);
/* Appends a line for each warning about the runs of the table, and about the table itself. */
void export_list_warnings(const struct table *table, struct text *out);
enum medium export_medium(const struct export *export);

/* Prints each of `lines` after `before_each`, and empties them. */
void write_text_lines(struct text *lines, const char *before_each, const struct format *format, struct text *out);
/* The top findings of the selection that `own` is a table of. */
bool write_text_findings(const struct table *own, const struct export *export, struct sink *sink, struct error *err);
bool write_html_findings(const struct table *own, const struct export *export, struct sink *sink, struct error *err);
