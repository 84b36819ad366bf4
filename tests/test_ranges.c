/* Ranges, operators and steps, from every format that has them. */
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/random.h"
#include "host/autograd.h"
#include "host/label_forms.h"
#include "host/launch_context.h"
#include "host/range_labels.h"
#include "runs/load.h"
#include "support/ncu_fixture.h"
#include "support/torch_fixtures.h"

#define RANGES "--view", "ranges"
#define US "-t", "us"

static void a_step_holds_the_work_of_all_its_threads(void **state)
{
    (void)state;
    assert_string_equal(
        analyze_csv(TRAINING, "--tree", US, "--cols", "instances", "calls", "elapsed", "total", "depth"),
        "range,instances,calls,elapsed_us,total_us,depth\nProfilerStep#N,2,4,721,821,0\nMmBackward0,1,2,500,600,1\n"
        "aten::mm,1,1,300,300,2\nforward,2,2,221,221,1\naten::mm,2,2,221,221,2\n[unattributed],,1,50,50,0\n");
    const char *csv = analyze_csv(TRAINING, RANGES, US);
    assert_string_equal(column_of(csv, "range"),
                        "ProfilerStep#4 aten::mm MmBackward0 forward ProfilerStep#5 [unattributed]");
    assert_string_equal(column_of(csv, "total_us"), "700 521 600 221 121 50");
    assert_contains(gpuscope("analyze", TRAINING, RANGES).out, "  ProfilerStep#N\n");
    assert_contains(analyze_csv(TRAINING, "--view", "operators", US),
                    "\naten::mm,\"[[64, 128], [128, 8]]\",sgemm,221,");
    assert_string_equal(column_of(analyze_csv(TRAINING, RANGES, "--within", "comm"), "range"),
                        "MmBackward0 ProfilerStep#4");
}

static void choosing_a_range_or_step_filters_everything(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"--range", "^aten::mm$", "1 2 4"},
        {"--range", "backward", "2 3"},
        {"--range", "Step#5", "4"},
        {"--range", "^ProfilerStep#N$", "1 2 3 4"},
        {"--range", "attributed", ""},
        {"--range", "^\\[unattributed\\]$", "0"},
        {"--range-path", "ProfilerStep#N > forward > aten::mm", "1 4"},
        {"--range-path", "ProfilerStep#4 > forward", "1"},
        {"--step", "4", "1 2 3"},
        {"--step", "5-", "4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(column_of(analyze_csv(TRAINING, "--view", "dispatches", cases[i][0], cases[i][1]), "id"),
                            cases[i][2]);
    assert_contains(gpuscope("analyze", TRAINING, "--step", "9").err, "this run has no step 9; its steps are 4 to 5");
    assert_string_equal(analyze_csv(TRAINING, "--view", "steps", US, "--cols", "step", "calls", "span", "busy"),
                        "step,calls,span_us,busy_us,note\n4,3,790,600,\n5,1,121,121,\n,1,,50,in no step\n");
}

static void per_step_divides_by_the_steps_that_are_chosen(void **state)
{
    (void)state;
    const struct result result =
        gpuscope("analyze", TRAINING, "--per-step", "--view", "kernels", US, "--output-format", "csv");
    assert_string_equal(column_of(result.out, "elapsed_us"), "260.5 100");
    assert_string_equal(column_of(result.out, "calls"), "1.5 0.5");
    assert_string_equal(column_of(result.out, "max_us"), "300 300");
    assert_contains(result.err, "leave out 1 dispatch in no step, busy for 50.00 us");
    assert_string_equal(
        column_of(analyze_csv(TRAINING, "--per-step", "--step", "4-", "--sort", "total", US), "total_us"), "260.5 150");
    assert_string_equal(column_of(analyze_csv(TRAINING, "--per-step", "--category", "comm", US), "elapsed_us"), "150");
    assert_string_equal(column_of(analyze_csv(TRAINING, "--per-step", "--step", "5", US), "elapsed_us"), "121");
    assert_contains(gpuscope("analyze", TRAINING, "--per-step").out,
                    "1.00 ms per step of 2, 360.50 us busy in each, 50.00 us in no step");
    assert_contains(gpuscope("analyze", TRAINING, "--per-step", "--range", "ProfilerStep#5").out,
                    "121.00 us per step of 1,");
    const struct result cut = gpuscope("analyze", TRAINING, "--per-step", "--from", "400us");
    assert_contains(cut.out, "1.00 ms per step of 2 (1 partial), 310.50 us busy in each, overlap");
    assert_contains(cut.err, "the time window cuts 1 of 2 steps");
    assert_refused(gpuscope("analyze", write_trace("t.json", KERNEL("a", 7, 1, 1, 1), ""), "--per-step"), 2,
                   "has no steps");
}

