/* Reading the traces of PyTorch and JAX. */
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "support/torch_fixtures.h"

#define DISPATCHES "--view", "dispatches"

static void times_are_exact_in_every_era(void **state)
{
    (void)state;
    const char *csv =
        analyze_csv(write_trace("t.json",
                                KERNEL("a", 7, 1712195495505582.988, 41.4, 1) KERNEL("b", 7, 1712195495505700, 0, 2)
                                    KERNEL("c", 7, "1712195495505800.5", 1.2345e1, 3),
                                ""),
                    DISPATCHES);
    assert_string_equal(column_of(csv, "start_ns"), "1712195495505582988 1712195495505700000 1712195495505800500");
    assert_string_equal(column_of(csv, "duration_ns"), "41400 0 12345");
}

static void old_spellings_and_any_order_of_keys(void **state)
{
    (void)state;
    write_trace("t.json",
                "{\"args\":{\"block\":[256,1,1],\"grid\":[8,2],\"registers per thread\":64,\"shared "
                "memory\":0,\"correlation\":1},\"cat\":\"Kernel\",\"dur\":5,\"name\":\"_Z4gemmPf\",\"ph\":\"X\","
                "\"pid\":1,\"tid\":\"stream 7\",\"ts\":20}," EVENT("Memcpy", "Memcpy HtoD (Pageable -> Device)", 1,
                                                                   "stream 9", 30, 2,
                                                                   "\"bytes\":64,\"memory bandwidth (GB/s)\":inf")
                    EVENT("Runtime", "cudaLaunchKernel", 50, "51", 10, 2, "\"correlation\":1")
                        EVENT("Operator", "aten::mm", "50", 51, 9, 5, "\"Input dims\":[[2, 3], []],\"stream\":0")
                            EVENT("cuda_sync", "Stream Sync", 1, 7, 40, 9, "\"device\":1,\"stream\":7"),
                ",\"computeProperties\":[{\"id\":1,\"name\":\"Tesla "
                "V100\",\"major\":7,\"minor\":0,\"multiProcessorCount\":80}]");
    const char *csv = analyze_csv("t.json", DISPATCHES, "--include-cols", "operator", "shapes");
    assert_contains(csv,
                    "\n0,gemm(float*),gemm,1,7,20000,5000,5000,8x2x1,256x1x1,64,0,50,,aten::mm,\"[[2, 3], []]\"\n");
    assert_contains(csv, "\n1,Memcpy HtoD (Pageable -> Device),memory,1,9,30000,2000,2000,,,,,,64,,\n");
    assert_int_equal(count_lines(csv), 3);
    assert_contains(analyze_csv("t.json", "--view", "gpus"), "\n1,Tesla V100,,2,");
}

static void invalid_json_costs_no_work(void **state)
{
    (void)state;
    write_trace("t.json",
                EVENT("python_function", "{\"device\": \"cpu\"}(12): run", 5, 5, 1, 1, "")
                    EVENT("python_function", "torch\\cuda\\__init__.py(219)\n", 5, 5, 1, 1, "")
                        EVENT("kernel", "a\xff", 0, 7, 10, 1, ",\"stream\": ,,") KERNEL("b", 7, 20, 1, 1),
                "");
    assert_string_equal(column_of(analyze_csv("t.json", DISPATCHES), "kernel"), "a\ufffd b");

    write_trace("t.json",
                KERNEL("a", 7, 5e9, 1, 1) "{\"ph\":\"X\",\"cat\":\"cpu_op\" \"name\" 3},\n" KERNEL("b", 7, 5.1e9, 1, 1)
                    KERNEL("lost", 7, 0, 1, 1) KERNEL("backwards", 7, 5e9, -1, 1),
                "");
    const struct result result = gpuscope("analyze", "t.json", DISPATCHES, "--output-format", "csv");
    assert_string_equal(column_of(result.out, "kernel"), "a b");
    assert_contains(result.err, "left out 1 event of malformed JSON");
    assert_contains(result.err, "dropped 2 dispatches with lost timestamps");
    assert_string_equal(
        column_of(analyze_csv(write_trace("t.json", KERNEL("a", 7, 0, 1, 1) KERNEL("b", 7, 50, 1, 1), ""), DISPATCHES),
                  "kernel"),
        "a b");
    assert_refused(gpuscope("analyze", write_trace("t.json", ANNOTATION("a", 1, 1), "")), 1,
                   "t.json: no GPU work in it");
}

