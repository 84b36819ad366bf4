/* What an expert would fix first in real profiles. */
#include <string.h>

#include "support/samples.h"
#include "support/testing.h"

static void real_profiles_lead_with_their_faults(void **state)
{
    (void)state;
    static const char *const lists[][2] = {
        {"torch/b200-vllm-tp8-eager.json.gz", "host_bound"},
        {"nsys/a10g_llm_decode_2023.1.sqlite", "host_bound"},
        {"nsys/a100_train_nvtx_2024.6.sqlite", "pageable_copy no_tensor_cores warm_up"},
        {"nsys/a100_cloverleaf_2024.5.sqlite", "blocking_sync pageable_copy"},
        {"torch/mi300x-qwen.json.gz", "unfused slow_matmul host_bound"},
        {"torch/v100-dlrm-8rank", "host_bound late_rank"},
        {"torch/h800-deepseek-moe-train.json", ""},
        {"torch/mi300x-sglang-decode-graph.json.gz", ""},
        {"torch/v100-resnet50-2021-oldcats.json.gz", "no_tensor_cores host_bound jitter"},
        {"amd/workloads/mi300x-lds-conflict", "bank_conflicts"},
        {"amd/workloads/mi325x-torch-gemm", ""},
        {"ncu/t4_wmma_tensor.ncu-rep", "uncoalesced low_occupancy stalls low_issue_rate"},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const char *csv = gpuscope("analyze", sample(lists[i][0]), "--view", "findings", "--output-format", "csv").out;
        const struct sheet sheet = sheet_parse(csv);
        expect(strcmp(column_of(csv, "id"), lists[i][1]) == 0, "%s:\n%s", lists[i][0], csv);
        for (size_t row = 0; row < sheet.row_count; row++) {
            const char *command = sheet_text(sheet, row, "command") + strlen("gpuscope");
            const struct result evidence =
                run_words(WORDS("sh", "-c", formatted("\"$0\"%s --output-format csv", command), GPUSCOPE_BINARY), NULL);
            expect(evidence.status == 0 && count_lines(evidence.out) > 1, "%s:\n%s", command, evidence.err);
        }
        if (strstr(lists[i][0], "t4_"))
            assert_contains(sheet_text(sheet, 0, "evidence"), "wmma_gemm.cu:62");
        if (strstr(lists[i][0], "a100_train"))
            assert_string_equal(column_of(csv, "when"), "start recurring start");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOXED(real_profiles_lead_with_their_faults)};
    return samples_are_there() ? cmocka_run_group_tests(tests, NULL, NULL) : STATUS_SKIPPED;
}