/* Four kernels of 10 us, launched at 10, 110, 210 and 310, under those ranges. */
static const char *steps_under(const char *ranges, const char *column)
{
    write_trace("t.json",
                formatted("%s%s%s%s%s", ranges, LAUNCH(1, 10, 1) KERNEL("a", 7, 20, 10, 1),
                          LAUNCH(1, 110, 2) KERNEL("a", 7, 120, 10, 2), LAUNCH(1, 210, 3) KERNEL("a", 7, 220, 10, 3),
                          LAUNCH(1, 310, 4) KERNEL("a", 7, 320, 10, 4)),
                "");
    return column_of(analyze_csv("t.json", "--view", "steps"), column);
}

#define FOUR(a, b, c, d) ANNOTATION(a, 0, 50) ANNOTATION(b, 100, 50) ANNOTATION(c, 200, 50) ANNOTATION(d, 300, 50)
#define TWO(a, b) ANNOTATION(a, 0, 190) ANNOTATION(b, 200, 190)
#define BATCHES FOUR("batch 0", "batch 1", "batch 0", "batch 1")

static void the_enclosing_ranges_are_the_steps(void **state)
{
    (void)state;
    assert_string_equal(
        steps_under(FOUR("fwd_step", "fwd_step", "fwd_step", "fwd_step") TWO("train_step", "train_step"), "calls"),
        "2 2");
    assert_string_equal(steps_under(BATCHES TWO("iteration 7", "iteration 8"), "step"), "7 8");
    assert_string_equal(steps_under(BATCHES TWO("train_step", "train_step"), "calls"), "2 2");
    assert_string_equal(steps_under(BATCHES ANNOTATION("test_step", 0, 400), "calls"), "1 1 1 1");
    assert_string_equal(steps_under(FOUR("warmup step 1", "step 1", "step 2", "step 3"), "step"), "1 2 3 ");
}

static void step_numbers_that_come_again_are_other_steps(void **state)
{
    (void)state;
    assert_string_equal(steps_under(BATCHES, "step"), "0 1 2 3");
    assert_string_equal(steps_under(FOUR("step 9", "step 8", "step 7", "step 5"), "step"), "5 7 8 9");
    assert_string_equal(
        steps_under(TWO("step 4", "step 5") EVENT("user_annotation", "step 4", 50, 2, 5, 180, ""), "step"), "4 5");
}

static void labels_lose_their_counters_and_tell_steps(void **state)
{
    (void)state;
    static const char *const folds[][3] = {
        {"aten::add, seq = 46, op_id = 99", "aten::add", ""},
        {"aten::mm, op_id = 1, sizes = [[2, 3], []], input_op_ids = [(1,0)]", "aten::mm", "[[2, 3], []]"},
        {"load, batch = 8, of 2", "load, batch = 8, of 2", ""},
        {"a, op_id = 3x, ", "a, op_id = 3x, ", ""},
    };
    struct text name = {0};
    struct text shapes = {0};
    for (size_t i = 0; i < COUNT_OF(folds); i++) {
        label_fold(folds[i][0], &name, &shapes);
        assert_string_equal(text_string(&name), folds[i][1]);
        assert_string_equal(text_string(&shapes), folds[i][2]);
    }
    text_free(&name);
    text_free(&shapes);
    static const struct {
        const char *label;
        enum step_style style;
    } steps[] = {{"DECODE_STEP_038", STEP_NUMBERED},
                 {"iteration38", STEP_NUMBERED},
                 {"TrainStep", STEP_PLAIN},
                 {"timestep 38", STEP_NONE},
                 {"Optimizer.step#SGD.step", STEP_NONE},
                 {"optimizer_step", STEP_NONE},
                 {"execute_context_1(8)_generation_0(0)", STEP_OF_SERVER},
                 {"", STEP_NONE}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        int64_t number = 38;
        assert_int_equal(label_step_style(steps[i].label, strlen(steps[i].label), &number), steps[i].style);
        assert_int_equal(number, 38);
    }
}

/* All that is worked out once for a form. */
static const char *meaning_of(const char *label)
{
    struct text name = {0};
    struct text shapes = {0};
    const bool is_operator = label_fold(label, &name, &shapes);
    const char *meaning = formatted("%s|%s|%d %d %d", text_string(&name), text_string(&shapes), is_operator,
                                    label_step_style(label, strlen(label), &(int64_t){0}), autograd_passes_on(label));
    text_free(&name);
    text_free(&shapes);
    return meaning;
}

