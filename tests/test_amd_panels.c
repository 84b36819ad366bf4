/* --config-dir: each construct of rocprof-compute's panel files. In the workload, A is 1, 2, 6, 7 and B is 2, 0, 4, 0.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "support/amd_fixtures.h"
#include "support/exploring.h"

#define W write_paper_workload("w")
#define PANEL(id, tables) "Panel Config:\n  id: " #id "\n  title: Panel " #id "\n  data source:\n" tables
#define TABLE(id, header) \
    "  - metric_table:\n      id: " #id "\n      title: Table " #id "\n      header: {metric: Metric, " header "}\n"
#define METRICS "      metric:\n"

static void formulas_mean_what_they_do_there(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"AVG(A)", "4"},
        {"SUM(A)", "16"},
        {"MIN(A)", "1"},
        {"MAX(A)", "7"},
        {"MEDIAN(A)", "4"},
        {"ROUND(STD(A), 3)", "2.944"},
        {"QUANTILE(A, 0.25)", "1.75"},
        {"AVG(3)", "3"},
        {"AVG(A / B)", ""},
        {"MIN(A / B)", "0.5"},
        {"AVG(A / B if B != 0 else None)", "1"},
        {"AVG(A / B if B != 0 else 0)", "0.5"},
        {"AVG(B / B)", "1"},
        {"AVG(None)", ""},
        {"SUM(A) / SUM(B) * 3", "8"},
        {"SUM(MAX(A, B))", "17"},
        {"SUM(MIN(A, 3))", "9"},
        {"MIN(2, 5)", "2"},
        {"ROUND(2.5, 0) + ROUND(3.5, 0)", "6"},
        {"TO_INT(-2.7)", "-2"},
        {"SUM(TO_INT(A))", "16"},
        {"SUM(TO_INT(A / 2))", ""},
        {"MOD(-7, 3)", "2"},
        {"SUM(A // 2 + A % 2 + A ** 2)", "99"},
        {"SUM(1 if (A > 1) & (B == 0) else 0)", "2"},
        {"SUM(1 if (A <= 1) | (B >= 4) else 0)", "2"},
        {"CONCAT(1, \" x\")", ""},
        {"SUM(NOISE_CLAMP(A - 2, 1000))", "9"},
        {"AVG(ABSENT if A > 9 else 1)", ""},
        {"0", ""},
        {"None", ""},
        {"SUM(TCC_HIT[1])", "20"},
        {"MAX(End_Timestamp - Start_Timestamp)", "3000"},
        {"MAX(Grid_Size / Workgroup_Size)", "8"},
        {"$cu_per_gpu * $lds_banks_per_cu", "3200"},
        {"$hbmBandwidth", "2048"},
        {"$kernelBusyCycles", "2350"},
        {"MAX($GRBM_GUI_ACTIVE_PER_XCD)", "3000"},
        {"$HBMBw_empirical_peak", "900"},
        {"$L2Bw_empirical_peak", ""},
        {"MAX(SQ_INSTS_SALU / $denom)", "30"},
    };
    struct text yaml = {0};
    text_add(&yaml, PANEL(2500, TABLE(2501, "value: Value") METRICS));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        text_printf(&yaml, "        m%zu:\n          value: %s\n", i, cases[i][0]);
    write_file("panels/a.yaml", kept(text_take(&yaml)));
    write_file("w/roofline.csv", "device,HBMBw\n0,900\n");
    const struct sheet sheet = sheet_parse(analyze_csv(W, "--config-dir", "panels", "-n", "per_wave"));
    assert_int_equal(sheet.row_count, COUNT_OF(cases));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect(strcmp(sheet_text(sheet, i, "value"), cases[i][1]) == 0, "%s is %s", cases[i][0],
               sheet_text(sheet, i, "value"));
}

static void a_sum_over_the_sum_of_divisors_is_a_mean(void **state)
{
    (void)state;
    write_file("panels/a.yaml", PANEL(2500, TABLE(2501, "value: Value") METRICS
                                      "        mean: {value: SUM(SQ_INSTS_SALU) / SUM($denom)}\n"
                                      "        scaled: {value: SUM(A) / SUM(2 * $denom)}\n"
                                      "        outside: {value: SUM(A) / $denom}\n"));
    assert_string_equal(column_of(analyze_csv(W, "--config-dir", "panels"), "value"), "210 2 16");
    assert_string_equal(column_of(analyze_csv(W, "--config-dir", "panels", "-k", "0"), "value"), "640 1 2");
    assert_string_equal(metric_value(analyze_csv("-q", W, "--config-dir", "panels", "-n", "per_wave"), "mean"), "16.8");

    /* A dispatch that lacks the counter is in neither sum. */
    write_file("w/pmc_perf.csv",
               "Dispatch_ID,Kernel_Name,SQ_WAVES,SQ_INSTS_SALU,A\n0,k,2,10,1\n1,k,2,,1\n2,k,2,30,1\n");
    assert_int_equal(remove("w/SQ_LEVEL_WAVES.csv"), 0);
    assert_string_equal(metric_value(analyze_csv("w", "--config-dir", "panels"), "mean"), "20");
    assert_string_equal(metric_value(analyze_csv("-q", "w", "--config-dir", "panels", "-n", "per_wave"), "mean"), "10");
}