static struct result dispatches_of(const char *path)
{
    return gpuscope("analyze", path, DISPATCHES, "--output-format", "csv");
}

#define SORTED(name, ts, arguments)                                           \
    "{\"args\":{" arguments "},\"cat\":\"kernel\",\"dur\":1,\"name\":\"" name \
    "\",\"ph\":\"X\",\"pid\":0,\"tid\":7,\"ts\":" #ts "},"

static void a_stray_quote_costs_one_event(void **state)
{
    (void)state;
    static const char *const damaged[] = {
        EVENT("python_function", "f", 5, 5, 1, 1, "\"x\": \"a\"b\""),
        EVENT("cpu_op", "f", 5, 5, 1, 1, "\"Concrete Inputs\": [\"5\" disk\"]"),
        EVENT("cpu_op", "f", 5, 5, 1, 1, "\"x\": [\"5\", disk\"]"),
        SORTED("f", 15, "\"x\": \"a\"b\""),
    };
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        const struct result result = dispatches_of(write_trace(
            "t.json",
            formatted("%s%s%s", KERNEL("a", 7, 10, 1, 1), damaged[i], SORTED("b", 20, "") KERNEL("c", 7, 30, 1, 2)),
            ""));
        assert_string_equal(column_of(result.out, "kernel"), "a b c");
        assert_string_equal(result.err, "gpuscope: t.json: left out 1 event of malformed JSON\n");
    }
    /* The last event, with the clock after it. */
    write_file("t.json",
               "{\"traceEvents\":[" KERNEL(
                   "a", 7, 10, 1, 1) "{\"ph\":\"X\",\"args\":{\"x\":\"a\"b\"}}], \"distributedInfo\":{\"rank\":6}}");
    struct result result = gpuscope("analyze", "t.json", "--view", "gpus", "--output-format", "csv");
    assert_string_equal(column_of(result.out, "rank"), "6");
    assert_int_equal(count_lines(result.err), 1);

    result = dispatches_of(write_trace("t.json", EVENT("kernel", "a", 0, 7, 10, 3, "\"x\":\"say \"hi\"\""), ""));
    assert_string_equal(column_of(result.out, "duration_ns"), "3000");
    assert_string_equal(result.err,
                        "gpuscope: t.json: kept the times of 1 GPU event of malformed JSON, but not all arguments\n");
    assert_refused(gpuscope("analyze", write_trace("t.json", damaged[3], "")), 1, "after leaving out 1 event");
}

static void a_name_ends_where_the_next_key_starts(void **state)
{
    (void)state;
    write_trace("t.json",
                EVENT("python_function", "C:\\dir\\", 5, 5, 1, 1, "") KERNEL("D:\\", 7, 10, 1, 1)
                    EVENT("kernel", "b", 0, 7, 20, 1, "\"x\":\"a\\\"")
                        KERNEL("c\\\", \\\"pid\\\": d", 7, 30, 1,
                               1) "{\"ph\":\"X\",\"cat\":\"kernel\",\"pid\":0,\"tid\":7,\"ts\":40,\"dur\":1,\"name\":"
                                  "\"e\",\"new\":1}," KERNEL("f", 7, 50, 1, 1),
                "");
    assert_string_equal(column_of(analyze_csv("t.json", DISPATCHES), "kernel"), "D:\\ b c\", \"pid\": d e f");
}

