/* Whose work a dispatch is, and whose fault a gap or a wait. Times in traces are microseconds. */
#include "support/fixtures.h"
#include "support/trace_writer.h"

#define US "-t", "us"
#define KERNELS_IN(range) "--view", "dispatches", "--range", range
#define NODE "autograd::engine::evaluate_function: MmBackward0"

static void launch_on(struct tracing *tracing, int thread, const char *kernel, int64_t at)
{
    trace_kernel(tracing, trace_call(tracing, thread, "cudaLaunchKernel", at, 2), 7, kernel, at + 5, 3);
}

static void backward_work_belongs_to_the_thread_that_waits(void **state)
{
    (void)state;
    enum { MAIN = 50, WORKER = 51, LOADER = 52 };
    static const char *const labels[] = {"backward", "bwd"};
    for (int form = 0; form < 4; form++) {
        /* The first trains on another thread than the main one, which runs a node on the CPU. */
        struct tracing tracing = {.process = form == 0 ? 49 : MAIN};
        launch_on(&tracing, MAIN, "forward", 10);
        trace_range(&tracing, MAIN, NODE, 102, 1);
        trace_range(&tracing, MAIN, labels[form % 2], 100, 100);
        trace_range(&tracing, LOADER, "loading", 0, 300);
        launch_on(&tracing, WORKER, "in_node", 110);
        launch_on(&tracing, WORKER, "in_hook", 140);
        launch_on(&tracing, WORKER, "later", 250);
        for (int i = 0; i < 3; i++)
            launch_on(&tracing, LOADER, "prefetch", 150 + 10 * i);
        if (form < 2)
            trace_range(&tracing, WORKER, NODE, 105, 20);
        else
            text_add(&tracing.events, "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":50,\"tid\":51,\"args\":{\"name\":"
                                      "\"thread 51 (pt_autograd_0)\"}},"
                                      "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":50,\"tid\":51,\"args\":{\"name\":"
                                      "\"thread 51 (python)\"}},");
        const char *library = formatted("%d.db", form);
        write_trace("t.json", trace_events(&tracing), "");
        assert_int_equal(gpuscope("database", "--import", "-w", "t.json", "--db", library).status, 0);
        assert_string_equal(column_of(analyze_csv("t.json", KERNELS_IN(labels[form % 2])), "kernel"),
                            "in_node in_hook");
        assert_string_equal(column_of(analyze_csv(library, KERNELS_IN(labels[form % 2])), "kernel"), "in_node in_hook");
        assert_string_equal(column_of(analyze_csv("t.json", KERNELS_IN("loading")), "kernel"),
                            "prefetch prefetch prefetch");
    }
}

/* The second kernel's launch moves to thread 2, while thread 1 is in a range that launches nothing. */
#define ON_ANOTHER_THREAD                                                                  \
    EXPORT_WITH_A_RANGE                                                                    \
    "UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET globalTid = 16777218 WHERE correlationId = 2;" \
    "INSERT INTO NVTX_EVENTS VALUES (50, 90, 59, 'bwd', 16777217, 0);"

static void so_it_does_in_an_export(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"INSERT INTO StringIds VALUES (3, 'pt_autograd_0'); CREATE TABLE ThreadNames (nameId, globalTid); INSERT INTO "
         "ThreadNames VALUES (3, 16777218)",
         "bwd"},
        {"INSERT INTO NVTX_EVENTS VALUES (55, 70, 59, '" NODE ", op_id = 7', 16777218, 0)", "bwd > " NODE},
        {"", "[no range]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = write_database(formatted("%zu.sqlite", i), formatted(ON_ANOTHER_THREAD "%s", cases[i][0]));
        assert_contains(analyze_csv(path, "--view", "ranges", "--tree", "--kernel-regex", "nccl"),
                        formatted(",%s,", cases[i][1]));
    }
}

