/* Whole screens of the real explorer, compared with the plain text in tests/screens.
 *
 * A tour opens a profile and presses keys, once on a small terminal and once on a large one. Each size has a file that
 * holds the command and then the screens in order, each under its title and keys. Colours are not compared.
 *
 * To add a screen, add a call of screen() to a tour and run scripts/update-screens. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/amd_fixtures.h"
#include "support/exploring.h"
#include "support/fixtures.h"
#include "support/module_fixtures.h"
#include "support/shape_fixtures.h"
#include "support/trace_writer.h"

#define SCREENS FIXTURES "/../screens"
#define MANUAL_PAGE FIXTURES "/../../docs/explorer.md"
#define HEADING "==== "

struct size {
    int columns, rows;
};

static struct size small = {80, 24};
static struct size large = {160, 50};

static struct {
    const char *path;
    struct text seen;
} tour;

/* Fails with a diff unless the file holds `seen`. Under scripts/update-screens, rewrites the file instead. */
static void check_file(const char *path, const char *seen)
{
    if (getenv("GPUSCOPE_UPDATE_SCREENS")) {
        write_file(path, seen);
        return;
    }
    const char *name_each_hunk = "--show-function-line=^" HEADING;
    const struct result diff =
        run_words(WORDS("diff", "-U1", name_each_hunk, "-L", path, "-L", "seen", path, write_file("seen", seen)), NULL);
    expect(diff.status == 0, "%s%sIf the change is meant, run scripts/update-screens.", diff.out, diff.err);
}

static void wait_for_rest(void)
{
    expect(pty_wait_for_rest(&session), "%s: the explorer ended, or never came to rest:\n%s", tour.path,
           text_string(&session.screen));
}

/* Presses the first key of `keys`, and returns the others. A lone Escape has no name here: curses holds it back on a
 * timer, which looks like rest. Backspace goes back too. */
static const char *press_first(const char *keys)
{
    static const struct {
        const char *name, *bytes;
    } named[] = {
        {"<Enter>", ENTER}, {"<Backspace>", BACKSPACE}, {"<Tab>", "\t"},       {"<Up>", UP},
        {"<Down>", DOWN},   {"<Left>", "\033OD"},       {"<Right>", "\033OC"}, {"<PageDown>", PAGE_DOWN},
        {"<End>", END},     {"<Ctrl-U>", CTRL_U},
    };
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (strncmp(keys, named[i].name, strlen(named[i].name)) == 0) {
            press(named[i].bytes);
            return keys + strlen(named[i].name);
        }
    }
    press(formatted("%c", *keys));
    return keys + 1;
}

/* Presses the keys and records the screen. Each key waits for the work of the one before, so that the result does not
 * depend on the machine's speed. */
static void screen(const char *keys, const char *title)
{
    text_printf(&tour.seen, HEADING "%s\nkeys: %s\n", title, *keys ? keys : "(none)");
    for (wait_for_rest(); *keys; wait_for_rest())
        keys = press_first(keys);
    for (const char *line = text_string(&session.screen); *line; line += strcspn(line, "\n") + 1) {
        int length = (int)strcspn(line, "\n");
        while (length > 0 && line[length - 1] == ' ')
            length--;
        text_printf(&tour.seen, "%.*s\n", length, line);
    }
}

#define begin_tour(state, name, ...) begin_tour_words(*(state), name, WORDS(GPUSCOPE_BINARY, __VA_ARGS__))

static void begin_tour_words(const struct size *size, const char *name, const char *const *words)
{
    tour.path = formatted(SCREENS "/%s-%dx%d.txt", name, size->columns, size->rows);
    text_free(&tour.seen);
    text_add(&tour.seen, "$ gpuscope");
    for (const char *const *word = words + 1; *word; word++)
        text_printf(&tour.seen, " %s", *word);
    text_printf(&tour.seen, "\nA terminal of %dx%d. Each screen's keys are pressed on the screen before it.\n",
                size->columns, size->rows);
    explore_words(__FILE__, __LINE__, size->columns, size->rows, words);
}