static void what_surrounds_a_trace_is_passed_or_reported(void **state)
{
    (void)state;
    const char *trace = read_whole_file(write_trace("t.json", KERNEL("a", 7, 10, 1, 1), ""));
    write_file("t.json", formatted("{\"schemaVersion\":1,\"config\":\"%*s\",%s", 1 << 20, "", trace + 1));
    assert_string_equal(column_of(analyze_csv("t.json", DISPATCHES), "kernel"), "a");
    const struct result result = dispatches_of(write_file("t.json", formatted("%s\ndone", trace)));
    assert_string_equal(column_of(result.out, "kernel"), "a");
    assert_contains(result.err, "left out what follows the end of the trace");
}

static void an_async_copy_that_blocks_is_a_synchronising_call(void **state)
{
    (void)state;
    static const char *const copies[] = {CALL("cudaMemcpyAsync", 1, 20, 1000, 2),
                                         CALL("cudaMemcpyAsync", 1, 1005, 15, 2)};
    static const char *const causes[] = {"host in a synchronising call", "launched late"};
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        write_trace("t.json",
                    formatted("%s%s", copies[i],
                              LAUNCH(1, 1, 1) KERNEL("a", 7, 10, 1000, 1)
                                  EVENT("gpu_memcpy", "Memcpy DtoH", 0, 7, 1010, 5, "\"correlation\":2")
                                      LAUNCH(1, 1060, 3) KERNEL("b", 7, 1070, 100, 3)),
                    "");
        assert_string_equal(column_of(analyze_csv("t.json", "--view", "gaps"), "cause"), causes[i]);
    }
}

static void a_file_cut_anywhere_keeps_its_whole_events(void **state)
{
    (void)state;
    const char *whole =
        read_whole_file(write_trace("t.json", KERNEL("a", 7, 10, 123, 1) KERNEL("b", 7, 200, 456, 2), ""));
    const size_t first_end = (size_t)(strstr(whole, "}},") - whole) + 2;
    const size_t second_end = (size_t)(strstr(whole + first_end, "}},") - whole) + 2;
    for (size_t length = strlen("{\"traceEvents\""); length < strlen(whole); length += 3) {
        const struct result result =
            gpuscope("analyze", write_bytes("cut.json", whole, length), DISPATCHES, "--output-format", "csv");
        assert_contains(result.err, "cut short");
        assert_int_equal(result.status, length < first_end);
        if (length >= first_end)
            assert_string_equal(column_of(result.out, "duration_ns"), length < second_end ? "123000" : "123000 456000");
    }
}

/* Large enough for the unpacker's thread, and for events to straddle its chunks. */
static void compressed_files_give_the_same(void **state)
{
    (void)state;
    enum { COUNT = 40000 };
    struct text events = {0};
    for (unsigned i = 1; i <= COUNT; i++)
        text_printf(&events,
                    "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"k%u\",\"pid\":0,\"tid\":7,\"ts\":%u.%03u,\"dur\":%u,"
                    "\"x\":%u},",
                    i % 50, i * 10, i * 7919 % 1000, i % 9, i * 2654435761U);
    const char *plain = read_whole_file(write_trace("t.json", kept(text_take(&events)), ""));
    const char *csv = analyze_csv("t.json", "--view", "kernels");
    assert_int_equal(sheet_sum(sheet_parse(csv), "calls"), COUNT);
    gzFile file = gzopen("t.gz", "wb1");
    assert_true(file && gzputs(file, plain) > 0 && gzclose(file) == Z_OK);
    assert_string_equal(analyze_csv("t.gz", "--view", "kernels"), csv);
    static char packed[1 << 21];
    const size_t length = ZSTD_compress(packed, sizeof packed, plain, strlen(plain), 1);
    assert_string_equal(analyze_csv(write_bytes("t.zst", packed, length), "--view", "kernels"), csv);
    const struct result cut = gpuscope("analyze", write_bytes("cut.zst", packed, length / 2));
    assert_int_equal(cut.status, 0);
    assert_int_equal(count_lines(cut.err), 1);
    assert_contains(cut.err, "cut short");
}

