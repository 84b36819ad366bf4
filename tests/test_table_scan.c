/* The page reader against SQLite's own answers, on whole files and on damaged ones. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/interner.h"
#include "base/number.h"
#include "base/random.h"
#include "format/btree.h"
#include "format/table_scan.h"
#include "os/parallel.h"
#include "support/testing.h"

static const char *const columns[] = {"c", "a", "missing", NULL, "b"};

/* The same for equal rows in any order. */
struct digest {
    _Atomic uint64_t rows, hash;
};

static bool digest_batch(void *context, const struct scan_batch *batch, struct error *err)
{
    (void)err;
    struct digest *digest = context;
    for (size_t row = 0; row < batch->row_count; row++)
        digest->hash += hash_bytes(batch->values + row * COUNT_OF(columns), COUNT_OF(columns) * sizeof(int64_t));
    digest->rows += batch->row_count;
    return true;
}

static bool digest_row(void *digest, sqlite3_stmt *row, struct error *err)
{
    const int64_t values[] = {row_integer(row, 0), row_integer(row, 1), NO_VALUE, NO_VALUE, row_integer(row, 2)};
    return digest_batch(digest, &(struct scan_batch){.values = values, .row_count = 1}, err);
}

static bool take_integer(void *value, sqlite3_stmt *row, struct error *err)
{
    (void)err;
    *(int64_t *)value = row_integer(row, 0);
    return true;
}

struct opened {
    struct source *source;
    struct database *database;
};

static bool open_database(const char *path, struct opened *opened, struct error *err)
{
    *opened = (struct opened){0};
    return source_open(path, NULL, &opened->source, err) && database_open(opened->source, NULL, &opened->database, err);
}

static void close_database(struct opened *opened)
{
    database_free(opened->database);
    source_free(opened->source);
}

static bool scan_digest(const struct database *database, struct digest *digest, struct error *err)
{
    return table_scan(database, &(struct scan){"t", columns, COUNT_OF(columns), "", digest_batch, .context = digest},
                      err);
}

/* The same digest, with all columns but the first as a key. */
struct keyed_digest {
    struct digest digest;
    struct interner keys[PARALLEL_MAX_WORKERS];
};

static uint32_t number_key(void *context, size_t worker, const int64_t *row)
{
    uint32_t id = NO_KEY_NUMBER;
    interner_add(&((struct keyed_digest *)context)->keys[worker], row + 1, (COUNT_OF(columns) - 1) * sizeof *row, &id);
    return id;
}

static bool digest_keyed(void *context, const struct scan_batch *batch, struct error *err)
{
    struct keyed_digest *keyed = context;
    for (const int64_t *row = batch->values; row < batch->values + 2 * batch->row_count; row += 2) {
        int64_t values[COUNT_OF(columns)] = {row[0]};
        memcpy(values + 1, interner_key(&keyed->keys[batch->worker], (uint32_t)row[1]), sizeof values - sizeof *values);
        digest_batch(&keyed->digest, &(struct scan_batch){.values = values, .row_count = 1}, err);
    }
    return true;
}

static void assert_scan_agrees(const char *path)
{
    struct error err;
    struct opened opened;
    struct digest ours = {0};
    struct digest theirs = {0};
    assert_ok(open_database(path, &opened, &err) && scan_digest(opened.database, &ours, &err));
    assert_ok(database_each_row(opened.database, digest_row, &theirs, &err, "SELECT c, a, b FROM t"));
    expect(ours.rows == theirs.rows && ours.hash == theirs.hash, "%s: the scan differs from SQLite", path);
    struct keyed_digest keyed = {0};
    assert_ok(table_scan(opened.database,
                         &(struct scan){"t", columns, COUNT_OF(columns), "", digest_keyed, &keyed,
                                        .key_count = COUNT_OF(columns) - 1, .number_key = number_key},
                         &err));
    expect(keyed.digest.hash == theirs.hash, "%s: the keys differ from SQLite's", path);
    for (size_t worker = 0; worker < PARALLEL_MAX_WORKERS; worker++)
        interner_free(&keyed.keys[worker]);
    close_database(&opened);
}

/* Integers of every stored width and sign, and NULLs, with text of changing length between them. */
static const char *random_table(uint64_t seed, int page_size, int rows, const char *definition)
{
    struct random random = {seed};
    struct text sql = {0};
    text_printf(&sql, "PRAGMA page_size = %d; BEGIN; CREATE TABLE t %s;", page_size, definition);
    for (int row = 0; row < rows; row++) {
        text_printf(&sql, "INSERT INTO t (k, pad, a, b, c) VALUES (%d, zeroblob(%d)", row * 3 - 50,
                    (int)random_between(&random, 0, 3) * 30);
        for (int column = 0; column < 3; column++) {
            const int64_t shift = random_between(&random, 1, 70);
            if (shift > 63)
                text_add(&sql, shift > 67 ? ", NULL" : shift > 65 ? ", 1" : ", 0");
            else
                text_printf(&sql, ", %lld", (long long)((int64_t)random_next(&random) >> shift));
        }
        text_add(&sql, ");");
    }
    text_add(&sql, "COMMIT;");
    return write_database(formatted("%llu.sqlite", (unsigned long long)seed), kept(text_take(&sql)));
}

