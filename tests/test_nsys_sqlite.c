/* Exports of every era and nvprof databases, written here from their schemas. */
#include <unistd.h>

#include "support/fixtures.h"
#include "support/testing.h"

#define PROCESS_10 "(1 << 48) + (10 << 24)"
#define PROCESS_11 "(1 << 48) + (11 << 24)"
#define TWO_PROCESSES_ON_DEVICE_0 \
    NSYS_TABLES ADD_KERNELS "(100, 300, 0, 7, " PROCESS_10 ", 1), (200, 500, 0, 7, " PROCESS_11 ", 1);"
#define MACHINE                                                                                                        \
    "CREATE TABLE TARGET_INFO_GPU (id, name, busLocation, cuDevice, smCount);"                                         \
    "INSERT INTO TARGET_INFO_GPU VALUES (9, 'Intel UHD', '00', 0, 0), (3, 'NVIDIA A', '0A', 0, 108), (2, 'NVIDIA B', " \
    "'0B', 1, 108);"

static const char *gpus_of(const char *sql)
{
    unlink("run.sqlite");
    return analyze_csv(write_database("run.sqlite", sql), "--view", "gpus");
}

static void reads_every_kind_of_work(void **state)
{
    (void)state;
    write_database(
        "a b?c%20#.sqlite", NSYS_TABLES ADD_KERNELS
        "(500, 600, 0, 7, 0, 2), (100, 300, 0, 7, 0, 1);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (copyKind, streamId, deviceId, end, start);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (1, 8, 0, 350, 250), (12, 0, 0, 720, 700), (77, 8, 0, 801, 800);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET_V2 (start, end, deviceId, streamId);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET_V2 VALUES (-10, 0, 0, 7);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, deviceId, streamId);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (1000, 9000, 0, 7);");
    const char *csv = analyze_csv("a b?c%20#.sqlite", "--view", "dispatches");
    assert_string_equal(column_of(csv, "kernel"),
                        "[CUDA memset] sgemm(float *, int) [CUDA memcpy Host-to-Device] ncclKernel_AllReduce "
                        "[CUDA memcpy Unified Device-to-Host] [CUDA memcpy kind 77] [CUDA graph launch]");
    assert_string_equal(column_of(csv, "category"), "memory gemm memory comm memory memory graph");
    assert_string_equal(column_of(csv, "elapsed_ns"), "10 200 50 100 20 1 8000");
    assert_string_equal(column_of(csv, "stream"), "7 7 8 7 0 8 7");
    assert_contains(gpuscope("a b?c%20#.sqlite").out, "--cuda-graph-trace=node");
    assert_int_equal(count_entries("."), 1);
}

static void times_since_1970_stay_exact(void **state)
{
    (void)state;
    write_database("run.sqlite", NSYS_TABLES ADD_KERNELS "(1712195495505582988, 1712195495505582991, 0, 7, 0, 1)");
    assert_string_equal(column_of(analyze_csv("run.sqlite", "--view", "dispatches", "-t", "s"), "start_s"),
                        "1712195495.505582988");
    assert_string_equal(column_of(analyze_csv("run.sqlite"), "elapsed_ns"), "3");
}

static void gpus_resolve_through_the_process_table(void **state)
{
    (void)state;
    const char *csv = gpus_of(TWO_PROCESSES_ON_DEVICE_0 MACHINE
                              "CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);"
                              "INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (3, 0, 10), (2, 1, 10), (2, 0, 11)");
    assert_string_equal(column_of(csv, "gpu"), "2 3");
    assert_string_equal(column_of(csv, "name"), "NVIDIA B NVIDIA A");
    assert_string_equal(column_of(csv, "busy_ns"), "300 200");
}

