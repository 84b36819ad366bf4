/* The real binary on a pseudo-terminal. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "base/number.h"
#include "support/exploring.h"
#include "support/fixtures.h"

#define RUN write_file("run.csv", PAPER_TRACE)
#define POINTER "\u25b8"

static void open_drill_filter_change_unit_export_quit(void **state)
{
    (void)state;
    explore(80, 24, RUN);
    see("run.csv  2 x L40S  6 dispatches");
    see("busy 7.20 us of 8.70 us (82.8%)");
    see(POINTER "gemm ");
    press(ENTER);
    see("median   2.00 us");
    see("matched \"gemm\"");
    press("g1");
    see("busy 3.20 us of 4.70 us");
    press(ENTER "ttt");
    see("unit: us");
    see("busy 3.200 us");
    assert_string_equal(export_as("kernels.csv"),
                        analyze_csv("run.csv", "--view", "kernels", "--within", "gemm", "--gpu-id", "1", "-t", "us"));

    press("x" DOWN ENTER "o");
    see("Dispatches of gemm_small");
    see("overlap: merged");
    assert_string_equal(export_as("dispatches.csv"),
                        analyze_csv("run.csv", "--within", "2", "--overlap", "merged", "-t", "us"));
    press(BACKSPACE);
    see(POINTER "gemm_small");
    press("1isS");
    see("CPU(non-GPU)");
    const char *sorted = gpuscope("run.csv", "--output-format", "json", "--idle", "--sort", "elapsed_pct", "--reverse",
                                  "--overlap", "merged", "-t", "us")
                             .out;
    assert_string_equal(export_as("categories.json"), sorted);
    quit();

    struct termios modes;
    assert_int_equal(tcgetattr(session.fd, &modes), 0);
    assert_true(modes.c_lflag & ECHO && modes.c_lflag & ICANON);
    assert_lacks(text_string(&session.screen), "Categories");
}

static void sums_follow_each_keystroke(void **state)
{
    (void)state;
    explore(100, 30, RUN);
    press("/gemm");
    see("busy 5.00 us");
    press("_s");
    see("busy 1.00 us");
    press("(");
    see("missing closing parenthesis");
    see("busy 1.00 us");
    press(ENTER BACKSPACE "x"); /* Enter does not accept half a pattern */
    see("Nothing passes the filters");
    press("\027nccl" ENTER); /* Ctrl-W */
    see("filter: kernel /nccl/");
    see("busy 2.00 us");

    press("/\001flash|"); /* Ctrl-A */
    see("busy 3.00 us");
    press(ESCAPE);
    see("q quit");
    see("busy 2.00 us");
    press("x/" UP);
    see("Kernel regex: nccl");
    press(CTRL_C "d> 3" ENTER);
    see("2 of 6 dispatches");
    press("x!gemm" ENTER "=7" ENTER);
    see("1 of 6 dispatches");
    press("xccomm memory" ENTER "#1" ENTER);
    see("filter: category comm memory, kernel id 1");
    press("xg9");
    see("this run has no gpu 9");
    press(ENTER "x4" DOWN);
    see("busy 7.20 us");
    press("\033[F "); /* End, as another terminal spells it */
    see("filter: gpu 1");
    quit();
}

static void export_asks_before_overwriting(void **state)
{
    (void)state;
    write_file("run-categories.csv", "precious");
    explore(80, 24, RUN);
    press("e" ENTER);
    see("Overwrite? (y/n) run-categories.csv");
    press("n");
    see("Kept run-categories.csv");
    assert_string_equal(read_whole_file("run-categories.csv"), "precious");
    press("e" CTRL_U "run" ENTER);
    see("that is an input");
    write_file("other.csv", PAPER_TRACE);
    press(CTRL_U "other" ENTER);
    see("that is a profile");
    press(CTRL_U "nowhere/a" ENTER);
    see("nowhere/a.csv: cannot write it");
    press("e" ENTER "y");
    quit(); /* at once: the file must still be finished */
    assert_string_equal(read_whole_file("run-categories.csv"), analyze_csv("run.csv"));
}

static void the_shown_command_gives_the_same_table(void **state)
{
    (void)state;
    explore(200, 50, "analyze", "--tui", "--demo", "--view", "dispatches", "--within", "comm", "--sort", "duration",
            "--exclude", "it's|gather", "-d", "> 5000");
    see("Dispatches in comm");
    press("y");
    const char *arguments =
        "analyze --demo --view dispatches --within comm --sort duration --exclude 'it'\\''s|gather' -d '> 5000'";
    see(formatted("gpuscope %s", arguments));
    assert_contains(text_string(&session.received), "\033]52;c;Z3B1c2NvcGUgYW5hbHl6ZS"); /* "gpuscope analyze" */
    const char *printed =
        run_words(WORDS("sh", "-c", formatted("\"$0\" %s --output-format csv", arguments), GPUSCOPE_BINARY), NULL).out;
    assert_true(count_lines(printed) > 20000);
    assert_int_equal(strcmp(export_as("big.csv"), printed), 0);
    press(END);
    const struct number_text count = number_count((int64_t)count_lines(printed) - 1);
    see(formatted("%s/%s", count.text, count.text));
    quit();
}

