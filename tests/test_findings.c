/* Each finding of a trace, in a case that has it and in a near miss. Times are microseconds. */
#include <stdlib.h>
#include <string.h>

#include "support/simulated_program.h"
#include "support/torch_fixtures.h"

#define ADD "void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float> >(int)"
#define MULTIPLY "void at::native::vectorized_elementwise_kernel<4, at::native::MulFunctor<float> >(int)"
#define ALL_REDUCE "ncclDevKernel_AllReduce_Sum_f32_RING_LL"

#define findings_of(...) gpuscope("analyze", "--view", "findings", "--output-format", "csv", __VA_ARGS__).out

static const char *findings(struct program *program)
{
    return findings_of(program_write(program, "run.json", ""));
}

static const char *first(const char *csv, const char *column)
{
    return sheet_text(sheet_parse(csv), 0, column);
}

/* The ids in order, and the first one's stake to within a fiftieth. */
#define assert_found(csv, ids, stake_us) expect_found(__LINE__, csv, ids, stake_us)

static void expect_found(int line, const char *csv, const char *ids, int64_t stake_us)
{
    if (strcmp(column_of(csv, "id"), ids) != 0 ||
        (*ids && llabs(sheet_integer(sheet_parse(csv), 0, "stake_ns") - 1000 * stake_us) > 20 * stake_us))
        test_fail(__FILE__, line, "wanted \"%s\" with %lld us, but got:\n%s", ids, (long long)stake_us, csv);
}

/* Six steps of `body`, which is given `amount` and the step's number. */
static const char *steps_of(void (*body)(struct program *, int64_t amount, int step), int64_t amount)
{
    struct program program = {0};
    for (int step = 0; step < 6; step++) {
        body(&program, amount, step);
        program_wait(&program, NULL);
        program_end_step(&program);
    }
    return findings(&program);
}

static void compute(struct program *program)
{
    program_launch_many(program, 10, FAST_GEMM, 1000);
}

static void launch_slowly(struct program *program, int64_t host_us, int step)
{
    (void)step;
    for (int i = 0; i < 20; i++) {
        program_work(program, "aten::addmm", host_us);
        program_launch(program, FAST_GEMM, 100);
    }
}

static void slow_launches_are_host_bound(void **state)
{
    (void)state;
    const char *csv = steps_of(launch_slowly, 398);
    assert_found(csv, "host_bound", 114 * 300 + 5 * 405);
    assert_contains(first(csv, "advice"), "graph");
    assert_contains(first(csv, "evidence"), "aten::addmm");
    assert_string_equal(first(csv, "when"), "recurring");
    assert_string_equal(first(csv, "command"), "gpuscope analyze run.json --view idle");
    assert_found(steps_of(launch_slowly, 50), "", 0);
    assert_contains(gpuscope("analyze", "run.json", "--view", "findings").out, "Nothing large was found");
}

static void prepare(struct program *program, int64_t host_us, int step)
{
    (void)step;
    program_work(program, "tokenize", host_us);
    compute(program);
}

static void long_gaps_get_other_advice(void **state)
{
    (void)state;
    const char *csv = steps_of(prepare, 8000);
    assert_found(csv, "host_bound", 5 * 8000);
    assert_lacks(first(csv, "advice"), "graph");
    assert_contains(first(csv, "evidence"), "tokenize");
}

/* The host's work would fit beside the GPU's, if it did not wait first. */
static const char *synchronising(int64_t kernel_us, const char *call)
{
    struct program program = {0};
    for (int i = 0; i < 40; i++) {
        program_launch(&program, FAST_GEMM, kernel_us);
        if (call)
            program_wait(&program, call);
        program_work(&program, NULL, 300);
    }
    return findings(&program);
}

static void a_synchronisation_claims_what_the_host_could_have_gained(void **state)
{
    (void)state;
    const char *csv = synchronising(1000, "cudaStreamSynchronize");
    assert_found(csv, "blocking_sync", 39 * 304);
    assert_contains(first(csv, "evidence"), "39 calls of cudaStreamSynchronize");
    assert_found(synchronising(1000, "cudaMemcpy"), "blocking_sync", 39 * 304);
    assert_found(synchronising(1000, NULL), "", 0);
    /* With so little to wait for, the host would be late anyway. */
    assert_found(synchronising(5, "cudaDeviceSynchronize"), "host_bound", 39 * 304);
}

