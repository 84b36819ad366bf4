/* Real profiles of AMD's, against the answers of rocprof-compute 3.3.0 and plain arithmetic. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/interner.h"
#include "names/demangle.h"
#include "support/amd_fixtures.h"
#include "support/samples.h"

static const struct answer {
    const char *workload, *variant, *flag, *value;
} answers[] = {
#define PLAIN(name)                  \
    {                                \
        name, "", "-n", "per_kernel" \
    }
    PLAIN("mi100-vcopy"),
    PLAIN("mi100-vcopy-passes"),
    PLAIN("mi200-mixbench-v1"),
    PLAIN("mi200-roofonly"),
    PLAIN("mi200-vcopy"),
    PLAIN("mi200-vmem-7kernels"),
    PLAIN("mi300a-vcopy"),
    PLAIN("mi300x-lds-conflict"),
    PLAIN("mi300x-tcc-only"),
    PLAIN("mi300x-vcopy"),
    PLAIN("mi300x-vcopy-long"),
    PLAIN("mi300x-zero-duration"),
    PLAIN("mi308x-montecarlo"),
    PLAIN("mi325x-torch-gemm"),
    PLAIN("mi325x-torch-gemm-noswizzle"),
    PLAIN("mi350-vcopy-passes"),
    {"mi325x-torch-gemm", ".per_wave", "-n", "per_wave"},
    {"mi325x-torch-gemm", ".per_cycle", "-n", "per_cycle"},
    {"mi325x-torch-gemm", ".per_second", "-n", "per_second"},
    {"mi325x-torch-gemm", ".k0", "-k", "0"},
    {"mi325x-torch-gemm", ".d20", "--dispatch", "20"},
    {"mi325x-torch-gemm", ".xcd8", "--specs-correction", "num_xcd:8,num_hbm_channels:128,total_l2_chan:16"},
};

/* The tool believes sysinfo, so its answers need the recorded values where we correct them. */
static const char *recorded_specs(const struct answer *answer)
{
    if (strcmp(answer->flag, "--specs-correction") == 0)
        return answer->value;
    return string_starts_with(answer->workload, "mi325x")   ? "num_xcd:1,total_l2_chan:16"
           : string_starts_with(answer->workload, "mi300a") ? "num_hbm_channels:96"
                                                            : "vgpr_scale:1";
}

static struct sheet view_of(const struct answer *answer, const char *view)
{
    return sheet_parse(analyze_csv("-q", "-p", sample(formatted("amd/workloads/%s", answer->workload)), "--view", view,
                                   "--average", "mean", answer->flag, answer->value, "--specs-correction",
                                   recorded_specs(answer), "--include-cols", "formula"));
}

static const char *expected_path(const struct answer *answer, const char *kind)
{
    return formatted("amd/expected/%s%s.%s.csv", answer->workload, answer->variant, kind);
}

/* Its times are means of passes, which we round to whole nanoseconds. */
static double tolerance_of(const struct answer *answer)
{
    return strcmp(answer->workload, "mi350-vcopy-passes") == 0 ? 1e-4 : 1e-9;
}

static double real_of(const char *text)
{
    const double value = *text ? strtod(text, NULL) : (double)NAN;
    return isfinite(value) ? value : (double)NAN;
}

static bool agree(double ours, double theirs, double tolerance)
{
    return isnan(theirs) ? isnan(ours) : fabs(ours - theirs) <= tolerance * fabs(theirs);
}

static size_t find_row(struct sheet sheet, const char *const *columns, const char *const *values)
{
    size_t row = 0;
    for (size_t i = 0; row < sheet.row_count && columns[i];) {
        const bool is_same = strcmp(sheet_text(sheet, row, columns[i]), values[i]) == 0;
        i = is_same ? i + 1 : 0;
        row += !is_same;
    }
    return row;
}

/* Where gpuscope computes what was meant: docs/rocprof-compute.md lists these. */
static bool is_vendors_fault(const struct answer *answer, const char *id, const char *column)
{
    static const struct {
        const char *workloads, *id, *column;
    } faults[] = {
        {"", "3.1.33", ""},      {"", "3.1.39", ""},       {"mi30", "3.1.25", ""},     {"mi325", "3.1.25", ""},
        {"mi350", "2.1.7", "P"}, {"mi350", "11.1.7", "P"}, {"mi200", "15.2.8", "Max"}, {"mi350", "16.3.17", ""},
        {"mi100", "17.2.0", ""}, {"mi100", "17.2.4", ""},  {"mi200", "17.2.4", ""},    {"mi100", "18.1.0", ""},
        {"mi200", "18.1.0", ""}, {"mi30", "18.1.0", ""},   {"mi350", "18.1.0", ""},
    };
    bool is_fault = false;
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        is_fault |= strcmp(id, faults[i].id) == 0 && string_starts_with(answer->workload, faults[i].workloads) &&
                    string_starts_with(column, faults[i].column);
    return is_fault;
}

