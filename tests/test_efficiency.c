/* FLOPs and bytes from shapes: the formulas, the peaks, and the views that show them. */
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "support/exploring.h"
#include "support/fixtures.h"
#include "support/same_views.h"
#include "support/shape_fixtures.h"

#define EFFICIENCY "--view", "efficiency"
#define THREE_BF16 BF16 "|" BF16 "|" BF16
#define QKV "[2,8,64,16],[2,2,64,16],[2,2,64,32]"
#define RULES ".config/gpuscope/rules/"

/* Each figure is worked out on paper from the definitions. A figure of -1 is unknown. */
static const struct call {
    const char *name, *shapes, *types, *values;
    int64_t flops, bytes;
} calls[] = {
    {"aten::mm", "[[4,8],[8,16]]", "float|float", NULL, 1024, 896},
    {"aten::addmm", "[[16],[4,8],[8,16],[],[]]", THREE_BF16 "|Scalar|Scalar", "|||1|1", 1088, 480},
    {"aten::bmm", "[[3,4,8],[3,8,16]]", "c10::Half|c10::Half", NULL, 3072, 1344},
    {"aten::baddbmm", "[[3,4,16],[3,4,8],[3,8,16]]", THREE_BF16, NULL, 3264, 1440},
    {"aten::_scaled_mm", "[[4,8],[8,16],[],[]]", "c10::Float8_e4m3fn|c10::Float8_e4m3fn|float|float", NULL, 1024, 288},
    {"aten::_scaled_mm", "[[4,8],[8,32]]", "c10::Float4_e2m1fn_x2|c10::Float4_e2m1fn_x2", NULL, 4096, 544},
    {"aten::_grouped_mm", "[[32,8],[4,8,16],[4]]", BF16 "|" BF16 "|int", NULL, 8192, 2560},
    /* The result is [2, 6, 4, 8]. */
    {"aten::convolution", "[[2,4,9,8],[6,2,3,3],[],[],[],[],[],[],[]]", "float|float",
     "|||[2, 1]|[0, 1]|[1]|False|[0]|2", 13824, 4272},
    /* The result is [1, 3, 10]. */
    {"aten::convolution", "[[1,2,5],[2,3,3],[],[],[],[],[],[],[]]", "float|float", "|||[2]|[1]|[1]|True|[1]|1", 180,
     232},
    {"aten::convolution_backward", "[[1,4,6,6],[1,2,8,8],[4,2,3,3],[],[],[],[],[],[],[],[]]", "float|float|float",
     "|||[0]|[1, 1]|[0, 0]|[1, 1]|False|[0, 0]|1|[False, True, False]", 5184, 1376},
    {"aten::_scaled_dot_product_flash_attention", "[" QKV ",[],[]]", THREE_BF16, "|||0.|False", 6291456, 122880},
    {"aten::_scaled_dot_product_efficient_attention", "[" QKV ",[],[],[],[]]", THREE_BF16, "||||True|0.|True", 3145728,
     122880},
    {"aten::_scaled_dot_product_flash_attention_backward", "[[2,8,64,32]," QKV ",[],[],[],[],[],[],[],[]]",
     BF16 "|" THREE_BF16, "|||||||||||True", 7340032, 180224},
    /* 4 queries at the end of 16 keys meet 56 of them, at their start 8, and in a window of 3 keys 12. */
    {"flash_attn::_flash_attn_forward", "[[1,4,1,8],[1,16,1,8],[1,16,1,8],[],[],[],[]]", THREE_BF16, "|||||True|-1",
     1792, 640},
    {"aten::scaled_dot_product_attention", "[[1,1,4,8],[1,1,16,8],[1,1,16,8],[],[],[]]", THREE_BF16, "|||||True", 256,
     640},
    {"flash_attn::_flash_attn_forward", "[[1,4,2,8],[1,16,2,8],[1,16,2,8],[],[],[],[]]", THREE_BF16, "|||||True|2", 768,
     1280},
    {"flash_attn::_flash_attn_varlen_forward", "[[32,1,8],[32,1,8],[32,1,8],[5],[5],[],[],[],[],[]]",
     THREE_BF16 "|int|int", "|||||||||False", 8192, 2048},
    /* Each of 4 queries meets its own key and the next. */
    {"flash_attn::_flash_attn_forward", "[[1,4,1,8],[1,4,1,8],[1,4,1,8],[],[],[],[],[]]", THREE_BF16, "|||||False|0|1",
     224, 256},
    {"aten::_grouped_mm", "[[4,32],[32,16],[4]]", BF16 "|" BF16 "|int", NULL, 4096, 1792},
    {"aten::where", "[[10],[],[]]", "bool|float|float", NULL, 10, 58},
    {"aten::silu", "[[10,10]]", BF16, NULL, 100, 400},
    {"aten::copy_", "[[10,10],[10,10],[]]", "float|" BF16 "|Scalar", NULL, 100, 600},
    {"aten::mul", "[[5,1,10],[4,1]]", BF16 "|float", NULL, 200, 916},
    {"aten::add_", "[[10],[],[]]", BF16 "|double|Scalar", NULL, 10, 48},
    {"aten::sum", "[[5,6,7],[],[]]", "float|ScalarList|Scalar", "|[0, -1]|False", 210, 864},
    {"aten::native_layer_norm", "[[10,20],[],[20],[20]]", "float|ScalarList|float|float", NULL, 1000, 1600},
    {"aten::mm", "[[5,8],[8,16]]", NULL, NULL, 1280, -1},
};

