/* Real Nsight Systems profiles, against the answers of nsys and gputrc2graph. */
#include <stdlib.h>
#include <string.h>

#include "analysis/distribution.h"
#include "read/nsys/tool.h"
#include "runs/load.h"
#include "support/samples.h"

#define NO_GRAPHS "--exclude", "^\\[CUDA graph launch\\]$"

static const char *export_of(struct sheet totals, size_t row)
{
    return sample(formatted("nsys/%s.sqlite", stem_of(sheet_text(totals, row, "file"))));
}

static struct sheet expected_for(struct sheet totals, size_t row, const char *report)
{
    return sample_sheet(formatted("nsys/expected/%s.%s.csv", stem_of(sheet_text(totals, row, "file")), report));
}

static void assert_nonoverlap(struct sheet ours, struct sheet theirs)
{
    assert_int_equal(ours.row_count, theirs.row_count);
    for (size_t row = 0; row < theirs.row_count; row++) {
        const size_t match = sheet_find(ours, "kernel", sheet_text(theirs, row, "Name"));
        assert_int_equal(sheet_integer(ours, match, "calls"), sheet_integer(theirs, row, "Instances"));
        assert_int_equal(sheet_integer(ours, match, "total_ns"), sheet_integer(theirs, row, "Total ns"));
        assert_int_equal(sheet_integer(ours, match, "elapsed_ns"), sheet_integer(theirs, row, "Elapsed ns"));
    }
}

static struct sheet merged_kernels(const char *path)
{
    return sheet_parse(analyze_csv(path, "--view", "kernels", "--overlap", "merged", NO_GRAPHS));
}

static void merged_sums_equal_gputrc2graph(void **state)
{
    (void)state;
    const struct sheet totals = sample_sheet("nsys/expected/totals.csv");
    for (size_t row = 0; row < totals.row_count; row++)
        assert_nonoverlap(merged_kernels(export_of(totals, row)), expected_for(totals, row, "nonoverlap"));

    const char *const traces[][2] = {
        {"gb200_gpu_trace_us", "gb200_pdl_graph_nodes"},
        {"gb200_gpu_trace_bytes", "gb200_pdl_graph_nodes"},
        {"gb200_gpu_trace_stdout", "gb200_pdl_graph_nodes"},
        {"expected/rtx4090_2gpu_llm.gpu_trace", "rtx4090_2gpu_llm"},
    };
    for (size_t i = 0; i < COUNT_OF(traces); i++)
        assert_nonoverlap(merged_kernels(sample(formatted("nsys/%s.csv", traces[i][0]))),
                          sample_sheet(formatted("nsys/expected/%s.nonoverlap.csv", traces[i][1])));
}

static void each_gpu_has_its_union(void **state)
{
    (void)state;
    /* The expected file goes by CUDA ordinal, and in these two that is another GPU of the machine. */
    const char *const renumbered[][2] = {{"h100_visible_devices.sqlite", "1"}, {"a100_cloverleaf_2024.5.sqlite", "3"}};
    const struct sheet totals = sample_sheet("nsys/expected/totals.csv");
    for (size_t row = 0; row < totals.row_count; row++) {
        const char *path = export_of(totals, row);
        const struct sheet gpus = sheet_parse(analyze_csv(path, "--view", "gpus", NO_GRAPHS));
        struct text unions = {0};
        for (size_t gpu = 0; gpu < gpus.row_count; gpu++) {
            const char *ordinal = sheet_text(gpus, gpu, "gpu");
            for (size_t i = 0; i < COUNT_OF(renumbered); i++) {
                if (strcmp(renumbered[i][0], sheet_text(totals, row, "file")) == 0) {
                    assert_string_equal(ordinal, renumbered[i][1]);
                    ordinal = "0";
                }
            }
            text_printf(&unions, "%s%s=%s", gpu > 0 ? " " : "", ordinal, sheet_text(gpus, gpu, "busy_ns"));
        }
        assert_string_equal(kept(text_take(&unions)), sheet_text(totals, row, "union_by_deviceId"));
        assert_int_equal(sheet_sum(sheet_parse(analyze_csv(path, NO_GRAPHS)), "elapsed_ns"),
                         sheet_sum(gpus, "busy_ns"));
        assert_int_equal(sheet_sum(sheet_parse(analyze_csv(path)), "total_ns"),
                         sheet_integer(totals, row, "all_ns") + sheet_integer(totals, row, "graph_ns"));
    }
}

