/* Modules and phases, of profiles that can be checked on paper. */
#include <stdlib.h>

#include "host/dispatch_phases.h"
#include "host/frame_names.h"
#include "host/phase_clues.h"
#include "runs/load.h"
#include "support/fixtures.h"
#include "support/module_fixtures.h"

#define US "-t", "us"
#define MODULES "--view", "modules"
#define PHASES "--view", "phases"
#define FIGURES "--cols", "instances", "calls", "total", "self", "backward"

static void backward_work_counts_in_its_forward_module(void **state)
{
    (void)state;
    assert_string_equal(analyze_csv(MODEL, MODULES, US, FIGURES),
                        "module,instances,calls,total_us,self_us,backward_us\nNet,1,5,334,4,300\n"
                        "Linear,2,4,330,330,300\n[no module],,3,60,60,50\n[unattributed],,1,1,1,\n");
    const char *text = gpuscope("analyze", MODEL, MODULES).out;
    assert_contains(text, "50.00 us of backward work is in [no module]");
    assert_contains(text, "1 of 9 dispatches have no launch call");
    assert_lacks(text, "Linear_1");
}

static void classes_unfold_to_layers(void **state)
{
    (void)state;
    const char *tree = analyze_csv(MODEL, MODULES, US, "--tree", "--cols", "total", "self", "path");
    assert_contains(tree,
                    "Linear,330,330,Net > Linear\n[Linear by layer],,,Net > Linear\nLinear_1,220,,Net > Linear_1\n");
    assert_string_equal(column_of(analyze_csv(MODEL, MODULES, "--layers", "--module", "Linear"), "module"),
                        "Net_0 Linear_1 Linear_0");
    assert_contains(gpuscope("analyze", MODEL, "--layers").err, "--layers is ignored");
}

/* With a reentrant checkpoint the node's operator lies around the block, and else inside it. */
static void recomputed_modules_keep_their_place(void **state)
{
    (void)state;
    static const char *const checkpoints[] = {FORWARD(15, 7), FORWARD(30, 7)};
    for (size_t i = 0; i < COUNT_OF(checkpoints); i++) {
        write_trace("t.json",
                    formatted("%s%s%s%s%s", checkpoints[i],
                              PYTHON("nn.Module: Net_0", 10, 90) PYTHON("nn.Module: Block_0", 20, 30),
                              LAUNCH(1, 21, 1) KERNEL("sgemm", 7, 30, 5, 1),
                              BACKWARD(200, 7) EVENT("python_function", "nn.Module: Block_0", 50, 2, 201, 8, ""),
                              LAUNCH(2, 202, 2) KERNEL("sgemm", 7, 210, 6, 2)),
                    "");
        assert_string_equal(analyze_csv("t.json", MODULES, US, "--tree", "--cols", "total", "backward", "path"),
                            "module,total_us,backward_us,path\nNet,11,6,Net\nBlock,11,6,Net > Block\n");
    }
}

static const char *selected_by(const char *option, const char *value)
{
    return column_of(analyze_csv(MODEL, "--view", "dispatches", option, value), "id");
}

static void both_are_filters(void **state)
{
    (void)state;
    assert_string_equal(selected_by("--module", "net"), "1 2 3 5 6");
    assert_string_equal(selected_by("--module", "Linear_0"), "1 6");
    assert_string_equal(selected_by("--module", "Net_0 > Linear_1"), "2 5");
    assert_string_equal(selected_by("--module", "\\[no module"), "4 7 8");
    assert_string_equal(selected_by("--phase", "Backward,optimizer,decode"), "5 6 7 8");
    assert_string_equal(column_of(analyze_csv(MODEL, PHASES, US, "--module", "Linear_1"), "total_us"), "200 20");
    assert_refused(gpuscope("analyze", MODEL, "--phase", "sideways"), 2, "\"sideways\" is no phase");
    assert_contains(gpuscope("analyze", MODEL, "--phase", "decode").err, "it has forward, backward, optimizer");
    assert_contains(gpuscope("analyze", TRAINING, "--module", "Net").err, "with_stack=True");
}