static bool is_right(const struct answer *answer, const char *formula, const char *column, double got, double expected)
{
    /* A clock of 0 gives the tool a peak of 0, and us none. */
    if (expected == 0 && (strcmp(column, "Peak") == 0 || string_starts_with(formula, "$hbmBandwidth")))
        return isnan(got);
    /* The tool wants another spelling of the fabric's counters than MI100's folders have. */
    const bool is_only_ours = string_starts_with(answer->workload, "mi100") && strstr(formula, "TCC_EA0_");
    /* This folder has no level files, without which the tool has no integrals. */
    const bool needs_levels = string_starts_with(answer->workload, "mi308x") && strstr(formula, "ACCUM");
    return (isnan(expected) && (is_only_ours || needs_levels)) || agree(got, expected, tolerance_of(answer));
}

static uint32_t key_of(struct interner *keys, const char *id, const char *name)
{
    char key[256];
    uint32_t place = 0;
    assert_true(interner_add(keys, key, (size_t)snprintf(key, sizeof key, "%s %s", id, name), &place));
    return place;
}

static size_t count_wrong_metrics(const struct answer *answer, size_t *compared)
{
    static const char *const theirs_named[] = {"Min", "Max", "Peak", "Pct of Peak", "Q1", "Median", "Q3", "Std Dev"};
    static const char *const ours_named[] = {"min",    "max", "peak",    "pct_of_peak", "q1",
                                             "median", "q3",  "std_dev", "value"};
    const struct sheet ours = view_of(answer, "metrics");
    const struct sheet theirs = sample_sheet(expected_path(answer, "metrics"));
    struct interner keys = {0};
    size_t *rows = array_new(ours.row_count, sizeof *rows);
    for (size_t row = 0; row < ours.row_count; row++)
        rows[key_of(&keys, sheet_text(ours, row, "id"), sheet_text(ours, row, "metric"))] = row;
    const uint32_t known = keys.count;
    size_t wrong = 0;
    for (size_t row = 0; row < theirs.row_count; row++) {
        const char *id = sheet_text(theirs, row, "metric_id");
        const char *column = sheet_text(theirs, row, "column");
        char name[128];
        snprintf(name, sizeof name, *column == 'L' ? "%s: %s" : "%s", sheet_text(theirs, row, "metric"), column);
        const uint32_t key = key_of(&keys, id, name);
        const double expected = real_of(sheet_text(theirs, row, "value"));
        const char *ours_column = ours_named[string_index(theirs_named, COUNT_OF(theirs_named), column)];
        const double got = key < known ? real_of(sheet_text(ours, rows[key], ours_column)) : (double)NAN;
        if (is_vendors_fault(answer, id, column) || (key >= known && isnan(expected)))
            continue;
        if (!(key < known && strcmp(sheet_text(ours, rows[key], "table"), sheet_text(theirs, row, "table")) == 0 &&
              is_right(answer, sheet_text(ours, rows[key], "formula"), column, got, expected)) &&
            wrong++ < 400)
            print_message("%s%s: %s %s %s is %.12g, not %.12g\n", answer->workload, answer->variant, id, name, column,
                          got, expected);
        ++*compared;
    }
    interner_free(&keys);
    free(rows);
    return wrong;
}

static void every_built_in_metric_is_matched(void **state)
{
    (void)state;
    size_t wrong = 0;
    size_t compared = 0;
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        wrong += count_wrong_metrics(&answers[i], &compared);
    print_message("%zu figures compared\n", compared);
    assert_int_equal(wrong, 0);
    assert_true(compared > 2000 * COUNT_OF(answers));
}

static const char *plain_name(const char *theirs)
{
    char *copy = strdup(theirs);
    for (const char *const *suffix = WORDS(" [clone .kd]", " (.kd)", ".kd", " "); copy && *suffix; suffix++) {
        if (string_ends_with(copy, *suffix))
            copy[strlen(copy) - strlen(*suffix)] = '\0';
    }
    return kept(demangle(kept(copy)));
}

