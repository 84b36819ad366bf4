/* The views of a trace and the comparison, in the real explorer. */
#include "support/exploring.h"
#include "support/torch_fixtures.h"

#define RIGHT_ARROW "\033OC"

static void a_range_unfolds_and_filters(void **state)
{
    (void)state;
    explore(100, 30, TRAINING);
    press("H");
    see("MmBackward0");
    see("1 of 5 dispatches have no launch call");
    assert_string_equal(export_as("tree.csv"), analyze_csv("train.json", "--tree"));
    press(DOWN DOWN DOWN RIGHT_ARROW DOWN ENTER);
    see("filter: in ProfilerStep#N > forward > aten::mm");
    see("2 of 5 dispatches");
    press("%");
    see("110.50 us per step of 2");
    press("y");
    see("--per-step --range-path");
    press("x%2v");
    see("aten::mm [[8, 64], [64, 128]]");
    press("vI" DOWN);
    see("in no step");
    press(ENTER);
    see("filter: step");
    quit();
}

static void the_timeline_opens_at_a_gap_and_becomes_the_filter(void **state)
{
    (void)state;
    explore(100, 30, TRAINING);
    press("G");
    see("host in a synchronising call");
    assert_string_equal(export_as("gaps.csv"), analyze_csv("train.json", "--view", "gaps"));
    press(ENTER);
    see("idle for 210.00 us, until sgemm");
    see("stream 20");
    press(",");
    see("ncclKernel_AllReduce  300.00 us  dispatch 3");
    press(" ");
    see("filter: from 736us, to 1.261ms");
    see("2 of 5 dispatches");
    press(" ");
    see_no("filter:");
    press("v");
    see("180.00 us before it started");
    press("vT");
    see("dispatch 3");
    quit();
}

static void idle_time_opens_down_to_the_timeline(void **state)
{
    (void)state;
    explore(100, 30, TRAINING, "--idle");
    press(DOWN ENTER);
    see("host: not launched yet");
    press("/Synchronize" ENTER);
    see("matching /Synchronize/");
    assert_true(pty_wait_for_rest(&session));
    see_no("aten::mm");
    press(DOWN ENTER);
    see("until sgemm");
    press(DOWN ENTER);
    see("idle for 210.00 us, until sgemm");
    see("cudaStreamSynchronize");
    quit();
}

static void one_key_leads_to_the_launch_and_back(void **state)
{
    (void)state;
    explore(120, 36, TRAINING, "--view", "timeline");
    see("ProfilerStep#4");
    press("3T");
    see("sgemm  100.00 us  dispatch 1");
    press("u");
    see("cudaLaunchKernel  2.00 us");
    press(UP);
    see("aten::mm  20.00 us  in forward  in ProfilerStep#4");
    press("u");
    see("sgemm  100.00 us  dispatch 1");
    press(",u");
    see("Its launch call is not in the profile.");
    assert_string_equal(export_as("lanes.csv"), analyze_csv("train.json", "--view", "timeline"));
    quit();
}

static void the_mouse_zooms_and_pans(void **state)
{
    (void)state;
    explore(100, 30, TRAINING, "--view", "timeline");
    see("1.26 ms of 1.26 ms");
    click_on("sgemm", 4);
    see("840.67 us of 1.26 ms");
    press("++");
    see("210.17 us of 1.26 ms");
    see_no("ncclKernel");
    press("\033[<0;90;12M\033[<0;20;12m");
    see("ncclKernel");
    quit();
}

static void the_demo_shows_every_view(void **state)
{
    (void)state;
    explore(120, 40, "--demo");
    static const char *const sights[] = {
        "At stake", "not launched yet", "launched late", "cudaLaunchKernel",    "pinned",
        "step N",   "DecoderLayer",     "Comm",          "vllm::fused_experts", "TFLOP/s",
        "Busy%",    "no allocations",   "GPU 3",         "GPU 2 arrives last",  "Margin",
        "Bus GB/s"};
    press("W");
    for (size_t i = 0; i < COUNT_OF(sights); i++) {
        see(sights[i]);
        press("\t");
    }
    quit();
}

static void runs_stand_side_by_side(void **state)
{
    (void)state;
    explore(120, 40, "--demo", "--demo");
    see("against upgraded demo");
    see("Elapsed 2");
    see("removed");
    see("fused_moe_kernel_tma");
    assert_string_equal(export_as("both.csv"), analyze_csv("--demo", "--demo"));
    press("2" DOWN " ");
    see("filter: kernel /^fused_moe_kernel");
    press("xb");
    see("Run 2");
    press("TX");
    see("Timeline of upgraded demo");
    quit();
}

static void sums_per_step_leave_out_other_work(void **state)
{
    (void)state;
    explore(100, 30, TRAINING);
    press("%");
    see("1.00 ms per step of 2, 360.50 us busy in each, 50.00 us in no");
    press("x");
    assert_string_equal(export_as("steps.csv"), analyze_csv("train.json", "--per-step", "-q"));
    press("%");
    see("busy 771.00 us");
    quit();
}

static void without_steps_nothing_is_left_out(void **state)
{
    (void)state;
    explore(100, 30, write_trace("t.json", KERNEL("sgemm", 7, 10, 300, 1), ""));
    press("%");
    see("There are no steps to divide by");
    assert_string_equal(export_as("all.csv"), analyze_csv("t.json"));
    quit();
}

static void a_small_screen_keeps_the_names_of_a_comparison(void **state)
{
    (void)state;
    explore(80, 24, "--demo", "--demo");
    see("activation ");
    see("Change%");
    see_no("Kernels in");
    press(ENTER);
    see("fused_moe_kernel_tma");
    press("G");
    see("After 2");
    see("Cause 2");
    see("Run 2: Idle for");
    see_no("launched la…");
    quit();
}

static void operators_keep_their_names_on_a_small_screen(void **state)
{
    (void)state;
    write_trace("t.json",
                OPERATOR("aten::threshold_backward", 1, 0, 9, "[]") LAUNCH(1, 1, 1)
                    KERNEL("a_kernel_with_a_long_name", 7, 10, 300, 1),
                "");
    explore(80, 24, "t.json", "--view", "operators");
    see("aten::threshold_backward");
    quit();
}

static void each_run_gets_its_own_step(void **state)
{
    (void)state;
    write_trace("one.json", ANNOTATION("ProfilerStep#1", 0, 9) LAUNCH(1, 1, 1) KERNEL("sgemm", 7, 10, 300, 1), "");
    explore(100, 30, TRAINING, "one.json");
    press("I");
    see("Step 2");
    press(DOWN ENTER);
    see("Run 2 has no step in this row");
    press("k" ENTER);
    see("filter: step 4 vs 1");
    see("-50.0%");
    press("x$5" ENTER);
    see("nothing in this run passes the filters");
    quit();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXPLORING(a_range_unfolds_and_filters),
        EXPLORING(the_timeline_opens_at_a_gap_and_becomes_the_filter),
        EXPLORING(idle_time_opens_down_to_the_timeline),
        EXPLORING(one_key_leads_to_the_launch_and_back),
        EXPLORING(the_mouse_zooms_and_pans),
        EXPLORING(the_demo_shows_every_view),
        EXPLORING(runs_stand_side_by_side),
        EXPLORING(sums_per_step_leave_out_other_work),
        EXPLORING(a_small_screen_keeps_the_names_of_a_comparison),
        EXPLORING(each_run_gets_its_own_step),
        EXPLORING(without_steps_nothing_is_left_out),
        EXPLORING(operators_keep_their_names_on_a_small_screen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