static void labels_of_one_form_mean_the_same(void **state)
{
    (void)state;
    static const char *const words[] = {
        "aten::mm", "step ", "3", ", seq = ", ", op_id = ", ", sizes = [", "]", ", ", "batch"};
    struct random random = {19};
    struct host_events events = {0};
    for (int i = 0; i < 4000; i++) {
        struct text label = {0};
        for (int64_t count = random_between(&random, 0, 4); count > 0; count--)
            text_add(&label, words[random_next(&random) % COUNT_OF(words)]);
        for (size_t counter = 3; counter <= 4; counter++) {
            if (random_next(&random) % 3 > 0)
                text_printf(&label, "%s%d", words[counter], (int)random_between(&random, 0, 200));
        }
        host_text(&events, text_string(&label), label.length);
        text_free(&label);
        assert_true(i % 2000 < 1999 || label_forms_find(&events));
    }
    size_t shared = 0;
    for (uint32_t text = 0; text < events.texts.count; text++) {
        shared += form_of(&events, text) != text;
        assert_string_equal(meaning_of(interner_key(&events.texts, text)),
                            meaning_of(interner_key(&events.texts, form_of(&events, text))));
    }
    assert_true(shared > 1000);
    host_events_free(&events);
}

/* Processes 1 and 2 both use correlation id 5. Thread ids are 1 << 24 | 1 and 2 << 24 | 1. */
static const char nvtx_export[] =
    "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);"
    "INSERT INTO StringIds VALUES (1, 'gemm'), (2, 'cudaLaunchKernel_v7000'), (3, 'registered');"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, globalPid, demangledName, correlationId);"
    "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (100, 110, 0, 7, 16777216, 1, 5), (100, 110, 1, 7, 33554432, 1, 5), "
    "(200, 230, 0, 7, 16777216, 1, 6), (300, 305, 0, 7, 16777216, 1, 7);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);"
    "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (10, 20, 16777217, 5, 2), (11, 19, 16777217, 5, 2), (10, 20, "
    "33554433, 5, 2), (40, 50, 16777217, 6, 2);"
    "CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid, endGlobalTid, textId, domainId);"
    "INSERT INTO NVTX_EVENTS VALUES (-5, NULL, 59, 'never closed', 16777217, NULL, NULL, 0), (0, NULL, 75, 'NCCL', "
    "16777217, NULL, NULL, 3),"
    "(5, 25, 59, NULL, 16777217, NULL, 3, 3), (30, 45, 59, 'ends too soon', 16777217, NULL, NULL, 0), (0, 60, 60, "
    "'ended elsewhere', 16777217, 9, NULL, 0),"
    "(9, 21, 59, 'other', 33554433, NULL, NULL, 0), (10, 20, 59, 'other', 33554433, NULL, NULL, 0), (15, NULL, 34, "
    "'mark', 33554433, NULL, NULL, 0), (70, 80, 59, 'empty', 16777217, NULL, NULL, 0);";

static void nvtx_follows_the_vendors_rules(void **state)
{
    (void)state;
    write_database("t.sqlite", nvtx_export);
    assert_string_equal(analyze_csv("t.sqlite", RANGES, "--cols", "instances", "calls", "total"),
                        "range,instances,calls,total_ns\nnever "
                        "closed,1,2,40\nNCCL:registered,1,1,10\nother,2,1,10\n[unattributed],,1,5\n");
    assert_string_equal(column_of(analyze_csv("t.sqlite", "--view", "gpus", "--range", "other"), "gpu"), "1");
    write_database("t.sqlite", "INSERT INTO NVTX_EVENTS VALUES (99, NULL, 75, 'late', 16777217, NULL, 77, 3)");
    assert_contains(analyze_csv("t.sqlite", RANGES, "--cols", "instances"), "\nlate:registered,1\nother,2\n");
}

static void ranges_are_read_only_when_asked_for(void **state)
{
    (void)state;
    struct error err;
    struct profile *profile = NULL;
    const struct launch_contexts *contexts = NULL;
    write_file("here/.keep", "");
    assert_ok(profile_load(write_database("here/t.sqlite", nvtx_export), &(struct load_options){0}, &profile, &err));
    assert_null(profile_known_contexts(profile));
    assert_int_equal(rename("here", "moved"), 0);
    assert_false(profile_launch_contexts(profile, NULL, &contexts, &err));
    assert_contains(err.message, "t.sqlite: reading its launches and ranges: it has changed");
    assert_int_equal(rename("moved", "here"), 0);
    assert_false(profile_launch_contexts(profile, &(struct progress){.cancelled = true}, &contexts, &err));
    assert_ok(profile_launch_contexts(profile, NULL, &contexts, &err));
    assert_int_equal(contexts->launched_count, 3);
    profile_free(profile);
}

#define CALLS_HEADING "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"
#define TIMES(start, end, id)                                                                                         \
    "\"start_timestamp\":" #start ",\"end_timestamp\":" #end ",\"thread_id\":3,\"correlation_id\":{\"internal\":" #id \
    "}"