static void end_tour(void)
{
    check_file(tour.path, kept(text_take(&tour.seen)));
    quit();
}

static void demo_tables(void **state)
{
    begin_tour(state, "demo-tables", "--demo");
    screen("", "categories");
    screen("<Enter>", "Enter on a category: kernels");
    screen("v", "details of a kernel");
    screen("<End>", "the end of the details");
    screen("v<Enter>", "Enter on a kernel: dispatches");
    screen("<Enter>", "Enter on a dispatch");
    screen("<Backspace>4", "gpus");
    screen("<Enter>", "Enter on a GPU");
    screen("x1/gemm|nccl", "a filter as it is typed");
    screen("<Enter>g1<Enter>", "two filters");
    screen("e", "the export prompt");
    screen("<Ctrl-U>table.csv<Enter>", "an export");
    screen("y", "the command for this table");
    screen("x/(", "half a pattern");
    screen("<Ctrl-U>no such kernel<Enter>", "nothing selected");
    screen("x!gemm<Enter>cmoe comm<Enter>", "an exclusion and two categories");
    screen("x<1s<Enter>>2s<Enter>", "a time window");
    screen("xiot", "the idle row, merged overlap and a fixed unit");
    screen("iottttsSz", "sorted by another column, reversed and zoomed");
    screen("z%", "sums per step");
    screen("%w", "warnings and facts");
    screen("w?", "help");
    screen("<PageDown>", "more help");
    screen("<End>", "the end of the help");
    end_tour();
}

static void demo_trace(void **state)
{
    begin_tour(state, "demo-trace", "--demo");
    screen("H", "ranges");
    screen("<Enter>", "Enter on a range");
    screen("xH", "ranges again");
    screen("F", "flat ranges");
    screen("O", "operators");
    screen("<Enter>", "Enter on an operator");
    screen("<Backspace>xOF", "operators by name");
    screen("F", "operators by shapes");
    screen("FD", "copies");
    screen("I", "steps");
    screen("<Enter>", "Enter on a step");
    screen("xG", "gaps");
    screen("<Enter>", "Enter on a gap");
    screen("<Backspace>K", "ranks");
    screen("<Enter>", "Enter on a rank");
    screen("xC", "collectives");
    screen("<Enter>", "Enter on a collective");
    screen("Y", "idle time");
    screen("L", "calls");
    end_tour();
}

static void demo_findings(void **state)
{
    begin_tour(state, "demo-findings", "--demo");
    screen("W", "findings");
    screen("<Down><Enter>", "Enter on a finding");
    screen("<Backspace>v", "back, and its details");
    screen("v}}", "the next tabs");
    screen(":", "the prompt that goes anywhere");
    screen("flash comb", "a kernel as it is typed");
    screen("<Enter>", "that kernel");
    end_tour();
}

static void demo_timeline(void **state)
{
    begin_tour(state, "demo-timeline", "--demo", "--view", "timeline");
    screen("", "timeline");
    screen("<Enter>", "Enter on a GPU's lane");
    screen("<Down>.", "a dispatch on a stream");
    screen("u", "its launch call");
    screen("<Up><Enter><Enter>", "zoomed to a range");
    screen("u", "the work of the next launch");
    screen("<Enter>", "Enter on a stream's lane");
    end_tour();
}

static void demo_counters(void **state)
{
    begin_tour(state, "demo-counters", "--demo");
    screen("", "categories");
    screen("5", "metrics: compute");
    screen("<Enter>", "Enter on a metric");
    screen("<Backspace>6", "metrics: memory");
    screen("7", "metrics: occupancy");
    screen("8", "roofline");
    screen("<Enter>", "Enter on a point");
    screen("<Backspace>9", "counters");
    screen("<Enter>", "Enter on a counter");
    screen("<Backspace>0", "no system view");
    end_tour();
}