static void check_kernel_figures(const char *path, struct sheet theirs)
{
    struct error err;
    struct profile *profile = NULL;
    struct rules *rules = NULL;
    struct categories *categories = NULL;
    struct selection *selection = NULL;
    assert_ok(profile_load(path, &(struct load_options){0}, &profile, &err) &&
              rules_load(DEFAULT_RULES, &rules, &err) && categories_new(profile, rules, NULL, &categories, &err) &&
              selection_compute(profile, categories, &(struct filter){0}, OVERLAP_GPU, NULL, &selection, &err));
    for (uint32_t kernel = 0; kernel < profile->kernel_count; kernel++) {
        if (string_starts_with(profile->kernels[kernel].name, "[CUDA "))
            continue;
        const size_t row = sheet_find(theirs, "Name", profile->kernels[kernel].name);
        struct distribution ours;
        assert_ok(distribution_compute(selection, kernel, NULL, &ours, &err));
        assert_int_equal(ours.shortest, sheet_integer(theirs, row, "Min (ns)"));
        assert_int_equal(ours.longest, sheet_integer(theirs, row, "Max (ns)"));
        assert_int_equal(ours.middle[0] + ours.middle[1],
                         (int64_t)(2 * strtod(sheet_text(theirs, row, "Med (ns)"), NULL)));
    }
    selection_free(selection);
    categories_free(categories);
    profile_free(profile);
}

static void medians_and_extremes_equal_the_vendors(void **state)
{
    (void)state;
    const struct sheet totals = sample_sheet("nsys/expected/totals.csv");
    for (size_t row = 0; row < totals.row_count; row++)
        check_kernel_figures(export_of(totals, row), expected_for(totals, row, "kern_sum"));
}

static void summaries_nvprof_and_an_empty_export(void **state)
{
    (void)state;
    assert_int_equal(sheet_sum(sheet_parse(analyze_csv(sample("nsys/llm_decode_kern_sum_ms.csv"))), "calls"),
                     sheet_sum(sample_sheet("nsys/llm_decode_kern_sum_ms.csv"), "Instances"));
    assert_contains(gpuscope("analyze", sample("nsys/llm_decode_nvtx_kern_sum.csv")).out, "total unknown");
    assert_string_equal(column_of(analyze_csv(sample("nsys/v100_gpu_trace_2023.1.csv")), "elapsed_ns"), "13935631");

    const struct result nvprof = gpuscope(sample("nsys/nvprof_qcu.nvvp"), "--exclude", "^\\[CUDA", "--view", "kernels",
                                          "--output-format", "csv");
    assert_int_equal(sheet_sum(sheet_parse(nvprof.out), "total_ns"), 403084056);
    assert_int_equal(sheet_sum(sheet_parse(nvprof.out), "calls"), 150);
    assert_contains(nvprof.out, "quda::Kernel3D<");
    assert_contains(nvprof.err, "dropped 5 dispatches");
    assert_refused(gpuscope(sample("nsys/no_kernels_2025.6.sqlite")), 1, "No CUDA events collected");
}

static void a_report_opens_through_the_real_nsys(void **state)
{
    (void)state;
    struct error err;
    char *nsys = nsys_find(NULL, &err);
    const bool is_installed = nsys != NULL;
    free(nsys);
    if (!is_installed)
        skip();
    assert_nonoverlap(merged_kernels(sample("nsys/gb200_pdl_graph_nodes.nsys-rep")),
                      sample_sheet("nsys/expected/gb200_pdl_graph_nodes.nonoverlap.csv"));
}

static void the_default_rules_get_95_percent(void **state)
{
    (void)state;
    const struct sheet labelled = sample_tab_sheet("kernel-names.tsv");
    struct text names = {0};
    for (size_t row = 0; row < labelled.row_count; row++)
        text_printf(&names, "%s\n", sheet_text(labelled, row, "name"));
    const struct result result = run_words(WORDS(GPUSCOPE_BINARY, "rules", "--classify"), kept(text_take(&names)));
    const struct sheet answers = sheet_parse(formatted("category\n%s", result.out));
    size_t right = 0;
    for (size_t row = 0; row < labelled.row_count; row++)
        right += strcmp(sheet_text(answers, row, "category"), sheet_text(labelled, row, "category")) == 0;
    print_message("%zu of %zu names\n", right, labelled.row_count);
    assert_true(right * 100 >= labelled.row_count * 95);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(merged_sums_equal_gputrc2graph),         SANDBOXED(each_gpu_has_its_union),
        SANDBOXED(medians_and_extremes_equal_the_vendors), SANDBOXED(summaries_nvprof_and_an_empty_export),
        SANDBOXED(a_report_opens_through_the_real_nsys),   SANDBOXED(the_default_rules_get_95_percent),
    };
    return samples_are_there() ? cmocka_run_group_tests(tests, NULL, NULL) : STATUS_SKIPPED;
}