#define PLAIN_TABLE "(k, a INTEGER, pad, b INTEGER, c INTEGER)"

/* So that agreeing with SQLite is not merely the work of falling back on it. */
static void assert_pages_decode(const char *path, size_t rows)
{
    struct error err;
    struct opened opened;
    struct btree tree;
    int64_t root = 0;
    assert_ok(open_database(path, &opened, &err) &&
              database_each_row(opened.database, take_integer, &root, &err, "SELECT rootpage FROM sqlite_master"));
    assert_true(btree_open(path, root, &tree));
    static uint8_t page[65536 + BTREE_PAGE_SLACK];
    static int64_t values[65536];
    static struct btree_decoder decoder = {.columns = {{1, 4}, .count = 2}};
    for (size_t leaf = 0; leaf < tree.leaf_count; leaf++) {
        assert_true(btree_read_leaves(&tree, leaf, 1, page) && btree_decode_leaf(&tree, page, &decoder, values));
        rows -= btree_leaf_rows(page);
    }
    assert_int_equal(rows, 0);
    btree_close(&tree);
    close_database(&opened);
}

static void plain_tables_of_any_page_size_and_depth(void **state)
{
    (void)state;
    const struct {
        int page_size, rows;
    } shapes[] = {{512, 0}, {512, 3}, {512, 9000}, {4096, 9000}, {65536, 9000}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const char *path = random_table(i, shapes[i].page_size, shapes[i].rows, PLAIN_TABLE);
        assert_scan_agrees(path);
        assert_pages_decode(path, (size_t)shapes[i].rows);
    }
}