static void demo_compared(void **state)
{
    begin_tour(state, "demo-compared", "--demo", "--demo");
    screen("", "categories");
    screen("<Enter>", "Enter on a category: kernels");
    screen("v", "details of a kernel");
    screen("v<Enter>", "Enter on a kernel");
    screen("4", "gpus");
    screen("1%", "sums per step");
    screen("%5", "metrics");
    screen("8", "roofline");
    screen("H", "ranges");
    screen("I", "steps");
    screen("<Enter>", "Enter on a step");
    screen("xG", "gaps");
    screen("O", "operators");
    screen("F", "operators by kernel");
    screen("D", "copies");
    screen("9", "counters");
    screen("C", "collectives");
    screen("K", "ranks");
    screen("TX", "the second run's timeline");
    screen("W", "what explains the change");
    end_tour();
}

static void pytorch_trace(void **state)
{
    begin_tour(state, "pytorch", TRAINING);
    screen("", "categories");
    screen("<Enter>", "kernels");
    screen("<Enter>", "dispatches");
    screen("<Down>v", "details of a dispatch");
    screen("v4", "gpus");
    screen("1H", "ranges");
    screen("<Down><Down><Down><Right>", "a range unfolded");
    screen("O", "operators");
    screen("I", "steps");
    screen("G", "gaps");
    screen("v", "details of a gap");
    screen("vT", "timeline");
    screen("Y", "idle time");
    screen("<Down><Enter><Down>v", "details of a gap in it");
    screen("vL<Enter>", "a call unfolded");
    screen("<Down><Enter>", "Enter on one call");
    screen("K", "ranks of a single GPU");
    screen("5", "metrics without counters");
    end_tour();
}

static void modules_and_phases(void **state)
{
    begin_tour(state, "modules", MODEL);
    screen("M", "modules");
    screen("<Down><Right><Down><Right>", "a class unfolded to its layers");
    screen("<Down><Enter>", "Enter on a layer");
    screen("Z", "the phases of that layer");
    screen("<Enter>", "Enter on a phase");
    screen("<Enter><Enter>v", "details of a backward dispatch");
    screen("vx1&Linear_0<Enter>~forward<Enter>", "a module and a phase as filters");
    screen("<Enter><Enter>v", "details of a forward dispatch");
    screen("vx1T", "modules in the timeline");
    end_tour();
}

static void shapes_and_memory(void **state)
{
    begin_tour(state, "shapes", write_shaped_model("shaped.json"));
    screen("", "the panes from shapes");
    screen("<Down>", "a category without estimates");
    screen("<Up>5", "the compute block");
    screen("8", "the roofline");
    screen("U", "efficiency");
    screen("I", "steps with their MFU");
    screen("J", "bandwidth");
    screen("Q", "memory at its peak");
    screen("<Enter><End>", "the peak in the timeline");
    end_tour();
}

static void sampled_metrics(void **state)
{
    begin_tour(
        state, "sampled",
        write_database(
            "sampled.sqlite", EXPORT_WITH_A_RANGE
            "CREATE TABLE TARGET_INFO_GPU_METRICS (typeId, metricId, metricName);"
            "INSERT INTO TARGET_INFO_GPU_METRICS VALUES (0, 0, 'SM Active'), (0, 1, 'DRAM Read Throughput');"
            "CREATE TABLE GPU_METRICS AS WITH RECURSIVE t(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM t WHERE n < 99) "
            "SELECT 5 * n AS timestamp, 0 AS typeId, n % 2 AS metricId, abs(n % 2 * 100 - n) AS value FROM t"));
    screen("", "the panes from samples");
    screen("9", "samples among the counters");
    screen("T<End>", "their lanes");
    end_tour();
}

static void pytorch_per_step(void **state)
{
    begin_tour(state, "pytorch-per-step", TRAINING, "--per-step", "--kernel-regex", "gemm");
    screen("", "categories");
    screen("H", "ranges");
    end_tour();
}