static const char first_panel[] =
    "# A comment.\nPanel Config:\n  id: 200\n  title: Überblick\n  metrics_description:\n    Share [A/B]: >-\n      "
    "Two\n      lines.\n  data source:\n"
    "  - metric_table:\n      id: 201\n      title: Main\n      cli_style: simple_bar\n      header:\n        metric: "
    "Metric\n        x: Avg\n        y: Max\n        unit: Unit\n        peak: Peak\n        pop: Pct of Peak\n        "
    "tips: Tips\n" METRICS
    "        Share [A/B]:\n          first: &sum SUM(A\n            + B)\n          coll_level: pmc_perf\n          "
    "second: \"MAX(A)\"\n          unit: (Req  + $normUnit)\n          peak: 44\n          pop: 7\n          tips:\n"
    "        Level:\n          alias: x\n          x: AVG(SQ_ACCUM_PREV_HIRES / $GRBM_GUI_ACTIVE_PER_XCD)\n          "
    "y: MAX(A)\n          coll_level: SQ_LEVEL_WAVES\n"
    "        Again: {x: *sum, y: MAX(End_Timestamp - Start_Timestamp), unit: ns}\n"
    "        Not in that file: {x: AVG(B), coll_level: SQ_LEVEL_WAVES}\n" TABLE(202, "value: Value") METRICS
    "  - None:\n      id: 203\n  - pc_sampling_table: {id: 204, source: ps_file}\n  - raw_csv_table: {id: 205, source: "
    "sysinfo.csv}\n  - raw_csv_table: {id: 206, title: Own, source: own.csv}\n";

static const char second_panel[] = PANEL(
    1800, TABLE(1801, "expr: Expression") "      cli_style: simple_box\n" METRICS
                                          "        ::_1:\n          expr: TCC_HIT[::_1]\n        placeholder_range:\n  "
                                          "        ::_1: 2\n" TABLE(1802, "a: L2 Read, b: L2 Write") METRICS
    "        \"::_1\": {a: \"SUM(TCC_HIT[::_1])\", b: \"MAX(TCC_HIT[::_1])\"}\n        placeholder_range: {\"::_1\": "
    "$total_l2_chan}\n" TABLE(1803, "x: Xfer, n: Count, s: Std Dev") METRICS
    "        Counted: {x: Read, n: SUM(B), s: STD(B - B)}\n");

static const char *write_panels(const char *folder)
{
    write_file(formatted("%s/gfx942/z.yaml", folder), first_panel);
    write_file(formatted("%s/gfx942/a.yaml", folder), second_panel);
    write_file(formatted("%s/gfx90a/a.yaml", folder), "not: [read");
    write_file(formatted("%s/template.yaml", folder), "not: [read");
    write_file("w/own.csv", "name,size\nfirst,5\n");
    return folder;
}