static void roctx_comes_from_each_of_amds_formats(void **state)
{
    (void)state;
    write_file("csv/1_kernel_trace.csv",
               "Agent_Id,Dispatch_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n2,1,gemm,8,100,130\n");
    write_file("csv/1_hip_api_trace.csv", CALLS_HEADING "HIP_RUNTIME_API,hipLaunchKernel,1,3,8,10,20\n");
    write_file("csv/1_marker_api_trace.csv",
               CALLS_HEADING "MARKER_CORE_API,fwd,1,3,7,5,25\nMARKER_CORE_API,elsewhere,1,4,6,5,25\n");
    write_file(
        "t.json",
        "{\"rocprofiler-sdk-tool\":[{\"kernel_symbols\":[{\"kernel_id\":1,\"kernel_name\":\"gemm\"}],\"buffer_"
        "records\":{\"kernel_dispatch\":[{" TIMES(100, 130, 8) ",\"dispatch_info\":{\"kernel_id\":1}}],\"hip_api\":["
                                                               "{" TIMES(10, 20, 8) "}],\"marker_api\":[{" TIMES(
                                                                   5, 25, 7) "}]},\"strings\":{\"marker_api\":[{"
                                                                             "\"key\":7,\"value\":\"fwd\"}]}}]}");
    write_database(
        "t.db",
        "CREATE TABLE kernels (guid, pid, name, dispatch_id, start, end, agent_type_index, stream_id, queue_id, "
        "grid_x, grid_y, grid_z, workgroup_x, workgroup_y, workgroup_z, lds_size, scratch_size, stack_id);"
        "INSERT INTO kernels VALUES ('g', 1, 'gemm', 1, 100, 130, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 8);"
        "CREATE TABLE regions (category, name, pid, tid, start, end, stack_id, extdata);"
        "INSERT INTO regions VALUES ('HIP_RUNTIME_API', 'hipLaunchKernel', 1, 3, 10, 20, 8, '{}'), "
        "('MARKER_CORE_RANGE_API', 'roctxThreadRangeA', 1, 3, 5, 25, 7, '{\"message\":\"fwd\"}');");
    write_database(
        "t.rpd",
        "CREATE TABLE rocpd_string (id, string); INSERT INTO rocpd_string VALUES (1, 'gemm'), (2, 'hipLaunchKernel');"
        "CREATE TABLE rocpd_op (id, gpuId, queueId, start, end, description_id, opType_id); INSERT INTO rocpd_op "
        "VALUES (1, 0, 0, 100, 130, 1, 1);"
        "CREATE TABLE rocpd_api (id, pid, tid, start, end, apiName_id); INSERT INTO rocpd_api VALUES (8, 1, 3, 10, 20, "
        "2);"
        "CREATE TABLE rocpd_api_ops (api_id, op_id); INSERT INTO rocpd_api_ops VALUES (8, 1);"
        "CREATE VIEW api AS SELECT 1 pid, 3 tid, 5 start, 25 [end], 'UserMarker' apiName, 'fwd' args;");
    static const char *const runs[] = {"csv", "csv/1_kernel_trace.csv", "t.json", "t.db", "t.rpd"};
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        assert_string_equal(analyze_csv(runs[i], RANGES, "--cols", "total"), "range,total_ns\nfwd,30\n");
}

static void a_counter_report_names_its_ranges(void **state)
{
    (void)state;
    struct text file = {0};
    struct text messages[5] = {0}; /* a result, its NVTX, a thread, a domain, a range */
    begin_report(&file);
    begin_result(messages, "gemm", 1, 32);
    put_metric(messages, 0, 500);
    for (int depth = 0; depth < 2; depth++) {
        put_string(&messages[4], 1, depth ? "inner" : "outer");
        put_message(&messages[3], 3, &messages[4]);
    }
    for (int level = 3; level > 0; level--)
        put_message(&messages[level - 1], level > 1 ? 2 : 21, &messages[level]);
    put_block(&file, 1, WORDS("gpu__time_duration.sum"), messages);
    assert_contains(analyze_csv(write_bytes("t.ncu-rep", file.data, file.length), "--tree"),
                    "\ninner,1,1,500,100,500,1,outer > inner,,\n");
    text_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_step_holds_the_work_of_all_its_threads),
        SANDBOXED(choosing_a_range_or_step_filters_everything),
        SANDBOXED(per_step_divides_by_the_steps_that_are_chosen),
        SANDBOXED(the_enclosing_ranges_are_the_steps),
        SANDBOXED(step_numbers_that_come_again_are_other_steps),
        SANDBOXED(labels_lose_their_counters_and_tell_steps),
        SANDBOXED(labels_of_one_form_mean_the_same),
        SANDBOXED(nvtx_follows_the_vendors_rules),
        SANDBOXED(ranges_are_read_only_when_asked_for),
        SANDBOXED(roctx_comes_from_each_of_amds_formats),
        SANDBOXED(a_counter_report_names_its_ranges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
