/* Steps: their labels, their wall time, and the verdict on it. Times are microseconds. */
#include "base/random.h"
#include "support/trace_writer.h"

#define US "-t", "us"
#define STEPS "--view", "steps", US
#define VERDICT "--per-step", "--fail-over", "5"

/* Three steps of that length, each with a kernel of 100 us. */
static const char *write_steps(const char *path, int64_t length, const char *members)
{
    struct tracing tracing = {.process = 50};
    for (int step = 0; step < 3; step++) {
        trace_range(&tracing, 50, formatted("step %d", step), step * length, length);
        trace_launch(&tracing, "sgemm", step * length + 5, step * length + 10, 100);
    }
    return write_trace(path, trace_events(&tracing), members);
}

static void a_step_is_judged_by_its_wall_time(void **state)
{
    (void)state;
    write_steps("fast.json", 1000, "");
    write_steps("slow.json", 2000, "");
    assert_contains(gpuscope("analyze", "fast.json", "--per-step").out,
                    "1.00 ms per step of 3, 100.00 us busy in each");
    assert_contains(gpuscope("analyze", "fast.json", "--per-step", "--kernel-regex", "gemm").out,
                    ", 100.00 us per step of 3, overlap");
    const struct result result = gpuscope("analyze", "fast.json", "slow.json", VERDICT);
    assert_int_equal(result.status, 3);
    assert_contains(result.err, "wall time per step went from 1.00 ms to 2.00 ms");
    assert_int_equal(gpuscope("analyze", "fast.json", "slow.json", VERDICT, "--step", "1-2", "--gpu-id", "0").status,
                     3);
    assert_int_equal(gpuscope("analyze", "fast.json", "slow.json", VERDICT, "--category", "gemm").status, 0);
    assert_int_equal(gpuscope("analyze", "slow.json", "fast.json", VERDICT).status, 0);
    const char *csv = analyze_csv("fast.json", "slow.json", STEPS);
    assert_string_equal(column_of(csv, "delta_pct_2"), "100 100 100");
    assert_string_equal(column_of(csv, "busy_delta_pct_2"), "0 0 0");
    assert_string_equal(
        column_of(analyze_csv("fast.json", "slow.json", STEPS, "--kernel-regex", "gemm"), "delta_pct_2"), "0 0 0");
}

static void time_between_the_steps_is_judged_too(void **state)
{
    (void)state;
    for (int period = 1000; period <= 2000; period += 1000) {
        struct tracing tracing = {.process = 50};
        for (int64_t step = 0; step < 4; step++) {
            trace_range(&tracing, 50, "execute_new_0_cached_8", step * period, 950);
            trace_launch(&tracing, "sgemm", step * period + 5, step * period + 10, 100);
        }
        write_trace(formatted("%d.json", period), trace_events(&tracing), "");
    }
    const struct result result = gpuscope("analyze", "1000.json", "2000.json", VERDICT);
    assert_int_equal(result.status, 3);
    assert_contains(result.err, "the time from one step to the next went from 1.00 ms to 2.00 ms");
    assert_contains(result.out, "950.00 us per step of 4, 100.00 us busy in each, one every 2.00 ms");
    assert_int_equal(gpuscope("analyze", "1000.json", "2000.json", VERDICT, "--step", "0", "2").status, 0);
}

static void over_ranks_the_longest_counts(void **state)
{
    (void)state;
    write_steps("r/a.json", 1000, as_rank(0, 2));
    write_steps("r/b.json", 1200, as_rank(1, 2));
    assert_string_equal(column_of(analyze_csv("r", STEPS), "wall_us"), "1200 1200 1200");
    assert_string_equal(column_of(analyze_csv("r", STEPS, "--rank", "0"), "wall_us"), "1000 1000 1000");
}

