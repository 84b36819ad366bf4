/* Real Nsight Compute reports, against the answers of ncu and of NVIDIA's occupancy calculator. */
#include <stdlib.h>
#include <string.h>

#include "profile/counter_names.h"
#include "profile/occupancy.h"
#include "runs/load.h"
#include "support/samples.h"

static const char *const reports[][2] = {
    {"a100_4launches_full.ncu-rep", NULL},
    {"a10g_11gemm_kernels.ncu-rep", NULL},
    {"a40_julia_mixed.ncu-rep", NULL},
    {"h100_triton_full.ncu-rep", NULL},
    {"rtx2070s_143launches_basic.ncu-rep", NULL},
    {"rtx3070_2020_full.ncu-rep", NULL},
    {"rtx3070_nvtx.ncu-rep", NULL},
    {"t4_wmma_tensor.ncu-rep", NULL},
    {"v100_fp64_5kernels.ncu-rep", NULL},
    {"made/merged_3gpus_3processes.ncu-rep", "merged_3gpus_3processes"},
    {"made/a100_4launches_full.ncu-repz", "a100_4launches_full"},
    {"made/rtx3070_late_strings.ncu-rep", "rtx3070_2020_full"},
};

static const char *expected_page(size_t report, const char *page)
{
    return formatted("ncu/expected/%s.%s.csv", reports[report][1] ? reports[report][1] : stem_of(reports[report][0]),
                     page);
}

static struct profile *load(const char *relative_path)
{
    struct error err;
    struct profile *profile = NULL;
    assert_ok(profile_load(sample(relative_path), &(struct load_options){0}, &profile, &err));
    for (size_t i = 0; i < profile->notes.count; i++)
        expect(profile->notes.list[i].kind == NOTE_REMARK || strstr(profile->notes.list[i].text, "processes"), "%s: %s",
               relative_path, profile->notes.list[i].text);
    return profile;
}

static uint32_t row_of(const struct profile *profile, uint32_t dispatch)
{
    return profile->configs[dispatch_launch(profile, dispatch)].first_row;
}

static double real_in(struct sheet sheet, size_t row, const char *column)
{
    return strtod(sheet_text(sheet, row, column), NULL);
}

static size_t check_raw_value(const struct counters *counters, uint32_t row, const char *name, const char *theirs)
{
    if (!strchr(name, '_') || strchr(name, ' ') || !*theirs || strcmp(theirs, "no data") == 0 ||
        strcmp(theirs, "n/a") == 0)
        return 0;
    const char *text = counters_string(counters, name, row);
    const double ours = counters_number(counters, name, row);
    const double wanted = strtod(theirs, NULL);
    expect(text ? strcmp(text, theirs) == 0 : fabs(ours - wanted) <= 0.00501 + fabs(wanted) * 1e-14,
           "%s is %s %.17g, not %s", name, text ? text : "", ours, theirs);
    return 1;
}

static void every_raw_value_is_matched(void **state)
{
    (void)state;
    size_t matched = 0;
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        struct profile *profile = load(formatted("ncu/%s", reports[i][0]));
        const struct sheet theirs = sample_sheet(expected_page(i, "raw"));
        assert_int_equal(profile->dispatch_count, theirs.row_count - 1);
        for (uint32_t launch = 0; launch < profile->dispatch_count; launch++) {
            assert_int_equal(profile_dispatch_id(profile, launch), sheet_integer(theirs, launch + 1, "ID"));
            for (size_t column = 0; column < theirs.column_count; column++)
                matched += check_raw_value(&profile->counters, row_of(profile, launch), theirs.cells[column],
                                           theirs.cells[(launch + 2) * theirs.column_count + column]);
        }
        profile_free(profile);
    }
    print_message("%zu values\n", matched);
    assert_true(matched > 50000);
}