static void unusual_tables_go_through_sqlite(void **state)
{
    (void)state;
    const struct {
        const char *definition, *afterwards;
    } cases[] = {
        {PLAIN_TABLE, "UPDATE t SET pad = zeroblob(5000) WHERE k % 9001 = 1"}, /* overflow pages, in some tasks only */
        {PLAIN_TABLE, "DELETE FROM t WHERE k % 7 < 4; INSERT INTO t SELECT * FROM t WHERE k % 5 = 0"},
        {PLAIN_TABLE, "ALTER TABLE t RENAME c TO old; ALTER TABLE t ADD c INTEGER DEFAULT 42"},
        {PLAIN_TABLE, "UPDATE t SET a = a % 5 * 100, b = b % 3 << 40"}, /* keys that repeat */
        {"(k, a, pad, b, c)", "UPDATE t SET b = 1e15 WHERE k = 100"},
        {"(k INTEGER PRIMARY KEY, a, pad, b, c)", "ALTER TABLE t RENAME a TO old; ALTER TABLE t RENAME k TO a"},
        {"(k PRIMARY KEY, a, pad, b, c) WITHOUT ROWID", ""},
        {PLAIN_TABLE, "PRAGMA journal_mode = WAL"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_scan_agrees(write_database(random_table(i, 1024, 9000, cases[i].definition), cases[i].afterwards));
    assert_int_equal(count_entries("."), COUNT_OF(cases)); /* no -shm or -wal was left beside them */
}

/* Depends on the order of the rows. */
static void a_table_is_found_as_sqlite_finds_it(void **state)
{
    (void)state;
    assert_scan_agrees(write_database("case.db",
                                      "CREATE TABLE t (a, b, c); INSERT INTO t VALUES (1, 2, 3);"
                                      "PRAGMA writable_schema = ON; UPDATE sqlite_master SET type = 'taBle'"));
    struct error err;
    struct opened opened;
    assert_ok(
        open_database(write_database("view.db", "CREATE VIEW t AS SELECT 1 AS a, 2 AS b, 3 AS c"), &opened, &err));
    assert_false(scan_digest(opened.database, &(struct digest){0}, &err));
    assert_contains(err.message, "it has no table t");
    close_database(&opened);
}

static void chain(uint64_t *hash, int64_t number, struct scanned_text text)
{
    const uint64_t words[] = {*hash, (uint64_t)number, text.bytes ? hash_bytes(text.bytes, text.length) : 1};
    *hash = hash_bytes(words, sizeof words);
}

static bool chain_batch(void *hash, const struct scan_batch *batch, struct error *err)
{
    (void)err;
    for (size_t row = 0; row < batch->row_count; row++)
        chain(hash, batch->values[2 * row], scan_text(batch, batch->values[2 * row + 1]));
    return true;
}

static bool chain_row(void *hash, sqlite3_stmt *row, struct error *err)
{
    (void)err;
    const char *text = sqlite3_column_type(row, 1) == SQLITE_NULL ? NULL : row_text(row, 1);
    chain(hash, row_integer(row, 0), (struct scanned_text){text, (size_t)sqlite3_column_bytes(row, 1)});
    return true;
}

static bool refuse_batch(void *calls, const struct scan_batch *batch, struct error *err)
{
    (void)batch;
    return ++*(int *)calls < 3 || error_set(err, "enough");
}

static void texts_come_in_the_order_of_the_table(void **state)
{
    (void)state;
    static const char *const wanted[] = {"a", "s"};
    static const char *const cases[][2] = {
        {"", ""},
        {"", "UPDATE t SET s = hex(zeroblob(4000)) WHERE k = 9000; UPDATE t SET s = 2.5 WHERE k = 3;"
             "UPDATE t SET a = '12 monkeys' WHERE k = 15000; UPDATE t SET s = x'410042' WHERE k % 1000 = 5"},
        {"PRAGMA encoding = 'UTF-16le';", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = write_database(
            formatted("%zu.sqlite", i),
            formatted(
                "%s CREATE TABLE t (k, s, pad, a); WITH RECURSIVE c(k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM c "
                "WHERE k < 16000) INSERT INTO t SELECT k, CASE WHEN k %% 11 THEN substr(printf('%%d %%90d', k, k), 1, "
                "k * 7919 %% 97) END, zeroblob(120), nullif(k * k %% 70001, 4) FROM c; %s",
                cases[i][0], cases[i][1]));
        struct error err;
        struct opened opened;
        uint64_t ours = 0;
        uint64_t theirs = 0;
        int calls = 0;
        struct scan scan = {"t",
                            wanted,
                            COUNT_OF(wanted),
                            "",
                            chain_batch,
                            &ours,
                            .text_columns = 1U << 1,
                            .is_ordered = true,
                            .is_lenient = true};
        assert_ok(open_database(path, &opened, &err) && table_scan(opened.database, &scan, &err) &&
                  database_each_row(opened.database, chain_row, &theirs, &err, "SELECT a, s FROM t"));
        assert_int_equal(ours, theirs);
        scan.take = refuse_batch;
        scan.context = &calls;
        assert_false(table_scan(opened.database, &scan, &err));
        assert_int_equal(calls, 3);
        close_database(&opened);
    }
}

static void rows_still_in_a_write_ahead_log_are_read(void **state)
{
    (void)state;
    sqlite3 *writer = NULL;
    const char *path = random_table(1, 4096, 100, PLAIN_TABLE);
    assert_int_equal(sqlite3_open(path, &writer), SQLITE_OK);
    assert_int_equal(sqlite3_exec(writer, "PRAGMA journal_mode = WAL; INSERT INTO t SELECT * FROM t", NULL, NULL, NULL),
                     SQLITE_OK);
    struct error err;
    struct opened opened;
    struct digest digest = {0};
    assert_ok(open_database(path, &opened, &err) && scan_digest(opened.database, &digest, &err));
    assert_int_equal(digest.rows, 200);
    close_database(&opened);
    sqlite3_close(writer);
}

/* The sanitizers watch the bounds here. */
static void damage_gives_rows_or_an_error(void **state)
{
    (void)state;
    enum { PAGE = 512, ROUNDS = 600 };
    const char *path = random_table(1, PAGE, 400, PLAIN_TABLE);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    const char *whole = read_whole_file(path);
    char *bytes = malloc((size_t)status.st_size);
    expect(bytes, "out of memory");
    struct random random = {7};
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
        memcpy(bytes, whole, (size_t)status.st_size);
        for (int hits = 0; hits < 4; hits++) {
            const int64_t page = random_between(&random, 1, status.st_size / PAGE - 1);
            bytes[page * PAGE + random_between(&random, 0, hits % 2 ? PAGE - 1 : 24)] = (char)random_next(&random);
        }
        struct error err = {0};
        struct opened opened;
        struct digest digest = {0};
        const bool ok = open_database(write_bytes("damaged", bytes, (size_t)status.st_size), &opened, &err) &&
                        scan_digest(opened.database, &digest, &err);
        assert_true(ok ? digest.rows > 0 : strstr(err.message, "again") != NULL);
        refused += !ok;
        close_database(&opened);
    }
    assert_in_range(refused, 1, ROUNDS - 1);
    free(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(plain_tables_of_any_page_size_and_depth), SANDBOXED(unusual_tables_go_through_sqlite),
        SANDBOXED(texts_come_in_the_order_of_the_table),    SANDBOXED(rows_still_in_a_write_ahead_log_are_read),
        SANDBOXED(damage_gives_rows_or_an_error),           SANDBOXED(a_table_is_found_as_sqlite_finds_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