static void counter_mode_has_counters_and_no_times(void **state)
{
    (void)state;
    write_trace("t.json",
                EVENT("cuda_profiler_range", "sgemm", 0, 0, 10, 900, "\"smsp__inst_executed.sum\":5")
                    EVENT("cuda_profiler_range", "sgemm", 0, 0, 910, 900, "\"smsp__inst_executed.sum\":7"),
                "");
    assert_contains(analyze_csv("t.json", "--view", "counters"), "\nsmsp__inst_executed.sum,12,");
    assert_contains(analyze_csv("t.json", "--view", "kernels"), "\n0,sgemm,gemm,,,,2,");
}

#define NAMED(kind, pid, tid, name) \
    "{\"ph\":\"M\",\"pid\":" #pid ",\"tid\":" #tid ",\"name\":\"" kind "_name\",\"args\":{\"name\":\"" name "\"}},"
#define OF_JAX(pid, tid, arguments)                \
    "{\"ph\":\"X\",\"pid\":" #pid ",\"tid\":" #tid \
    ",\"ts\":10.0004999,\"dur\":2.5,\"name\":\"fusion\",\"args\":{" arguments "}},"

static void jax_counts_only_streams(void **state)
{
    (void)state;
    write_trace("t.json",
                OF_JAX(3, 8,
                       "\"hlo_module\":\"jit_f\",\"hlo_op\":\"add.1\",\"kernel_details\":\"regs:16 static_shared:0 "
                       "dynamic_shared:8 grid:4,1,1 block:128,1,1\"") OF_JAX(3, 9, "") OF_JAX(7, 8, "")
                    NAMED("process", 3, 0, "/device:GPU:1") NAMED("process", 7, 0, "/host:CPU")
                        NAMED("thread", 3, 8, "Stream #13(Compute)") NAMED("thread", 3, 9, "XLA Ops") OF_JAX(3, 9, ""),
                "");
    const char *csv = analyze_csv("t.json", DISPATCHES);
    assert_int_equal(count_lines(csv), 2);
    assert_contains(csv, ",1,13,10000,2500,2500,4x1x1,128x1x1,16,8,");
    assert_string_equal(column_of(analyze_csv("t.json", "--tree"), "path"), "jit_f jit_f > add.1");
}

#define JAX_EVENT(name, pid, tid, ts, dur, arguments)                                                  \
    "{\"ph\":\"X\",\"pid\":" #pid ",\"tid\":" #tid ",\"ts\":" #ts ",\"dur\":" #dur ",\"name\":\"" name \
    "\",\"args\":{" arguments "}},"
#define JAX_ROWS                            \
    NAMED("process", 3, 0, "/device:GPU:0") \
    NAMED("process", 7, 0, "/host:CPU") NAMED("thread", 3, 8, "Stream #13(Compute)") NAMED("thread", 3, 9, "Steps")

