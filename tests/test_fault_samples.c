/* Real profiles, and small files with the traits of public bug reports, of which the right answer is known. */
#include "support/samples.h"

#define CSV "--output-format", "csv"

static void each_file_gives_its_right_answer(void **state)
{
    (void)state;
    /* The file, a view, and what its text or its warnings must hold. */
    static const char *const cases[][3] = {
        {"faults/sglang-merged-one-node.json", "ranges",
         "3      3  900.00 us   40.5  900.00 us  60.00 us  30.00 us    mlp"},
        {"faults/sglang-folder-with-merged", "ranks", "2 GPUs, 12 dispatches\nbusy 2.22 ms"},
        {"faults/ddp-broadcast-pairs", "ranks", "Rank 2 arrives last in 9 of 9"},
        {"faults/damaged-middle-event.json", "kernels", "left out 1 event of malformed JSON"},
        {"faults/jax-million-cap.trace.json.gz", "categories", "cut short by JAX's exporter"},
        {"faults/jax-module-instances.trace.json.gz", "ranges", "2      6  600.00 us  100.0  600.00 us  jit_f"},
        {"faults/steps-lost-kernels.json", "steps", "6 of 8 steps have launches and no recorded work"},
        {"faults/one-event-spans-its-stream.json", "kernels", "encloses 8 others"},
        {"faults/launches-but-no-kernels.json", "categories", "1 launch but no kernel"},
        {"faults/barrier-packet.stats.csv", "categories", "4 dispatches\ntotal 4.00 us"},
        {"faults/rocprof-early-first.csv", "categories", "busy 2.00 us of 11.00 us"},
        {"faults/rocprof-stats-folder", "categories", "3 dispatches\nbusy 3.00 us"},
        {"faults/rocm_grid.json", "dispatches", "280x1x1  256x1x1  Cijk_gemm"},
        {"faults/trtllm-steps.sqlite", "steps", "\n 103  "},
        {"faults/vllm-steps-2025.json", "steps", "\n   3  "},
        {"more/rocprof-v1-stats-folder", "categories", "1,004 dispatches"},
        {"torch/v100-dlrm-8rank", "steps", " s  19.90 ms"},
        {"torch/v100-dlrm-8rank", "ranks", "on average 1.85 ms after the first (median 223.00 us)"},
        {"torch/mi300x-sglang-decode-graph.json.gz", "gaps", "gaps: 99.9% unknown"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct result result = gpuscope("analyze", sample(cases[i][0]), "--view", cases[i][1]);
        assert_contains(formatted("%s%s", result.out, result.err), cases[i][2]);
    }
}

static void backward_work_merged_ranks_and_verdicts(void **state)
{
    (void)state;
    assert_int_equal(
        sheet_sum(sheet_parse(analyze_csv(sample("torch/a100-ddp-nccl.json.gz"), "--range", "## backward")), "calls"),
        2391);
    assert_string_equal(analyze_csv(sample("faults/sglang-merged-real-ranks.json.gz"), "--view", "operators"),
                        analyze_csv("--merge",
                                    sample("torch/v100-dlrm-8rank/worker0_step_12.1694128201545.pt.trace.json.gz"),
                                    sample("torch/v100-dlrm-8rank/worker1_step_12.1694128201556.pt.trace.json.gz"),
                                    "--view", "operators"));
    assert_int_equal(
        gpuscope("analyze", sample("faults/two-ranks"), sample("faults/two-ranks-one-damaged"), "--fail-over", "5")
            .status,
        1);
}

static void summaries_by_range_come_to_the_kernels_time(void **state)
{
    (void)state;
    static const char *const stems[] = {"a100_mpi_saxpy_2022.2", "a100_train_nvtx_2024.6", "a10g_llm_decode_2023.1",
                                        "rtx4070_jax_hlo"};
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        const char *csv =
            gpuscope("analyze", sample(formatted("nsys/expected/%s.nvtx_kern_sum.csv", stems[i])), CSV).out;
        assert_int_equal(
            sheet_sum(sheet_parse(csv), "total_ns"),
            sheet_sum(sample_sheet(formatted("nsys/expected/%s.kern_sum.csv", stems[i])), "Total Time (ns)"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(each_file_gives_its_right_answer),
        SANDBOXED(backward_work_merged_ranks_and_verdicts),
        SANDBOXED(summaries_by_range_come_to_the_kernels_time),
    };
    return samples_are_there() ? cmocka_run_group_tests(tests, NULL, NULL) : STATUS_SKIPPED;
}
