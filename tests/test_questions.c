/* Time windows, gaps, ranks and comparison, on the command line. */
#include <string.h>

#include "support/fixtures.h"
#include "support/torch_fixtures.h"

#define US "-t", "us"
#define GAPS "--view", "gaps"

static void a_window_cuts_dispatches(void **state)
{
    (void)state;
    write_file("t.csv", PAPER_TRACE);
    const char *csv = analyze_csv("t.csv", "--view", "dispatches", "--from", "1.5us", "--to", "0.0000035");
    assert_string_equal(column_of(csv, "start_ns"), "2500 2500 2500 4000");
    assert_string_equal(column_of(csv, "duration_ns"), "500 1000 1500 500");
    assert_string_equal(column_of(csv, "elapsed_ns"), "500 1000 1000 500");
    assert_refused(gpuscope("analyze", "t.csv", "--from", "soon"), 2, "--from: \"soon\" is no time");
    assert_contains(gpuscope("analyze", "t.csv", "--from", "1s").err, "this run ends after 0.0000052 s");
    assert_contains(gpuscope("analyze", "t.csv", "--from", "2us", "--to", "1us").err, "ends before it starts");
    assert_contains(gpuscope("analyze", write_file("c.csv", PAPER_COUNTERS), "--to", "1s").err, "no start times");
}

static void a_gap_has_the_cause_that_the_data_shows(void **state)
{
    (void)state;
    write_trace("t.json",
                formatted("%s%s%s%s%s%s", LAUNCH(1, 0, 1) KERNEL("a", 7, 10, 90, 1),
                          LAUNCH(1, 5095, 2) KERNEL("late", 7, 5100, 100, 2),
                          CALL("cudaDeviceSynchronize", 1, 5110, 3000, 3) LAUNCH(1, 9190, 4)
                              KERNEL("after_sync", 7, 9200, 100, 4),
                          EVENT("cuda_sync", "Stream Wait Event", 0, 20, 9210, 1, "\"stream\":20") LAUNCH(1, 9220, 5)
                              KERNEL("waiting", 20, 12300, 100, 5),
                          LAUNCH(1, 9230, 6) KERNEL("queued", 20, 14400, 100, 6),
                          EVENT("gpu_memcpy", "Memcpy DtoH", 0, 9, 15500, 500, "")
                              KERNEL("after_copy", 7, 16000, 10, 7)),
                "");
    const char *csv = analyze_csv("t.json", GAPS, US);
    assert_contains(csv, "gpu,start_us,duration_us,before,after,cause,");
    assert_contains(csv, "\n0,100,5000,a,late,launched late,90,4995,,");
    assert_contains(csv, "\n0,5200,4000,late,after_sync,host in a synchronising call,5190,3990,cudaDeviceSynchronize,");
    /* Nothing ran that it could have waited for. */
    assert_contains(csv, "\n0,9300,3000,after_sync,waiting,unknown,");
    assert_contains(csv, "\n0,12400,2000,waiting,queued,unknown,");
    assert_string_equal(column_of(csv, "duration_us"), "5000 4000 3000 2000 1000");
    assert_string_equal(column_of(analyze_csv("t.json", GAPS, US, "--max-stat-num", "2"), "duration_us"), "5000 4000");
    assert_contains(gpuscope("analyze", "t.json", GAPS).out,
                    "Idle for 15.00 ms in 5 gaps: 40.0% unknown, 33.3% launched late, 26.7% host");
    assert_contains(analyze_csv(write_file("t.csv", PAPER_TRACE), GAPS, "--exclude", "nccl"), ",filtered out,");
    assert_contains(gpuscope("analyze", "t.csv", GAPS).out, "Causes need launch calls");
}

#define ALL_REDUCE(ts, dur) KERNEL("ncclKernel_AllReduce", 20, ts, dur, 0)

