/* The command line, on a trace that can be checked on paper. These spellings are promises to scripts. */
#include <sys/stat.h>
#include <unistd.h>

#include "support/fixtures.h"
#include "support/testing.h"

#define RUN write_file("run.csv", PAPER_TRACE)

static void the_four_views(void **state)
{
    (void)state;
    assert_string_equal(analyze_csv(RUN, "--decimal", "1"),
                        "category,elapsed_ns,elapsed_pct,exposed_ns,total_ns,calls,kernels\n"
                        "gemm,5000,69.4,4000,5000,3,2\n"
                        "attention,1000,13.9,1000,1000,1,1\n"
                        "comm,1000,13.9,1000,2000,1,1\n"
                        "memory,200,2.8,200,200,1,1\n");
    assert_string_equal(
        analyze_csv(RUN, "--view", "kernels", "--within", "gemm", "--decimal", "1"),
        "id,kernel,category,elapsed_ns,elapsed_pct,total_ns,calls,mean_ns,min_ns,max_ns,median_ns,total_pct\n"
        "0,gemm_big,gemm,4000,55.6,4000,2,2000.0,2000,2000,2000,48.8\n"
        "2,gemm_small,gemm,1000,13.9,1000,1,1000.0,1000,1000,1000,12.2\n");
    assert_contains(analyze_csv(RUN, "--within", "1"), "id,kernel,category,gpu,stream,start_ns,duration_ns,elapsed_ns");
    assert_contains(analyze_csv(RUN, "--within", "1"), "\n2,ncclDevKernel_AllReduce,comm,0,20,2000,2000,1000");
    assert_string_equal(
        analyze_csv(RUN, "--view", "gpus", "--decimal", "0"),
        "gpu,name,rank,calls,span_ns,busy_ns,idle_ns,busy_pct,peak_allocated_bytes,peak_reserved_bytes\n"
        "0,NVIDIA L40S,,3,4000,4000,0,100,,\n"
        "1,NVIDIA L40S,,3,4700,3200,1500,68,,\n");
}

static void text_and_json(void **state)
{
    (void)state;
    assert_string_equal(
        gpuscope(RUN, "--view", "categories", "--category", "gemm", "comm", "-t", "us", "--decimal", "1").out,
        "run.csv: 2 x L40S, 4 of 6 dispatches\n"
        "busy 6.0 us of 7.0 us (85.7%), overlap: per GPU, filter: category gemm,comm\n"
        "\n"
        "Category  Elapsed (us)     %  Exposed (us)  Total (us)  Calls  Kernels\n"
        "gemm               5.0  83.3           4.0         5.0      3        2\n"
        "comm               1.0  16.7           1.0         2.0      1        1\n");
    assert_string_equal(
        gpuscope(RUN, "--output-format", "json", "--view", "gpus", "--gpu-id", "0", "-t", "ms").out,
        "[\n{\"gpu\": \"0\", \"name\": \"NVIDIA L40S\", \"rank\": null, \"calls\": 3, \"span_ms\": 0.004, "
        "\"busy_ms\": 0.004, \"idle_ms\": 0, \"busy_pct\": 100, \"peak_allocated_bytes\": null, "
        "\"peak_reserved_bytes\": null}\n]\n");
    assert_string_equal(gpuscope(RUN, "--output-format", "json", "--kernel-regex", "nothing").out, "[]\n");
    assert_contains(gpuscope(RUN, "--view", "kernels").out, " flash_fwd<128,f32>\n");
    assert_contains(gpuscope(RUN, "--view", "kernels", "--full-names").out,
                    "flash_fwd_kernel<Traits<128, float>>(Params)\n");
}

static void overlap_and_idle_time(void **state)
{
    (void)state;
    const char *merged = analyze_csv(RUN, "--overlap", "merged", "--idle");
    assert_string_equal(column_of(merged, "category"), "gemm attention CPU(non-GPU) comm memory");
    assert_string_equal(column_of(merged, "elapsed_ns"), "3000 1000 500 500 200");
    assert_string_equal(column_of(merged, "exposed_ns"), "1500 500  500 200");
    assert_contains(analyze_csv(RUN, "--idle", "--decimal", "2"), "CPU(non-GPU),1500,17.24,,,,\n");
    assert_contains(analyze_csv(RUN, "--wall", "1e-5", "--view", "kernels"),
                    "\n,CPU(non-GPU),CPU(non-GPU),12800,64,,,,,,,\n");
    assert_contains(analyze_csv(RUN, "--wall", "1e-5", "--overlap", "merged"), "CPU(non-GPU),5300,");
    assert_contains(analyze_csv(RUN, "--wall", "0"), "CPU(non-GPU),0,");
    /* What is filtered out hides nothing, while a drill-down changes no value. */
    assert_string_equal(column_of(analyze_csv(RUN, "--category", "comm"), "elapsed_ns"), "2000");
    assert_string_equal(column_of(analyze_csv(RUN, "--within", "comm"), "elapsed_ns"), "1000");
}

#define assert_selects(ids, ...) \
    assert_string_equal(column_of(analyze_csv("--view", "dispatches", __VA_ARGS__), "id"), ids)

