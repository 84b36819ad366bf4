/* Damage must not look healthy. Times in traces are microseconds. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "runs/load.h"
#include "support/fixtures.h"
#include "support/trace_writer.h"

#define CSV "--output-format", "csv"
#define FAIL_OVER "--fail-over", "5"
#define HEALTHY LAUNCH(1, 5, 1) KERNEL("k", 7, 10, 100, 1)

static void write_pair(const char *folder, const char *second)
{
    write_trace(formatted("%s/rank0.json", folder), HEALTHY, "");
    if (second)
        write_file(formatted("%s/rank1.json", folder), second);
}

static void a_lost_rank_gets_no_verdict(void **state)
{
    (void)state;
    const char *const seconds[] = {
        NULL,
        "",
        "not a trace",
        "{\"traceEvents\":[]}",
        "{\"traceEvents\":[" LAUNCH(1, 5, 1) "{}]}",
        "{\"traceEvents\":[{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"k\",\"pid\" 0}," ANNOTATION("a", 1, 1) "{}]}",
        "{\"traceEvents\":[" HEALTHY "{\"ph\":\"X\",\"cat\":\"ker",
        "{\"traceEvents\":[" HEALTHY EVENT("kernel", "k", 0, 7, 200, -1, "") "{}]}",
    };
    write_pair("whole", "{\"traceEvents\":[" HEALTHY "{}]}");
    for (size_t i = 0; i < COUNT_OF(seconds); i++) {
        const char *folder = formatted("run%zu", i);
        write_pair(folder, seconds[i]);
        assert_int_equal(gpuscope("analyze", "whole", folder, FAIL_OVER).status, 1);
        assert_int_equal(gpuscope("analyze", folder, "whole", FAIL_OVER).status, 1);
    }
    assert_int_equal(gpuscope("analyze", "whole", "run3", FAIL_OVER, "--rank", "0", "1").status, 1);
    write_trace("three/rank2.json", HEALTHY, "");
    write_pair("three", "{\"traceEvents\":[" HEALTHY "{}]}");
    assert_int_equal(gpuscope("analyze", "three", "whole", FAIL_OVER, "--rank", "1", "2").status, 1);
    assert_int_equal(gpuscope("analyze", "three", "whole", FAIL_OVER, "--rank", "0", "1").status, 0);
    write_database("two.sqlite", NSYS_TABLES ADD_KERNELS "(1, 9, 0, 7, 1, 2), (1, 9, 1, 7, 1, 2)");
    write_database("one.sqlite", NSYS_TABLES ADD_KERNELS "(1, 9, 0, 7, 1, 2)");
    assert_int_equal(gpuscope("analyze", "two.sqlite", "one.sqlite", FAIL_OVER).status, 1);
    /* A job may really have fewer. */
    assert_int_equal(gpuscope("analyze", "whole", write_trace("one.json", HEALTHY, as_rank(0, 1)), FAIL_OVER).status,
                     0);
}

static void other_files_in_a_whole_run_are_no_lost_ranks(void **state)
{
    (void)state;
    write_pair("summed", "{\"traceEvents\":[" HEALTHY "{}]}");
    write_file("summed/rank0.json.sha256", "0123");
    assert_int_equal(gpuscope("analyze", "summed", "summed", FAIL_OVER).status, 0);
    for (int rank = 0; rank < 2; rank++)
        write_trace(formatted("served/%d.json", rank), HEALTHY, as_rank(rank, 2));
    write_trace("served/async_llm.json", ANNOTATION("tokenize", 1, 1), "");
    assert_int_equal(gpuscope("analyze", "served", "served", FAIL_OVER).status, 0);
}

static void names_decide_nothing(void **state)
{
    (void)state;
    static const char folder[] = "run that is cut short";
    write_trace(formatted("%s/is cut short/rank0.json", folder), HEALTHY, "\n}junk");
    write_trace(formatted("%s/: no GPU work in it/rank1.json", folder), HEALTHY, "");
    const struct result result = gpuscope("analyze", folder, folder, FAIL_OVER);
    assert_contains(result.err, "is cut short/rank0.json: left out what follows");
    assert_int_equal(result.status, 0);
    write_file(formatted("%s/: no GPU work in it/rank1.json", folder), "{\"traceEvents\":[{\"ph\" 1}]}");
    assert_refused(gpuscope("analyze", folder), 1, "rank1.json: ");
}