/* A scaled figure has two decimals of a number that is at least 1. */
static void assert_csv_agrees(const char *report_path, const char *csv_path)
{
    struct profile *report = load(report_path);
    struct profile *csv = load(csv_path);
    assert_int_equal(csv->dispatch_count, report->dispatch_count);
    size_t compared = 0;
    for (uint32_t launch = 0; launch < csv->dispatch_count; launch++) {
        for (uint32_t column = 0; column < csv->counters.names.count; column++) {
            const char *name = counters_name(&csv->counters, column);
            const double ours = counters_number(&csv->counters, name, row_of(csv, launch));
            const double exact = counters_number(&report->counters, name, row_of(report, launch));
            /* The scaled raw page has six decimals, of a unit that suits the column's largest value. */
            double tolerance = 0.00501 * fmax(fabs(exact), 1);
            for (uint32_t other = 0; strstr(csv_path, "raw_scaled") && other < csv->dispatch_count; other++)
                tolerance = fmax(tolerance, 1e-6 * counters_number(&report->counters, name, row_of(report, other)));
            compared += !isnan(ours) && !isnan(exact);
            expect(!(fabs(ours - exact) > tolerance), "%s: %s is %g, not %g", csv_path, name, ours, exact);
        }
    }
    expect(compared >= 10 * (size_t)csv->dispatch_count, "%s: only %zu values have raw names", csv_path, compared);
    profile_free(report);
    profile_free(csv);
}

static void csv_forms_agree_with_their_reports(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        assert_csv_agrees(formatted("ncu/%s", reports[i][0]), expected_page(i, "raw"));
        assert_csv_agrees(formatted("ncu/%s", reports[i][0]), expected_page(i, "details"));
    }
    const char *const others[] = {"a40_details_de_DE", "a40_raw_scaled_de_DE", "a40_raw_scaled_fr_FR",
                                  "rtx3070_details_all", "rtx3070_details_utf16_crlf"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_csv_agrees(others[i][0] == 'a' ? "ncu/a40_julia_mixed.ncu-rep" : "ncu/rtx3070_2020_full.ncu-rep",
                          formatted("ncu/made/%s.csv", others[i]));
}