static void jax_has_steps_annotations_and_launches(void **state)
{
    (void)state;
    static const char *const events = JAX_EVENT("train", 7, 1, 0, 900, "\"step_num\":\"4\"") JAX_EVENT(
        "4", 3, 9, 100, 200, "") JAX_EVENT("mine", 7, 1, 5, 500, "") JAX_EVENT("$api.py:1 f", 7, 1, 6, 400, "")
        JAX_EVENT("cuGraphLaunch", 7, 1, 90, 5, "\"correlation_id\":\"1\"")
            JAX_EVENT("a", 3, 8, 100, 100, "\"correlation_id\":\"1\",\"hlo_module\":\"jit_f\",\"hlo_op\":\"add.1\"")
                JAX_EVENT("b", 3, 8, 200, 100, "\"correlation_id\":\"1\",\"hlo_module\":\"jit_f\",\"hlo_op\":\"add.1\"")
                    JAX_EVENT("train 5", 7, 1, 1000, 900, "\"step_num\":\"5\"")
                        JAX_EVENT("GetRows", 7, 2, 1090, 5, "\"correlation_id\":\"2\"")
                            JAX_EVENT("GetRows", 3, 8, 1100, 100, "\"correlation_id\":\"2\"");
    for (int names_come_last = 0; names_come_last <= 1; names_come_last++) {
        write_trace("t.json",
                    formatted("%s%s%s", names_come_last ? "" : JAX_ROWS, events, names_come_last ? JAX_ROWS : ""), "");
        const char *steps = analyze_csv("t.json", "--view", "steps");
        assert_string_equal(column_of(steps, "step"), "4 5");
        assert_string_equal(column_of(steps, "calls"), "2 1");
        assert_string_equal(column_of(analyze_csv("t.json", "--tree"), "range"), "train step N mine jit_f add.1");
        assert_string_equal(column_of(analyze_csv("t.json", "--view", "gaps"), "cause"), "launched late");
    }
}

#define AS_RANK(rank, base) ",\"distributedInfo\":{\"rank\":" #rank "},\"baseTimeNanoseconds\":" #base

static void a_folder_is_one_run_on_one_clock(void **state)
{
    (void)state;
    write_trace("r/a.json", LAUNCH(1, 5, 1) ANNOTATION("late", 0, 9) KERNEL("k", 7, 10, 1, 1), AS_RANK(5, 3000));
    write_trace("r/b.json", LAUNCH(1, 5, 1) ANNOTATION("soon", 0, 9) KERNEL("k", 7, 10, 1, 1), AS_RANK(2, 1000));
    const char *csv = analyze_csv("r", DISPATCHES, "--include-cols", "range");
    assert_string_equal(column_of(csv, "gpu"), "2:0 5:0");
    assert_string_equal(column_of(csv, "start_ns"), "10000 12000");
    assert_string_equal(column_of(csv, "range"), "soon late");
    assert_contains(analyze_csv("r/a.json", "--view", "gpus", "--kernel-verbose", "1"), "\n0,,5,1,");

    write_trace("n/x-TP-3.json", KERNEL("k", 7, 10, 1, 1), "");
    write_trace("n/y.rank1.json", KERNEL("k", 7, 10, 1, 1), "");
    write_trace("n/z.json", ANNOTATION("idle", 0, 9), "");
    struct result result = gpuscope("analyze", "n", "--view", "gpus", "--output-format", "csv");
    assert_string_equal(column_of(result.out, "rank"), "1 3");
    assert_contains(result.err, "left out z.json, which has no GPU work");
    write_trace("r/c.json", KERNEL("k", 7, 10, 2, 1), AS_RANK(2, 1000));
    result = gpuscope("analyze", "r", "--view", "gpus", "--output-format", "csv");
    assert_string_equal(column_of(result.out, "rank"), "0 1 2");
    assert_contains(result.err, "two processes claim one rank");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(times_are_exact_in_every_era),
        SANDBOXED(old_spellings_and_any_order_of_keys),
        SANDBOXED(invalid_json_costs_no_work),
        SANDBOXED(a_file_cut_anywhere_keeps_its_whole_events),
        SANDBOXED(compressed_files_give_the_same),
        SANDBOXED(counter_mode_has_counters_and_no_times),
        SANDBOXED(a_stray_quote_costs_one_event),
        SANDBOXED(a_name_ends_where_the_next_key_starts),
        SANDBOXED(what_surrounds_a_trace_is_passed_or_reported),
        SANDBOXED(an_async_copy_that_blocks_is_a_synchronising_call),
        SANDBOXED(jax_has_steps_annotations_and_launches),
        SANDBOXED(jax_counts_only_streams),
        SANDBOXED(a_folder_is_one_run_on_one_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