/* Six steps of a gemm and an all-reduce. Rank 1's gemm is slower, so rank 0 waits for it. */
static void write_rank(int rank)
{
    struct text events = {0};
    for (int step = 0; step < 6; step++) {
        const int start = 1000 * (step + 1);
        const int gemm = 300 + 200 * rank;
        const char *kernel = "{\"ph\":\"X\",\"cat\":\"kernel\",\"pid\":0,\"args\":{}";
        text_printf(&events, "%s,\"name\":\"sgemm\",\"tid\":7,\"ts\":%d,\"dur\":%d},", kernel, start, gemm);
        text_printf(&events, "%s,\"name\":\"ncclDevKernel_AllReduce\",\"tid\":20,\"ts\":%d,\"dur\":%d},", kernel,
                    start + gemm, 600 + 50 * step - gemm);
    }
    write_trace(formatted("ranks/rank%d.json", rank), kept(text_take(&events)), as_rank(rank, 2));
}

static void folder_of_ranks(void **state)
{
    write_rank(0);
    write_rank(1);
    begin_tour(state, "ranks", "ranks");
    screen("", "categories");
    screen("K", "ranks");
    screen("C", "collectives");
    screen("<Enter>", "Enter on a collective");
    screen("r1<Enter>4", "the GPUs of one rank");
    end_tour();
}

/* Two GPUs and two steps. Each step has a forward range with a gemm, and then an all-reduce. */
static void nsys_export(void **state)
{
    write_database("train.sqlite", NSYS_TABLES
                   "INSERT INTO StringIds VALUES (3, 'cudaLaunchKernel'), (4, 'cudaDeviceSynchronize');"
                   "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD correlationId INTEGER;" ADD_KERNELS
                   "(3000, 23000, 0, 7, 16777216, 1, 1), (5000, 35000, 1, 7, 16777216, 1, 2),"
                   "(20000, 45000, 0, 9, 16777216, 2, 3), (35000, 45000, 1, 9, 16777216, 2, 4),"
                   "(63000, 84000, 0, 7, 16777216, 1, 6), (65000, 98000, 1, 7, 16777216, 1, 7),"
                   "(80000, 109000, 0, 9, 16777216, 2, 8), (98000, 109000, 1, 9, 16777216, 2, 9);"
                   "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);"
                   "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES"
                   "(2000, 2500, 16777217, 1, 3), (4000, 4500, 16777217, 2, 3), (11000, 11500, 16777217, 3, 3),"
                   "(12000, 12500, 16777217, 4, 3), (13000, 58000, 16777217, 5, 4), (62000, 62500, 16777217, 6, 3),"
                   "(64000, 64500, 16777217, 7, 3), (71000, 71500, 16777217, 8, 3), (72000, 72500, 16777217, 9, 3);"
                   "CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid, domainId);"
                   "INSERT INTO NVTX_EVENTS VALUES"
                   "(1000, 59000, 59, 'step 1', 16777217, 0), (1500, 10000, 59, 'forward', 16777217, 0),"
                   "(60000, 110000, 59, 'step 2', 16777217, 0), (61500, 70000, 59, 'forward', 16777217, 0);");
    begin_tour(state, "nsys", "train.sqlite");
    screen("", "categories");
    screen("<Enter>", "kernels");
    screen("<Enter>", "dispatches");
    screen("4", "gpus");
    screen("1H", "ranges");
    screen("I", "steps");
    screen("G", "gaps");
    screen("T", "timeline");
    screen("K", "ranks");
    screen("C", "collectives");
    screen("1@forward<Enter>$2<Enter>", "a range and a step as filters");
    screen("w", "warnings and facts");
    end_tour();
}

static void nsys_summary(void **state)
{
    write_file("summary.csv", "Time (%),Total Time (ms),Instances,Avg (ms),Min (ms),Max (ms),Name\n"
                              "75.0,1.5,3,0.5,0.25,1.0,sgemm\n"
                              "25.0,0.5,1,0.5,0.5,0.5,softmax\n");
    begin_tour(state, "summary", "summary.csv");
    screen("", "categories");
    screen("<Enter>", "kernels");
    screen("<Enter>", "Enter on a kernel without dispatches");
    screen("T", "no timeline");
    screen("H", "no ranges");
    screen("w", "warnings and facts");
    end_tour();
}