static void a_module_of_jax_counts_once_for_each_run(void **state)
{
    (void)state;
    static const char *const kernels[][2] = {{"a", "fusion"}, {"b", "conv"}, {"c", "conv"}};
    for (int has_calls = 0; has_calls < 2; has_calls++) {
        struct text events = {0};
        text_add(&events,
                 "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"/device:GPU:0\"}},"
                 "{\"ph\":\"M\",\"pid\":9,\"name\":\"process_name\",\"args\":{\"name\":\"/host:CPU\"}},"
                 "{\"ph\":\"M\",\"pid\":1,\"tid\":2,\"name\":\"thread_name\",\"args\":{\"name\":\"Stream #2\"}},");
        for (int i = 0; i < 6; i++) {
            text_printf(&events,
                        "{\"ph\":\"X\",\"pid\":1,\"tid\":2,\"ts\":%d,\"dur\":1,\"name\":\"%s\",\"args\":{\"correlation_"
                        "id\":\"%d\","
                        "\"hlo_module\":\"jit_f\",\"hlo_op\":\"%s\"}},",
                        10 * i + 5, kernels[i % 3][0], i + 1, kernels[i % 3][1]);
            if (has_calls)
                text_printf(&events,
                            "{\"ph\":\"X\",\"pid\":9,\"tid\":9,\"ts\":%d,\"dur\":1,\"name\":\"cuLaunchKernel\","
                            "\"args\":{\"correlation_id\":\"%d\"}},",
                            10 * i, i + 1);
        }
        const char *library = formatted("%d.db", has_calls);
        assert_int_equal(
            gpuscope("database", "--import", "-w", write_trace("t.json", kept(text_take(&events)), ""), "--db", library)
                .status,
            0);
        assert_string_equal(analyze_csv("t.json", "--view", "ranges", "--cols", "instances,calls"),
                            "range,instances,calls\njit_f,2,6\nconv,2,4\nfusion,2,2\n");
        assert_string_equal(analyze_csv(library, "--view", "ranges"), analyze_csv("t.json", "--view", "ranges"));
    }
}

static void a_marker_may_hold_quotes_commas_and_line_breaks(void **state)
{
    (void)state;
#define CALLS \
    "\"Domain\",\"Function\",\"Process_Id\",\"Thread_Id\",\"Correlation_Id\",\"Start_Timestamp\",\"End_Timestamp\"\n"
    write_file("r/1_kernel_trace.csv",
               "Agent_Id,Dispatch_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n2,1,gemm,8,100,130\n");
    write_file("r/1_hip_api_trace.csv", CALLS "HIP_RUNTIME_API,hipLaunchKernel,1,3,8,10,20\n");
    static const char *const labels[] = {"{\"op\":\"mm\",\"dims\":[1,2]}", "6\" pipe", "a\",1,2,3", "two\nlines",
                                         "\"\""};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        write_file("r/1_marker_api_trace.csv",
                   formatted(CALLS "\"MARKER_CORE_API\",\"%s\",1,3,7,6,25\n\"MARKER_CORE_API\",\"outer\",1,3,6,5,26\n",
                             labels[i]));
        assert_string_equal(column_of(analyze_csv("r", "--tree"), "range"), formatted("outer %s", labels[i]));
    }
}

static const char *cause_in(const char *events)
{
    return column_of(
        analyze_csv(write_trace("t.json", formatted(LAUNCH(1, 0, 1) KERNEL("a", 7, 10, 90, 1) "%s", events), ""),
                    "--view", "gaps", "--gpu-id", "0"),
        "cause");
}

static void a_gap_has_only_a_cause_that_the_file_shows(void **state)
{
    (void)state;
#define TOLD_TO_WAIT EVENT("cuda_sync", "Stream Wait Event", 0, 20, 20, 1, "\"stream\":20") LAUNCH(1, 30, 2)
    assert_string_equal(cause_in(CALL("cudaLaunchKernel", 1, 50, 5000, 2) KERNEL("b", 7, 5045, 10, 2)),
                        "in the launch call");
    assert_string_equal(cause_in(CALL("cudaLaunchKernel", 1, 4000, 1050, 2) KERNEL("b", 7, 5045, 10, 2)),
                        "launched late");
    assert_string_equal(cause_in(CALL("cudaLaunchKernel", 1, 101, 8, 2) KERNEL("b", 7, 110, 10, 2)), "launched late");
    assert_string_equal(cause_in(TOLD_TO_WAIT KERNEL("b", 20, 110, 10, 2)), "waiting on another stream");
    assert_string_equal(cause_in(TOLD_TO_WAIT KERNEL("b", 20, 5000, 10, 2)), "unknown");
    assert_string_equal(cause_in(TOLD_TO_WAIT KERNEL("b", 20, 5000, 10, 2) LAUNCH(1, 10, 3)
                                     EVENT("kernel", "c", 1, 9, 20, 4970, "\"correlation\":3")),
                        "waiting on another stream");
}