static void synchronise_and_pause(struct program *program, int64_t pause_us, int step)
{
    compute(program);
    program_wait(program, "cudaDeviceSynchronize");
    program_work(program, "save_checkpoint", step == 3 ? pause_us : 0);
    program_launch(program, FAST_GEMM, 100);
}

static void a_long_stall_is_not_the_synchronisations(void **state)
{
    (void)state;
    assert_found(steps_of(synchronise_and_pause, 40000), "jitter", 40000);
    const char *csv = steps_of(synchronise_and_pause, 8000);
    assert_found(csv, "blocking_sync", 8000);
    assert_contains(first(csv, "evidence"), "The GPU then waits for save_checkpoint (8.00 ms)");
}

static void launches_that_wait_on_a_full_queue_cost_nothing(void **state)
{
    (void)state;
    struct program program = {0};
    for (int i = 0; i < 60; i++) {
        const int call = trace_call(&program.tracing, 0, "cudaLaunchKernel", 1000 * (int64_t)i, 990);
        trace_kernel(&program.tracing, call, 7, FAST_GEMM, 5000 + 1000 * (int64_t)i, 999);
    }
    assert_found(findings(&program), "", 0);
}

static void load(struct program *program, int64_t loading_us, int step)
{
    (void)step;
    trace_range(&program->tracing, 0, "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__", program->host,
                loading_us + 2);
    program->host++;
    program_work(program, "aten::stack", loading_us);
    program->host++;
    compute(program);
}

static void allocate(struct program *program, int64_t call_us, int step)
{
    (void)step;
    program_call(program, "cudaMalloc", call_us);
    compute(program);
}

static void load_code(struct program *program, int64_t call_us, int step)
{
    (void)step;
    program_call(program, "cuModuleLoadData", call_us);
    compute(program);
}

static void idle_time_goes_to_what_the_host_was_in(void **state)
{
    (void)state;
    assert_found(steps_of(load, 4000), "data_loading", 5 * 4000);
    assert_found(steps_of(load, 300), "", 0);
    assert_found(steps_of(allocate, 4000), "allocation", 5 * 4000);
    assert_found(steps_of(allocate, 300), "", 0);
    assert_found(steps_of(load_code, 4000), "code_loading", 5 * 4000);
    assert_found(steps_of(load_code, 300), "", 0);
}

static void work_in(struct program *program, int64_t is_loader, int step)
{
    (void)step;
    program_work(program, is_loader ? "self.get_batch" : "prepare_target_data", 8000);
    compute(program);
}

static void only_the_loader_is_taken_for_one(void **state)
{
    (void)state;
    assert_found(steps_of(work_in, true), "data_loading", 5 * 8000);
    /* The wait for a step's first work is that step's. */
    const char *csv = findings_of("run.json", "--step", "3");
    assert_found(csv, "data_loading", 8000);
    assert_true(string_starts_with(first(csv, "stake_pct"), "44."));
    assert_found(steps_of(work_in, false), "host_bound", 5 * 8000);

    struct program program = {0};
    trace_range(&program.tracing, 0, "train_with_dataloader", program.host++, 100000);
    launch_slowly(&program, 398, 0);
    assert_found(findings(&program), "host_bound", 19 * 300);
}

static void warm_up(struct program *program, int64_t extra_us, int step)
{
    program_launch(program, FAST_GEMM, 1000);
    if (step == 0) {
        program_call(program, "cudaMalloc", 1000 + extra_us);
        program_launch(program, "autotuning_trial_gemm", extra_us);
    }
    compute(program);
}

static void pause_once(struct program *program, int64_t pause_us, int step)
{
    compute(program);
    program_work(program, "gc", step == 3 ? 10000 + pause_us : 0);
    compute(program);
}

static void prefill_once(struct program *program, int64_t extra_us, int step)
{
    program_launch(program, step == 3 ? "prefill_gemm" : FAST_GEMM, step == 3 ? extra_us : 1);
    compute(program);
}

static void unusual_steps_are_told_from_the_rest(void **state)
{
    (void)state;
    const char *csv = steps_of(warm_up, 30000);
    assert_contains(column_of(csv, "id"), "warm_up");
    assert_contains(column_of(csv, "id"), "allocation");
    assert_string_equal(column_of(csv, "when"), "start start");
    assert_in_range(sheet_sum(sheet_parse(csv), "stake_ns"), 59000000, 61000000);
    assert_found(steps_of(warm_up, 500), "", 0);

    csv = steps_of(pause_once, 30000);
    assert_found(csv, "jitter", 30000);
    assert_contains(first(csv, "evidence"), "Step 3");
    assert_found(steps_of(pause_once, 1000), "", 0);
    assert_found(steps_of(prefill_once, 30000), "", 0);
}

