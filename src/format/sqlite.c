#include "format/sqlite.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/number.h"
#include "base/text.h"

#define ADVICE "export or copy it again"

enum { STEPS_PER_CANCEL_CHECK = 20000, LOCK_WAIT_MS = 2000 };

/* AMD's formats are read through SQL views, and a hostile view can run for ever. Real files take about one SQLite step
 * for each byte. */
enum { FREE_STEPS = 20000000, STEPS_PER_BYTE = 1000 };

bool database_probe_header(const char *header, size_t length)
{
    static const char magic[] = "SQLite format 3";
    return length >= sizeof magic && memcmp(header, magic, sizeof magic) == 0;
}

bool database_probe(const struct source *source)
{
    return database_probe_header(source->data, source->length);
}

static bool explain_failure(const struct database *database, struct error *err)
{
    switch (sqlite3_errcode(database->connection)) {
    case SQLITE_INTERRUPT:
        return database->steps_left >= 0
                   ? error_cancelled(err)
                   : error_set(err, "its views take far more work than a file of its size can need; " ADVICE);
    case SQLITE_NOMEM:
        return error_no_memory(err);
    case SQLITE_BUSY:
        return error_set(err, "another program is writing it; wait for that to finish");
    case SQLITE_READONLY:
        return error_set(err, "it was left in the middle of a write; " ADVICE);
    default:
        return error_set(err, "the database is damaged (%s); " ADVICE, sqlite3_errmsg(database->connection));
    }
}

static bool check_length(const struct source *source, struct error *err)
{
    if (source->size == 0)
        return error_set(err,
                         "a SQLite database cannot be read from a pipe or compressed; save it as a plain file first");
    if (source->length < DATABASE_HEADER_BYTES)
        return error_set_kind(err, ERROR_CUT_SHORT, "the database is cut short; " ADVICE);
    const uint8_t *header = (const uint8_t *)source->data;
    const bool page_count_is_current =
        big_endian(header + HEADER_CHANGE_COUNTER, 4) == big_endian(header + HEADER_COUNTED_AT_CHANGE, 4);
    const uint64_t expected = (uint64_t)big_endian(header + HEADER_PAGE_COUNT, 4) * database_page_size(header);
    if (page_count_is_current && source->size < expected)
        return error_set_kind(err, ERROR_CUT_SHORT, "the database is cut short (%s of %s bytes); " ADVICE,
                              number_count((int64_t)source->size).text, number_count((int64_t)expected).text);
    return true;
}

static bool has_companion(const char *path, const char *suffix)
{
    struct stat status;
    char *companion = string_printf("%s%s", path, suffix);
    const bool found = !companion || (stat(companion, &status) == 0 && status.st_size > 0);
    free(companion);
    return found;
}

void database_distrust(sqlite3 *connection)
{
    sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
#if SQLITE_VERSION_NUMBER >= 3031000

    sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);

    sqlite3_drop_modules(connection, NULL);
#endif
}

static int must_stop(void *context)
{
    struct database *database = context;
    database->steps_left -= STEPS_PER_CANCEL_CHECK;
    return database->steps_left < 0 || progress_cancelled(database->progress);
}

