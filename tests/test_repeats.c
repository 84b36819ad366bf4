/* Steps that no range marks, and the verdicts on steps. Times are microseconds. */
#include <string.h>

#include "base/random.h"
#include "host/repeats.h"
#include "support/samples.h"
#include "support/trace_writer.h"

#define STEPS "--view", "steps", "-t", "us"

static struct repeats naive_repeats(const uint32_t *values, uint32_t count)
{
    struct repeats best = {0};
    for (uint32_t quarter = 1; quarter <= 3; quarter++) {
        const uint32_t anchor = count * quarter / 4;
        for (uint32_t period = 2; anchor + period <= count; period++) {
            uint32_t first = anchor;
            uint32_t end = anchor + period;
            while (first > 0 && values[first - 1] == values[first - 1 + period])
                first--;
            while (end < count && values[end] == values[end - period])
                end++;
            bool varies = false;
            for (uint32_t i = first; i < end; i++)
                varies |= values[i] != values[first];
            const uint32_t length = end - first;
            if (varies && length >= 3 * period && 2 * length >= count &&
                (length > best.length || (length == best.length && period < best.period)))
                best = (struct repeats){first, length, period};
        }
    }
    return best;
}

static void repeats_are_those_of_a_naive_search(void **state)
{
    (void)state;
    struct random random = {15};
    int found = 0;
    for (int round = 0; round < 20000; round++) {
        uint32_t values[64];
        const uint32_t count = (uint32_t)random_between(&random, 0, COUNT_OF(values));
        const uint32_t period = (uint32_t)random_between(&random, 1, 12);
        const int64_t highest = random_between(&random, 1, 3);
        for (uint32_t i = 0; i < count; i++)
            values[i] = i < period || random_between(&random, 0, 24) == 0
                            ? (uint32_t)random_between(&random, 0, highest)
                            : values[i - period];
        struct repeats ours;
        const struct repeats naive = naive_repeats(values, count);
        assert_true(repeats_find(values, count, &ours));
        expect(memcmp(&ours, &naive, sizeof ours) == 0, "round %d: period %u, not %u", round, ours.period,
               naive.period);
        found += ours.period > 0;
    }
    assert_in_range(found, 2000, 18000);
}

/* Each rank has a clock of its own. A second thread launches work for another stream, which runs a step late. */
static void ranks_and_streams_get_the_steps_that_were_planted(void **state)
{
    (void)state;
    enum { MOST_STEPS = 7 };
    struct random random = {7};
    for (int round = 0; round < 12; round++) {
        const int64_t count = random_between(&random, 3, MOST_STEPS);
        const int64_t period = random_between(&random, 2, 5);
        const int ranks = (int)random_between(&random, 1, 3);
        int64_t walls[MOST_STEPS] = {0};
        int64_t totals[MOST_STEPS] = {0};
        for (int rank = 0; rank < ranks; rank++) {
            struct tracing tracing = {.process = 50 + rank, .device = rank, .offset = rank * INT64_C(70000)};
            int64_t time = 1000;
            trace_launch(&tracing, "setup", 10, 20, 5);
            for (int64_t step = 0; step < count; step++) {
                const int64_t start = time;
                const int side =
                    trace_call(&tracing, 99, "cudaLaunchKernel", start - 5 + random_between(&random, 0, 1), 1);
                for (int64_t kernel = 0; kernel < period; kernel++) {
                    const int64_t duration = 10 * random_between(&random, 1, 3);
                    trace_launch(&tracing, formatted("k%d", (int)kernel), time - 5, time, duration);
                    time += duration;
                    totals[step] += duration;
                }
                time += step + 1 < count ? 100 * random_between(&random, 0, 2) : 0;
                trace_kernel(&tracing, side, 20, "side", time + 1, 3);
                totals[step] += 3;
                walls[step] = MAX(walls[step], time - start);
            }
            write_trace(formatted("run%d/rank%d.json", round, rank), trace_events(&tracing), as_rank(rank, ranks));
        }
        const struct sheet steps =
            sheet_parse(gpuscope("analyze", formatted("run%d", round), STEPS, "--output-format", "csv").out);
        assert_int_equal(steps.row_count, count + 1);
        for (size_t step = 0; step < (size_t)count; step++) {
            assert_int_equal(sheet_integer(steps, step, "wall_us"), walls[step]);
            assert_int_equal(sheet_integer(steps, step, "total_us"), totals[step]);
            assert_string_equal(sheet_text(steps, step, "note"), "inferred");
        }
    }
}

/* No launch calls. It starts within a step, and the pause is before "a". GPU 1 does not repeat. */
static const char *write_bare_trace(void)
{
    struct text csv = {0};
    text_add(&csv, "Start (us),Duration (us),Device,Strm,Name\n20,10,0,7,c\n");
    for (int start = 100; start <= 400; start += 100)
        text_printf(&csv, "%d,10,0,7,a\n%d,10,0,7,b\n%d,10,0,7,c\n%d,5,1,7,only%d\n", start, start + 10, start + 20,
                    start + 5, start);
    return write_file("bare.csv", kept(text_take(&csv)));
}