static const char *with_hole(bool is_at_end, const char *call)
{
    struct program program = {0};
    for (int part = 0; part < 2; part++) {
        program_launch_many(&program, part == is_at_end ? 1 : 40, FAST_GEMM, 1000);
        program_wait(&program, NULL);
        program_call(&program, call, 10);
        program_work(&program, NULL, 500000);
    }
    return findings(&program);
}

static void a_hole_at_the_edge_is_not_the_programs(void **state)
{
    (void)state;
    assert_found(with_hole(true, NULL), "", 0);
    assert_found(with_hole(false, NULL), "", 0);
    assert_contains(gpuscope("analyze", "run.json", "--view", "findings").out, "hole at the edge of the recording");
    assert_found(with_hole(false, "cudaMalloc"), "warm_up", 500000);
}

static void prepare_for_one_kernel(struct program *program, int64_t host_us, int step)
{
    (void)step;
    program_work(program, "tokenize", host_us);
    program_launch(program, FAST_GEMM, 10000);
}

static void a_gap_that_belongs_to_the_steps_is_no_hole(void **state)
{
    (void)state;
    struct program program = {0};
    for (int i = 0; i < 10; i++) {
        prepare_for_one_kernel(&program, 20000, i);
        program_wait(&program, NULL);
    }
    assert_found(findings(&program), "host_bound", 9 * 20000);

    program = (struct program){0};
    compute(&program);
    program_wait(&program, NULL);
    prepare_for_one_kernel(&program, 50000, 0);
    program_wait(&program, NULL);
    program_end_step(&program);
    assert_found(findings(&program), "host_bound", 50000);
}

static void run_short_kernels(struct program *program, int64_t kernel_us, int step)
{
    (void)step;
    program_launch_many(program, 200, FAST_GEMM, kernel_us);
}

static void hold_up(struct program *program, int64_t delay_us, int step)
{
    (void)step;
    compute(program);
    program->gpu += delay_us;
    compute(program);
}

static void work_that_was_launched_in_time_may_wait_too(void **state)
{
    (void)state;
    assert_found(steps_of(run_short_kernels, 4), "kernel_gaps", 6 * 199);
    assert_found(steps_of(run_short_kernels, 20), "", 0);
    assert_found(steps_of(hold_up, 5000), "held_up", 6 * 5000);
    assert_found(steps_of(hold_up, 1000), "", 0);
}

static const char *without_calls(int gap_us)
{
    struct program program = {0};
    for (int i = 0; i < 40; i++)
        trace_kernel(&program.tracing, i, 7, FAST_GEMM, (int64_t)i * (100 + gap_us), 100);
    return findings(&program);
}

static void idle_time_without_calls_has_no_cause(void **state)
{
    (void)state;
    assert_found(without_calls(100), "unexplained_idle", 3900);
    assert_found(without_calls(5), "", 0);
}

/* The work takes 4 ms in each step, on a stream of its own. */
static const char *transferring(const char *name, bool is_hidden)
{
    struct program program = {0};
    for (int step = 0; step < 6; step++) {
        compute(&program);
        const int call = trace_call(&program.tracing, 0, "cudaLaunchKernel", program.host += 2, 1);
        trace_kernel(&program.tracing, call, 9, name, program.gpu - (is_hidden ? 4000 : 0), 4000);
        program.gpu += is_hidden ? 0 : 4000;
        program_wait(&program, NULL);
        program_end_step(&program);
    }
    return findings(&program);
}

static void only_exposed_transfers_count(void **state)
{
    (void)state;
    assert_found(transferring("Memcpy HtoD (Pageable -> Device)", false), "pageable_copy", 24000);
    assert_found(transferring("Memcpy HtoD (Pageable -> Device)", true), "", 0);
    assert_found(transferring("Memcpy HtoD (Pinned -> Device)", false), "exposed_copy", 24000);
    assert_found(transferring("Memcpy DtoD (Device -> Device)", false), "", 0);
    assert_found(transferring(ALL_REDUCE, false), "exposed_comm", 24000);
    assert_found(transferring(ALL_REDUCE, true), "", 0);
    /* What is filtered out still hides it. */
    assert_found(findings_of("run.json", "--category", "comm"), "", 0);
}

