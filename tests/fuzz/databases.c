/* SQLite files: their pages, a profiler's tables with any values in them, and the columns of a library. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/array.h"
#include "base/interner.h"
#include "format/packing.h"
#include "format/table_scan.h"
#include "fuzz/fuzz.h"
#include "read/reader.h"

enum { MOST_STEPS = 20000, MOST_VALUE_BYTES = 1 << 16, MOST_ROWS = 4096, MOST_EDITS = 8 };

static const char *const columns[] = {"c", "a", "b"};

/* The same for equal rows in any order. */
struct digest {
    _Atomic uint64_t hash;
};

static bool digest_batch(void *digest, const struct scan_batch *batch, struct error *err)
{
    (void)err;
    for (size_t row = 0; row < batch->row_count; row++)
        ((struct digest *)digest)->hash +=
            hash_bytes(batch->values + row * COUNT_OF(columns), COUNT_OF(columns) * sizeof(int64_t));
    return true;
}

static bool digest_row(void *digest, sqlite3_stmt *row, struct error *err)
{
    const int64_t values[] = {row_integer(row, 0), row_integer(row, 1), row_integer(row, 2)};
    return digest_batch(digest, &(struct scan_batch){.values = values, .row_count = 1}, err);
}

static bool says_ok(void *context, sqlite3_stmt *row, struct error *err)
{
    (void)context;
    (void)err;
    return strcmp(row_text(row, 0), "ok") == 0;
}

/* Where SQLite finds the file sound, the page reader must give SQLite's rows of the table t. */
bool fuzz_pages(const uint8_t *data, size_t size)
{
    struct error err = {0};
    struct input input;
    struct digest ours = {0};
    struct digest theirs = {0};
    const bool ok =
        input_open_database(fuzz_write("input.sqlite", data, size), NULL, &input, &err) &&
        table_scan(input.database, &(struct scan){"t", columns, COUNT_OF(columns), "", digest_batch, .context = &ours},
                   &err);
    if (fuzz_outcome(ok, &err) && database_each_row(input.database, says_ok, NULL, &err, "PRAGMA integrity_check") &&
        database_each_row(input.database, digest_row, &theirs, &err, "SELECT c, a, b FROM t"))
        insist(ours.hash == theirs.hash);
    input_close(&input);
    return ok;
}

static int give_up(void *context)
{
    (void)context;
    return 1;
}

/* The input may make tables, and touch nothing outside them. */
static int authorise(void *context, int action, const char *first, const char *second, const char *database,
                     const char *trigger)
{
    (void)context, (void)first, (void)second, (void)database, (void)trigger;
    return action == SQLITE_ATTACH || action == SQLITE_PRAGMA || action == SQLITE_CREATE_VTABLE ? SQLITE_DENY
                                                                                                : SQLITE_OK;
}

/* Closes the connection. */
static const char *save(sqlite3 *connection, const char *path)
{
    sqlite3_int64 size = 0;
    unsigned char *bytes = sqlite3_serialize(connection, "main", &size, 0);
    fuzz_write(path, bytes, bytes ? (size_t)size : 0);
    sqlite3_free(bytes);
    sqlite3_close(connection);
    return path;
}

/* The input is SQL, since changed pages seldom make it past SQLite to the readers. */
bool fuzz_tables(const uint8_t *data, size_t size)
{
    char *sql = fuzz_string(data, size);
    sqlite3 *connection = NULL;
    insist(sqlite3_open(":memory:", &connection) == SQLITE_OK);
    sqlite3_exec(connection, "PRAGMA page_size = 512", NULL, NULL, NULL);
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, MOST_VALUE_BYTES);
    sqlite3_set_authorizer(connection, authorise, NULL);
    sqlite3_progress_handler(connection, MOST_STEPS, give_up, NULL);
    for (char *rest = sql, *statement = NULL; (statement = strsep(&rest, ";"));)
        sqlite3_exec(connection, statement, NULL, NULL, NULL);
    sqlite3_set_authorizer(connection, NULL, NULL);
    free(sql);
    return exercise_path(save(connection, "input.sqlite"), NULL, hash_bytes(data, size));
}