static const char *without_blanks(const char *text)
{
    struct text plain = {0};
    for (; *text; text++)
        text_append(&plain, text, *text != ' ');
    return kept(text_take(&plain));
}

static void each_formula_gives_the_paper_figures(void **state)
{
    (void)state;
    struct script script = {0};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        enter_operator(&script, calls[i].name, calls[i].shapes, calls[i].types, calls[i].values);
        run_kernel(&script, "work", 1, 100 - (int64_t)i);
        leave(&script);
    }
    const struct sheet sheet = csv_of(write_script("all.json", &script, ON_H100), EFFICIENCY);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        const struct call *call = &calls[i];
        const char *wanted = formatted("%s %s %lld %s", call->name, call->shapes, (long long)call->flops,
                                       call->bytes < 0 ? "" : formatted("%lld", (long long)call->bytes));
        assert_string_equal(formatted("%s %s %s %s", sheet_text(sheet, i, "operator"),
                                      without_blanks(sheet_text(sheet, i, "shapes")), sheet_text(sheet, i, "flops"),
                                      sheet_text(sheet, i, "bytes")),
                            wanted);
    }
}

static void what_cannot_be_known_gets_no_row(void **state)
{
    (void)state;
    static const struct call unknowable[] = {
        {"aten::mm", "[[4,8],[9,16]]", "float|float", NULL, 0, 0},
        {"aten::mm", "[[4,-8],[-8,16]]", "float|float", NULL, 0, 0},
        {"aten::mm", "[[4000000000,8000000000],[8000000000,16]]", "float|float", NULL, 0, 0},
        {"aten::convolution", "[[2,4,9,8],[6,4,3,3],[],[],[],[]]", "float|float", NULL, 0, 0},
        {"aten::_scaled_dot_product_flash_attention", "[" QKV "]", THREE_BF16, NULL, 0, 0},
        {"aten::add", "[[[4],[5]],[4]]", "TensorList|float", NULL, 0, 0},
        {"vllm::unified_attention", "[[4,8,16],[4,2,16],[4,2,16]]", THREE_BF16, NULL, 0, 0},
    };
    struct script script = {0};
    for (size_t i = 0; i < COUNT_OF(unknowable); i++) {
        enter_operator(&script, unknowable[i].name, unknowable[i].shapes, unknowable[i].types, NULL);
        run_kernel(&script, "work", 1, 10);
        leave(&script);
    }
    enter_operator(&script, "aten::copy_", "[[10],[10]]", "float|float", NULL);
    run_kernel(&script, "Memcpy HtoD (Pinned -> Device)", 0, 1);
    leave(&script);
    const struct result result =
        gpuscope("analyze", write_script("none.json", &script, ""), EFFICIENCY, "--output-format", "csv");
    assert_int_equal(count_lines(result.out), 1);
    assert_contains(result.err, "not for aten::mm 42.3%");
    assert_contains(gpuscope("analyze", write_file("plain.csv", PAPER_TRACE), EFFICIENCY).out, "record_shapes=True");
    assert_contains(gpuscope("analyze", "plain.csv", "-b", "roofline").out, "record_shapes=True");
}