/* Each runs on a stream of its own, all at the same time. */
static const char *side_by_side(const char *const *names)
{
    struct program program = {0};
    for (int i = 0; i < 20; i++) {
        for (int stream = 0; names[stream]; stream++)
            trace_kernel(&program.tracing, trace_call(&program.tracing, 0, "cudaLaunchKernel", program.host += 2, 1),
                         stream, names[stream], 1000 + 1000 * (int64_t)i, 1000);
    }
    return findings(&program);
}

static void waste_does_not_hide_waste(void **state)
{
    (void)state;
    assert_found(side_by_side(WORDS("Memcpy HtoD (Pageable -> Device)", "Memcpy DtoH (Device -> Pinned)")),
                 "pageable_copy", 20000);
    assert_found(side_by_side(WORDS(ALL_REDUCE, "Memcpy DtoH (Device -> Pinned)")), "exposed_copy", 20000);
    assert_found(side_by_side(WORDS("ampere_sgemm_128x64_tn", "ampere_scudnn_128x64_relu_interior_nn_v1")),
                 "no_tensor_cores", 20000 * 15 / 16);
}

/* Rank 1 computes `late_us` longer, and then both move 100 MB in `transfer_us`. */
static const char *two_ranks(int64_t late_us, int64_t transfer_us)
{
    for (int rank = 0; rank < 2; rank++) {
        struct program program = {.tracing = {.process = 10 + rank, .device = rank}};
        for (int step = 0; step < 6; step++) {
            program_launch(&program, FAST_GEMM, 100000 + rank * late_us);
            const int call = trace_call(&program.tracing, 10 + rank, "cudaLaunchKernel", program.host += 2, 1);
            const int64_t duration = transfer_us + (1 - rank) * late_us;
            text_printf(&program.tracing.events,
                        "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"" ALL_REDUCE "\",\"pid\":%d,\"tid\":9,\"ts\":%lld,"
                        "\"dur\":%lld,\"args\":{\"correlation\":%d,\"Collective name\":\"allreduce\",\"In msg nelems\":"
                        "25000000,\"Out msg nelems\":25000000,\"Group size\":2,\"dtype\":\"Float\"}},\n",
                        rank, (long long)program.gpu, (long long)duration, call);
            program.gpu += duration;
            program_wait(&program, NULL);
            program_end_step(&program);
        }
        program_write(&program, formatted("ranks/%d.json", rank), as_rank(rank, 2));
    }
    return findings_of("ranks");
}

static void waiting_is_told_from_transfer(void **state)
{
    (void)state;
    const char *csv = two_ranks(50000, 1000);
    assert_found(csv, "late_rank", 6 * 50000);
    assert_contains(first(csv, "evidence"), "Rank 1 is the last in 6 of 6");
    assert_found(two_ranks(2000, 1000), "", 0);
    assert_found(two_ranks(0, 100000), "slow_link", 12 * 95000);
    assert_found(two_ranks(0, 10000), "exposed_comm", 12 * 10000);
}

static const char *repeating(const char *const *kernels)
{
    struct program program = {0};
    for (int i = 0; i < 20; i++) {
        for (const char *const *kernel = kernels; *kernel; kernel++)
            program_launch(&program, *kernel, 1000);
    }
    return findings(&program);
}

static void chains_of_small_kernels_are_unfused(void **state)
{
    (void)state;
    const char *csv = repeating(WORDS(FAST_GEMM, ADD, MULTIPLY));
    assert_found(csv, "unfused", 40000);
    assert_contains(first(csv, "command"), "--view kernels --category elementwise,copy");
    assert_found(findings_of("run.json", "--rules", "vllm/llama"), "unfused", 40000);
    assert_found(repeating(WORDS(FAST_GEMM, ADD)), "", 0);
    assert_found(repeating(WORDS(ADD)), "", 0);
    assert_found(repeating(WORDS(FAST_GEMM, "triton_poi_fused_add_mul_0", "triton_poi_fused_mul_1")), "", 0);

    csv = repeating(WORDS(FAST_GEMM, "softmax_warp_forward", FAST_GEMM));
    assert_found(csv, "unfused", 20000);
    assert_contains(first(csv, "advice"), "scaled_dot_product_attention");
    assert_found(repeating(WORDS(FAST_GEMM, "softmax_warp_forward", "nll_loss_forward")), "", 0);
    assert_found(repeating(WORDS(FAST_GEMM, "softmax_warp_forward", "fused_dropout_kernel_vec<float>(PhiloxCudaState)",
                                 FAST_GEMM)),
                 "unfused", 40000);
    assert_found(repeating(WORDS(FAST_GEMM, "cunn_SoftMaxForward<LogSoftMaxForwardEpilogue>", FAST_GEMM)), "", 0);
}