/* Changes the column in `bytes`, and returns its new length. */
static size_t edit_column(const struct blob_edit *edit, uint8_t *bytes, size_t length, size_t *rows)
{
    static const uint64_t extremes[] = {0,
                                        1,
                                        UINT64_MAX,
                                        INT64_MAX,
                                        INT64_MAX - 1,
                                        UINT64_C(1) << 63,
                                        (UINT64_C(1) << 63) + 1,
                                        UINT64_C(1) << 62,
                                        UINT32_MAX,
                                        UINT32_MAX - 1,
                                        UINT64_C(0x7fe0) << 48,
                                        UINT64_C(0x7ff0) << 48};
    static uint64_t values[MOST_ROWS];
    uint64_t value = 0;
    memcpy(&value, edit->value, sizeof value);
    memset(values, 0, sizeof values);
    const enum blob_action action = edit->action % BLOB_ACTION_COUNT;
    if (action == SET_PACKED_BYTE ||
        !unpack(bytes, length, (struct strided){values, *rows, sizeof *values, sizeof *values})) {
        bytes[edit->row % MAX(length, 1)] = edit->value[0];
        return length;
    }
    uint64_t *chosen = &values[edit->row % MAX(*rows, 1)];
    value = action == SET_VALUE      ? value
            : action == ADD_TO_VALUE ? *chosen + (uint64_t)(int8_t)edit->value[0]
                                     : extremes[edit->value[0] % COUNT_OF(extremes)];
    *chosen = action == SET_ROW_COUNT ? *chosen : value;
    for (size_t row = 0; action == SET_ALL_EXTREME && row < *rows; row++)
        values[row] = value;
    *rows = action == SET_ROW_COUNT ? edit->row : *rows;
    return pack((struct strided){values, *rows, sizeof *values, sizeof *values}, bytes);
}

/* The checksum is put right, so that the checks behind it are reached. */
static void apply_edit(sqlite3 *connection, const char *workload, const struct blob_edit *edit)
{
    static uint8_t bytes[2 * MOST_ROWS * sizeof(uint64_t)];
    sqlite3_stmt *row = NULL;
    sqlite3_stmt *update = NULL;
    sqlite3_prepare_v2(connection,
                       "SELECT c.id, column_rows, data FROM chunks c JOIN workloads w ON w.id = workload WHERE w.name "
                       "= ? ORDER BY c.name LIMIT 1 OFFSET ?",
                       -1, &row, NULL);
    sqlite3_prepare_v2(connection, "UPDATE chunks SET column_rows = ?, data = ?, crc32 = ? WHERE id = ?", -1, &update,
                       NULL);
    sqlite3_bind_text(row, 1, workload, -1, SQLITE_STATIC);
    sqlite3_bind_int(row, 2, edit->column);
    if (sqlite3_step(row) == SQLITE_ROW) {
        size_t rows = (size_t)sqlite3_column_int64(row, 1);
        size_t length = (size_t)sqlite3_column_bytes(row, 2);
        if (length > 0)
            memcpy(bytes, sqlite3_column_blob(row, 2), length);
        length = edit_column(edit, bytes, length, &rows);
        sqlite3_bind_int64(update, 1, (int64_t)rows);
        sqlite3_bind_blob(update, 2, bytes, (int)length, SQLITE_STATIC);
        sqlite3_bind_int64(update, 3, (int64_t)crc32(0, bytes, (uInt)length));
        sqlite3_bind_int64(update, 4, sqlite3_column_int64(row, 0));
        sqlite3_reset(row);
        insist(sqlite3_step(update) == SQLITE_DONE);
    }
    sqlite3_finalize(row);
    sqlite3_finalize(update);
}

bool fuzz_blobs(const uint8_t *data, size_t size)
{
    static const char *const workloads[] = {"trace", "summary", "training", "counters", "amd"};
    if (size == 0)
        return false;
    sqlite3 *original = NULL;
    sqlite3 *copy = NULL;
    sqlite3_int64 length = 0;
    insist(sqlite3_open_v2(FIXTURES "/library-v1.db", &original, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
           sqlite3_open(":memory:", &copy) == SQLITE_OK);
    unsigned char *bytes = sqlite3_serialize(original, "main", &length, 0);
    insist(sqlite3_deserialize(copy, "main", bytes, length, length,
                               SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE) == SQLITE_OK);
    sqlite3_close(original);

    const char *workload = workloads[*data % COUNT_OF(workloads)];
    for (size_t i = 0; i < MIN((size - 1) / sizeof(struct blob_edit), MOST_EDITS); i++) {
        struct blob_edit edit;
        memcpy(&edit, data + 1 + i * sizeof edit, sizeof edit);
        apply_edit(copy, workload, &edit);
    }
    return exercise_path(save(copy, "library.db"), workload, hash_bytes(data, size));
}