static void paged_attention_reads_the_label_of_its_step(void **state)
{
    (void)state;
    struct script script = {0};
    enter_range(&script, "user_annotation",
                "execute_32_context_0(sq0sk0sqsq0sqsk0)_generation_32(sq32sk32785sqsq32sqsk32785)", "");
    enter_operator(&script, "vllm::unified_attention_with_output", "[[32,32,128],[32,8,128],[32,8,128]]", THREE_BF16,
                   NULL);
    run_kernel(&script, "paged_attention", 1, 40);
    leave(&script);
    leave(&script);
    const struct sheet sheet = csv_of(write_script("paged.json", &script, ""), EFFICIENCY);
    assert_int_equal(sheet_integer(sheet, 0, "flops"), 537149440);
    assert_int_equal(sheet_integer(sheet, 0, "bytes"), 134811648);
}

static const char *write_wrappers(void)
{
    struct script script = {0};
    enter_operator(&script, "mine::fused", "[[10,20],[20,30]]", BF16 "|" BF16, NULL);
    run_operator(&script, "aten::mm", "[[10,20],[20,30]]", "gemm", 1, 8);
    run_kernel(&script, "epilogue", 1, 2);
    leave(&script);
    enter_operator(&script, "aten::scaled_dot_product_attention", "[" QKV ",[],[],[]]", THREE_BF16, "|||||False");
    run_operator(&script, "aten::bmm", "[[2,3,4],[2,4,5]]", "gemm", 1, 3);
    run_kernel(&script, "mask", 1, 1);
    leave(&script);
    return write_script("wrap.json", &script, ON_H100);
}

static void a_wrapper_counts_once(void **state)
{
    (void)state;
    const char *csv = analyze_csv(write_wrappers(), EFFICIENCY);
    assert_string_equal(column_of(csv, "operator"), "aten::mm aten::bmm");
    assert_string_equal(column_of(csv, "gpu_ns"), "8000 3000");
    write_file(RULES "operators/mine.ini",
               "[formula Mine]\nmatrix = yes\noperator = mine::fused (a[rows..., k], b[k, n])\n"
               "let outputs = PRODUCT(rows) * n\nflops = 2 * outputs * k + outputs\n");
    csv = analyze_csv("wrap.json", EFFICIENCY);
    assert_string_equal(column_of(csv, "operator"), "mine::fused aten::bmm");
    assert_string_equal(column_of(csv, "flops"), "12300 240");
    assert_string_equal(column_of(csv, "gpu_ns"), "10000 3000");
}

static void mistakes_in_formulas_and_peaks_are_named(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"operators/x.ini", "[formula X]\noperator = x (a)\nflops = b.bytes\n", "x.ini:3: b is not named"},
        {"operators/x.ini", "[formula X]\noperator = x (a)\nflops = a.size\n", "x.ini:3: a.size: an argument has"},
        {"operators/x.ini", "[formula X]\noperator = x (a[m, k)\n", "x.ini:2: expected ]"},
        {"operators/x.ini", "[formula X]\noperator = x (a[m..., k...])\n", "only one axis"},
        {"operators/x.ini", "[formula X]\noperator = x (a)\nbytes = 1\n", "needs either `flops`"},
        {"operators/x.ini", "[x]\nflops = 1\n", "[formula NAME]"},
        {"gpus/x.ini", "[gpu X]\nname = X\nbf16 = 9 TFLOPS\n", "x.ini:3: bf16 is a number"},
        {"gpus/x.ini", "[gpu X]\nname = X\nbf16 = 1,979\n", "x.ini:3: "},
        {"gpus/x.ini", "[gpu X]\nbf16 = 9\n", "[gpu X] needs a `name`"},
    };
    write_wrappers();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = write_file(formatted(RULES "%s", cases[i][0]), cases[i][1]);
        assert_refused(gpuscope("analyze", "wrap.json", EFFICIENCY), 1, cases[i][2]);
        remove(path);
    }
}