static void fp32_products_need_a_gpu_with_tensor_cores(void **state)
{
    (void)state;
    assert_found(repeating(WORDS("ampere_sgemm_128x64_tn")), "no_tensor_cores", 20000 * 15 / 16);
    assert_found(repeating(WORDS("cutlass_80_tensorop_s1688gemm_128x128_32x3_tn")), "", 0);
    assert_found(repeating(WORDS("ampere_dgemm_128x64_nn")), "", 0);
    write_trace("old.json", KERNEL("maxwell_sgemm_128x64_nn", 7, 1, 1000, 1),
                ",\"deviceProperties\":[{\"id\":0,\"name\":\"Tesla P100\",\"computeMajor\":6,\"computeMinor\":0}]");
    assert_found(findings_of("old.json"), "", 0);
    assert_contains(first(repeating(WORDS("volta_sgemm_128x64_tn")), "advice"), "Compute in FP16");
}

/* 200 ms of that kernel come before six steps of 10 ms. */
static const char *after_a_start(const char *kernel, int64_t host_us)
{
    struct program program = {0};
    program_launch_many(&program, 200, kernel, 1000);
    program_wait(&program, NULL);
    program.step_start = program.host;
    for (int step = 0; step < 6; step++) {
        prepare(&program, step > 0 ? host_us : 0, step);
        program_wait(&program, NULL);
        program_end_step(&program);
    }
    return findings(&program);
}

static void kernels_before_the_steps_are_paid_once(void **state)
{
    (void)state;
    const char *csv = after_a_start("ampere_sgemm_128x64_tn", 0);
    assert_found(csv, "no_tensor_cores", 200000 * 15 / 16);
    assert_string_equal(first(csv, "when"), "start");
    /* That is under 5% of the run, and much more of its steps. */
    csv = after_a_start(FAST_GEMM, 2000);
    assert_found(csv, "host_bound", 5 * 2000);
    assert_contains(first(csv, "evidence"), "Without what is paid once, the stake is 14.");
}

/* At the A100's 312 TFLOP/s, the product takes 440. */
static const char *multiplying(int64_t duration, int blocks, int streams)
{
    struct program program = {0};
    for (int i = 0; i < 10; i++, program.host += 10, program.gpu += i % streams ? 0 : duration) {
        const int call = trace_call(&program.tracing, 0, "cudaLaunchKernel", program.host + 1, 2);
        text_printf(
            &program.tracing.events,
            "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"aten::mm\",\"pid\":0,\"tid\":0,\"ts\":%lld,\"dur\":5,"
            "\"args\":{"
            "\"Input Dims\":[[4096,4096],[4096,4096]],\"Input type\":[\"c10::Half\",\"c10::Half\"]}},\n"
            "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"" FAST_GEMM "\",\"pid\":0,\"tid\":%d,\"ts\":%lld,\"dur\":%lld,"
            "\"args\":{\"correlation\":%d,\"grid\":[%d,1,1],\"block\":[128,1,1]}},\n",
            (long long)program.host, 7 + i % streams, (long long)program.gpu + 200, (long long)duration, call, blocks);
    }
    return findings(&program);
}

static void shapes_and_grids_show_slow_kernels(void **state)
{
    (void)state;
    const char *csv = multiplying(4400, 1024, 1);
    assert_found(csv, "slow_matmul", 44000 * 5 / 6);
    assert_contains(first(csv, "evidence"), "aten::mm of 4096x4096 4096x4096");
    assert_found(multiplying(1000, 1024, 1), "", 0);
    csv = multiplying(1000, 27, 1);
    assert_found(csv, "small_grid", 7500);
    assert_contains(first(csv, "evidence"), "27 blocks for 108 SMs");
    assert_found(multiplying(1000, 100, 1), "", 0);
    assert_found(multiplying(4400, 27, 5), "", 0);
}

