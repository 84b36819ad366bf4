/* The default rules on real profiles. */
#include "support/samples.h"

static void the_experts_of_gpt_oss_take_half_its_time(void **state)
{
    (void)state;
    const struct sheet categories =
        sheet_parse(analyze_csv(sample("torch/b200-vllm-tp8-eager.json.gz"), "--view", "categories"));
    const int64_t busy_ns = sheet_sum(categories, "elapsed_ns");
    const int64_t moe_ns = sheet_integer(categories, sheet_find(categories, "category", "moe"), "elapsed_ns");
    const int64_t gemm_ns = sheet_integer(categories, sheet_find(categories, "category", "gemm"), "elapsed_ns");
    /* In tenths of a percent, rounded. */
    assert_int_equal((moe_ns * 1000 + busy_ns / 2) / busy_ns, 504);
    assert_int_equal((gemm_ns * 1000 + busy_ns / 2) / busy_ns, 68);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOXED(the_experts_of_gpt_oss_take_half_its_time)};
    return samples_are_there() ? cmocka_run_group_tests(tests, NULL, NULL) : STATUS_SKIPPED;
}