static void the_late_rank_is_named(void **state)
{
    (void)state;
    write_trace("r/rank0.json",
                ALL_REDUCE(100, 100) KERNEL("gemm", 7, 150, 100, 0) ALL_REDUCE(300, 100) ALL_REDUCE(590, 10), "");
    write_trace("r/rank1.json", ALL_REDUCE(190, 10) ALL_REDUCE(370, 30) ALL_REDUCE(550, 50), "");
    write_trace("r/rank2.json", ALL_REDUCE(120, 80) ALL_REDUCE(300, 100) ALL_REDUCE(560, 40), "");
    assert_string_equal(analyze_csv("r", "--view", "ranks", US, "--cols", "busy", "idle", "comm", "exposed_comm",
                                    "last", "late", "waited"),
                        "gpu,busy_us,idle_us,comm_us,exposed_comm_us,last,late_us,waited_us\n0:0,260,240,210,160,1,40,"
                        "160\n1:0,90,320,90,90,2,160,40\n2:0,220,260,220,220,0,0,170\n");
    assert_contains(gpuscope("analyze", "r", "--view", "ranks").out,
                    "Rank 1 arrives last in 2 of 3 collectives, on average 80.00 us");
    const char *csv = analyze_csv("r", "--view", "collectives", US);
    assert_string_equal(column_of(csv, "skew_us"), "90 70 40");
    assert_string_equal(column_of(csv, "margin_us"), "70 70 30");
    /* A filter does not change which kernels belong together. */
    assert_string_equal(
        column_of(analyze_csv("r", "--view", "collectives", "--rank", "0", "2", "--from", "150us"), "number"), "1 2");

    write_trace("r/rank1.json", ALL_REDUCE(90190, 10) ALL_REDUCE(90370, 30) ALL_REDUCE(90550, 50), "");
    struct result result = gpuscope("analyze", "r", "--view", "ranks", "--output-format", "csv");
    assert_contains(result.err, "the clocks cannot be compared");
    assert_string_equal(column_of(result.out, "last"), "1 2 0");
    write_trace("r/rank1.json", ALL_REDUCE(190, 10), "");
    assert_contains(gpuscope("analyze", "r", "--view", "ranks").err, "ran from 1 to 3 communication kernels");
    result = gpuscope("analyze", "r", "--view", "ranks", "--rules", write_file("few.ini", "[a]\nmatch = a\n"),
                      "--output-format", "csv");
    assert_string_equal(column_of(result.out, "comm_ns"), "  ");
    assert_contains(result.err, "no category comm");
}

static void exports_of_ranks_meet_on_the_wall_clock(void **state)
{
    (void)state;
    write_file("r/.keep", "");
    write_database("r/0.sqlite", NSYS_TABLES ADD_KERNELS
                   "(1000, 9000, 0, 7, 0, 2); CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs); INSERT INTO "
                   "TARGET_INFO_SESSION_START_TIME VALUES (1700000000000007000)");
    write_database("r/1.sqlite", NSYS_TABLES ADD_KERNELS
                   "(5000, 16000, 0, 7, 0, 2); CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs); INSERT INTO "
                   "TARGET_INFO_SESSION_START_TIME VALUES (1700000000000000000)");
    assert_contains(analyze_csv("r", "--view", "collectives"), ",2,1:0,0:0,3000,");
}

static void runs_are_compared_by_the_size_of_the_change(void **state)
{
    (void)state;
    write_file("a.csv", "Start (ns),Duration (ns),Name\n1,600,gemm\n1000,300,flash_fwd\n2000,100,old_norm\n");
    write_trace("b.json",
                KERNEL("gemm", 7, 1, 0.55, 0) KERNEL("flash_fwd", 7, 2, 0.5, 0) KERNEL("new_norm", 7, 3, 0.02, 0), "");
    const char *csv = analyze_csv("a.csv", "b.json", "--view", "kernels");
    assert_string_equal(column_of(csv, "kernel"), "flash_fwd old_norm gemm new_norm");
    assert_string_equal(column_of(csv, "delta_ns_2"), "200 -100 -50 20");
    assert_string_equal(column_of(csv, "status_2"), " removed  new");
    assert_string_equal(column_of(analyze_csv("a.csv", "b.json", "--exclude", "flash"), "category"), "norm gemm");

    const struct result result = gpuscope("a.csv", "b.json", "--fail-over", "6.9");
    assert_int_equal(result.status, 3);
    assert_contains(result.out, "attention");
    assert_contains(result.err, "from 1.00 us to 1.07 us in b.json (+7.00%), which is over 6.9%");
    assert_int_equal(gpuscope("analyze", "a.csv", "b.json", "--fail-over", "7%").status, 0);
    assert_int_equal(gpuscope("analyze", "b.json", "a.csv", "--fail-over", "0").status, 0);
    assert_int_equal(
        gpuscope("analyze", "a.csv", "a.csv", "b.json", "--fail-over", "50", "--category", "attention").status, 3);
    assert_refused(gpuscope("analyze", "a.csv", "--fail-over", "5"), 2, "takes two runs");
}