static void every_top_table_is_matched(void **state)
{
    (void)state;
    static const char *const columns[][2] = {{"calls", "Count"},
                                             {"total_ns", "Sum(ns)"},
                                             {"mean_ns", "Mean(ns)"},
                                             {"median_ns", "Median(ns)"},
                                             {"total_pct", "Pct"}};
    for (const struct answer *answer = answers; answer < answers + COUNT_OF(answers); answer++) {
        if (strcmp(answer->flag, "-k") == 0)
            continue; /* which only marks a row there */
        const struct sheet ours = view_of(answer, "kernels");
        const struct sheet theirs = sample_sheet(expected_path(answer, "top"));
        assert_int_equal(ours.row_count, theirs.row_count);
        for (size_t row = 0; row < theirs.row_count; row++) {
            const size_t place = sheet_find(ours, "kernel", plain_name(sheet_text(theirs, row, "Kernel_Name")));
            for (size_t i = 0; i < COUNT_OF(columns); i++)
                expect(agree(real_of(sheet_text(ours, place, columns[i][0])),
                             real_of(sheet_text(theirs, row, columns[i][1])), tolerance_of(answer)),
                       "%s: %s of row %zu", answer->workload, columns[i][0], row);
        }
    }
}

static void every_roofline_point_is_matched(void **state)
{
    (void)state;
    size_t compared = 0;
    for (const char *const *name =
             WORDS("mi200-mixbench-v1", "mi200-vcopy", "mi200-roofonly", "mi200-vmem-7kernels", "mi300x-lds-conflict",
                   "mi308x-montecarlo", "mi325x-torch-gemm", "mi325x-torch-gemm-noswizzle", "mi350-vcopy-passes");
         *name; name++) {
        const struct answer answer = {*name, "", "-R", "all"};
        const struct sheet ours = view_of(&answer, "roofline");
        const struct sheet theirs = sample_sheet(expected_path(&answer, "roofline"));
        for (size_t row = 0; row < theirs.row_count; row++) {
            const char *level = sheet_text(theirs, row, "level");
            const bool is_dram = strcmp(level, "HBM") == 0;
            const size_t place =
                find_row(ours, WORDS("kernel", "level"),
                         WORDS(plain_name(sheet_text(theirs, row, "kernel")), is_dram                    ? "dram"
                                                                              : strcmp(level, "L2") == 0 ? "l2"
                                                                                                         : "l1"));
            const double intensity = real_of(sheet_text(theirs, row, "intensity_flop_per_byte"));
            expect((place < ours.row_count) == (intensity > 0), "%s: row %zu", *name, row);
            if (place == ours.row_count)
                continue;
            /* The tool counts 64 bytes for each request to L2, where from MI300 on a read has 128. */
            const double share = real_of(sheet_text(ours, place, "intensity")) / intensity;
            const bool has_long_reads = strcmp(level, "L2") == 0 && !string_starts_with(*name, "mi200");
            expect((has_long_reads ? share > 0.5 - 1e-9 && share < 1 + 1e-9 : agree(share, 1, 1e-9)) &&
                       agree(real_of(sheet_text(ours, place, "gflops")),
                             real_of(sheet_text(theirs, row, "gflop_per_s")), 1e-9),
                   "%s: row %zu", *name, row);
            compared++;
        }
    }
    print_message("%zu points compared\n", compared);
    assert_true(compared > 100);
}

static void every_trace_is_matched(void **state)
{
    (void)state;
    const struct sheet theirs = sample_sheet("amd/expected/traces.csv");
    for (size_t row = 0; row < theirs.row_count; row++) {
        const char *path = sample(formatted("amd/%s", sheet_text(theirs, row, "file")));
        const struct sheet kernels = sheet_parse(analyze_csv(path, "--view", "kernels"));
        assert_int_equal(kernels.row_count, sheet_integer(theirs, row, "distinct_names"));
        assert_int_equal(sheet_sum(kernels, "calls"), sheet_integer(theirs, row, "dispatches"));
        assert_int_equal(sheet_sum(kernels, "total_ns"), sheet_integer(theirs, row, "sum_ns"));
        assert_int_equal(sheet_sum(kernels, "elapsed_ns"), sheet_integer(theirs, row, "union_ns"));
        assert_int_equal(sheet_sum(sheet_parse(analyze_csv(path, "--view", "gpus")), "span_ns"),
                         sheet_integer(theirs, row, "span_ns"));
    }
}

