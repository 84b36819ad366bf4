/* Baselines, the order of changes, and the list of launches that a counter profile opens on. */
#include <string.h>

#include "support/amd_fixtures.h"
#include "support/exploring.h"
#include "support/fixtures.h"

#define REPORT write_file("report.csv", PAPER_COUNTERS)
#define STALL(reason) "smsp__average_warps_issue_stalled_" reason "_per_issue_active.ratio"

static void a_baseline_outlives_the_filters_and_counts_each_launch(void **state)
{
    (void)state;
    /* sgemm ran for 1 and 3 us, and tiny once for 2. */
    const char *csv = analyze_csv(REPORT, "--baseline", "0", "-k", "1");
    assert_string_equal(cell_by(csv, "metric", "Profiled Duration", "value"), "2000");
    assert_string_equal(cell_by(csv, "metric", "Profiled Duration", "delta_2"), "0");
    assert_string_equal(cell_by(csv, "metric", "Compute (SM) Throughput", "value"), "70");
    assert_string_equal(cell_by(csv, "metric", "Compute (SM) Throughput", "value_2"), "1");
    assert_string_equal(cell_by(csv, "metric", "L2 Hit Rate", "status_2"), "removed");

    assert_string_equal(column_of(analyze_csv("report.csv", "--baseline-dispatch", "1"), "speedup"), "3 1 1.5");
    assert_string_equal(
        column_of(analyze_csv("report.csv", "--baseline-dispatch", "0", "-d", "1", "-R", "fp32"), "note"), "baseline ");
    assert_refused(gpuscope("analyze", "report.csv", "--baseline", "7"), 2, "no kernel has the id \"7\"");
    assert_refused(gpuscope("analyze", "report.csv", "report.csv", "--baseline", "0"), 2, "the first is the baseline");
}

static void each_side_of_a_baseline_keeps_its_own_figures(void **state)
{
    (void)state;
    /* Both launches are of one kernel. */
    assert_string_equal(column_of(analyze_csv(REPORT, "--baseline", "0", "-d", "1", "-R", "fp32"), "note"),
                        "baseline ");
    const char *text = gpuscope("analyze", "report.csv", "--baseline-dispatch", "0", "-d", "1", "-g").out;
    assert_contains(text, "Base Inputs: gpu__time_duration.sum = 1000");
    assert_contains(text, " Inputs: gpu__time_duration.sum = 3000");
    assert_contains(gpuscope("analyze", "report.csv", "--baseline", "0", "-k", "1", "-b", "branch").out, "needs");
    assert_refused(gpuscope("analyze", "report.csv", "--view", "kernels", "--sort", "speedup"), 2, "needs --baseline");
}

static void changes_are_ranked_by_their_weight(void **state)
{
    (void)state;
    write_file("a.csv", "ID,Kernel Name,gpu__time_duration.sum," STALL("drain") "," STALL("long_scoreboard") "," STALL(
                            "wait") "\n"
                                    ",,us,,,\n0,before,100,0.0001,83.75,2\n1,after,10,0,3.25,3\n");
    const char *order = "Profiled Duration Stall long_scoreboard Stall wait Stall drain";
    assert_string_equal(column_of(analyze_csv("a.csv", "--baseline", "0", "-k", "1"), "metric"), order);
    assert_string_equal(
        column_of(analyze_csv("a.csv", "a.csv", "-k", "0", "-k", "1", "--view", "metrics", "-t", "s"), "metric"),
        order);
}

static void a_counter_profile_opens_on_its_launches(void **state)
{
    (void)state;
    const struct sheet sheet =
        sheet_parse(analyze_csv(REPORT, "--view", "dispatches", "--include-cols", "verdict", "stall"));
    assert_string_equal(sheet_text(sheet, 0, "verdict"), "memory-bound");
    assert_string_equal(sheet_text(sheet, 2, "stall"), "barrier");
    assert_lacks(analyze_csv("report.csv", "--view", "dispatches"), "verdict");

    explore(80, 24, "report.csv");
    see("memory     10.0 85.0 wait");
    see("grid size   1.0  2.0 barrier");
    see_no("Categories");
    assert_string_equal(column_of(export_as("launches.csv"), "stall"), "wait wait barrier");
    press("*" DOWN);
    see("Dispatches, against dispatch 0 of sgemm");
    see("0.33");
    see("\u2503");
    press("5");
    see("memory-bound, then compute-bound");
    see("+80 pt");
    assert_string_equal(export_as("change.csv"),
                        analyze_csv("report.csv", "--baseline-dispatch", "0", "-d", "1", "-b", "compute"));
    press("y");
    see("-b compute --baseline-dispatch");
    press("8");
    see("\u25c7 baseline");
    press(BACKSPACE UP "*");
    see("No baseline");
    press("2");
    see("2 Kernels");
    press(BACKSPACE);
    see("3 Dispatches");
    quit();
}

static void the_busiest_unit_is_named(void **state)
{
    (void)state;
#define PE ".avg.pct_of_peak_sustained_elapsed"
    write_file("a.csv", "ID,Kernel Name,sm__throughput" PE ",sm__issue_active" PE ",sm__inst_executed_pipe_lsu" PE
                        ",gpu__compute_memory_throughput" PE ",l1tex__lsuin_requests" PE ",dram__cycles_active" PE "\n"
                        ",,%,%,%,%,%,%\n0,a,40,10,40,30,30,5\n1,b,40,10,12,86,3,86\n");
    const char *csv = analyze_csv("a.csv", "-d", "0", "--view", "metrics");
    assert_string_equal(cell_by(csv, "metric", "Busiest Compute Unit", "note"), "load/store issue");
    assert_string_equal(cell_by(csv, "metric", "Busiest Memory Unit", "note"), "L1/shared requests");
    assert_lacks(csv, "Tensor cores");
    csv = analyze_csv("a.csv", "-d", "1", "--view", "metrics");
    assert_string_equal(cell_by(csv, "metric", "Busiest Compute Unit", "note"), "another unit");
    assert_string_equal(cell_by(csv, "metric", "Busiest Memory Unit", "note"), "DRAM");
}

static void the_curves_say_what_would_gain(void **state)
{
    (void)state;
    /* 64 registers leave room for 32 of 64 warps, and 48 for 40. */
    const char *csv = analyze_csv(REPORT, "--view", "curves", "-k", "0");
    assert_contains(
        csv, "\nregisters,1,32,64,100,\nregisters,33,40,48,75,\nregisters,41,48,40,62.5,\nregisters,49,64,32,50,64\n");
    assert_contains(csv, "\nshared,0,40960,32,50,0\n");
    /* Two workgroups fit the LDS, and with 21,504 bytes three. */
    assert_contains(analyze_csv(write_paper_workload("w"), "--view", "curves", "-k", "0"),
                    "\nLDS,21505,32768,8,25,32768\n");
    explore(80, 24, "report.csv");
    press("|");
    see("registers 64: 50%");
    see("48 would give 63%");
    quit();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_baseline_outlives_the_filters_and_counts_each_launch),
        SANDBOXED(each_side_of_a_baseline_keeps_its_own_figures),
        SANDBOXED(changes_are_ranked_by_their_weight),
        EXPLORING(a_counter_profile_opens_on_its_launches),
        SANDBOXED(the_busiest_unit_is_named),
        EXPLORING(the_curves_say_what_would_gain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