/* One step of that length, after `early` of work in no step. */
#define ONE_STEP(path, label, early, length)                                                     \
    write_trace(path,                                                                            \
                KERNEL("setup", 7, 0, early, 9) ANNOTATION(label, 5000, 1000) LAUNCH(1, 5001, 1) \
                    KERNEL("sgemm", 7, 5010, length, 1),                                         \
                "")

static void the_verdict_per_step_is_of_the_steps_alone(void **state)
{
    (void)state;
    /* One step against two of the same cost. */
    ONE_STEP("one.json", "ProfilerStep#1", 4000, 360.5);
    assert_int_equal(gpuscope("analyze", "one.json", TRAINING, "--fail-over", "0", "--per-step").status, 0);
    const struct result result = gpuscope("analyze", "one.json", ONE_STEP("slow.json", "ProfilerStep#1", 10, 721),
                                          "--fail-over", "5", "--per-step");
    assert_int_equal(result.status, 3);
    assert_contains(result.err, "per step went from 360.50 us to 721.00 us");
    assert_contains(result.err, "one.json: sums per step leave out 1 dispatch in no step, busy for 4.00 ms");
}

static void missing_work_gets_no_verdict(void **state)
{
    (void)state;
    ONE_STEP("one.json", "ProfilerStep#1", 10, 100);
    static const char *const filters[][2] = {
        {"--step", "5"}, {"--kernel-regex", "nccl"}, {"--kernel-regex", "nothing"}, {"--step", "1"}};
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        const struct result result =
            gpuscope("analyze", TRAINING, "one.json", filters[i][0], filters[i][1], "--fail-over", "1");
        assert_int_equal(result.status, 1);
        assert_contains(result.err, "has no selected work to compare");
    }
    write_file("cut.json", "{\"traceEvents\":[" KERNEL("sgemm", 7, 1, 1, 1) "{\"ph\":");
    const struct result result = gpuscope("analyze", "one.json", "cut.json", "--fail-over", "1");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "--fail-over: cut.json is cut short");
}

static void runs_may_number_their_steps_differently(void **state)
{
    (void)state;
    ONE_STEP("one.json", "ProfilerStep#1", 10, 100);
    const char *csv = analyze_csv(TRAINING, "one.json", "--view", "ranges", US);
    assert_lacks(csv, "ProfilerStep#4");
    assert_int_equal(
        sheet_integer(sheet_parse(csv), sheet_find(sheet_parse(csv), "range", "ProfilerStep#N"), "delta_us_2"), -621);
    assert_string_equal(column_of(analyze_csv(TRAINING, "one.json", "--step", "5 vs 1", US), "delta_us_2"), "-21");
    assert_refused(gpuscope("analyze", TRAINING, "one.json", "--step", "5 vs "), 2, "needs steps on both sides");
    csv = analyze_csv(ONE_STEP("a.json", "iter 3", 10, 100), ONE_STEP("b.json", "iter 8", 10, 300), "--view", "ranges");
    assert_string_equal(column_of(csv, "range"), "iter N [unattributed]");
}