static void the_other_layouts_open(void **state)
{
    (void)state;
    const struct {
        const char *file;
        int64_t calls;
    } files[] = {
        {"ncu/details_rules_thousands.csv", 1},    {"ncu/details_app_output_mixed.log", 1},
        {"ncu/details_2020_old_columns.log", 100}, {"ncu/gui_export_transposed.csv", 1},
        {"ncu/metrics_list_roofline.csv", 3},      {"ncu/raw_page_prof_lines.csv", 64},
        {"ncu/summary_per_kernel.csv", 200},       {"awkward/ncu-warning-first.csv", 2},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_int_equal(sheet_sum(sheet_parse(analyze_csv(sample(files[i].file))), "calls"), files[i].calls);
    assert_string_equal(column_of(analyze_csv(sample("ncu/gui_export_transposed.csv")), "total_ns"), "741860");
    assert_string_equal(column_of(analyze_csv(sample("awkward/ncu-warning-first.csv")), "elapsed_ns"), "1262500");
    assert_int_equal(count_lines(analyze_csv(sample("ncu/made/merged_3gpus_3processes.ncu-rep"), "--view", "gpus")), 4);
}

static void every_roofline_point_is_matched(void **state)
{
    (void)state;
    const struct sheet theirs = sample_sheet("ncu/expected/roofline.csv");
    const char *const pairs[][2] = {{"gflops", "flop_per_s"},
                                    {"intensity", "intensity"},
                                    {"peak_gflops", "peak_flop_per_s"},
                                    {"peak_gbps", "peak_byte_per_s"}};
    for (size_t row = 0; row < theirs.row_count; row++) {
        const struct sheet ours = sheet_parse(analyze_csv(
            sample(formatted("ncu/%s", sheet_text(theirs, row, "file"))), "-d", sheet_text(theirs, row, "id"), "-R",
            sheet_text(theirs, row, "precision"), "-m", sheet_text(theirs, row, "level")));
        assert_int_equal(ours.row_count, 1);
        for (size_t i = 0; i < COUNT_OF(pairs); i++)
            expect(fabs(real_in(ours, 0, pairs[i][0]) * (i == 1 ? 1 : 1e9) / real_in(theirs, row, pairs[i][1]) - 1) <
                       1e-8,
                   "%s of row %zu", pairs[i][0], row);
    }
}

static void occupancy_equals_the_calculator(void **state)
{
    (void)state;
    const struct sheet theirs = sample_sheet("ncu/expected/occupancy.csv");
    const char *const inputs[][2] = {{COUNTER_BLOCK_SIZE, "threads_per_block"},
                                     {COUNTER_REGISTERS, "registers_per_thread"},
                                     {COUNTER_DYNAMIC_SHARED, "shared_mem_per_block"},
                                     {COUNTER_SHARED_CONFIG, "shared_mem_config"},
                                     {COUNTER_BARRIERS, "barriers"}};
    const char *const limiters[][2] = {{"REGISTERS", "registers"},
                                       {"SHARED_MEMORY", "shared"},
                                       {"BARRIERS", "barriers"},
                                       {"BLOCKS", "block"},
                                       {"NONE", "nothing"}};
    struct counters counters = {0};
    for (uint32_t row = 0; row < theirs.row_count; row++) {
        const double tenths = round(real_in(theirs, row, "cc") * 10);
        counters_add_row(&counters, 1);
        counters_supply(&counters, COUNTER_MAJOR, row, floor(tenths / 10));
        counters_supply(&counters, COUNTER_MINOR, row, fmod(tenths, 10));
        counters_supply(&counters, COUNTER_STATIC_SHARED, row, 0);
        for (size_t i = 0; i < COUNT_OF(inputs); i++)
            counters_supply(&counters, inputs[i][0], row, real_in(theirs, row, inputs[i][1]));
    }
    occupancy_derive(&counters);
    for (uint32_t row = 0; row < theirs.row_count; row++) {
        expect(fabs(counters_number(&counters, COUNTER_OCCUPANCY, row) -
                    real_in(theirs, row, "theoretical_occupancy_pct")) < 1e-4,
               "row %u", row);
        for (size_t i = 0; sheet_integer(theirs, row, "blocks_per_sm") > 0 && i < COUNT_OF(limiters); i++)
            expect(!strstr(sheet_text(theirs, row, "limiters"), limiters[i][0]) ==
                       !strstr(counters_string(&counters, "occupancy__limiter", row), limiters[i][1]),
                   "limiter of row %u", row);
    }
    counters_free(&counters);
}

static void occupancy_of_traces_equals_the_calculator(void **state)
{
    (void)state;
    const struct sheet theirs = sample_sheet("nsys/expected/occupancy.csv");
    for (size_t row = 0; row < theirs.row_count; row++) {
        struct profile *profile = load(formatted("nsys/%s.sqlite", sheet_text(theirs, row, "File")));
        size_t found = 0;
        for (const struct launch_config *launch = profile->configs; launch < profile->configs + profile->config_count;
             launch++) {
            const struct shape *shape = &launch->shape;
            if (extent_size(&shape->block) != real_in(theirs, row, "Threads per block") ||
                shape->registers != sheet_integer(theirs, row, "Registers per thread") ||
                shape->static_shared != sheet_integer(theirs, row, "Static smem B") ||
                shape->dynamic_shared != sheet_integer(theirs, row, "Dynamic smem B"))
                continue;
            found++;
            expect(fabs(counters_number(&profile->counters, COUNTER_OCCUPANCY, launch->first_row) -
                        real_in(theirs, row, "Theoretical occupancy %")) < 1e-4,
                   "row %zu", row);
        }
        expect(found > 0, "no launch for row %zu", row);
        profile_free(profile);
    }
}

static void only_global_speedups_are_time_saved(void **state)
{
    (void)state;
    struct profile *profile = load("ncu/t4_wmma_tensor.ncu-rep");
    const char *theirs = read_whole_file(sample("ncu/expected/t4_wmma_tensor.details.csv"));
    int64_t globals = 0;
    int64_t locals = 0;
    for (const char *at = theirs; (at = strstr(at + 1, "\",\""));) {
        globals += string_starts_with(at, "\",\"global\",");
        locals += string_starts_with(at, "\",\"local\",");
    }
    assert_true(globals > 0 && locals > 0);
    const struct counters *counters = &profile->counters;
    for (const struct advice *advice = counters->advice; advice < counters->advice + counters->advice_count; advice++) {
        globals -= advice->speedup_pct > 0;
        locals -= strstr(counters_text(counters, advice->text), " Local speedup: ") != NULL;
    }
    assert_int_equal(globals, 0);
    assert_int_equal(locals, 0);
    profile_free(profile);
    assert_contains(analyze_csv(sample("ncu/t4_wmma_tensor.ncu-rep"), "-d", "2", "-b", "occupancy"),
                    ",Limiter,,,,,,,1,blocks per SM,");
}

static void each_instruction_has_ncus_counts_and_line(void **state)
{
    (void)state;
    static const char *const names[] = {"a100_4launches_full", "h100_triton_full", "rtx3070_2020_full",
                                        "t4_wmma_tensor", "v100_fp64_5kernels"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct sheet theirs = sample_sheet(formatted("answers/%s.source.csv", names[i]));
        const char *launch = "";
        struct sheet ours = {0};
        for (size_t row = 0; row < theirs.row_count; row++) {
            if (strcmp(launch, sheet_text(theirs, row, "launch")) != 0) {
                launch = sheet_text(theirs, row, "launch");
                ours = sheet_parse(gpuscope("analyze", sample(formatted("ncu/%s.ncu-rep", names[i])), "--view",
                                            "source", "--tree", "-d", launch, "--output-format", "csv")
                                       .out);
            }
            bool is_matched = real_in(theirs, row, "samples") + real_in(theirs, row, "inst_executed") == 0;
            const char *offset = formatted("%.0f", real_in(theirs, row, "offset"));
            for (size_t own = 0; !is_matched && own < ours.row_count; own++)
                is_matched = strcmp(sheet_text(ours, own, "offset"), offset) == 0 &&
                             real_in(ours, own, "line") == real_in(theirs, row, "line") &&
                             real_in(ours, own, "samples") == real_in(theirs, row, "samples") &&
                             real_in(ours, own, "executed") == real_in(theirs, row, "inst_executed");
            expect(is_matched, "%s, launch %s: no instruction like that at %s", names[i], launch,
                   sheet_text(theirs, row, "offset"));
        }
    }
}

static void each_curve_passes_through_its_launch(void **state)
{
    (void)state;
    size_t compared = 0;
    for (size_t report = 0; report < COUNT_OF(reports); report++) {
        struct profile *profile = NULL;
        struct error err;
        assert_true(
            profile_load(sample(formatted("ncu/%s", reports[report][0])), &(struct load_options){0}, &profile, &err));
        for (uint32_t row = 0; row < profile->counters.row_count; row++) {
            const double stored = counters_number(&profile->counters, "sm__maximum_warps_avg_per_active_cycle", row);
            for (enum occupancy_resource resource = 0; !isnan(stored) && resource < RESOURCE_COUNT; resource++) {
                struct occupancy_curve curve;
                occupancy_curve_of(&profile->counters, row, resource, &curve);
                size_t step = 0;
                while (step < curve.step_count && curve.steps[step].to < curve.own)
                    step++;
                expect(step < curve.step_count && curve.steps[step].warps == stored, "%s: row %u", reports[report][0],
                       row);
                compared++;
            }
        }
        profile_free(profile);
    }
    assert_true(compared > 450);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(every_raw_value_is_matched),
        SANDBOXED(csv_forms_agree_with_their_reports),
        SANDBOXED(the_other_layouts_open),
        SANDBOXED(every_roofline_point_is_matched),
        SANDBOXED(occupancy_equals_the_calculator),
        SANDBOXED(occupancy_of_traces_equals_the_calculator),
        SANDBOXED(each_instruction_has_ncus_counts_and_line),
        SANDBOXED(each_curve_passes_through_its_launch),
        SANDBOXED(only_global_speedups_are_time_saved),
    };
    return samples_are_there() ? cmocka_run_group_tests(tests, NULL, NULL) : STATUS_SKIPPED;
}