static void phases_show_communication_apart(void **state)
{
    (void)state;
    assert_string_equal(analyze_csv(MODEL, PHASES, US, "--cols", "calls", "elapsed", "total", "comm"),
                        "phase,calls,elapsed_us,total_us,comm_us\nbackward,3,340,350,50\nforward,4,36,36,0\n"
                        "optimizer,1,8,8,0\nunattributed,1,1,1,0\n");
    const char *rules = write_file("few.ini", "[a]\nmatch = a\n");
    assert_string_equal(column_of(analyze_csv(MODEL, PHASES, "--rules", rules), "comm_ns"), "   ");
}

static void phases_read_no_python_frames(void **state)
{
    (void)state;
    struct error err;
    struct profile *profile = NULL;
    assert_ok(profile_load(MODEL, &(struct load_options){0}, &profile, &err) &&
              profile_derive(profile, &dispatch_phases_derivation, NULL, &err));
    assert_int_equal(profile_host_sources(profile)->list->events.python_frame_count, 0);
    profile_free(profile);
}

static void words_tell_a_phase_only_where_they_are_plain(void **state)
{
    (void)state;
    static const struct {
        const char *label;
        phase_clues of_run;
        enum phase phase;
    } cases[] = {
        {"DECODE_STEP_049", 0, PHASE_DECODE},
        {"vae_decode", 0, PHASE_UNATTRIBUTED},
        {"run_decode", CLUE_SAYS_PREFILL, PHASE_DECODE},
        {"decode_jpeg", CLUE_AUTOGRAD, PHASE_FORWARD},
        {"decoder", CLUE_SAYS_PREFILL, PHASE_UNATTRIBUTED},
        {"feedforward", 0, PHASE_UNATTRIBUTED},
        {"ForwardBackward", 0, PHASE_UNATTRIBUTED},
        {"mlp(W)", CLUE_AUTOGRAD, PHASE_BACKWARD},
        {"Backward", 0, PHASE_BACKWARD},
        {"nn.Module: FeedForward_0", 0, PHASE_UNATTRIBUTED},
        {"execute_context_2(30)_generation_4(4)", 0, PHASE_MIXED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect(phase_of_clues(phase_clues_of(cases[i].label, false), cases[i].of_run) == cases[i].phase, "%s",
               cases[i].label);
    assert_int_equal(phase_clues_of("flash_attn::_flash_attn_backward", true), 0);
}

static void the_own_line_is_outside_pytorch(void **state)
{
    (void)state;
    assert_true(frame_is_own_line("torchvision/models/resnet.py(249): forward"));
    assert_true(frame_is_own_line("my_torch/net.py(3): forward"));
    assert_false(frame_is_own_line("torch/nn/modules/conv.py(443): forward"));
    assert_false(frame_is_own_line("/usr/lib/python3/dist-packages/torch/nn/modules/conv.py(443): forward"));
    assert_false(frame_is_own_line("<built-in method add of Tensor object at 0x1>"));
    assert_false(frame_is_own_line("nn.Module: Linear_0"));
}

#define CALL_IMPL "/p/site-packages/torch/nn/modules/module.py(1051): _call_impl;"

static const char *write_trace_of_2021(void)
{
    return write_trace("old.json",
                       EVENT("Operator", "aten::conv2d", 50, 1, 10, 10,
                             SEQUENCE(3, 0) ",\"Call stack\":\"/p/conv.py(443): forward;" CALL_IMPL
                                            "net.py(2): forward;" CALL_IMPL "train.py(4): <module>\"") LAUNCH(1, 11, 1)
                           KERNEL("conv", 7, 20, 5, 1) EVENT("Operator", "ConvBackward", 50, 2, 40, 10, SEQUENCE(3, 1))
                               LAUNCH(2, 41, 2) KERNEL("dgrad", 7, 50, 7, 2),
                       "");
}

static void stacks_of_2021_name_modules_by_file(void **state)
{
    (void)state;
    assert_string_equal(analyze_csv(write_trace_of_2021(), MODULES, US, FIGURES),
                        "module,instances,calls,total_us,self_us,backward_us\nconv.py,,2,12,12,7\nnet.py,,2,12,0,7\n");
}

static void nvtx_ranges_name_modules_and_carry_sequence_numbers(void **state)
{
    (void)state;
    write_database(
        "t.sqlite", NSYS_TABLES
        "INSERT INTO StringIds VALUES (3, 'cudaLaunchKernel');"
        "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD correlationId INTEGER;" ADD_KERNELS
        "(100, 110, 0, 7, 16777216, 1, 1), (300, 320, 0, 7, 16777216, 1, 2), (400, 440, 0, 7, 16777216, 1, 3);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES"
        "(30, 35, 16777217, 1, 3), (220, 225, 16777218, 2, 3), (260, 265, 16777219, 3, 3);"
        "CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid, domainId);"
        "INSERT INTO NVTX_EVENTS VALUES"
        "(10, 60, 59, '{''Module'': ''layers.12.fc1'', ''Inputs'': [[8]]}', 16777217, 0),"
        "(20, 50, 59, 'aten::mm, seq = 4, op_id = 1', 16777217, 0),"
        "(200, 290, 59, 'backward', 16777217, 0),"
        "(210, 230, 59, 'MmBackward0, seq = 4, op_id = 2', 16777218, 0);");
    assert_string_equal(analyze_csv("t.sqlite", MODULES, "--cols", "total", "backward"),
                        "module,total_ns,backward_ns\n[no module],40,40\nlayers.N.fc1,30,20\n");
    assert_string_equal(column_of(analyze_csv("t.sqlite", PHASES), "total_ns"), "60 10");
}

static void the_library_and_the_cache_keep_them(void **state)
{
    (void)state;
    const char *paths[] = {MODEL, write_trace_of_2021()};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *library = formatted("%zu.db", i);
        const char *wanted = analyze_csv(paths[i], MODULES, "--tree");
        assert_int_equal(gpuscope("database", "--import", "-w", paths[i], "--db", library).status, 0);
        assert_string_equal(analyze_csv(library, MODULES, "--tree"), wanted);
        assert_string_equal(analyze_csv(library, PHASES), analyze_csv(paths[i], PHASES));
        setenv("GPUSCOPE_CACHE_AFTER_MS", "0", 1);
        analyze_csv(paths[i]);
        assert_string_equal(analyze_csv(paths[i], MODULES, "--tree"), wanted);
        unsetenv("GPUSCOPE_CACHE_AFTER_MS");
    }
}

static void what_is_missing_is_explained(void **state)
{
    (void)state;
    static const char old[] = FIXTURES "/library-v1.db";
    assert_contains(gpuscope("analyze", old, "--workload", "training", MODULES).out, "Import it again");
    assert_contains(analyze_csv(old, "--workload", "training", PHASES), "\nbackward,");
    assert_contains(gpuscope("analyze", TRAINING, MODULES, "--output-format", "csv").err, "with_stack=True");
    assert_contains(gpuscope("analyze", MODEL, TRAINING, MODULES, "--output-format", "csv").err, "with_stack=True");
    assert_contains(gpuscope("analyze", write_file("t.csv", PAPER_TRACE), PHASES).out, "name ranges forward");
    write_trace("closure.json",
                ANNOTATION("Optimizer.step#LBFGS.step", 0, 100) OPERATOR("MmBackward0", 1, 10, 10, "[]")
                    LAUNCH(1, 11, 1) KERNEL("sgemm", 7, 20, 5, 1),
                "");
    assert_contains(gpuscope("analyze", "closure.json", PHASES).out, "as a closure");
}

static void the_demo_has_both(void **state)
{
    (void)state;
    assert_string_equal(column_of(analyze_csv("--demo", PHASES, "--sort", "phase"), "phase"), "prefill decode");
    const char *csv = analyze_csv("--demo", MODULES);
    assert_lacks(csv, "[no module]");
    assert_int_equal(sheet_integer(sheet_parse(csv), sheet_find(sheet_parse(csv), "module", "DecoderLayer"), "layers"),
                     24);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(backward_work_counts_in_its_forward_module),
        SANDBOXED(classes_unfold_to_layers),
        SANDBOXED(recomputed_modules_keep_their_place),
        SANDBOXED(both_are_filters),
        SANDBOXED(phases_show_communication_apart),
        SANDBOXED(phases_read_no_python_frames),
        SANDBOXED(words_tell_a_phase_only_where_they_are_plain),
        SANDBOXED(the_own_line_is_outside_pytorch),
        SANDBOXED(stacks_of_2021_name_modules_by_file),
        SANDBOXED(nvtx_ranges_name_modules_and_carry_sequence_numbers),
        SANDBOXED(the_library_and_the_cache_keep_them),
        SANDBOXED(what_is_missing_is_explained),
        SANDBOXED(the_demo_has_both),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
