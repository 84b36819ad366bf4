/* A newcomer's slips, and what is said about each. */
#include "support/fixtures.h"
#include "support/testing.h"
#include "support/torch_fixtures.h"

#define PAPER write_file("paper.csv", PAPER_TRACE)

static void a_mistyped_option_or_command_gets_a_suggestion(void **state)
{
    (void)state;
    assert_refused(gpuscope(PAPER, "--gpu_id", "0"), 2, "unknown option --gpu_id; did you mean --gpu-id?");
    assert_refused(gpuscope(PAPER, "--gpu=0"), 2, "did you mean --gpu-id?");
    assert_refused(gpuscope(PAPER, "--format", "csv"), 2, "did you mean --output-format?");
    assert_refused(gpuscope(PAPER, "--veiw", "gpus"), 2, "did you mean --view?");
    assert_refused(gpuscope("report", "--in-file", "x"), 2, "did you mean --in_file?");
    assert_lacks(gpuscope(PAPER, "--frobnicate").err, "did you mean");
    assert_refused(gpuscope("profile", "-n", "x", "python"), 2, "put -- before the program");

    const struct result result = gpuscope("analyse", PAPER);
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "did you mean `gpuscope analyze`?");
    assert_refused(gpuscope("missing"), 1, "cannot open it");
}

static void ranks_that_are_compared_and_runs_that_are_added(void **state)
{
    (void)state;
    for (int rank = 0; rank < 3; rank++)
        write_trace(formatted("%d.json", rank), KERNEL("k", 7, 1, 1, 1),
                    formatted(",\"distributedInfo\":{\"rank\":%d}", rank));
    assert_contains(gpuscope("0.json", "1.json", "2.json").err, "--merge, or their folder, opens them as one run");
    assert_string_equal(gpuscope("0.json", "1.json").err, "");
    assert_string_equal(gpuscope("0.json", "1.json", "0.json").err, "");

    write_file("two/before.csv", PAPER_TRACE);
    write_file("two/after.csv", "Start (ns),Duration (ns),Device,Strm,Name\n1,2,NVIDIA H100 (0),7,gemm\n");
    assert_contains(gpuscope("two").err, "after.csv and before.csv ran on different GPUs");
}

static void a_report_takes_any_rules(void **state)
{
    (void)state;
    write_file("mine.ini", "[big]\nmatch = _big\n");
    assert_int_equal(gpuscope("report", "--in_file", formatted("%s,default,,0", PAPER), "paper.csv,mine.ini,,0").status,
                     0);
    assert_contains(read_whole_file("result.csv"), "_default_paper.csv_0,comm,1,ncclDevKernel_AllReduce");
    assert_contains(read_whole_file("result.csv"), "_mine.ini_paper.csv_1,big,2,gemm_big");
}

static void a_filter_that_misleads_is_explained(void **state)
{
    (void)state;
    assert_contains(gpuscope(PAPER, "--kernel-regex", "flash_fwd<128").err, "it matches only a shortened name");
    assert_string_equal(gpuscope(PAPER, "--kernel-regex", "flash_fwd").err, "");
    assert_string_equal(gpuscope(PAPER, "--kernel-regex", "nothing").err, "");
    assert_contains(gpuscope(PAPER, "--view", "ranks", "--category", "comm").out, "within the selection");
    assert_lacks(gpuscope(PAPER, "--view", "ranks", "--gpu-id", "0").out, "within the selection");
}

static void an_engines_rules_know_communication_too(void **state)
{
    (void)state;
    assert_string_equal(column_of(analyze_csv(PAPER, "--view", "ranks", "--rules", "vllm/llama"), "exposed_comm_ns"),
                        "1000 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_mistyped_option_or_command_gets_a_suggestion),
        SANDBOXED(ranks_that_are_compared_and_runs_that_are_added),
        SANDBOXED(a_report_takes_any_rules),
        SANDBOXED(a_filter_that_misleads_is_explained),
        SANDBOXED(an_engines_rules_know_communication_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