static void a_library_without_kinds_of_notes_gets_them_from_their_words(void **state)
{
    (void)state;
    write_file("cut.json", "{\"traceEvents\":[" HEALTHY "{\"ph\":");
    write_pair("idle", "{\"traceEvents\":[]}");
    write_pair("odd", NULL);
    write_file("odd/this is cut short", "x");
    static const struct {
        const char *path;
        int status;
    } runs[] = {{"cut.json", 1}, {"idle", 1}, {"odd", 0}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        const char *library = formatted("%zu.db", i);
        assert_int_equal(gpuscope("database", "--import", "-w", runs[i].path, "--db", library).status, 0);
        assert_int_equal(gpuscope("analyze", library, library, FAIL_OVER).status, runs[i].status);
        write_database(
            library,
            "DELETE FROM chunks WHERE name = 'notes.kind' OR name GLOB 'recording.*' OR name GLOB 'host.*.lost.*'");
        const struct result result = gpuscope("analyze", library, library, FAIL_OVER);
        assert_int_equal(result.status, runs[i].status);
        assert_contains(result.out, "run 2: ");
    }
}

static void launches_without_work_are_not_idle_time(void **state)
{
    (void)state;
    struct tracing tracing = {.process = 50};
    for (int step = 0; step < 4; step++) {
        trace_range(&tracing, 50, formatted("ProfilerStep#%d", step), (int64_t)step * 1000, 900);
        const int call = trace_call(&tracing, 50, "hipGraphLaunch", step * 1000 + 10, 4);
        if (step == 0 || step == 3)
            trace_kernel(&tracing, call, 7, "k", step * 1000 + 20, 800);
    }
    write_trace("t.json", trace_events(&tracing), "");
    assert_int_equal(gpuscope("database", "--import", "-w", "t.json", "--db", "t.db").status, 0);
    static const char *const paths[] = {"t.json", "t.db"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const struct result steps = gpuscope("analyze", paths[i], "--view", "steps", CSV);
        assert_string_equal(column_of(steps.out, "busy_ns"), "800000   800000");
        assert_string_equal(column_of(steps.out, "note"), " work not recorded work not recorded ");
        assert_contains(steps.err, "2 of 4 launches have no recorded work");
        assert_contains(steps.err, "2 of 4 steps have launches and no recorded work");
        assert_string_equal(column_of(gpuscope("analyze", paths[i], "--view", "gaps", CSV).out, "cause"),
                            "work not recorded");
        assert_int_equal(gpuscope("analyze", paths[i], paths[i], FAIL_OVER).status, 1);
    }
    write_trace("tail.json", HEALTHY LAUNCH(1, 1000, 2) LAUNCH(1, 2000, 3), "");
    assert_contains(gpuscope("analyze", "tail.json").err, "have no recorded work");
    assert_refused(gpuscope("analyze", write_trace("none.json", LAUNCH(1, 5, 1), "")), 1,
                   "it has 1 launch but no kernel");
}