/* 1e12 FLOPs in 10 ms are 100 TFLOP/s. */
static double share_on(const char *device, const char *type, const char *kernel)
{
    struct script script = {0};
    enter_operator(&script, "aten::mm", "[[10000,5000],[5000,10000]]", formatted("%s|%s", type, type), NULL);
    run_kernel(&script, kernel, 1, 10000);
    leave(&script);
    const struct sheet sheet = csv_of(write_script("mm.json", &script, device), EFFICIENCY);
    assert_near(sheet_real(sheet, 0, "tflops"), 100);
    return sheet_real(sheet, 0, "pct_of_roof");
}

static void peaks_go_by_name_size_and_type(void **state)
{
    (void)state;
    const char *unnamed = ",\"hip_runtime_version\":1,\"deviceProperties\":[{\"name\":\"\",\"numSms\":304,"
                          "\"totalGlobalMem\":206141652992}]";
    assert_near(share_on(ON_H100, BF16, "gemm"), 1e4 / 989);
    assert_near(share_on(ON_H100, "float", "gemm_tf32f32"), 1e4 / 495);
    assert_near(share_on(ON_H100, "float", "sgemm"), 1e4 / 67);
    assert_near(share_on(ON_GPU("NVIDIA GB200", 152, 186), BF16, "gemm"), 1e4 / 2500);
    assert_near(share_on(unnamed, BF16, "gemm"), 1e4 / 1307.4);
    assert_true(isnan(share_on(ON_GPU("NVIDIA H100 80GB HBM3", 16, 10), BF16, "gemm")));
    assert_true(isnan(share_on(ON_GPU("Tesla T4", 40, 15), BF16, "gemm")));
    assert_true(isnan(share_on(ON_GPU("Future 9", 40, 15), BF16, "gemm")));
    assert_contains(gpuscope("analyze", "mm.json", EFFICIENCY).out, "The peaks of Future 9 are unknown");
    write_file(RULES "gpus/mine.ini", "[gpu Mine]\nname = Future|H100\nbf16 = 400\nbandwidth = 1000\n");
    assert_near(share_on(ON_GPU("Future 9", 40, 15), BF16, "gemm"), 25);
    assert_near(share_on(ON_H100, BF16, "gemm"), 25);
}

static void nvtx_labels_give_flops_and_no_bytes(void **state)
{
    (void)state;
    write_database(
        "sizes.sqlite", EXPORT_WITH_A_RANGE
        "UPDATE NVTX_EVENTS SET text = 'aten::mm, op_id = 7, sizes = [[10, 20], [20, 30]], input_op_ids = [(1,0)]'");
    const struct sheet sheet = csv_of("sizes.sqlite", EFFICIENCY);
    assert_int_equal(sheet_integer(sheet, 0, "flops"), 12000);
    assert_near(sheet_real(sheet, 0, "tflops"), 0.12);
    assert_string_equal(formatted("%s%s%s", sheet_text(sheet, 0, "bytes"), sheet_text(sheet, 0, "dtype"),
                                  sheet_text(sheet, 0, "bound")),
                        "");
    assert_contains(analyze_csv("sizes.sqlite", "--view", "metrics"), "Estimated FLOP Rate,120000000000,");
}

