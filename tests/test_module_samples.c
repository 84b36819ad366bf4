/* The modules and phases of real traces, against answers that were worked out separately. */
#include <string.h>

#include "support/samples.h"

static struct sheet view_of(const char *stem, const char *view)
{
    return sheet_parse(
        gpuscope("analyze", sample(formatted("torch/%s.json.gz", stem)), "--view", view, "--output-format", "csv").out);
}

static int64_t figure_of(struct sheet sheet, const char *key, const char *name, const char *column)
{
    return sheet_integer(sheet, sheet_find(sheet, key, strcmp(name, "[none]") == 0 ? "[no module]" : name), column);
}

static void self_times_equal_the_answers(void **state)
{
    (void)state;
    static const char *const stems[] = {"h100-qwen", "mi300x-qwen", "b200-vllm-tp8-eager", "mi300x-flux-diffusion"};
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        const struct sheet ours = view_of(stems[i], "modules");
        const struct sheet answers = sample_sheet(formatted("answers/%s.own_modules.csv", stems[i]));
        for (size_t row = 0; row < answers.row_count; row++)
            assert_int_equal(figure_of(ours, "module", sheet_text(answers, row, "innermost_module"), "self_ns"),
                             sheet_integer(answers, row, "total_ns"));
        assert_int_equal(sheet_sum(ours, "self_ns"), sheet_sum(answers, "total_ns"));
    }
}

/* The answers go by the launching thread alone, so they leave the backward pass outside all modules. */
static void backward_and_recomputed_work_find_their_place(void **state)
{
    (void)state;
    const struct sheet ours = view_of("mi300x-resnet-ddp-rccl", "modules");
    const struct sheet answers = sample_sheet("answers/mi300x-resnet-ddp-rccl.own_modules.csv");
    assert_int_equal(sheet_sum(ours, "self_ns"), sheet_sum(answers, "total_ns"));
    assert_int_equal(figure_of(ours, "module", "Conv2d", "self_ns"), 10487789);
    assert_int_equal(figure_of(ours, "module", "[none]", "self_ns"), 48607359);
    assert_int_equal(figure_of(ours, "module", "CheckpointWrapper", "total_ns"),
                     figure_of(ours, "module", "BasicBlock", "total_ns"));
    assert_int_equal(figure_of(view_of("v100-resnet50-2021-oldcats", "modules"), "module", "linear.py", "backward_ns"),
                     274000);
}

static void phases_equal_the_answers(void **state)
{
    (void)state;
    static const char *const stems[] = {"mi300x-resnet-ddp-rccl", "v100-ddp-many-nccl", "v100-resnet50-2021-oldcats"};
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        const struct sheet ours = view_of(stems[i], "phases");
        const struct sheet answers = sample_sheet(formatted("answers/%s.own_phases.csv", stems[i]));
        assert_int_equal(ours.row_count, answers.row_count);
        for (size_t row = 0; row < answers.row_count; row++) {
            const char *phase = sheet_text(answers, row, "phase");
            assert_int_equal(figure_of(ours, "phase", phase, "total_ns"), sheet_integer(answers, row, "total_ns"));
            assert_int_equal(figure_of(ours, "phase", phase, "calls"), sheet_integer(answers, row, "dispatches"));
        }
    }
}

static void the_programs_own_ranges_count(void **state)
{
    (void)state;
    const struct sheet ddp = view_of("a100-ddp-nccl", "phases");
    assert_int_equal(figure_of(ddp, "phase", "forward", "total_ns"), 38768022);
    assert_int_equal(figure_of(ddp, "phase", "backward", "total_ns"), 124339538);
    assert_int_equal(figure_of(ddp, "phase", "optimizer", "total_ns"), 2078278);
    assert_int_equal(figure_of(view_of("mi300x-vllm-decode-graph", "phases"), "phase", "decode", "calls"), 434);
    assert_int_equal(figure_of(view_of("mi300x-sglang-decode-graph", "phases"), "phase", "decode", "calls"), 558);
    const char *pipelined = analyze_csv(sample("torch/h800-deepseek-moe-train.json"), "--view", "phases");
    assert_int_equal(figure_of(sheet_parse(pipelined), "phase", "forward", "calls"), 375);
    const char *served = analyze_csv(sample("nsys/a10g_llm_decode_2023.1.sqlite"), "--view", "phases");
    assert_int_equal(figure_of(sheet_parse(served), "phase", "decode", "calls"), 8150);
}

/* The figures of docs/questions.md. */
static void the_slow_layer_is_found(void **state)
{
    (void)state;
    const char *text = gpuscope("analyze", sample("torch/h100-qwen.json.gz"), "--view", "modules", "--cols", "layers",
                                "elapsed", "elapsed_pct", "self")
                           .out;
    assert_contains(text, "24   15.55 ms  34.1   12.44 ms      Qwen2Attention\n");
    assert_contains(gpuscope("analyze", sample("torch/a100-ddp-nccl.json.gz"), "--view", "phases", "--per-step").out,
                    "backward     797   38.88 ms  74.1   41.45 ms  15.59 ms\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(self_times_equal_the_answers), SANDBOXED(backward_and_recomputed_work_find_their_place),
        SANDBOXED(phases_equal_the_answers),     SANDBOXED(the_programs_own_ranges_count),
        SANDBOXED(the_slow_layer_is_found),
    };
    return samples_are_there() ? cmocka_run_group_tests(tests, NULL, NULL) : STATUS_SKIPPED;
}
