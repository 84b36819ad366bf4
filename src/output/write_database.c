/* A SQLite file of SQL views, named and headed like the CSV files. Each reads a table of its own, whose texts are ids
 * in the table `stored_texts`. */
#include <errno.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/temporary.h"
#include "output/writers.h"
#include "table/spellings.h"

struct writer {
    sqlite3 *connection;
    const struct export *export;
    struct progress *progress;
    struct spellings *texts; /* those in `stored_texts` */
    sqlite3_stmt *insert_text;
    sqlite3_stmt *insert_by_kernel; /* kept from one kernel to the next */
};

static bool check(const struct writer *writer, int status, struct error *err)
{
    if (status == SQLITE_OK || status == SQLITE_DONE)
        return true;
    /* Of a quota or a size limit, SQLite says only "disk I/O error". */
    int cause = 0;
    if (status == SQLITE_IOERR && writer->connection)
        sqlite3_file_control(writer->connection, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
    return error_set(err, "cannot write it: %s", cause ? strerror(cause) : sqlite3_errstr(status));
}

static bool execute(const struct writer *writer, const char *sql, struct error *err)
{
    return check(writer, sqlite3_exec(writer->connection, sql, NULL, NULL, NULL), err);
}

static bool is_whole(const struct writer *writer, enum quantity quantity)
{
    return quantity == QUANTITY_ID || quantity == QUANTITY_COUNT ||
           (quantity_is_time(quantity) && time_unit_scale(writer->export->format.unit) == 0);
}

/* The table of categories is small, and is how gpuscope knows a file as its own export, which it may overwrite. */
static bool is_behind_view(const struct table *table)
{
    return table->view.type != &categories_view;
}

static const char *type_of(const struct writer *writer, const struct table *table, const struct column *column)
{
    const bool is_average = column->traits & COLUMN_AVERAGE;
    if (column->quantity == QUANTITY_TEXT)
        return is_behind_view(table) ? "INTEGER" : "TEXT";
    return is_whole(writer, column->quantity) && !is_average ? "INTEGER" : "REAL";
}

/* With `by_kernel`, the first column is the kernel's id. */
static bool prepare_table(const struct writer *writer, const struct table *table, const struct chosen_columns *chosen,
                          bool by_kernel, sqlite3_stmt **insert, struct error *err)
{
    const char *prefix = by_kernel ? "kernel_" : "";
    const char *stored = is_behind_view(table) ? "stored_" : "";
    const char *name = table->view.type->name;
    struct text create = {0};
    struct text view = {0};
    struct text values = {0};
    text_printf(&create, "CREATE TABLE %s%s%s (%s", stored, prefix, name, by_kernel ? "kernel_id INTEGER, " : "");
    text_printf(&view, "CREATE VIEW %s%s AS SELECT %s", prefix, name, by_kernel ? "kernel_id, " : "");
    text_printf(&values, "INSERT INTO %s%s%s VALUES (%s", stored, prefix, name, by_kernel ? "?, " : "");
    for (size_t i = 0; i < chosen->count; i++) {
        const struct column *column = &table->layout->columns[chosen->list[i]];
        const struct column_id id = column_id(column, writer->export->format.unit);
        const bool is_last = i + 1 == chosen->count;
        text_printf(&create, "\"%s\" %s%s", id.text, type_of(writer, table, column), is_last ? ")" : ", ");
        /* Not a join, since SQLite allows only 64 of those. */
        if (column->quantity == QUANTITY_TEXT)
            text_printf(&view, "(SELECT t.text FROM stored_texts t WHERE t.id = s.\"%s\") AS ", id.text);
        text_printf(&view, "\"%s\"%s", id.text, is_last ? "" : ", ");
        text_add(&values, is_last ? "?)" : "?, ");
    }
    text_printf(&view, " FROM stored_%s%s s ORDER BY s.rowid", prefix, name);
    const bool ok = (!(create.failed || view.failed || values.failed) || error_no_memory(err)) &&
                    execute(writer, create.data, err) && (!is_behind_view(table) || execute(writer, view.data, err)) &&
                    check(writer, sqlite3_prepare_v2(writer->connection, values.data, -1, insert, NULL), err);
    text_free(&create);
    text_free(&view);
    text_free(&values);
    return ok;
}

static void bind_cell(const struct writer *writer, sqlite3_stmt *insert, int place, struct cell cell,
                      enum quantity quantity)
{
    double real = 0;
    if (cell.kind == CELL_TEXT)
        sqlite3_bind_text(insert, place, cell.text, -1, SQLITE_STATIC);
    else if (cell.kind == CELL_INTEGER && is_whole(writer, quantity))
        sqlite3_bind_int64(insert, place, cell.integer);
    else if (cell.kind == CELL_REAL && quantity == QUANTITY_REAL && writer->export->format.decimals == ALL_DECIMALS)
        sqlite3_bind_double(insert, place, cell.real); /* which is what its digits would be read back as */
    else if (cell.kind != CELL_ABSENT &&
             number_parse_real(cell_exact(cell, quantity, &writer->export->format).text, &real))
        sqlite3_bind_double(insert, place, real);
    else
        sqlite3_bind_null(insert, place);
}

/* Binds the id of the cell's text, and stores that text if it is new. */
static bool bind_text_id(const struct writer *writer, sqlite3_stmt *insert, int place, struct cell cell,
                         struct error *err)
{
    const uint32_t known = writer->texts->texts.count;
    uint32_t id = 0;
    /* A number goes by its digits and their NUL, which no text has, since SQLite spells it its own way. */
    if (cell.kind != CELL_TEXT) {
        const struct number_text digits = cell_exact(cell, QUANTITY_TEXT, &writer->export->format);
        if (!interner_add(&writer->texts->texts, digits.text, strlen(digits.text) + 1, &id))
            return error_no_memory(err);
    } else if (!spellings_add(writer->texts, cell.text, &id)) {
        return error_no_memory(err);
    }
    sqlite3_bind_int64(insert, place, id);
    if (id < known)
        return true;
    sqlite3_reset(writer->insert_text);
    sqlite3_bind_int64(writer->insert_text, 1, id);
    bind_cell(writer, writer->insert_text, 2, cell, QUANTITY_TEXT);
    return check(writer, sqlite3_step(writer->insert_text), err);
}

static bool add_rows(struct writer *writer, const struct table *table, int64_t kernel_id, struct error *err)
{
    struct chosen_columns chosen;
    choose_export_columns(table, writer->export, &chosen);
    const int first = kernel_id != NO_VALUE ? 2 : 1;
    sqlite3_stmt *insert = first > 1 ? writer->insert_by_kernel : NULL;
    bool ok = insert || prepare_table(writer, table, &chosen, first > 1, &insert, err);
    for (size_t position = 0; ok && position < table->row_count; position++) {
        const struct table_row row = table_row(table, position);
        sqlite3_reset(insert);
        sqlite3_bind_int64(insert, 1, kernel_id);
        for (size_t i = 0; ok && i < chosen.count; i++) {
            const struct cell cell = table_cell(table, &row, chosen.list[i]);
            const enum quantity quantity = table->layout->columns[chosen.list[i]].quantity;
            if (quantity == QUANTITY_TEXT && cell.kind != CELL_ABSENT && is_behind_view(table))
                ok = bind_text_id(writer, insert, first + (int)i, cell, err);
            else
                bind_cell(writer, insert, first + (int)i, cell, quantity);
        }
        ok = ok && check(writer, sqlite3_step(insert), err) &&
             (!progress_cancelled(writer->progress) || error_cancelled(err));
    }
    if (first > 1)
        writer->insert_by_kernel = insert;
    else
        sqlite3_finalize(insert);
    return ok;
}

/* Stores each warning once, although every view repeats the run's warnings. */
static bool add_warnings(const struct writer *writer, const struct table *table, struct error *err)
{
    struct text warnings = {0};
    sqlite3_stmt *insert = NULL;
    export_list_warnings(table, &warnings);
    bool ok =
        (!warnings.failed || error_no_memory(err)) &&
        check(writer,
              sqlite3_prepare_v2(writer->connection, "INSERT OR IGNORE INTO warnings VALUES (?)", -1, &insert, NULL),
              err);
    for (char *rest = warnings.data, *line = NULL; ok && (line = string_next_line(&rest));) {
        sqlite3_reset(insert);
        sqlite3_bind_text(insert, 1, line, -1, SQLITE_STATIC);
        ok = check(writer, sqlite3_step(insert), err);
    }
    sqlite3_finalize(insert);
    text_free(&warnings);
    return ok;
}

static bool add_view(struct writer *writer, const struct selection *selection, const struct export *export,
                     const struct view_type *type, int64_t kernel_id, struct error *err)
{
    struct table *table = NULL;
    const bool ok = export_table(selection, export, type, writer->progress, &table, err) &&
                    add_rows(writer, table, kernel_id, err) &&
                    (kernel_id != NO_VALUE || add_warnings(writer, table, err));
    table_free(table);
    return ok;
}

static bool add_views(struct writer *writer, const struct selection *selection, struct error *err)
{
    const struct profile *profile = selection->profile;
    bool ok = true;
    for (enum view_kind kind = 0; ok && kind < VIEW_KIND_COUNT; kind++)
        ok = view_types[kind]->traits & VIEW_IS_TIMELINE ||
             add_view(writer, selection, writer->export, view_types[kind], NO_VALUE, err);
    struct export of_kernel = *writer->export;
    of_kernel.view.counters.skips_channels = true;
    of_kernel.view.baseline.kind = SCOPE_ALL; /* a kernel's `value` is its own */
    for (uint32_t id = 0, count = profile_is_measured(profile) ? profile->kernel_count : 0; ok && id < count; id++) {
        of_kernel.view.scope = (struct scope){.kind = SCOPE_KERNEL, .index = profile->kernels_by_id[id]};
        ok = selection->kernels[of_kernel.view.scope.index].tally.calls == 0 ||
             add_view(writer, selection, &of_kernel, &metrics_view, id, err);
    }
    return ok && execute(writer, "COMMIT", err);
}

static bool begin(struct writer *writer, struct error *err)
{
    return execute(writer,
                   "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
                   "CREATE TABLE warnings (warning TEXT UNIQUE);"
                   "CREATE TABLE stored_texts (id INTEGER PRIMARY KEY, text TEXT)",
                   err) &&
           check(writer,
                 sqlite3_prepare_v2(writer->connection, "INSERT INTO stored_texts VALUES (?, ?)", -1,
                                    &writer->insert_text, NULL),
                 err);
}

/* `file` is empty, and nobody else's. */
static bool fill_file(const char *file, const struct table *table, struct writer *writer, struct error *err)
{
    char *path = realpath(file, NULL); /* so that SQLite cannot take it for a URI */
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    const bool ok = (path || error_no_memory(err)) &&
                    check(writer, sqlite3_open_v2(path, &writer->connection, flags, "unix-none"), err) &&
                    begin(writer, err) && add_views(writer, table->selection, err);
    sqlite3_finalize(writer->insert_text);
    sqlite3_finalize(writer->insert_by_kernel);
    sqlite3_close(writer->connection);
    free(path);
    return ok;
}

/* SQLite cannot write to a pipe, and before 3.36 it cannot hand over a database that it made in memory. */
static bool fill_stream(struct sink *sink, const struct table *table, struct writer *writer, struct error *err)
{
    char *folder = temporary_folder_make(NULL);
    char *path = folder ? string_printf("%s/export.db", folder) : NULL;
    FILE *file = path ? fopen(path, "w+e") : NULL;
    bool ok = (file || error_set(err, "cannot make a file in %s: %s", path_of_temporary_files(), strerror(errno))) &&
              fill_file(path, table, writer, err);
    temporary_folder_remove(folder);
    char bytes[BUFSIZ];
    for (size_t count = 0; ok && (count = fread(bytes, 1, sizeof bytes, file)) > 0;)
        text_append(&sink->buffer, bytes, count);
    ok = ok && (!ferror(file) || error_set(err, "cannot read %s: %s", path, strerror(errno)));
    if (file)
        fclose(file);
    free(path);
    free(folder);
    return ok;
}

bool write_database(const struct table *table, const struct export *export, struct sink *sink, struct error *err)
{
    if (sink->is_terminal)
        return error_set(err, "a database is not for a terminal; name a file with --output-name");
    struct spellings texts = {0};
    struct writer writer = {.export = export, .progress = sink->progress, .texts = &texts};
    const bool ok =
        sink->temporary ? fill_file(sink->temporary, table, &writer, err) : fill_stream(sink, table, &writer, err);
    interner_free(&texts.texts);
    return ok;
}