static double metric(struct sheet sheet, const char *name)
{
    return sheet_real(sheet, sheet_find(sheet, "metric", name), "value");
}

static void blocks_roofline_and_steps_follow(void **state)
{
    (void)state;
    const char *model = write_shaped_model("model.json");
    const struct sheet blocks = csv_of(model, "--view", "metrics", "--within", "gemm");
    assert_near(metric(blocks, "Estimated FLOP Rate"), 640e12);
    assert_near(metric(blocks, "Estimated Share of Compute Peak"), 64000.0 / 989);
    assert_near(metric(blocks, "Estimated Bandwidth"), 960e9);
    assert_contains(gpuscope("analyze", model, "-b", "memory").out, "estimates from shapes for 62.5% of GPU time");
    const char *points = analyze_csv(model, "--view", "roofline");
    assert_string_equal(column_of(points, "bound"), "compute memory");
    assert_string_equal(column_of(points, "peak_gbps"), "3350 3350");
    assert_string_equal(column_of(analyze_csv(model, "-R", "bf16", "--sort", "dispatches"), "dispatch"), "0 4");
    assert_contains(gpuscope("analyze", model, "--output-format", "html", "--output-name", "-").out,
                    "dram, estimated from shapes");
    const struct sheet steps = csv_of(model, "--view", "steps");
    assert_near(sheet_real(steps, 1, "mfu_pct"), 100 * 32e9 / 989e3 / sheet_real(steps, 1, "wall_ns"));
    assert_int_equal(gpuscope("database", "--import", "-w", model, "--db", "library.db").status, 0);
    assert_same_views(WORDS(model), WORDS("library.db"));
}

static void a_narrow_screen_keeps_the_shapes(void **state)
{
    (void)state;
    struct script script = {0};
    run_operator(&script, "aten::mm", "[[4096,1024],[1024,2048]]", "gemm", 8, 20);
    run_operator(&script, "aten::_scaled_dot_product_flash_attention", "[[2,8,512,64],[2,8,512,64],[2,8,512,64]]",
                 "flash", 8, 1);
    run_operator(&script, "aten::addmm", "[[16],[4,8],[8,16],[],[]]", "gemm", 8, 10);
    explore(80, 24, write_script("shaped.json", &script, ON_H100));
    press("U");
    see("16 4x8 8x16");
    see("4096x1024");
    see("TFLOP/s");
    quit();
}

static void measured_counters_win(void **state)
{
    (void)state;
    struct script script = {0};
    enter_operator(&script, "aten::mm", "[[4,8],[8,16]]", "float|float", NULL);
    run_kernel_with(&script, "void sgemm<128, 1>(float *)", 5, ",\"grid\":[800,1,1],\"block\":[256,1,1]");
    leave(&script);
    run_operator(&script, "aten::relu", "[[64]]", "elementwise", 1, 3);
    write_script("trace.json", &script, ON_H100);
    write_file("counters.csv", PAPER_COUNTERS);
#define JOINED "analyze", "trace.json", "--counters", "counters.csv"
    assert_lacks(gpuscope(JOINED, "-b", "compute", "--within", "gemm").out, "Estimated");
    assert_contains(gpuscope(JOINED, "-b", "compute", "--within", "elementwise").out, "Estimated FLOP Rate");
    assert_string_equal(column_of(gpuscope(JOINED, "--view", "roofline", "--output-format", "csv").out, "data_type"),
                        "fp32 vector");
}