static void filters(void **state)
{
    (void)state;
    assert_selects("0 1 2", "-k", "0", "1", RUN);
    assert_selects("0 1 2", "-p", RUN, "--kernel=0,1");
    assert_selects("2 5", "--category", "comm", "MEMORY", RUN);
    assert_selects("2", "--category", "comm", write_file("trace", PAPER_TRACE));
    assert_selects("1 4", RUN, "--gpu-id", "1", "--stream", "7");
    assert_selects("0 2 3 5", RUN, "-d", "0", "2-3,5-");
    assert_selects("4 5", RUN, "-d", "> 3");
    assert_selects("0 1 5", RUN, "-d", "<=1", "-d", ">=5");
    assert_selects("2", RUN, "--kernel-regex", "allreduce");
    assert_selects("", RUN, "--kernel-regex", "Allreduce");
    assert_selects("2", RUN, "--kernel-regex", "\\Sreduce");
    assert_selects("2 3", RUN, "--kernel-regex", "Params", "--kernel-regex", "allreduce");
    assert_selects("4", RUN, "--kernel-regex", "gemm", "--exclude", "big");
    assert_selects("0 1 2 3 4 5", RUN, "--sort", "duration_ms");
    assert_selects("5 3 4 0 1 2", RUN, "--sort", "duration", "--reverse");
    assert_selects("5 0 1 4 2 3", RUN, "--sort", "kernel");

    const struct result slip = gpuscope(RUN, "--gpu-id", "7", "--category", "gem", "--output-format", "csv");
    assert_int_equal(slip.status, 0);
    assert_int_equal(count_lines(slip.out), 1);
    assert_contains(slip.err, "--gpu-id: this run has no gpu 7");
    assert_contains(slip.err, "no category \"gem\"");
}

static void names_stay_text(void **state)
{
    (void)state;
    write_file("run.csv", "Start (ns),Duration (ns),Name\n1,4,=SUM(A1)\n10,3,red\033[31m\\\n20,2,\"-a,\"\"b\"\"\"\n");
    assert_string_equal(column_of(analyze_csv("run.csv", "--view", "kernels"), "kernel"),
                        "'=SUM(A1) red\033[31m\\ '-a,\"b\"");
    assert_contains(gpuscope("run.csv", "--view", "kernels").out, " red?[31m\\\n");
    assert_contains(gpuscope("run.csv", "--view", "kernels", "--output-format", "json").out, "\"red\\u001b[31m\\\\\"");
}

static void output_files(void **state)
{
    (void)state;
    const char *csv = analyze_csv(RUN);
    assert_string_equal(analyze_csv(RUN, "--output-name", "-"), csv);
    assert_string_equal(analyze_csv(RUN, "--output-name", "v1.2"), "");
    assert_string_equal(read_whole_file("v1.2.csv"), csv);
    assert_int_equal(symlink(write_file("old.json", "old"), "link.json"), 0);
    assert_int_equal(gpuscope(RUN, "--output-name", "link.json").status, 0);
    assert_contains(read_whole_file("old.json"), "[\n{\"category\"");

    assert_refused(gpuscope(RUN, "--output-format", "csv", "--output-name", "run"), 1, "that is an input");
    assert_string_equal(read_whole_file("run.csv"), PAPER_TRACE);
    assert_refused(gpuscope("absent", "--output-name", "v1.2.csv"), 1, "absent");
    assert_string_equal(read_whole_file("v1.2.csv"), csv);
    assert_refused(gpuscope(RUN, "--output-name", "nowhere/a.csv"), 1, "nowhere/a.csv: cannot write it");
    assert_refused(gpuscope(RUN, "--output-name", "/dev/full"), 1, "No space left");
    assert_int_equal(mkdir("folder.csv", 0700), 0);
    assert_refused(gpuscope(RUN, "--output-name", "folder.csv"), 1, "folder.csv: cannot write it");
    assert_int_equal(count_entries("."), 5);
}

static void wrong_usage(void **state)
{
    (void)state;
    const char *const cases[][3] = {
        {"--colour", NULL, "unknown option --colour"},
        {"--over", "gpu", "unknown option --over"},
        {"-Z", NULL, "unknown option -Z"},
        {"--view", NULL, "--view needs a value"},
        {"--view", "pie", "not \"pie\""},
        {"--overlap", "none", "gpu or merged"},
        {"-t", "min", "s, ms, us or ns"},
        {"--decimal", "-1", "0 to 18"},
        {"--wall", "long", "a number of seconds"},
        {"--sort", "size", "(category, elapsed,"},
        {"--output-format", "xls", "not \"xls\""},
        {"-d", "9-2", "ends before it starts"},
        {"-k", "first", "--kernel-regex takes names such as \"first\""},
        {"--kernel-regex", "a(", "--kernel-regex: missing closing parenthesis"},
        {"--within", "gem", "no category \"gem\""},
        {"--within", "5", "its ids end at 4"},
        {"--demo", NULL, "not both"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(gpuscope("analyze", RUN, cases[i][0], cases[i][1]), 2, cases[i][2]);
    assert_refused(gpuscope("analyze"), 2, "try --demo");
    assert_contains(gpuscope("--help").out, "--kernel-regex RE");
    assert_string_equal(gpuscope("--version").out, "gpuscope " GPUSCOPE_VERSION "\n");
}

static void the_demo_is_labelled_and_always_the_same(void **state)
{
    (void)state;
    assert_contains(gpuscope("--demo").out, "demo (synthetic): 4 x H100");
    const char *csv = analyze_csv("--demo");
    assert_string_equal(analyze_csv("--demo"), csv);
    assert_lacks(csv, "misc");
    const struct sheet sheet = sheet_parse(csv);
    const size_t comm = sheet_find(sheet, "category", "comm");
    assert_in_range(sheet_integer(sheet, comm, "exposed_ns"), 1, sheet_integer(sheet, comm, "total_ns") - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(the_four_views),        SANDBOXED(text_and_json),
        SANDBOXED(overlap_and_idle_time), SANDBOXED(filters),
        SANDBOXED(names_stay_text),       SANDBOXED(output_files),
        SANDBOXED(wrong_usage),           SANDBOXED(the_demo_is_labelled_and_always_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
