/* Makes one allocation fail, for each call stack that allocates. The program must then say that memory ran out, or
 * give the same answer all the same. A share of the stacks is tried, or all of them with GPUSCOPE_THOROUGH. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/interner.h"
#include "support/amd_fixtures.h"
#include "support/fixtures.h"
#include "support/testing.h"
#include "support/torch_fixtures.h"

enum { USUAL_SHARE = 40 };

static struct interner tried_stacks;
static size_t dishonest; /* counted to the end of a test, so that one run shows them all */

static struct result run_afresh(const char *const *words)
{
    unlink("new.db");
    return run_words(words, NULL);
}

static bool is_honest(struct result starved, struct result fed)
{
    if (starved.status == 0)
        return strcmp(starved.out, fed.out) == 0 && strcmp(starved.err, fed.err) == 0;
    return starved.status <= 2 && strstr(starved.err, " memory") && !strstr(starved.err, "Sanitizer") &&
           !strstr(starved.err, "runtime error");
}

#define starve(...) starve_words(WORDS(STARVED_BINARY, __VA_ARGS__))
static void starve_words(const char *const *words)
{
    setenv("STARVE_LOG", "allocations", 1);
    const struct result fed = run_afresh(words);
    unsetenv("STARVE_LOG");
    expect(fed.status == 0, "%s", fed.err);
    const char *log = read_whole_file("allocations");
    assert_true(count_lines(log) > 10);

    const bool is_thorough = getenv("GPUSCOPE_THOROUGH") != NULL;

    for (const char *line = log; *line; line = strchr(line, '\n') + 1) {
        const char *stack = strchr(line, ' ');
        const uint32_t known = tried_stacks.count;
        uint32_t id = 0;
        assert_true(interner_add(&tried_stacks, stack, strcspn(stack, "\n"), &id));
        for (int stays = 0; id == known && (is_thorough || id % USUAL_SHARE == 0) && stays < 2; stays++) {
            setenv("STARVE_AT", formatted("%.*s", (int)(stack - line), line), 1);
            if (stays)
                setenv("STARVE_STAYS", "", 1);
            const struct result starved = run_afresh(words);
            if (!is_honest(starved, fed) && ++dishonest)
                print_error("%s %s, %s allocation %.*s: status %d, and it said: %.900s\n", words[1], words[2],
                            stays ? "from" : "at", (int)strcspn(line, "\n"), line, starved.status, starved.err);
            unsetenv("STARVE_AT");
            unsetenv("STARVE_STAYS");
        }
    }
}

static void in_traces(void **state)
{
    (void)state;
    static const char *const views[] = {"kernels",   "dispatches", "gpus",     "ranges",
                                        "operators", "steps",      "timeline", "gaps"};
    starve("analyze", write_file("paper.csv", PAPER_TRACE), "--kernel-regex", "gemm", "--gpu-id", "0-1", "-d", "1-",
           "--category", "gemm");
    starve("analyze", write_database("export.sqlite", EXPORT_WITH_A_RANGE), "--view", "ranges", "--output-format",
           "json");
    for (size_t i = 0; i < COUNT_OF(views); i++)
        starve("analyze", TRAINING, "--view", views[i], "--output-format", i % 2 ? "txt" : "csv");
    starve("analyze", "train.json", "train.json", "--per-step", "--range", "forward", "--output-format", "html");
    write_trace("overlaps.json",
                ANNOTATION("a", 0, 20) ANNOTATION("b", 5, 20) LAUNCH(1, 10, 1) KERNEL("k", 7, 20, 1, 1), "");
    starve("analyze", "overlaps.json", "--view", "ranges", "--range", "a", "--range-path", "b");
    write_training("ranks/rank0.json");
    write_training("ranks/rank1.json");
    starve("analyze", "ranks", "--view", "ranks");
    assert_int_equal(dishonest, 0);
}

static void in_counters(void **state)
{
    (void)state;
    starve("analyze", write_file("counters.csv", PAPER_COUNTERS), "--view", "metrics");
    starve("analyze", "counters.csv", "--view", "roofline", "--output-format", "html");
    starve("analyze", write_file("paper.csv", PAPER_TRACE), "--counters", "counters.csv", "--view", "counters");
    starve("analyze", write_paper_workload("workload"), "-b", "2", "--kernel-verbose", "2");
    write_file("panels/0200.yaml",
               "Panel Config:\n  id: 200\n  title: P\n  data source:\n  - metric_table:\n      id: 201\n      title: "
               "T\n      header: {metric: Metric, value: Avg}\n      metric:\n        M: {value: MEDIAN(A)}\n");
    starve("analyze", "workload", "--config-dir", "panels");
    assert_int_equal(dishonest, 0);
}

static void in_libraries_and_reports(void **state)
{
    (void)state;
    const char *const library = FIXTURES "/library-v1.db";
    starve("database", "--import", "-w", TRAINING, "--db", "new.db");
    write_trace("frames.json",
                EVENT("python_function", "f", 50, 1, 0, 9, "") CALL("cudaGetDevice", 1, 1, 1, 2) LAUNCH(1, 3, 1)
                    KERNEL("k", 7, 20, 1, 1),
                "");
    starve("database", "--import", "-w", "frames.json", "--db", "new.db");
    assert_int_equal(gpuscope("database", "--import", "-w", "frames.json", "--db", "whole.db").status, 0);
    starve("analyze", "whole.db", "--view", "ranges");
    starve("analyze", library, "--workload", "training", "--view", "ranges");
    starve("analyze", library, "--workload", "amd");
    starve("database", "--list", "--db", library);
    starve("report", "--in_file", formatted("%s,vllm,llama,1", write_file("paper.csv", PAPER_TRACE)));
    starve("rules", "default");
    assert_int_equal(dishonest, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOXED(in_traces), SANDBOXED(in_counters),
                                       SANDBOXED(in_libraries_and_reports)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    interner_free(&tried_stacks);
    return failures;
}