static void gpus_of_2020_resolve_through_the_bus(void **state)
{
    (void)state;
#define BUSES \
    "CREATE TABLE TARGET_INFO_CUDA_GPU (pid, deviceId, name, pciBusId); INSERT INTO TARGET_INFO_CUDA_GPU VALUES "
    const char *csv =
        gpus_of(TWO_PROCESSES_ON_DEVICE_0 BUSES "(10, 0, 'A', '0b'), (11, 0, 'B', '0a');"
                                                "CREATE TABLE TARGET_INFO_GPU (deviceId, name, busLocation);"
                                                "INSERT INTO TARGET_INFO_GPU VALUES (5, 'A', '0B'), (6, 'B', '0A')");
    assert_string_equal(column_of(csv, "gpu"), "5 6");
    assert_string_equal(column_of(csv, "busy_ns"), "200 300");
    assert_string_equal(
        column_of(gpus_of(TWO_PROCESSES_ON_DEVICE_0 BUSES "(10, 0, 'A', '0b'), (11, 0, 'B', '0a')"), "busy_ns"),
        "300 200");
    assert_string_equal(
        column_of(gpus_of(TWO_PROCESSES_ON_DEVICE_0 BUSES "(10, 0, 'A', '0b'), (11, 0, 'A', '0b')"), "busy_ns"), "400");
}

static void gpus_fall_back_on_ordinals(void **state)
{
    (void)state;
    assert_string_equal(column_of(gpus_of(NSYS_TABLES ADD_KERNELS "(1, 2, 0, 7, 0, 1);" MACHINE), "gpu"), "3");
    assert_contains(gpus_of(NSYS_TABLES ADD_KERNELS "(1, 2, 4, 7, 0, 1)"), "\n4,,,1,1,1,0,");

    const struct result doubted = gpuscope(write_database("doubt.sqlite", TWO_PROCESSES_ON_DEVICE_0 MACHINE));
    assert_int_equal(doubted.status, 0);
    assert_contains(doubted.err, "several processes use one device number");
    assert_string_equal(
        column_of(gpus_of(TWO_PROCESSES_ON_DEVICE_0 MACHINE "DELETE FROM TARGET_INFO_GPU WHERE id = 2"), "gpu"), "3");
}

static void what_is_dropped_or_nameless_is_reported(void **state)
{
    (void)state;
    write_database("run.sqlite", NSYS_TABLES ADD_KERNELS
                   "(0, 0, 0, 7, 0, 2), (9, 5, 0, 7, 0, 2), (NULL, 5, 0, 7, 0, 2), (7, NULL, 0, 7, 0, 2),"
                   "(0, 1712195495505582988, 0, 7, 0, 2), (10, 10, 0, 7, 0, 1), (20, 25, 0, 7, 0, 99)");
    const struct result result = gpuscope("run.sqlite", "--view", "kernels", "--output-format", "csv");
    assert_int_equal(result.status, 0);
    assert_string_equal(column_of(result.out, "kernel"), "[unnamed kernel 99] sgemm(float *, int)");
    assert_contains(result.err, "run.sqlite: dropped 5 dispatches");
    assert_contains(result.err, "lacks the names");
}

