/* What a run is made of: captures, repeats, other runs, and files of several ranks or traces. */
#include <stdio.h>

#include "base/random.h"
#include "support/fixtures.h"
#include "support/trace_writer.h"

#define US "-t", "us"
#define GPUS "--view", "gpus", US
#define CSV "--output-format", "csv"
#define SECOND INT64_C(1000000)
#define DAY (86400 * SECOND)
#define NOVEMBER_2023 (1700000000 * SECOND)

/* Two steps of 1 ms, each with a GEMM and an all-reduce, to which rank 1 comes 100 us late. */
static const char *capture(int rank, struct tracing tracing, const char *step_label)
{
    for (int64_t step = 0; step < 2; step++) {
        const int64_t at = step * 1000;
        trace_range(&tracing, tracing.process, formatted("%s%d", step_label, (int)step), at, 1000);
        trace_range(&tracing, tracing.process, rank == 0 ? "attn" : "mlp", at + 1, 9);
        trace_launch(&tracing, "sgemm", at + 2, at + 10, 100 + 100 * rank);
        trace_launch(&tracing, "ncclKernel_AllReduce", at + 20, at + 110 + 100 * rank, 200 - 100 * rank);
    }
    return trace_events(&tracing);
}

static const char *write_capture(const char *path, int rank, int process, int64_t at)
{
    return write_trace(
        path, capture(rank, (struct tracing){.process = process, .offset = NOVEMBER_2023 + at}, "ProfilerStep#"),
        as_rank(rank, 2));
}

static void write_two_ranks(const char *folder, const char *stem, int process, int64_t at)
{
    for (int rank = 0; rank < 2; rank++)
        write_capture(formatted("%s/%s-TP-%d.json", folder, stem, rank), rank, process + rank, at);
}

static void captures_of_a_rank_are_that_rank(void **state)
{
    (void)state;
    write_two_ranks("r", "b", 40, 0);
    write_two_ranks("r", "a", 40, 1800 * SECOND);
    assert_int_equal(gpuscope("database", "--import", "-w", "r", "--db", "lib.db").status, 0);
    static const char *const runs[] = {"r", "lib.db"};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        const char *csv = analyze_csv(runs[i], GPUS);
        assert_string_equal(column_of(csv, "gpu"), "0:0 1:0");
        assert_string_equal(column_of(csv, "span_us"), "2600 2600");
        assert_string_equal(column_of(csv, "idle_us"), "1400 1400");
        assert_string_equal(column_of(analyze_csv(runs[i], "--view", "gaps", US), "duration_us"), "700 700 700 700");
        assert_string_equal(column_of(analyze_csv(runs[i], "--view", "steps"), "step"), "0 1 2 3");
        assert_contains(gpuscope("analyze", runs[i], "--view", "ranks").out, "Rank 1 arrives last in 4 of 4");
        assert_contains(gpuscope("analyze", runs[i], "--overlap", "merged").out, "busy 1.20 ms of 2.60 ms");
    }
    assert_string_equal(column_of(analyze_csv("r", GPUS, "--kernel-regex", "gemm", "--kernel-verbose", "1"), "span_us"),
                        "2200 2400");
}

static void a_missing_capture_is_lost_work(void **state)
{
    (void)state;
    write_two_ranks("r", "a", 40, 0);
    write_capture("r/b-TP-0.json", 0, 40, SECOND);
    const struct result result = gpuscope("analyze", "r", "r", "--fail-over", "5");
    assert_contains(result.err, "the rank of a-TP-1.json has 1 capture where another has 2");
    assert_int_equal(result.status, 1);
}

static void replicas_may_each_have_a_rank_0(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++)
        write_capture(formatted("r/%d.json", i), 0, 40 + i % 2, i / 2 * (20 * SECOND) + i % 2);
    assert_string_equal(column_of(gpuscope("analyze", "r", GPUS, CSV).out, "calls"), "8 8");
}