static void tables_and_their_columns(void **state)
{
    (void)state;
    const char *csv =
        analyze_csv(W, "--config-dir", write_panels("panels"), "-t", "us", "--include-cols", "description");
    assert_contains(csv, "description\n2.1.0,Überblick,Main,Share [A/B],22,,7,44,7,Req per kernel,4,,,,,,Two "
                         "lines.\n2.1.1,Überblick,Main,Level,400.5,,40,");
    assert_contains(csv, "\n2.1.2,Überblick,Main,Again,0.022,,3,,,us,");
    assert_string_equal(metric_value(csv, "Not in that file"), "");
    assert_contains(csv, "\n2.6.0,Überblick,Own,first: size,5,");
    assert_contains(csv, "\n18.1.1,Panel 1800,Table 1801,1,5,2,8,,,,4,,3.5,5,6.5,");
    assert_contains(csv, "\n18.2.1,Panel 1800,Table 1802,1: L2 Write,8,");
    assert_contains(csv, "\n18.2.31,Panel 1800,Table 1802,31: L2 Read,,");
    assert_contains(csv, ",Counted,6,,,,,,4,,,,,0,Xfer: Read\n");
    assert_string_equal(column_of(analyze_csv(W, "--config-dir", "panels", "-b", "18.1", "--gpu-id", "3"), "value"),
                        "7 8");
    assert_contains(gpuscope("analyze", "--list-metrics", "gfx942", "--config-dir", "panels").out, "Share [A/B]");
}

static struct result run_panel(const char *formula)
{
    write_file(
        "bad/p.yaml",
        formatted(PANEL(100, TABLE(101, "value: Value") METRICS "        Mine:\n          value: %s\n"), formula));
    return gpuscope("analyze", W, "--config-dir", "bad");
}

static void mistakes_are_named(void **state)
{
    (void)state;
    assert_refused(run_panel("AVG(A"), 1, "bad/p.yaml:11: Value of \"Mine\": expected )");
    assert_refused(run_panel("AVG(1 if A and B else 0)"), 1, "p.yaml:11:");
    assert_refused(run_panel("[oops"), 1, "not valid YAML");
    assert_contains(run_panel("$nothing").err, "$nothing is no known variable");
    assert_contains(run_panel("A + 1").err, "lacks an AVG");
    assert_contains(run_panel("SUM(NOISE_CLAMP(B - A, A))").err, "negative difference counted as 0");
    assert_refused(gpuscope("analyze", W, "--config-dir", "absent"), 1, "absent");
    assert_refused(
        gpuscope("analyze", W, "--config-dir", write_panels("panels"), "--specs-correction", "gpu_arch:gfx950"), 1,
        "no panels for gfx950");
}

static void the_explorer_switches_panels_units_and_names(void **state)
{
    (void)state;
    write_panels("rocm-7/libexec/rocprofiler-compute/rocprof_compute_soc/analysis_configs");
    setenv("ROCM_PATH", "rocm-7", 1);
    explore(160, 50, W);
    unsetenv("ROCM_PATH");
    press("1");
    see("limit LDS");
    press("5bbbb");
    see("instr per kernel");
    press("N");
    see("instr per wave");
    assert_string_equal(export_as("mix.csv"),
                        analyze_csv("w", "-b", "instruction", "--within", "gemm", "-n", "per_wave"));
    press("P5");
    see("Share [A/B]");
    press("P0");
    see("cu_per_gpu");
    press("1VVVV");
    see("level 1 of 5: 2 kernels");
    press("y");
    see("--kernel-verbose 1 -n per_wave --view categories");
    /* Whether or not these share a job, the last is reported. */
    press("PV");
    see("Names at level 5 of 5");
    quit();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(formulas_mean_what_they_do_there),
        SANDBOXED(a_sum_over_the_sum_of_divisors_is_a_mean),
        SANDBOXED(tables_and_their_columns),
        SANDBOXED(mistakes_are_named),
        EXPLORING(the_explorer_switches_panels_units_and_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