static void ncu_csv(void **state)
{
    begin_tour(state, "ncu", write_file("report.csv", PAPER_COUNTERS));
    screen("", "categories");
    screen("<Enter>", "kernels");
    screen("v", "details of a kernel");
    screen("v<Enter>", "dispatches");
    screen("15", "metrics: compute");
    screen("8", "roofline");
    screen("9", "counters");
    screen("G", "no gaps");
    end_tour();
}

static void amd_workload(void **state)
{
    write_file("workload/ps_file_results.json",
               "{\"rocprofiler-sdk-tool\":[{\"kernel_symbols\":[{\"kernel_id\":1,\"code_object_id\":1,"
               "\"formatted_kernel_name\":\"softmax(float*)\"}],"
               "\"strings\":{\"pc_sample_instructions\":[\"v_add\",\"s_waitcnt\"],"
               "\"pc_sample_comments\":[\"softmax.hip:3\",\"softmax.hip:4\"]},"
               "\"buffer_records\":{\"kernel_dispatch\":[{\"start_timestamp\":100,\"end_timestamp\":600,"
               "\"dispatch_info\":{\"kernel_id\":1,\"dispatch_id\":2}}],\"pc_sample_stochastic\":["
               "{\"inst_index\":0,\"record\":{\"dispatch_id\":2,\"wave_issued\":1,"
               "\"pc\":{\"code_object_id\":1,\"code_object_offset\":16}}},"
               "{\"inst_index\":1,\"record\":{\"dispatch_id\":2,\"wave_issued\":0,"
               "\"pc\":{\"code_object_id\":1,\"code_object_offset\":20},\"snapshot\":{\"stall_reason\":"
               "\"ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_WAITCNT\"}}}]}}]}");
    begin_tour(state, "amd", write_paper_workload("workload"));
    screen("", "categories");
    screen("5", "metrics: compute");
    screen("N", "counts per wave");
    screen("a9", "counters");
    screen("<Tab>", "memory chart");
    screen("<Tab>", "source");
    screen("<Tab>", "samples");
    screen("<Enter>", "Enter on a sample");
    screen("<Backspace>0", "system");
    screen("<Enter>", "Enter on a fact");
    end_tour();
}

/* Where the first `part` of `text` ends. */
static const char *after(const char *text, const char *part)
{
    const char *found = strstr(text, part);
    expect(found, "\"%s\" is missing", part);
    return found + strlen(part);
}

/* The explorer page's first block of code without a language is the demo's first screen. */
static void the_manual_shows_the_demo(void **state)
{
    (void)state;
    const char *first = after(read_whole_file(SCREENS "/demo-tables-80x24.txt"), "keys: (none)\n");
    const int length = (int)(after(first, "\n" HEADING) - strlen(HEADING) - first);
    const char *page = read_whole_file(MANUAL_PAGE);
    const char *start = after(page, "\n\n```\n");
    check_file(MANUAL_PAGE,
               formatted("%.*s%.*s```\n%s", (int)(start - page), page, length, first, after(start, "\n```\n")));
}

/* cmocka hands the size to the test as its state. */
#define AT_SIZE(name, test, size) ((struct CMUnitTest){name, test, sandbox_enter, exploring_leave, size})
#define TOUR(test) AT_SIZE(#test " (small)", test, &small), AT_SIZE(#test " (large)", test, &large)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOUR(demo_tables),
        TOUR(demo_trace),
        TOUR(demo_findings),
        TOUR(demo_timeline),
        TOUR(demo_counters),
        TOUR(demo_compared),
        TOUR(pytorch_trace),
        TOUR(modules_and_phases),
        TOUR(pytorch_per_step),
        TOUR(folder_of_ranks),
        TOUR(nsys_export),
        TOUR(nsys_summary),
        TOUR(ncu_csv),
        TOUR(amd_workload),
        TOUR(shapes_and_memory),
        TOUR(sampled_metrics),
        SANDBOXED(the_manual_shows_the_demo),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