static void a_process_shows_the_captures_of_a_run_without_ranks(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        const int64_t at = NOVEMBER_2023 + i * SECOND;
        write_trace(formatted("one/%d.json", i), capture(0, (struct tracing){.process = 40, .offset = at}, "step["),
                    "");
        write_trace(formatted("two/%d.json", i), capture(0, (struct tracing){.process = 40 + i, .offset = at}, "step["),
                    "");
    }
    assert_string_equal(column_of(analyze_csv("one", GPUS), "gpu"), "0");
    assert_string_equal(column_of(analyze_csv("one", GPUS), "idle_us"), "1400");
    assert_string_equal(column_of(analyze_csv("one", "--view", "steps"), "step"), "0 1 2 3");
    assert_string_equal(column_of(analyze_csv("two", GPUS), "gpu"), "0:0 1:0");
}

/* Against the captures opened one by one. */
static void spans_of_captures_add_up_under_any_filter(void **state)
{
    (void)state;
    enum { SEEDS = 12, CAPTURES = 3 };
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct random random = {seed};
        int64_t idle = 0;
        const char *pattern = (const char *[]){"a", "[ab]", "."}[seed % 3];
        for (int i = 0; i < CAPTURES; i++) {
            struct tracing tracing = {.process = 40, .offset = (i + 1) * SECOND};
            for (int launch = 0; launch < 12; launch++) {
                tracing.device = launch % 2;
                trace_launch(&tracing, formatted("%c", launch < 2 ? 'a' : (int)random_between(&random, 'a', 'c')), 0,
                             random_between(&random, 5, 900), random_between(&random, 0, 20));
            }
            const char *path = write_trace(formatted("r/%d.json", i), trace_events(&tracing), "");
            idle += sheet_sum(sheet_parse(analyze_csv(path, "--view", "gpus", "--kernel-regex", pattern)), "idle_ns");
        }
        assert_int_equal(
            sheet_sum(sheet_parse(analyze_csv("r", "--view", "gpus", "--kernel-regex", pattern)), "idle_ns"), idle);
        assert_int_equal(
            sheet_sum(sheet_parse(analyze_csv("r", "--view", "gaps", "--kernel-regex", pattern)), "duration_ns"), idle);
    }
}

static const char *write_merged(const char *path, const char *first, const char *second)
{
    return write_trace(
        path,
        formatted(
            "%s%s",
            capture(0, (struct tracing){.label = first, .process = 40, .offset = NOVEMBER_2023}, "ProfilerStep#"),
            capture(1, (struct tracing){.label = second, .process = 41, .offset = NOVEMBER_2023}, "ProfilerStep#")),
        as_rank(0, 2));
}

static void a_merged_trace_is_its_ranks(void **state)
{
    (void)state;
    write_two_ranks("r", "a", 40, 0);
    static const char *const labels[][2] = {{"[TP00]", "[TP01]"}, {"[TP00-DP00]", "[TP00-DP01]"}, {"rank0", "rank1"}};
    static const char *const views[] = {"ranks", "ranges", "steps", "gaps", "dispatches"};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        write_merged("merged.json", labels[i][0], labels[i][1]);
        for (size_t view = 0; view < COUNT_OF(views); view++)
            assert_string_equal(analyze_csv("merged.json", "--view", views[view]),
                                analyze_csv("r", "--view", views[view]));
    }
    const struct result result =
        gpuscope("analyze", write_merged("nameless.json", NULL, NULL), "--view", "ranges", CSV);
    assert_string_equal(column_of(result.out, "range"), "[unattributed]");
    assert_contains(result.err, "merges processes without naming their ranks");
}

static void expect_left_out(const char *folder, const char *wanted, const char *file)
{
    const struct result result = gpuscope("analyze", folder, "--view", "kernels", CSV);
    assert_string_equal(result.out, wanted);
    assert_contains(result.err, formatted("left out %s, which ", file));
    assert_int_equal(remove(formatted("%s/%s", folder, file)), 0);
}