static void a_wait_is_known_by_its_stream_and_event(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"0, 9, 3", "waiting on another stream"}, {"2, 9, 4294967295", "unknown"}, {"2, 4294967295, 3", "unknown"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = write_database(
            formatted("%zu.sqlite", i),
            formatted(
                EXPORT_WITH_A_RANGE
                "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = 250 WHERE streamId = 9;"
                "CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (start, globalPid, syncType, streamId, eventId);"
                "INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (40, 16777216, %s)",
                cases[i][0]));
        assert_string_equal(column_of(analyze_csv(path, "--view", "gaps"), "cause"), cases[i][1]);
    }
}

/* In each round the root sends twice and is done long before rank 1 comes. Then they reduce, and rank 1 is `late`. */
static void write_rounds(const char *broadcast, int first_round_of_root)
{
    static const int64_t late[] = {9000, 200, 300, 100, 200};
    for (int rank = 0; rank < 2; rank++) {
        struct tracing tracing = {.process = 50 + rank};
        for (int round = rank == 0 ? first_round_of_root : 0; round < 5; round++) {
            tracing.offset = (int64_t)round * 20000;
            trace_launch(&tracing, broadcast, 1, 10 + 150 * rank, 10);
            trace_launch(&tracing, broadcast, 3, 155 + 150 * rank, 10);
            trace_launch(&tracing, "ncclDevKernel_Generic", 5, 1000 + late[round] * rank,
                         50 + late[round] * (1 - rank));
        }
        write_trace(formatted("r/%d.json", rank), trace_events(&tracing), as_rank(rank, 4));
    }
}

static void collectives_are_matched_around_broadcasts(void **state)
{
    (void)state;
    static const char *const names[] = {"ncclDevKernel_Generic", "ncclDevKernel_Broadcast_RING_LL"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        write_rounds(names[i], 0);
        const char *csv = analyze_csv("r", "--view", "ranks", US);
        assert_string_equal(column_of(csv, "last"), "0 15");
        assert_string_equal(column_of(csv, "median_late_us"), " 150");
        const char *text = gpuscope("analyze", "r", "--view", "ranks").out;
        assert_contains(text, "on average 753.33 us after the first (median 150.00 us)");
        assert_contains(text, "These are 2 of the job's 4 ranks");
    }
    write_rounds(names[0], 1);
    assert_contains(gpuscope("analyze", "r", "--view", "ranks").out, "Rank 1 arrives last in 12 of 12");
}

static void rocm_grids_count_workgroups(void **state)
{
    (void)state;
#define SIZED(id) EVENT("kernel", "k", 0, 0, id##0, 1, "\"grid\":[1000,2,1],\"block\":[256,1,1],\"correlation\":" #id)
    write_trace("t.json",
                SIZED(1) SIZED(2) SIZED(3) CALL("hipExtModuleLaunchKernel", 1, 1, 1, 1)
                    CALL("hipModuleLaunchKernel", 1, 3, 1, 2) CALL("hipHccModuleLaunchKernel", 1, 5, 1, 3),
                "");
    assert_string_equal(column_of(analyze_csv("t.json", "--view", "dispatches"), "grid"), "4x2x1 1000x2x1 4x2x1");
}

static void the_folder_of_rocprof_stats_opens(void **state)
{
    (void)state;
    write_file("r/results.csv", "Index,KernelName,gpu-id,BeginNs,EndNs\n0,k.kd,0,100,130\n");
    write_file("r/results.json", "{\"otherData\":{},\"traceEvents\":[{}]}");
    write_file("r/results.stats.csv", "Name,Calls,TotalDurationNs,AverageNs,Percentage\nk.kd,1,30,30,100\n");
    write_database("r/results.db", "CREATE TABLE KERN ([Index], KernelName, [gpu-id], BeginNs, EndNs); INSERT INTO "
                                   "KERN VALUES ('0', 'k.kd', '0', '100', '130')");
    assert_string_equal(column_of(analyze_csv("r"), "total_ns"), "30");
    assert_string_equal(column_of(analyze_csv("r/results.db"), "total_ns"), "30");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(backward_work_belongs_to_the_thread_that_waits),
        SANDBOXED(so_it_does_in_an_export),
        SANDBOXED(a_module_of_jax_counts_once_for_each_run),
        SANDBOXED(a_marker_may_hold_quotes_commas_and_line_breaks),
        SANDBOXED(a_gap_has_only_a_cause_that_the_file_shows),
        SANDBOXED(a_wait_is_known_by_its_stream_and_event),
        SANDBOXED(collectives_are_matched_around_broadcasts),
        SANDBOXED(rocm_grids_count_workgroups),
        SANDBOXED(the_folder_of_rocprof_stats_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