static void a_comparison_lists_what_changed(void **state)
{
    (void)state;
    steps_of(load, 300);
    write_file("before.json", read_whole_file("run.json"));
    steps_of(load, 4000);
    const char *csv = findings_of("before.json", "run.json");
    assert_string_equal(column_of(csv, "id"), "data_loading");
    assert_string_equal(first(csv, "delta_ns_2"), "18500000");
    assert_string_equal(first(csv, "command_2"), "gpuscope analyze run.json --view ranges --sort gpu_idle");
    assert_string_equal(column_of(findings_of("run.json", "run.json"), "id"), "");

    repeating(WORDS(FAST_GEMM, "layer_norm"));
    write_file("before.json", read_whole_file("run.json"));
    repeating(WORDS(FAST_GEMM, "layer_norm", "rms_norm"));
    csv = findings_of("before.json", "run.json");
    assert_string_equal(column_of(csv, "id"), "slower_work");
    assert_string_equal(first(csv, "title"), "More time in norm, by rms_norm");
    assert_string_equal(first(csv, "evidence_2"), "rms_norm adds 20.00 ms: it is new.");
}

static void text_ends_with_them_and_a_page_opens_with_them(void **state)
{
    (void)state;
    steps_of(load, 4000);
    assert_contains(strstr(gpuscope("analyze", "run.json").out, "gemm"),
                    "\n1. The GPU waits for data: up to 20.01 ms (25.0%).");
    assert_lacks(gpuscope("analyze", "run.json", "--view", "categories").out, "waits for data");
    assert_lacks(analyze_csv("run.json"), "waits for data");
    assert_lacks(gpuscope("analyze", "run.json", "--output-format", "json").out, "waits for data");
    const char *page = gpuscope("analyze", "run.json", "--output-format", "html").out;
    assert_ptr_equal(strstr(page, "<h2>"),
                     strstr(page, "<h2>What to fix</h2>\n<ol>\n<li><strong>The GPU waits for data"));
    assert_non_null(strstr(page, "<h2>"));
}

static void the_cache_and_the_library_give_the_same(void **state)
{
    (void)state;
    const char *csv = steps_of(warm_up, 30000);
    setenv("GPUSCOPE_CACHE_AFTER_MS", "0", 1);
    assert_string_equal(findings_of("run.json"), csv);
    assert_contains(run_words(WORDS("ls", ".cache/gpuscope/profiles"), NULL).out, ".findings.");
    assert_string_equal(findings_of("run.json"), csv);
    /* What the cache has is of the built-in rules. */
    write_file(".config/gpuscope/rules/findings/mine.ini", "[allocation]\nleast_pct = 90\n");
    assert_string_equal(column_of(findings_of("run.json"), "id"), "warm_up");
    unsetenv("GPUSCOPE_CACHE_AFTER_MS");
    assert_int_equal(gpuscope("database", "--import", "-w", "run.json", "--db", "kept.db").status, 0);
    assert_string_equal(column_of(findings_of("kept.db"), "evidence"), column_of(findings_of("run.json"), "evidence"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(slow_launches_are_host_bound),
        SANDBOXED(long_gaps_get_other_advice),
        SANDBOXED(a_synchronisation_claims_what_the_host_could_have_gained),
        SANDBOXED(a_long_stall_is_not_the_synchronisations),
        SANDBOXED(only_the_loader_is_taken_for_one),
        SANDBOXED(a_gap_that_belongs_to_the_steps_is_no_hole),
        SANDBOXED(waste_does_not_hide_waste),
        SANDBOXED(kernels_before_the_steps_are_paid_once),
        SANDBOXED(launches_that_wait_on_a_full_queue_cost_nothing),
        SANDBOXED(idle_time_goes_to_what_the_host_was_in),
        SANDBOXED(unusual_steps_are_told_from_the_rest),
        SANDBOXED(a_hole_at_the_edge_is_not_the_programs),
        SANDBOXED(work_that_was_launched_in_time_may_wait_too),
        SANDBOXED(idle_time_without_calls_has_no_cause),
        SANDBOXED(only_exposed_transfers_count),
        SANDBOXED(waiting_is_told_from_transfer),
        SANDBOXED(chains_of_small_kernels_are_unfused),
        SANDBOXED(fp32_products_need_a_gpu_with_tensor_cores),
        SANDBOXED(shapes_and_grids_show_slow_kernels),
        SANDBOXED(a_comparison_lists_what_changed),
        SANDBOXED(text_ends_with_them_and_a_page_opens_with_them),
        SANDBOXED(the_cache_and_the_library_give_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