static void what_repeats_another_member_is_left_out(void **state)
{
    (void)state;
    write_two_ranks("r", "a", 40, 0);
    const char *ranks = analyze_csv("r", "--view", "kernels");
    write_merged("r/merged.json", "[TP00]", "[TP01]");
    expect_left_out("r", ranks, "merged.json");
    write_file("r/copy.json", read_whole_file("r/a-TP-1.json"));
    expect_left_out("r", ranks, "copy.json");
    assert_int_equal(gpuscope("database", "--import", "-w", "r", "--db", "r/a.db").status, 0);
    expect_left_out("r", ranks, "a.db");
    assert_int_equal(gpuscope("database", "--import", "-w", "r/a-TP-0.json", "--db", "r/two.db").status, 0);
    assert_int_equal(gpuscope("database", "--import", "-w", "r/a-TP-1.json", "--db", "r/two.db").status, 0);
    expect_left_out("r", ranks, "two.db");
    /* With a rank missing, the merged trace is the whole. */
    write_merged("r/merged.json", "[TP00]", "[TP01]");
    assert_int_equal(remove("r/a-TP-1.json"), 0);
    expect_left_out("r", ranks, "a-TP-0.json");

    write_file("n/.keep", "");
    const char *export = analyze_csv(write_database("n/report.sqlite", EXPORT_WITH_A_RANGE), "--view", "kernels");
    static const char *const tables[][2] = {
        {"report_cuda_gpu_trace.csv", "Start (ms),Duration (ms),Name\n0.0001,0.0001,sgemm\n"},
        {"trace.csv", "Start (ns),Duration (ns),Name\n100,100,sgemm\n150,250,ncclKernel_AllReduce\n"},
        {"sum.csv", "Total Time (ns),Instances,Name\n250,1,ncclKernel_AllReduce\n"},
        {"calls.csv", "Time (%),Total Time (ns),Num Calls,Name\n100,5,1,cudaMalloc\n"},
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        write_file(formatted("n/%s", tables[i][0]), tables[i][1]);
        expect_left_out("n", export, tables[i][0]);
    }
    write_file("n/longer.csv", "Total Time (ns),Instances,Name\n500,2,ncclKernel_AllReduce\n");
    assert_refused(gpuscope("analyze", "n"), 1, "not of one kind");
}

