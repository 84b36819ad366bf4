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

/* The columns that the user named, with or without those that the medium has anyway. */
void choose_export_columns(const struct table *table, const struct export *export, struct chosen_columns *out);
/* Of COLUMN_EXTRAS, those that the export will show of that view. */
unsigned export_extras(const struct export *export, const struct view_type *type, const struct profile *profile);
/* The table of another view, or of the export's own, as files have it. */
bool export_table(const struct selection *selection, const struct export *export, const struct view_type *type,
                  const struct progress *progress, struct table **out, struct error *err);

/* Quoted where it has to be, and never a formula. */
void csv_add_field(struct text *out, const char *text);
/* Appends a line for each warning about the runs of the table, and about the table itself. */
void export_list_warnings(const struct table *table, struct text *out);
enum medium export_medium(const struct export *export);