/* Operators of up to three kernels, under filters that keep whole groups and that go dispatch by dispatch. */
static void filtered_figures_are_the_naive_shares(void **state)
{
    (void)state;
    enum { KERNELS = 4, FIRST = 40, LAST = 150 };
    struct random random = {16};
    struct script script = {0};
    double flops[2][KERNELS] = {{0}};
    for (int id = 0; id < 200;) {
        const int64_t rows = random_between(&random, 1, 5);
        const int64_t count = random_between(&random, 1, 3);
        int64_t durations[3];
        int64_t total = 0;
        for (int64_t i = 0; i < count; i++)
            total += durations[i] = random_between(&random, 1, 50);
        enter_operator(&script, "aten::mm", formatted("[[%d,1000],[1000,1000]]", (int)rows), BF16 "|" BF16, NULL);
        for (int64_t i = 0; i < count; i++, id++) {
            const int64_t kernel = random_between(&random, 0, KERNELS - 1);
            const double share = 2e6 * (double)(rows * durations[i]) / (double)total;
            flops[0][kernel] += share;
            flops[1][kernel] += id >= FIRST && id <= LAST ? share : 0;
            run_kernel(&script, formatted("gemm%d", (int)kernel), 1, durations[i]);
        }
        leave(&script);
    }
    write_script("random.json", &script, ON_H100);
    for (int kernel = 0; kernel < KERNELS * 2; kernel++) {
        const bool is_cut = kernel >= KERNELS;
#define FILTERED \
    "random.json", "--kernel-regex", formatted("gemm%d", kernel % KERNELS), is_cut ? "-d40-150" : "--no-cache"
        assert_near(metric(csv_of(FILTERED, "--view", "metrics"), "Estimated FLOPs"), flops[is_cut][kernel % KERNELS]);
        assert_near((double)sheet_sum(csv_of(FILTERED, EFFICIENCY), "flops"), flops[is_cut][kernel % KERNELS]);
    }
}

static void only_the_kernels_that_multiply_get_the_flops(void **state)
{
    (void)state;
    struct script script = {0};
    /* Under autocast the outer call has the types from before the cast. */
    enter_operator(&script, "aten::mm", "[[1000,1000],[1000,1000]]", "float|float", NULL);
    run_operator(&script, "aten::copy_", "[[1000,1000],[1000,1000]]", "cast_kernel", 1, 7);
    enter_operator(&script, "aten::mm", "[[1000,1000],[1000,1000]]", BF16 "|" BF16, NULL);
    run_kernel(&script, "batched_transpose", 1, 30);
    run_kernel(&script, "sm90_gemm", 1, 10);
    leave(&script);
    leave(&script);
    run_operator(&script, "aten::bmm", "[[5,5],[5,5]]", "sm90_bmm", 1, 9);
    const char *path = write_script("cast.json", &script, ON_H100);
    assert_contains(analyze_csv(path, EFFICIENCY), "1000]]\",bf16,1,2000000000,6000000,40000,50,");
    const struct sheet points = csv_of(path, "--view", "roofline");
    assert_string_equal(column_of(analyze_csv(path, "--view", "roofline"), "kernel"), "sm90_gemm cast_kernel");
    assert_int_equal(sheet_integer(points, 0, "gflops"), 200000);
    assert_contains(gpuscope("analyze", path, EFFICIENCY).out, "The formula of aten::bmm needs other axes");
    write_file(RULES "gpus/mine.ini", "[gpu mine]\nname = h100\nbf16 = 100\n");
    assert_int_equal(sheet_integer(csv_of(path, "--view", "roofline"), 0, "peak_gbps"), 3350);
    assert_int_equal(sheet_integer(csv_of(path, EFFICIENCY), 0, "headroom_ns"), 20000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(each_formula_gives_the_paper_figures),
        SANDBOXED(what_cannot_be_known_gets_no_row),
        SANDBOXED(paged_attention_reads_the_label_of_its_step),
        SANDBOXED(a_wrapper_counts_once),
        SANDBOXED(mistakes_in_formulas_and_peaks_are_named),
        SANDBOXED(peaks_go_by_name_size_and_type),
        SANDBOXED(nvtx_labels_give_flops_and_no_bytes),
        SANDBOXED(blocks_roofline_and_steps_follow),
        EXPLORING(a_narrow_screen_keeps_the_shapes),
        SANDBOXED(measured_counters_win),
        SANDBOXED(only_the_kernels_that_multiply_get_the_flops),
        SANDBOXED(filtered_figures_are_the_naive_shares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