static void different_runs_are_not_added_up(void **state)
{
    (void)state;
    write_two_ranks("week", "old", 40, 0);
    write_two_ranks("week", "new", 40, 7 * DAY);
    assert_refused(
        gpuscope("analyze", "week"), 1,
        "2 different runs, which are not added up (1 is old-TP-0.json and 1 more, of 2023-11-14 22:13:20 UTC; "
        "2 is new-TP-0.json");
    assert_string_equal(column_of(analyze_csv("week", "--workload", "2", GPUS), "calls"), "4 4");
    assert_contains(gpuscope("analyze", "week", "--workload", "1", "--workload", "2").out,
                    "run 2: week, run 2: 2 GPUs");
    assert_refused(gpuscope("analyze", "week", "--workload", "3"), 1, "2 different runs");
    assert_string_equal(column_of(analyze_csv("--merge", "week/old-TP-0.json", "week/new-TP-1.json", GPUS), "rank"),
                        "0 1");

    write_two_ranks("restarted", "first", 40, 0);
    write_two_ranks("restarted", "second", 80, 60 * SECOND);
    assert_refused(gpuscope("analyze", "restarted"), 1, "2 different runs");
    /* A host's clock may be hours off. */
    write_capture("skewed/a.json", 0, 40, 0);
    write_capture("skewed/b.json", 1, 41, 7200 * SECOND);
    assert_contains(gpuscope("analyze", "skewed", GPUS).err, "b.json begins 119 minutes after a.json has ended");
    /* Every container has the same process ids, but a job that goes on has later steps. */
    write_two_ranks("again", "a", 40, 0);
    write_two_ranks("again", "b", 40, 7200 * SECOND);
    assert_refused(gpuscope("analyze", "again"), 1, "2 different runs");
    assert_string_equal(column_of(analyze_csv("again", "--merge", GPUS), "calls"), "8 8");
    write_capture("long/a.json", 0, 40, 0);
    write_trace("long/b.json",
                capture(0, (struct tracing){.process = 40, .offset = NOVEMBER_2023 + 7200 * SECOND}, "ProfilerStep#9"),
                as_rank(0, 2));
    assert_string_equal(column_of(analyze_csv("long", "--view", "steps"), "step"), "0 1 90 91");
    for (int i = 1; i <= 2; i++)
        write_trace(formatted("sizes/llama_tp%d.json", i),
                    capture(0, (struct tracing){.process = i, .offset = NOVEMBER_2023 + i * DAY / 3}, "a"), "");
    assert_refused(gpuscope("analyze", "sizes"), 1, "2 different runs");

#define ROCM_KERNEL "Agent_Id,Dispatch_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n2,1,gemm,8,"
    write_file("rocm/1_kernel_trace.csv", ROCM_KERNEL "5000000000000,5000000000100\n");
    write_file("rocm/2_kernel_trace.csv", ROCM_KERNEL "5001000000000,5001000000100\n");
    assert_string_equal(column_of(analyze_csv("rocm"), "calls"), "2");
    write_file("rocm/3_kernel_trace.csv", ROCM_KERNEL "9000000000000,9000000000100\n");
    assert_refused(gpuscope("analyze", "rocm"), 1, "2_kernel_trace.csv and 3_kernel_trace.csv lie 66 minutes apart");
}

static void the_user_chooses_among_the_traces_of_a_file(void **state)
{
    (void)state;
    write_file("t.json", formatted("%s\n%s", read_whole_file(write_trace("a.json", KERNEL("a", 7, 10, 1, 1), "")),
                                   read_whole_file(write_trace("b.json", KERNEL("b", 7, 10, 1, 1), ""))));
    write_file("t.csv", "Start (ns),Duration (ns),Name\n5,1,a\nProcessing [b]\nStart (ns),Duration (ns),Name\n6,1,b\n");
    write_trace("log/plugins/profile/2025_01_09/host.trace.json", KERNEL("a", 7, 10, 1, 1), "");
    write_trace("log/plugins/profile/2025_01_10/host.trace.json", KERNEL("b", 7, 10, 1, 1), "");
    static const char *const paths[] = {"t.json", "t.csv", "log"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_contains(gpuscope("analyze", paths[i]).err, "--workload N opens another");
        assert_string_equal(column_of(analyze_csv(paths[i], "--view", "kernels", "--workload", "1"), "kernel"), "a");
        assert_string_equal(column_of(analyze_csv(paths[i], "--view", "kernels", "--workload", "2"), "kernel"), "b");
        assert_refused(gpuscope("analyze", paths[i], "--workload", "3"), 1, "from 1 to 2");
    }
    assert_string_equal(column_of(analyze_csv("log", "--view", "kernels", "--workload", "2025_01_09"), "kernel"), "a");
}