static void rules_reload_on_a_key(void **state)
{
    (void)state;
    explore(80, 24, RUN, "--rules", write_file("r.ini", "[products]\nmatch = gemm\n"));
    press(DOWN);
    see(POINTER "misc");
    write_file("r.ini", "[a_talk]\nmatch = nccl\n[products]\nmatch = gemm_big\n");
    press("R");
    see("Reloaded 2 rules");
    see("a_talk");
    see(POINTER "misc");
    write_file("r.ini", "[a]\nmatch = (\n");
    press("R");
    see("r.ini:2: bad pattern");
    see("a_talk");
    quit();
}

static void pages_and_notes(void **state)
{
    (void)state;
    explore(80, 24, write_file("run.csv", PAPER_TRACE "0,0,,,lost\n7000,1,NVIDIA L40S (0),7,red\033[31m_\u6838\n"));
    see("Note: dropped 1 dispatch");
    see("w: 1 warning");
    press("?");
    see("Kernels by regex");
    press(END);
    see("The plain sum of durations.");
    press(ESCAPE);
    see_no("Help");
    press("w");
    see("nsys trace CSV");
    press("w" DOWN ENTER "v");
    see("void flash::flash_fwd_kernel<Traits<128, float>>(Params)");
    see("1,000 ns");
    press("a" END);
    see("red?[31m_\u6838");
    quit();
}

static void mouse_and_resize(void **state)
{
    (void)state;
    explore(80, 24, RUN);
    click_on("comm  ", 1); /* in the stacked bar */
    see("Kernels in comm");
    click_on("attention   1.00", 1);
    see("Kernels in attention");
    click_on("attention   1.00", 5);
    see("Kernels in memory");
    click_on("Category", 1);
    see("Category\u25b4");
    click_on("memory  ", 1);
    see("Durations");
    click_on("unit:", 1);
    see("unit: s");
    pty_resize(&session, 200, 60);
    see("3 Dispatches of [CUDA memcpy Device-to-Host]");
    see("4 GPUs");
    pty_resize(&session, 30, 8);
    see_no("Categories");
    see("Kernels in memory");
    quit();
}

static void themes_and_terminals(void **state)
{
    (void)state;
    const struct {
        const char *theme;
        uint8_t color;
    } themes[] = {{"dark", 203}, {"light", 160}, {"colorblind", 166}, {"mine", 196}};
    write_file(".config/gpuscope/themes/mine.ini", "base = dark\n[categories]\nComm = #ff0000\n");
    for (size_t i = 0; i < COUNT_OF(themes); i++) {
        explore(80, 24, RUN, "--theme", themes[i].theme);
        assert_int_equal(cell_of("comm  ").fg.indexed.idx, themes[i].color);
    }
    setenv("TERM", "xterm", 1);
    explore(80, 24, RUN);
    assert_int_equal(cell_of("comm  ").fg.indexed.idx, 1);

    setenv("TERM", "no-such-terminal", 1);
    setenv("NO_COLOR", "1", 1);
    explore(80, 24, RUN, "--ascii");
    assert_true(cell_of(">gemm").attrs.reverse);
    assert_lacks(text_string(&session.received), "38;5;");
    for (const char *byte = text_string(&session.received); *byte; byte++)
        assert_false(*byte & 0x80);

    pty_free(&session);
    pty_start(&session, 200, 24,
              WORDS(GPUSCOPE_BINARY, "--demo", "--theme", write_file("bad.ini", "[styles]\ntext = pink\n")));
    assert_int_equal(pty_wait_for_exit(&session), 1);
    see("bad.ini:2: \"pink\" is no colour");
}

static const char *activity_of(pid_t process)
{
    const char *counts = strstr(read_whole_file(formatted("/proc/%d/status", (int)process)), "voluntary_ctxt_switches");
    expect(counts, "no counts of context switches");
    return counts;
}

static void an_idle_screen_does_nothing_and_signals_end_it(void **state)
{
    (void)state;
    explore(120, 40, RUN);
    see("median   2.00 us");
    while (pty_pump(&session, 300))
        continue;
    const char *before = activity_of(session.child);
    assert_false(pty_pump(&session, 300));
    assert_string_equal(activity_of(session.child), before);
    kill(session.child, SIGTERM);
    assert_int_equal(pty_wait_for_exit(&session), 128 + SIGTERM);
    assert_lacks(text_string(&session.screen), "Categories");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXPLORING(open_drill_filter_change_unit_export_quit),
        EXPLORING(sums_follow_each_keystroke),
        EXPLORING(export_asks_before_overwriting),
        EXPLORING(the_shown_command_gives_the_same_table),
        EXPLORING(rules_reload_on_a_key),
        EXPLORING(pages_and_notes),
        EXPLORING(mouse_and_resize),
        EXPLORING(themes_and_terminals),
        EXPLORING(an_idle_screen_does_nothing_and_signals_end_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