static void launches_that_run_nothing_are_not_lost(void **state)
{
    (void)state;
    static const char *const cases[] = {
        HEALTHY CALL("cudaStreamBeginCapture", 1, 20, 1, 2) LAUNCH(2, 30, 3) CALL("cudaStreamEndCapture", 1, 40, 1, 4),
        HEALTHY LAUNCH(1, 30, 3) CALL("cudaStreamEndCapture", 1, 40, 1, 4),
        HEALTHY CALL("cuLaunchKernel", 1, 6, 1, 2) CALL("cudaLaunchHostFunc", 1, 30, 1, 3),
        HEALTHY LAUNCH(1, 30, 2) LAUNCH(1, 105, 3),
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(column_of(analyze_csv(write_trace("t.json", cases[i], ""), "--view", "gaps"), "cause"), "");
}

static void an_export_that_lost_kernels_says_so(void **state)
{
    (void)state;
#define LAUNCHES(rows)                                                                                                 \
    "INSERT INTO StringIds VALUES (3, 'cudaLaunchKernel_v7000'); INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES " rows \
    ";"
    write_database("middle.sqlite", EXPORT_WITH_A_RANGE LAUNCHES("(40, 45, 16777217, 3, 3)"));
    assert_contains(gpuscope("analyze", "middle.sqlite", "--view", "gaps").err, "1 launch has no recorded work");
    assert_int_equal(gpuscope("analyze", "middle.sqlite", "middle.sqlite", FAIL_OVER).status, 1);
    assert_contains(gpuscope("analyze", "middle.sqlite", "--output-format", "html").out,
                    "1 launch has no recorded work");
    /* It may still have been queued when the recording ended. */
    write_database("last.sqlite", EXPORT_WITH_A_RANGE LAUNCHES("(70, 75, 16777217, 3, 3)"));
    assert_int_equal(gpuscope("analyze", "last.sqlite", "last.sqlite", FAIL_OVER).status, 0);
    write_database("all.sqlite",
                   EXPORT_WITH_A_RANGE LAUNCHES("(70, 75, 16777217, 3, 3)") "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL");
    assert_refused(gpuscope("analyze", "all.sqlite"), 1, "it has 1 launch but no kernel");
}

static void a_row_at_time_0_is_dropped_in_every_format(void **state)
{
    (void)state;
    const char *const paths[] = {
        write_trace("t.json",
                    KERNEL("lost", 9, 0, 1, 1) KERNEL("k", 7, 9000000000, 1, 2) KERNEL("k", 7, 9000000010, 1, 3), ""),
        write_file(
            "t.csv",
            "Start (ns),Duration (ns),Device,Name\n0,1000,3,lost\n9000000000000,1000,0,k\n9000000010000,1000,0,k\n"),
        write_database("t.sqlite", NSYS_TABLES ADD_KERNELS "(0, 1000, 3, 7, 1, 2), (9000000000000, 9000000001000, 0, "
                                                           "7, 1, 1), (9000000010000, 9000000011000, 0, 7, 1, 1)"),
        write_file("results.csv", "Index,KernelName,gpu-id,BeginNs,EndNs\n0,lost,3,0,1000\n1,k,0,9000000000000,"
                                  "9000000001000\n2,k,0,9000000010000,9000000011000\n"),
    };
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const struct result result = gpuscope("analyze", paths[i], "--view", "gpus", CSV);
        assert_string_equal(column_of(result.out, "span_ns"), "11000");
        assert_contains(result.err, "dropped 1 dispatch with lost timestamps");
        assert_string_equal(column_of(gpuscope("analyze", paths[i], "--view", "kernels", CSV).out, "calls"), "2");
    }
    assert_string_equal(
        column_of(analyze_csv(write_file("t.csv", "Start (ns),Duration (ns),Name\n0,5,k\n9000,5,k\n")), "calls"), "2");
}

static void barriers_are_no_work(void **state)
{
    (void)state;
    const char *const paths[] = {
        write_file(
            "a.stats.csv",
            "Name,Calls,TotalDurationNs,AverageNs,Percentage\n<barrier packet>,2,6000,3000,60\nk.kd,1,4000,4000,40\n"),
        write_file("results.csv", "Index,KernelName,gpu-id,BeginNs,EndNs\n0,<barrier "
                                  "packet>,0,10,90\n1,k,0,100,4100\n2,<barrier packet>,0,5000,6000\n"),
        write_trace("t.json", KERNEL("Marker", 7, 1, 5, 1) KERNEL("k", 7, 10, 4, 2) KERNEL("Marker", 7, 20, 5, 3), ""),
    };
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const struct result result = gpuscope("analyze", paths[i], "--view", "kernels", CSV);
        assert_string_equal(column_of(result.out, "total_ns"), "4000");
        assert_contains(result.err, "left out 2 barriers");
    }
    write_trace("cuda.json", EVENT("kernel", "Marker", 0, 7, 1, 5, "\"registers per thread\":16"), "");
    assert_string_equal(column_of(analyze_csv("cuda.json"), "total_ns"), "5000");
}

static void an_event_around_its_own_stream_is_doubted(void **state)
{
    (void)state;
    for (int stream = 7; stream <= 8; stream++) {
        struct tracing tracing = {.process = 50};
        trace_kernel(&tracing, 99, stream, "long", 1, 9000);
        for (int64_t i = 1; i <= 8; i++)
            trace_launch(&tracing, "k", i * 1000 - 5, i * 1000, 100);
        const struct result result = gpuscope("analyze", write_trace("t.json", trace_events(&tracing), ""));
        expect_part(__FILE__, __LINE__, result.err, "dispatch 0 (long) encloses 8 others on its own stream",
                    stream == 7);
    }
}