static void one_device_number_may_be_several_gpus(void **state)
{
    (void)state;
#define TWO_PROCESSES(kernel) \
    NSYS_TABLES ADD_KERNELS "(100, 200, 0, 7, 33554432, " #kernel "), (150, 200, 0, 7, 16777216, " #kernel ");"
    const char *csv = analyze_csv(write_database("nccl.sqlite", TWO_PROCESSES(2)), "--view", "gpus");
    assert_string_equal(column_of(csv, "gpu"), "0:0 1:0");
    assert_string_equal(column_of(csv, "busy_ns"), "50 100");
    assert_contains(gpuscope("analyze", write_database("plain.sqlite", TWO_PROCESSES(1))).err,
                    "does not say whether that is one GPU");

    write_database("two.db",
                   "CREATE TABLE kernels (guid, pid, name, dispatch_id, start, end, agent_type_index, stream_id, "
                   "queue_id, grid_x, grid_y, "
                   "grid_z, workgroup_x, workgroup_y, workgroup_z, lds_size, scratch_size);"
                   "INSERT INTO kernels (guid, name, start, end, agent_type_index) VALUES ('a', 'k', 100, 130, 0), "
                   "('b', 'k', 110, 150, 0), ('c', 'k', 120, 135, 0);"
                   "CREATE TABLE rocpd_info_node (guid, hostname, machine_id);"
                   "INSERT INTO rocpd_info_node VALUES ('a', 'n1', '1'), ('b', 'n2', '2'), ('c', 'n1', '1');");
    assert_string_equal(column_of(analyze_csv("two.db", "--view", "gpus"), "busy_ns"), "35 40");
}

static void a_summary_by_range_gives_no_total_that_it_cannot_support(void **state)
{
    (void)state;
#define BY_RANGE "NVTX Range,PID,TID,Kern Inst,Total Time (ns),Avg (ns),Min (ns),Max (ns),Kernel Name\n"
    static const char *const cases[][2] = {
        {":outer,1,1,3,60,20,10,30,k\n:inner,1,1,2,30,15,10,20,k\n,1,1,1,5,5,5,5,k\n", "65"},
        {":gate,1,1,2,31,15.5,10,21,k\n:up,1,1,2,30,15,10,20,k\n", "61"},
        {":warm,1,1,1,12,12,12,12,k\n:loop,1,1,2,30,15,10,20,k\n:attn,1,1,3,42,14,10,20,k\n:warm,1,1,1,90,90,90,90,z\n:"
         "loop,1,1,1,90,90,90,90,y\n",
         "222"},
        {":twice,1,1,2,60,15,10,20,k\n", "30"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("sum.csv", formatted(BY_RANGE "%s", cases[i][0]));
        const struct result result = gpuscope("analyze", "sum.csv");
        assert_contains(result.out, "\ntotal unknown,");
        assert_contains(result.err, "does not say which of these nest");
        assert_string_equal(column_of(gpuscope("analyze", "sum.csv", CSV).out, "total_ns"), cases[i][1]);
        assert_int_equal(gpuscope("analyze", "sum.csv", "sum.csv", "--fail-over", "5").status, 1);
    }
    assert_contains(
        gpuscope("analyze", write_file("flat.csv", BY_RANGE ":a,1,1,2,30,15,10,20,k\n:b,1,1,1,7,7,7,7,z\n")).out,
        "total 37 ns");
    write_file("both.csv",
               formatted(BY_RANGE "%s\nProcessing [b]\nTotal Time (ns),Instances,Name\n70,4,k\n", cases[0][0]));
    assert_string_equal(column_of(analyze_csv("both.csv"), "total_ns"), "70");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(captures_of_a_rank_are_that_rank),
        SANDBOXED(a_missing_capture_is_lost_work),
        SANDBOXED(replicas_may_each_have_a_rank_0),
        SANDBOXED(a_process_shows_the_captures_of_a_run_without_ranks),
        SANDBOXED(spans_of_captures_add_up_under_any_filter),
        SANDBOXED(a_merged_trace_is_its_ranks),
        SANDBOXED(what_repeats_another_member_is_left_out),
        SANDBOXED(different_runs_are_not_added_up),
        SANDBOXED(the_user_chooses_among_the_traces_of_a_file),
        SANDBOXED(one_device_number_may_be_several_gpus),
        SANDBOXED(a_summary_by_range_gives_no_total_that_it_cannot_support),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