static bool connect_to(struct database *database, struct error *err)
{
    char *path = realpath(database->path, NULL);
    if (!path)
        return error_set(err, "cannot open it: %s", strerror(errno));
    database->is_settled = !has_companion(path, "-wal") && !has_companion(path, "-journal");
    if (!database->is_settled) /* most of it may be in the log */
        database->steps_left = INT64_MAX;
    /* If no program has the write-ahead log open, it is indexed in memory, so that SQLite creates no -shm file. */
    const bool has_idle_log = has_companion(path, "-wal") && !has_companion(path, "-shm");
    struct text uri = {0};
    text_add(&uri, "file:");
    for (const char *c = path; *c; c++)
        text_printf(&uri, isalnum((unsigned char)*c) || *c == '/' ? "%c" : "%%%02X", (unsigned char)*c);
    free(path);
    /* Immutable takes no locks, which network file systems get wrong, and leaves no -shm file beside the input. */
    text_add(&uri, database->is_settled ? "?immutable=1"
                   : has_idle_log       ? "?mode=ro&vfs=unix-none"
                                        : "?mode=ro&readonly_shm=1");
    const int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    const int status = uri.failed ? SQLITE_NOMEM : sqlite3_open_v2(uri.data, &database->connection, flags, NULL);
    text_free(&uri);
    if (status != SQLITE_OK)
        return error_set(err, "cannot open it: %s", sqlite3_errstr(status));

    database_distrust(database->connection);
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    if (has_idle_log)
        sqlite3_exec(database->connection, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL);
    sqlite3_busy_timeout(database->connection, LOCK_WAIT_MS);
    sqlite3_progress_handler(database->connection, STEPS_PER_CANCEL_CHECK, must_stop, database);
    /* The query loads the schema, so that damage to it is reported here and not taken for a missing table. */
    return sqlite3_exec(database->connection, "PRAGMA cell_size_check = ON; SELECT count(*) FROM sqlite_master", NULL,
                        NULL, NULL) == SQLITE_OK ||
           explain_failure(database, err);
}

bool database_open(const struct source *source, struct progress *progress, struct database **out, struct error *err)
{
    struct database *database = malloc(sizeof *database);
    if (!database)
        return error_no_memory(err);
    *database = (struct database){
        .path = source->path, .progress = progress, .steps_left = FREE_STEPS + (int64_t)source->size * STEPS_PER_BYTE};
    if (!check_length(source, err) || !connect_to(database, err)) {
        database_free(database);
        return false;
    }
    *out = database;
    return true;
}

void database_free(struct database *database)
{
    if (!database)
        return;
    sqlite3_close(database->connection);
    free(database);
}

bool database_each_row(const struct database *database, row_handler *handle, void *context, struct error *err,
                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (!sql)
        return error_no_memory(err);
    sqlite3_stmt *statement = NULL;
    int status = sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL);
    sqlite3_free(sql);
    bool ok = status == SQLITE_OK || explain_failure(database, err);
    while (ok && (status = sqlite3_step(statement)) != SQLITE_DONE)
        ok = status == SQLITE_ROW ? handle(context, statement, err) : explain_failure(database, err);
    sqlite3_finalize(statement);
    return ok;
}

static bool note_row(void *found, sqlite3_stmt *row, struct error *err)
{
    (void)row;
    (void)err;
    *(bool *)found = true;
    return true;
}

bool database_has_table(const struct database *database, const char *table)
{
    bool found = false;
    struct error ignored;
    database_each_row(database, note_row, &found, &ignored,
                      "SELECT 1 FROM sqlite_master WHERE type = 'table' COLLATE NOCASE AND name = %Q COLLATE NOCASE",
                      table);
    return found;
}

bool database_has_table_like(const struct database *database, const char *prefix)
{
    bool found = false;
    struct error ignored;
    database_each_row(database, note_row, &found, &ignored,
                      "SELECT 1 FROM sqlite_master WHERE type = 'table' COLLATE NOCASE AND name GLOB '%q*'", prefix);
    return found;
}

bool database_has_column(const struct database *database, const char *table, const char *column)
{
    bool found = false;
    struct error ignored;
    database_each_row(database, note_row, &found, &ignored,
                      "SELECT 1 FROM pragma_table_info(%Q) WHERE name = %Q COLLATE NOCASE", table, column);
    return found;
}

const char *database_column_or_null(const struct database *database, const char *table, const char *column)
{
    return database_has_column(database, table, column) ? column : "NULL";
}

int64_t row_integer(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NO_VALUE : sqlite3_column_int64(row, column);
}

const char *row_text(sqlite3_stmt *row, int column)
{
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}

bool row_append_text(void *text, sqlite3_stmt *row, struct error *err)
{
    (void)err;
    text_add(text, row_text(row, 0));
    return true;
}