static void ranks_are_paired_by_rank(void **state)
{
    (void)state;
    write_trace("r/rank0.json", ALL_REDUCE(100, 100), ",\"distributedInfo\":{\"rank\":0}");
    write_trace("r/rank1.json", ALL_REDUCE(190, 10), ",\"distributedInfo\":{\"rank\":1}");
    const char *csv = analyze_csv("r", "r/rank1.json", "--view", "ranks");
    assert_string_equal(column_of(csv, "rank_2"), " 1");
    assert_string_equal(column_of(csv, "status_2"), "removed ");
    assert_string_equal(column_of(analyze_csv("r/rank0.json", "r/rank1.json", "--view", "ranks", US), "delta_us_2"),
                        "-90");
}

static void a_window_cuts_gaps(void **state)
{
    (void)state;
    write_trace("t.json",
                KERNEL("a", 7, 0, 100, 1) LAUNCH(1, 995, 2) KERNEL("b", 7, 1000, 100, 2) KERNEL("c", 7, 1500, 100, 3),
                "");
    assert_contains(analyze_csv("t.json", GAPS, US, "--from", "200us", "--to", "300us"),
                    "\n0,200,100,a,b,launched late,");
    assert_string_equal(column_of(analyze_csv("t.json", GAPS, US, "--from", "200us", "--to", "1200us"), "duration_us"),
                        "800 100");
    assert_string_equal(column_of(analyze_csv("t.json", GAPS, US, "--from", "200us", "-d", "1-"), "duration_us"),
                        "400");
}

static void names_sort_by_their_whole_spelling(void **state)
{
    (void)state;
    write_trace("t.json",
                OPERATOR("aten::addmm", 1, 0, 9, "[]") LAUNCH(1, 1, 1) KERNEL("a", 7, 100, 30, 1)
                    OPERATOR("aten::add_", 1, 10, 9, "[]") LAUNCH(1, 11, 2) KERNEL("b", 7, 200, 20, 2)
                        OPERATOR("aten::addr", 1, 20, 9, "[]") LAUNCH(1, 21, 3) KERNEL("c", 7, 300, 10, 3)
                            KERNEL("d", 7, 400, 5, 4),
                "");
    assert_string_equal(
        column_of(analyze_csv("t.json", "--view", "dispatches", "--sort", "operator", "--cols", "operator"),
                  "operator"),
        "aten::add_ aten::addmm aten::addr ");
    assert_string_equal(column_of(analyze_csv("t.json", "--view", "dispatches", "--sort", "operator", "--reverse",
                                              "--cols", "operator"),
                                  "operator"),
                        "aten::addr aten::addmm aten::add_ ");

    write_file("one.csv", "Start (ns),Duration (ns),Name\n1,5,x\n10,5,y\n20,5,z\n");
    write_file("two.csv", "Start (ns),Duration (ns),Name\n1,5,a\n10,5,b\n20,5,y\n");
    assert_string_equal(column_of(analyze_csv("one.csv", "two.csv", "--view", "kernels", "--sort", "kernel"), "kernel"),
                        "a b x y z");

    const struct sheet metrics =
        sheet_parse(analyze_csv(write_file("c.csv", PAPER_COUNTERS), "-b", "compute", "--sort", "metric"));
    assert_true(metrics.row_count > 2);
    for (size_t row = 1; row < metrics.row_count; row++)
        assert_true(strcmp(sheet_text(metrics, row - 1, "metric"), sheet_text(metrics, row, "metric")) <= 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_window_cuts_dispatches),
        SANDBOXED(a_gap_has_the_cause_that_the_data_shows),
        SANDBOXED(the_late_rank_is_named),
        SANDBOXED(exports_of_ranks_meet_on_the_wall_clock),
        SANDBOXED(runs_are_compared_by_the_size_of_the_change),
        SANDBOXED(the_verdict_per_step_is_of_the_steps_alone),
        SANDBOXED(missing_work_gets_no_verdict),
        SANDBOXED(runs_may_number_their_steps_differently),
        SANDBOXED(ranks_are_paired_by_rank),
        SANDBOXED(a_window_cuts_gaps),
        SANDBOXED(names_sort_by_their_whole_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