static void the_cut_of_jaxs_exporter_is_noticed(void **state)
{
    (void)state;
    for (int count = 999990; count <= 1000000; count += 10) {
        struct text events = {0};
        text_add(&events,
                 "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"/device:GPU:0\"}},"
                 "{\"ph\":\"M\",\"pid\":1,\"tid\":2,\"name\":\"thread_name\",\"args\":{\"name\":\"Stream #2\"}},"
                 "{\"ph\":\"X\",\"pid\":1,\"tid\":2,\"ts\":1,\"dur\":1,\"name\":\"k\"},");
        for (int i = 1; i < count; i++)
            text_add(&events, "{\"ph\":\"X\"},");
        const struct result result = gpuscope("analyze", write_trace("t.json", kept(text_take(&events)), ""));
        assert_int_equal(result.status, 0);
        expect_part(__FILE__, __LINE__, result.err, "cut short by JAX's exporter", count == 1000000);
    }
}

static void a_repair_swallows_no_event(void **state)
{
    (void)state;
    static const char *const damaged[] = {
        "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"gemm\", ]]] \"pid\":0,\"tid\":7,\"ts\":20,\"dur\":1},\n",
        "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"gemm,\"pid\":0,\"tid\":7,\"ts\":20,\"dur\":1},\n",
        "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"ge\n",
        "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"aten::\n",
    };
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        write_trace("t.json", formatted("%s%s%s", KERNEL("a", 7, 10, 1, 1), damaged[i], KERNEL("b", 7, 30, 1, 2)), "");
        const struct result result = gpuscope("analyze", "t.json", "--view", "dispatches", CSV);
        assert_string_equal(column_of(result.out, "kernel"), "a b");
        assert_contains(result.err, "left out 1 event of malformed JSON");
    }
}

static void a_file_that_is_replaced_is_not_read_on(void **state)
{
    (void)state;
    struct error err;
    struct profile *profile = NULL;
    const struct launch_contexts *contexts = NULL;
    struct stat before;
    struct stat after;
    assert_int_equal(stat(write_database("t.sqlite", EXPORT_WITH_A_RANGE), &before), 0);
    assert_ok(profile_load("t.sqlite", &(struct load_options){0}, &profile, &err));
    /* Until the file system's clock has moved on. */
    do {
        write_database("t.sqlite", "UPDATE NVTX_EVENTS SET text = 'another', start = start + 1");
        assert_int_equal(utimensat(AT_FDCWD, "t.sqlite", (struct timespec[]){before.st_atim, before.st_mtim}, 0), 0);
        assert_int_equal(stat("t.sqlite", &after), 0);
    } while (memcmp(&before.st_ctim, &after.st_ctim, sizeof after.st_ctim) == 0);
    assert_true(after.st_size == before.st_size && after.st_ino == before.st_ino);
    assert_false(profile_launch_contexts(profile, NULL, &contexts, &err));
    assert_contains(err.message, "it has changed since it was opened");
    profile_free(profile);
}

static void exports_carry_the_warnings(void **state)
{
    (void)state;
    write_file("<cut>.json", "{\"traceEvents\":[" HEALTHY "{\"ph\":");
    assert_int_equal(gpuscope("analyze", "<cut>.json", "--output-name", "out.html").status, 0);
    assert_contains(read_whole_file("out.html"), "Warning:</strong> &lt;cut&gt;.json: it is cut short");
    assert_int_equal(gpuscope("analyze", "<cut>.json", "--output-name", "out.db").status, 0);
    write_database("out.db",
                   "CREATE TABLE proof (n CHECK (n = 1));"
                   "INSERT INTO proof SELECT count(*) FROM warnings WHERE warning LIKE '<cut>.json: it is cut short%'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_lost_rank_gets_no_verdict),
        SANDBOXED(other_files_in_a_whole_run_are_no_lost_ranks),
        SANDBOXED(names_decide_nothing),
        SANDBOXED(a_library_without_kinds_of_notes_gets_them_from_their_words),
        SANDBOXED(launches_without_work_are_not_idle_time),
        SANDBOXED(launches_that_run_nothing_are_not_lost),
        SANDBOXED(an_export_that_lost_kernels_says_so),
        SANDBOXED(a_row_at_time_0_is_dropped_in_every_format),
        SANDBOXED(barriers_are_no_work),
        SANDBOXED(an_event_around_its_own_stream_is_doubted),
        SANDBOXED(the_cut_of_jaxs_exporter_is_noticed),
        SANDBOXED(a_repair_swallows_no_event),
        SANDBOXED(a_file_that_is_replaced_is_not_read_on),
        SANDBOXED(exports_carry_the_warnings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