static void pipelined_steps_count_their_overlap_once(void **state)
{
    (void)state;
    struct tracing tracing = {.process = 50};
    for (int step = 0; step < 3; step++) {
        const int64_t at = (int64_t)step * 20;
        trace_range(&tracing, 50, formatted("step %d", step), at, 20);
        trace_kernel(&tracing, trace_call(&tracing, 50, "cudaMemcpyAsync", at + 1, 2), 9, "copy", at + 10, 5);
        trace_launch(&tracing, "sgemm", at + 5, 100 + step * 1000, 1000);
    }
    assert_string_equal(column_of(analyze_csv(write_trace("t.json", trace_events(&tracing), ""), STEPS), "wall_us"),
                        "1090 1000 1000");
}

/* The host runs ahead of the GPU, or waits for it, at will. */
static void steps_never_add_up_to_more_than_the_run(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 40; seed++) {
        struct random random = {seed};
        struct tracing tracing = {.process = 50};
        int64_t host = 0;
        int64_t gpu = 0;
        int64_t longest = 0;
        for (int step = 0; step < 6; step++) {
            const int64_t start = MAX(gpu, host + 5);
            const int64_t duration = random_between(&random, 1, 300);
            const int64_t own = random_between(&random, 10, 200);
            const int64_t waited = random_between(&random, 0, 2) == 0 ? start + duration - host : 0;
            const int64_t length = MAX(own, waited);
            trace_range(&tracing, 50, formatted("step %d", step), host, length);
            trace_launch(&tracing, "k", host + 1, start, duration);
            host += length;
            gpu = start + duration;
            longest += duration;
        }
        const int64_t sum =
            sheet_sum(sheet_parse(analyze_csv(write_trace("t.json", trace_events(&tracing), ""), STEPS)), "wall_us");
        assert_in_range(sum, MAX(longest, host), MAX(host, gpu));
    }
}

static const char *steps_labelled(const char *const *labels)
{
    struct tracing tracing = {.process = 50};
    for (int64_t i = 0; labels[i]; i++) {
        trace_range(&tracing, 50, labels[i], i * 100, 90);
        trace_launch(&tracing, "k", i * 100 + 5, i * 100 + 10, 1);
    }
    return analyze_csv(write_trace("t.json", trace_events(&tracing), ""), STEPS);
}

static void labels_may_go_on_after_the_number(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"100 101", "[Executor] _forward_step 100: 2 ctx reqs, 0 gen reqs",
         "[Executor] _forward_step 101: 0 ctx reqs, 8 gen reqs"},
        {"0 1", "execute_new_2_cached_0", "execute_new_0_cached_8"},
        {"3 4", "step 3/100", "step 4/100"},
        {"7 8", "iteration 7 (prefill)", "iteration 8 (decode, 32 tokens)"},
        {"3 4", "step 3, batch 32", "step 4, batch 32"},
        {"7 8", "epoch 1 iter 7 loss=0.25", "epoch 1 iter 8 loss=0.125"},
        {"5 6", "batch 5 of 9", "batch 6 of 9"},
        {"0 1", "train_step", "train_step"},
        {"", "batch 32 tokens", "batch_8_seq_128"},
        {"", "fit(max_iter=100)"},
        {"", "step 3d", "step=0.25"},
        {"", "timestep 3 of 9", "timestep 4 of 9"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(column_of(steps_labelled(cases[i] + 1), "step"), cases[i][0]);
    assert_string_equal(
        column_of(steps_labelled(WORDS("Step 1: load", "Step 2: fit", "train_step", "train_step", "train_step")),
                  "step"),
        "0 1 2 ");
    const char *csv = steps_labelled(WORDS("step 3 forward", "step 3 backward", "step 4 forward", "step 4 backward"));
    assert_string_equal(column_of(csv, "step"), "3 4");
    assert_string_equal(column_of(csv, "wall_us"), "190 190");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_step_is_judged_by_its_wall_time),       SANDBOXED(time_between_the_steps_is_judged_too),
        SANDBOXED(over_ranks_the_longest_counts),           SANDBOXED(pipelined_steps_count_their_overlap_once),
        SANDBOXED(steps_never_add_up_to_more_than_the_run), SANDBOXED(labels_may_go_on_after_the_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