static void inferred_steps_serve_as_steps_and_say_so(void **state)
{
    (void)state;
    const char *path = write_bare_trace();
    const char *csv = analyze_csv(path, STEPS);
    assert_string_equal(column_of(csv, "calls"), "4 4 4 4 1");
    assert_string_equal(column_of(csv, "wall_us"), "100 100 100 30 ");
    assert_string_equal(column_of(csv, "mark"), "   open end ");
    const char *text = gpuscope("analyze", path, STEPS, "--ascii").out;
    assert_contains(text, "4 repeats are inferred, and may be layers");
    assert_contains(text, "median 100.000 us of 3");
    assert_contains(text, "By step: ###\n");
    assert_contains(gpuscope("analyze", path, "--view", "dispatches", "--include-cols", "step").err, "inferred");
    assert_contains(gpuscope("analyze", path, "--step", "1").err, "the steps are inferred");
    assert_contains(gpuscope("analyze", path, "--step", "0-2", "--per-step").out, "100.00 us per inferred step of 3");
    assert_int_equal(gpuscope("database", "--import", "-w", path, "--db", "library.db").status, 0);
    assert_string_equal(analyze_csv("library.db", STEPS), csv);
}

static const char *write_marked(const char *path, const char *const *labels, const int64_t *lengths, size_t count)
{
    struct tracing tracing = {.process = 50};
    int64_t time = 0;
    for (size_t step = 0; step < count; time += lengths[step++]) {
        trace_range(&tracing, 50, labels ? labels[step] : formatted("step %zu", step), time, lengths[step]);
        trace_launch(&tracing, "sgemm", time + 5, time + 10, 10);
    }
    return write_trace(path, trace_events(&tracing), "");
}

static void marks_name_unusual_steps_and_leave_the_pairing_alone(void **state)
{
    (void)state;
    write_marked("rough.json", NULL, (const int64_t[]){900, 300, 100, 101, 99, 200, 100, 100, 102}, 9);
    write_marked("even.json", NULL, (const int64_t[]){100, 100, 100, 100, 100, 100, 100, 100, 119}, 9);
    assert_string_equal(column_of(analyze_csv("rough.json", STEPS), "mark"), "warm-up warm-up    outlier   ");
    assert_string_equal(column_of(analyze_csv("rough.json", STEPS, "--step", "5"), "mark"), "outlier");
    write_marked("again.json", NULL, (const int64_t[]){500, 100, 100, 450, 100, 100, 480}, 7);
    assert_string_equal(column_of(analyze_csv("again.json", STEPS), "mark"), "outlier   outlier   outlier");
    assert_string_equal(column_of(analyze_csv("even.json", STEPS), "mark"), "        ");
    assert_string_equal(column_of(analyze_csv("rough.json", "even.json", STEPS), "step_2"), "0 1 2 3 4 5 6 7 8");
    const struct sheet mixed =
        sheet_parse(gpuscope("analyze", "even.json", write_bare_trace(), STEPS, "--output-format", "csv").out);
    assert_int_equal(sheet_integer(mixed, 1, "step_2"), 1);
    assert_string_equal(sheet_text(mixed, 1, "label_2"), "inferred");
}

static void a_prefill_is_no_outlier_among_decodes(void **state)
{
    (void)state;
    const char *decode = "step[DECODE bs=8]";
    write_marked("server.json", WORDS("step[EXTEND bs=1]", decode, decode, decode, decode),
                 (const int64_t[]){900, 100, 100, 100, 300}, 5);
    const char *csv = analyze_csv("server.json", STEPS);
    assert_string_equal(column_of(csv, "phase"), "prefill decode decode decode decode");
    assert_string_equal(column_of(csv, "mark"), "    outlier");
    assert_string_equal(sheet_text(sheet_parse(csv), 1, "label"), decode);
    assert_contains(gpuscope("analyze", "server.json", "--view", "steps").out, "in decode: median 100.00 us of 4");
}

static void real_runs_repeat(void **state)
{
    (void)state;
    static const struct {
        const char *file;
        size_t rows;
    } cases[] = {{"nsys/a100_train_nvtx_2024.6.sqlite", 4 + 1},
                 {"nsys/a100_cloverleaf_2024.5.sqlite", 5 + 1},
                 {"nsys/h100_2gpu_nccl_2026.2.sqlite", 16 + 1},
                 {"nsys/rtx4090_2gpu_llm.sqlite", 0},
                 {"torch/mi210-gpu-only.json.gz", 0}};
    if (!samples_are_there())
        skip();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *csv = gpuscope("analyze", sample(cases[i].file), STEPS, "--output-format", "csv").out;
        assert_int_equal(sheet_parse(csv).row_count, cases[i].rows);
        if (i == 0)
            assert_string_equal(column_of(csv, "calls"), "1832 1832 1832 1832 294");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeats_are_those_of_a_naive_search),
        SANDBOXED(ranks_and_streams_get_the_steps_that_were_planted),
        SANDBOXED(inferred_steps_serve_as_steps_and_say_so),
        SANDBOXED(marks_name_unusual_steps_and_leave_the_pairing_alone),
        SANDBOXED(a_prefill_is_no_outlier_among_decodes),
        SANDBOXED(real_runs_repeat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
