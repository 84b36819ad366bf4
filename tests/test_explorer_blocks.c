/* The panes of counters and the roofline, in the real binary on a pseudo-terminal. */
#include "support/exploring.h"
#include "support/fixtures.h"

#define REPORT write_file("report.csv", PAPER_COUNTERS)

static void panes_follow_the_cursor_and_the_filters(void **state)
{
    (void)state;
    explore(160, 50, REPORT);
    press("1");
    see("mostly compute-bound");
    see("in gemm");
    see("limit registers");
    see("12.80 TFLOP/s");
    press(ENTER ENTER);
    see("of dispatch 0");
    see("memory-bound");
    press(DOWN);
    see("of dispatch 1");
    see_no("memory-bound");
    press("1/tiny");
    see("too small a grid");
    see("8 Roofline  counters would fill this");
    press(ENTER);
    quit();
}

static void a_block_opens_explains_and_exports(void **state)
{
    (void)state;
    explore(80, 24, REPORT);
    press("1");
    see("1 Categories");
    click_on("5 Compute", 1);
    see("Metrics in gemm");
    press(DOWN);
    see("The busiest part of the SMs");
    see("2/2 launches, 10 to 90%");
    assert_string_equal(export_as("compute.csv"), analyze_csv("report.csv", "-b", "compute", "--within", "gemm"));
    press("Aa\t");
    see("L2 Hit Rate");
    assert_string_equal(export_as("memory.csv"), analyze_csv("report.csv", "-b", "memory", "--average", "mean"));
    click_on("instruction", 1);
    see("This block needs InstructionStats: gpuscope profile -n NAME -b instruction");
    press("9/sectors" ENTER);
    see_no("dram__");
    see("lts__t_sectors.sum");
    press("y");
    see("--view counters --counter-regex sectors --average");
    press(BACKSPACE);
    see("1 Categories");
    quit();
}

static void the_roofline_is_drawn_and_exported(void **state)
{
    (void)state;
    explore(100, 30, REPORT);
    press("8");
    see("FLOP/s of fp32, dram");
    see("1 TB/s");
    see("FLOP/byte");
    see("\u25c9");
    assert_contains(text_string(&session.screen), "\xe2\xa0"); /* braille */
    assert_int_equal(cell_of("\u25c9").fg.indexed.idx, 75);
    press("pfm");
    see("type fp32, level dram, by dispatch");
    see("105");
    assert_string_equal(export_as("points.csv"),
                        analyze_csv("report.csv", "-R", "fp32", "-m", "dram", "--sort", "dispatches"));

    explore(100, 30, "analyze", "--tui", REPORT, "--view", "roofline", "--ascii");
    see("////");
    see("@");
    see("12.80 TFLOP/s");
    quit();
}

static void the_demo_fills_every_pane(void **state)
{
    (void)state;
    explore(200, 60, "--demo");
    see("L2 hit");
    see("achieved");
    see("TFLOP/s");
    see("% measured");
    const char *const contents[] = {"Tensor Pipe", "DRAM Bandwidth",        "FLOP/byte",        "Block Limit Registers",
                                    "HGMMA",       "Stall long_scoreboard", "Branch Efficiency"};
    for (size_t i = 0; i < COUNT_OF(contents); i++) {
        press("b");
        see(contents[i]);
    }
    press("1/splitKreduce" ENTER ENTER "v");
    see("Small Grid");
    quit();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXPLORING(panes_follow_the_cursor_and_the_filters),
        EXPLORING(a_block_opens_explains_and_exports),
        EXPLORING(the_roofline_is_drawn_and_exported),
        EXPLORING(the_demo_fills_every_pane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