static void reads_nvprof(void **state)
{
    (void)state;
    write_database(
        "run.nvvp",
        "CREATE TABLE StringTable (_id_ INTEGER PRIMARY KEY, value);"
        "INSERT INTO StringTable VALUES (1, '_Z5saxpyifPfS_'), (2, 'Tesla P100'), (3, '_Znot_mangled');"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_DEVICE (id, name); INSERT INTO CUPTI_ACTIVITY_KIND_DEVICE VALUES (1, 2);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL (_id_ INTEGER PRIMARY KEY, start, end, deviceId, streamId, "
        "name);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL VALUES (1, 100, 400, 1, 7, 1);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, name);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (500, 700, 1, 7, 3);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY2 (start, end, deviceId, streamId, copyKind);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY2 VALUES (800, 900, 1, 7, 10);");
    assert_string_equal(column_of(analyze_csv("run.nvvp", "--view", "kernels"), "kernel"),
                        "saxpy(int, float, float*, float*) _Znot_mangled [CUDA memcpy Peer-to-Peer]");
    assert_contains(analyze_csv("run.nvvp", "--view", "gpus"), "1,Tesla P100,,3,800,600,200,");
    write_database("run.nvvp", "CREATE TABLE CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER AS SELECT 1");
    assert_contains(gpuscope("run.nvvp").err, "left out 1 unified-memory records");
}

static void bad_files_get_one_line(void **state)
{
    (void)state;
    static const char zeros[200] = {0};
    assert_refused(gpuscope("absent.sqlite"), 1, "absent.sqlite: cannot open it");
    assert_refused(gpuscope("."), 1, "it is a folder");
    assert_refused(gpuscope(write_file("empty", "")), 1, "empty: the file is empty");
    assert_refused(gpuscope(write_file("notes", "hello, world\n")), 1, "notes: not a profile");
    assert_refused(gpuscope(write_file("a.nvvp", "<?xml version=\"1.0\"?>")), 1, "Visual Profiler project");
    assert_refused(gpuscope(write_file("a.qdstrm", "x")), 1, "unconverted capture");
    assert_refused(gpuscope(write_bytes("zeros", zeros, sizeof zeros)), 1, "interrupted export");
    assert_refused(gpuscope(write_database("shop", "CREATE TABLE orders (id)")), 1, "without a profiler's tables");
    assert_refused(
        gpuscope(write_database("idle", NSYS_TABLES "CREATE TABLE DIAGNOSTIC_EVENT AS SELECT 2 AS severity, "
                                                    "'No CUDA events collected.' || char(10) || 'More.' AS text")),
        1, "idle: no GPU work in it (nsys noted: No CUDA events collected.); record");
    assert_refused(gpuscope(write_database("lost", NSYS_TABLES ADD_KERNELS "(0, 0, 0, 7, 0, 1)")), 1,
                   "lost their timestamps");
    assert_refused(gpuscope(write_database("text", NSYS_TABLES ADD_KERNELS "('soon', 2, 0, 7, 0, 1)")), 1,
                   "column start of table");
    assert_refused(
        gpuscope(write_database("huge", NSYS_TABLES ADD_KERNELS "(1, 9e18, 0, 7, 0, 1), (2, 9e18, 0, 7, 0, 1)")), 1,
        "292 years");
    assert_refused(gpuscope(write_database("odd", NSYS_TABLES "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET (start)")), 1,
                   "lacks its start or end");
    assert_int_equal(truncate(write_database("cut", NSYS_TABLES ADD_KERNELS "(1, 2, 0, 7, 0, 1)"), 5000), 0);
    assert_refused(gpuscope("cut"), 1, "cut: the database is cut short (5,000 of");
}

static const char *cause_of_gap(const char *path, const char *event)
{
    write_database(
        path,
        formatted(EXPORT_WITH_A_RANGE
                  "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = 300 WHERE streamId = 9;"
                  "CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (start, globalPid, streamId, syncType, eventId);"
                  "INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (50, 16777216, 9, 2, %s)",
                  event));
    return column_of(analyze_csv(path, "--view", "gaps"), "cause");
}

static void a_stream_waits_only_where_an_event_is_named(void **state)
{
    (void)state;
    assert_string_equal(cause_of_gap("wait.sqlite", "5"), "waiting on another stream");
    assert_string_equal(cause_of_gap("synchronize.sqlite", "4294967295"), "unknown");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_stream_waits_only_where_an_event_is_named),
        SANDBOXED(reads_every_kind_of_work),
        SANDBOXED(times_since_1970_stay_exact),
        SANDBOXED(gpus_resolve_through_the_process_table),
        SANDBOXED(gpus_of_2020_resolve_through_the_bus),
        SANDBOXED(gpus_fall_back_on_ordinals),
        SANDBOXED(what_is_dropped_or_nameless_is_reported),
        SANDBOXED(reads_nvprof),
        SANDBOXED(bad_files_get_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