static void two_forms_of_one_run_agree(void **state)
{
    (void)state;
    static const char *const pairs[][3] = {
        {"rocprofv3/mi350x-training-cut_results.json", "rocpd/constructed-training_results.db", "kernels"},
        {"rocprofv3/mi350x-l2-counters", "rocpd/constructed-counters_results.db", "counters"},
        {"rocprof-v1/triton-matmul/results.db", "rocprof-v1/triton-matmul/results.json", "dispatches"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_string_equal(analyze_csv(sample(formatted("amd/%s", pairs[i][0])), "--view", pairs[i][2]),
                            analyze_csv(sample(formatted("amd/%s", pairs[i][1])), "--view", pairs[i][2]));
}

static void joining_the_passes_gives_the_joined_file(void **state)
{
    (void)state;
    for (const char *const *name = WORDS("mi350-vcopy-passes", "mi100-vcopy-passes"); *name; name++) {
        const char *path = sample(formatted("amd/workloads/%s", *name));
        const struct sheet recorded = sheet_parse(analyze_csv(path, "--view", "counters"));
        const struct sheet joined = sheet_parse(analyze_csv(path, "--view", "counters", "--join-type", "grid"));
        assert_true(recorded.row_count > 800);
        for (size_t row = 0; row < recorded.row_count; row++) {
            const char *counter = sheet_text(recorded, row, "counter");
            const size_t place = find_row(joined, WORDS("counter"), WORDS(counter));
            /* A join numbers the counters that several passes have. */
            expect(place < joined.row_count
                       ? strcmp(sheet_text(joined, place, "value"), sheet_text(recorded, row, "value")) == 0
                       : strspn(strrchr(counter, '_') + 1, "0123456789") > 0,
                   "%s: %s", *name, counter);
        }
    }
}

static void what_the_tools_got_wrong_is_right(void **state)
{
    (void)state;
    const char *csv =
        analyze_csv(sample("amd/workloads/mi325x-torch-gemm"), "-k", "0", "-b", "compute", "--decimal", "0");
    assert_string_equal(cell_by(csv, "metric", "Verdict", "note"), "mostly compute-bound");
    assert_string_equal(metric_value(csv, "MFMA Utilization"), "76");
    csv = analyze_csv(sample("amd/workloads/mi308x-montecarlo"), "-k", "0", "-R", "all", "--decimal", "0");
    assert_string_equal(cell_by(csv, "level", "l1", "pct_of_roof"), "77");
    for (const char *const *name = WORDS("rocprofv3/mi350x-l2-counters", "rocpd/constructed-counters_results.db");
         *name; name++) {
        csv = analyze_csv(sample(formatted("amd/%s", *name)), "--kernel-regex", "attend_ker", "-b", "occupancy");
        assert_string_equal(metric_value(csv, "VGPRs"), "240");
        assert_string_equal(metric_value(csv, "Theoretical Occupancy"), "25");
    }
    csv = analyze_csv(sample("more/workload-3.3.0-no-level-files"), "--decimal", "0");
    assert_string_equal(metric_value(csv, "Achieved Occupancy"), "34");
    assert_lacks(analyze_csv(sample("more/workload-gfx1151-vcopy")), "Wave Cycles");
}

static void the_rest_open_or_say_why_not(void **state)
{
    (void)state;
    assert_refused(gpuscope("analyze", sample("amd/workloads/mi200-no-dispatch")), 1, "no dispatches");
    assert_int_equal(sheet_sum(sheet_parse(analyze_csv(sample("amd/rpd/matmul.rpd"))), "calls"), 85);
    const char *database = sample("amd/analysis-db/mi350-montecarlo.db");
    assert_int_equal(sheet_parse(analyze_csv(database, "--view", "kernels")).row_count, 7);
    assert_contains(analyze_csv(database, "-b", "2.1.0", "-k", "0"), "System Speed-of-Light,VALU FLOPs,");
    assert_contains(analyze_csv(database, "--view", "roofline"), ",all,dram,8.1665916915995");
    assert_contains(analyze_csv(sample("amd/rocprofv3/docs-2025/docs_pc_sampling_stochastic.csv")), "WAITCNT");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(every_built_in_metric_is_matched), SANDBOXED(every_top_table_is_matched),
        SANDBOXED(every_roofline_point_is_matched),  SANDBOXED(every_trace_is_matched),
        SANDBOXED(two_forms_of_one_run_agree),       SANDBOXED(joining_the_passes_gives_the_joined_file),
        SANDBOXED(the_rest_open_or_say_why_not),     SANDBOXED(what_the_tools_got_wrong_is_right),
    };
    return samples_are_there() ? cmocka_run_group_tests(tests, NULL, NULL) : STATUS_SKIPPED;
}
