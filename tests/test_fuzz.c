/* That each fuzz target still gets past its parser, and what the fuzzer has found. */
#include <sqlite3.h>
#include <string.h>

#include "base/array.h"
#include "format/wire.h"
#include "fuzz/fuzz.h"
#include "support/amd_fixtures.h"
#include "support/fixtures.h"
#include "support/ncu_fixture.h"
#include "support/nsys_fixture.h"
#include "support/testing.h"
#include "support/torch_fixtures.h"

static bool accepts(const char *target, const char *input)
{
    return fuzz_find_target(target)((const uint8_t *)input, strlen(input));
}

static void each_target_takes_good_input_and_refuses_bad(void **state)
{
    (void)state;
    const char *const cases[][3] = {
        {"csv", PAPER_TRACE, "Start (ns),Duration (ns),Name\nx,y,z\n"},
        {"json", read_whole_file(TRAINING), "{\"traceEvents\":[]}"},
        {"folder", FUZZ_FILE_MARK "sysinfo.csv\n" PAPER_SYSINFO FUZZ_FILE_MARK "pmc_perf.csv\n" PAPER_WORKLOAD,
         FUZZ_FILE_MARK "notes\nnone"},
        {"expression", "AVG(a / b if b != 0 else None)", "AVG(a /"},
        {"rules", "[gemm]\nmatch = mm\n", "[gemm]\nmatch = (\n"},
        {"shapes", "[formula X]\noperator = x (a[_..., k], b[k, n])\nflops = n\n", "[formula X]\nflops = n\n"},
        {"filter", "agemm\nh0-1\nn1us\n", "h1-0\n"},
        {"panels", "Panel Config:\n  id: 200\n  title: P\n  data source: []\n", "Panel Config: ["},
        {"tables", EXPORT_WITH_A_RANGE, NSYS_TABLES},
        {"blobs", "0", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect(accepts(cases[i][0], cases[i][1]) && !accepts(cases[i][0], cases[i][2]), "%s", cases[i][0]);
}

static void so_do_the_targets_of_binary_files(void **state)
{
    (void)state;
    struct text report = {0};
    struct text result = {0};
    begin_report(&report);
    begin_result(&result, "gemm", 8, 128);
    put_metric(&result, 0, 1000);
    put_block(&report, 1, WORDS("gpu__time_duration.sum"), &result);
    assert_true(fuzz_report((const uint8_t *)report.data, report.length));
    assert_false(fuzz_report((const uint8_t *)report.data, 6));
    text_free(&report);

    struct nsys_writer writer = {0};
    nsys_range(&writer, 59, 1, 9, GLOBAL_ID(1, 1), 0, "seed of a batch");
    nsys_call(&writer, 0, 2, 3, GLOBAL_ID(1, 1), 1, 0);
    for (enum written_kind kind = WRITTEN_KERNEL; kind <= WRITTEN_WAIT; kind++)
        nsys_work(&writer, (struct written_work){kind, 10 * kind + 5, 10 * kind + 9, kind + 1, 0, 7, 1, 1, 64, 0});
    write_bytes("events.batch", writer.batch.data, writer.batch.length);
    assert_true(fuzz_nsys((const uint8_t *)writer.batch.data, writer.batch.length));
    assert_false(fuzz_nsys((const uint8_t *)writer.batch.data, writer.batch.length - 1));
    text_free(&writer.batch);

    enum { PAGE_BYTES = 512 };
    const char *pages = read_whole_file(write_database(
        "t.db", "PRAGMA page_size = 512; CREATE TABLE t (a, b, c); INSERT INTO t VALUES (1, 300, NULL)"));
    assert_true(fuzz_pages((const uint8_t *)pages, 2 * PAGE_BYTES));
    assert_false(fuzz_pages((const uint8_t *)pages, PAGE_BYTES));
}

/* Whether the stored workload "trace" still opens with that as the first value of a column. */
static bool opens_with(const char *column, int64_t value)
{
    sqlite3 *library = NULL;
    sqlite3_stmt *row = NULL;
    assert_int_equal(sqlite3_open_v2(FIXTURES "/library-v1.db", &library, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
    sqlite3_prepare_v2(
        library,
        "SELECT count(*) FROM chunks c JOIN workloads w ON w.id = workload WHERE w.name = 'trace' AND c.name < ?", -1,
        &row, NULL);
    sqlite3_bind_text(row, 1, column, -1, SQLITE_STATIC);
    assert_int_equal(sqlite3_step(row), SQLITE_ROW);
    struct blob_edit edit = {.column = (uint8_t)sqlite3_column_int(row, 0), .action = SET_VALUE};
    sqlite3_finalize(row);
    sqlite3_close(library);

    uint8_t input[1 + sizeof edit] = {0};
    memcpy(edit.value, &value, sizeof value);
    memcpy(input + 1, &edit, sizeof edit);
    return fuzz_blobs(input, sizeof input);
}

static void stored_calls_must_add_up(void **state)
{
    (void)state;
    assert_true(opens_with("launches.calls", 1));
    assert_false(opens_with("launches.calls", 2));
    assert_false(opens_with("launches.calls", INT64_MAX));
}

/* A reader that went on after such a message took stale bytes for the field. */
static void a_malformed_message_leaves_no_fields(void **state)
{
    (void)state;
    static const uint8_t cut_short[] = {1 << 3 | WIRE_VARINT, 7, 2 << 3 | WIRE_BYTES, 9, 'a'};
    struct wire_record record;
    memset(&record, 0xff, sizeof record);
    assert_false(wire_read_record((struct wire){cut_short, cut_short + sizeof cut_short}, &record));
    assert_null(record_bytes(&record, 2).at);
    assert_int_equal(record_integer(&record, 3), NO_VALUE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(each_target_takes_good_input_and_refuses_bad),
        SANDBOXED(so_do_the_targets_of_binary_files),
        SANDBOXED(stored_calls_must_add_up),
        SANDBOXED(a_malformed_message_leaves_no_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
