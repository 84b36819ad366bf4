/* The source view: from a report's cubin to lines, their text, and the screen. */
#include <stdlib.h>
#include <sys/stat.h>

#include "base/list.h"
#include "base/random.h"
#include "os/paths.h"
#include "support/code_fixture.h"
#include "support/exploring.h"

static const struct written_instruction gemm[] = {
    {3, 0, 1, 0, 1, 10, 0}, {5, 99, 10, 0, 0, 10, 0}, {6, 0, 1, 4, 0, 10, 33}, {5, 0, 0, 0, 2, 10, 0}};

#define GEMM(...) ((struct written_code){gemm, COUNT_OF(gemm), __VA_ARGS__})
#define source_of(...) analyze_csv(__VA_ARGS__, "--view", "source")
#define MARKER "Its wavefronts are excessive."

static const char *write_code(const char *path, struct written_code code)
{
    struct text file = {0};
    put_code_report(&code, 2, &file);
    write_bytes(path, file.data, file.length);
    text_free(&file);
    return path;
}

static void inlined_code_counts_at_the_users_line(void **state)
{
    (void)state;
    const char *wanted =
        "file,line,function,samples,samples_pct,stall,executed,excess_shared,excess_global,text,stalls,markers,depth,"
        "offset,access,sass,cycles\n"
        "/work/gemm.cu,5,gemm(),12,60,wait,20,0,,    tile[i] = load(i);,wait 10,,,,,,384\n"
        "/work/gemm.cu,6,gemm(),5,25,barrier,10,32,,    out[i] = tile[i];,\"barrier 4, wait 1\"," MARKER ",,,,,160\n"
        "/work/gemm.cu,3,gemm(),2,10,wait,10,0,,    int i = 1;,wait 1,,,,,,64\n"
        ",,helper,1,5,wait,0,0,,,wait 1,,,,,,32\n";
    assert_string_equal(source_of(write_code("a.ncu-rep", GEMM(.has_text = true, .has_addends = true)), "-d", "0"),
                        wanted);
    assert_string_equal(source_of(write_code("a.ncu-rep", GEMM(.has_text = true)), "-d", "1"), wanted);
    assert_string_equal(column_of(source_of("a.ncu-rep"), "samples"), "24 10 4 2");

    const char *tree = source_of("a.ncu-rep", "-d", "0", "--tree");
    assert_contains(tree, "\n/work/gemm.cu,4,,,,,,,,,,,0,,,,\n");
    assert_contains(tree, "\n/cuda/load.h,99,load(int),10,50,wait,10,0,,,wait "
                          "10,,1,,,,320\n/cuda/load.h,99,gemm(),10,50,wait,10,0,,mov.u32 %r1;,wait 10,,2,16,,");
    assert_contains(tree, ",1,32,shared load 16-bit,");
    assert_contains(gpuscope("analyze", "a.ncu-rep", "--view", "source").out,
                    "out[i] = tile[i];\n    markers: " MARKER "\n");

    const char *samples = analyze_csv("a.ncu-rep", "--view", "samples", "-d", "0");
    assert_contains(samples, "\n/cuda/load.h:99,mov.u32 %r1;,16,10,50,0,10,wait 10,gemm(),gemm(),/cuda/load.h,99\n");
    assert_int_equal(count_lines(samples), 6);
    assert_contains(source_of(write_code("b.ncu-rep", GEMM(.lacks_module = true))), "\n,,[function at 0x7000],38,95,");
}

static void sums_equal_those_of_a_plain_loop(void **state)
{
    (void)state;
    enum { LINES = 300 };
    struct random random = {18};
    struct written_instruction list[500];
    uint64_t samples[LINES] = {0};
    uint64_t executed[LINES] = {0};
    for (struct written_instruction *at = list; at < list + COUNT_OF(list); at++) {
        uint64_t dice[5];
        for (size_t i = 0; i < COUNT_OF(dice); i++)
            dice[i] = (uint64_t)random_between(&random, 1, LINES - 1);
        *at =
            (struct written_instruction){dice[0], dice[1] % 3 * dice[1], dice[2], dice[3] % 2, dice[3] % 5, dice[4], 0};
        samples[at->line] += 2 * (at->waiting + at->barrier + at->issued);
        executed[at->line] += 2 * at->executed;
    }
    write_code("a.ncu-rep", (struct written_code){list, COUNT_OF(list), .has_text = false});
    const char *const forms[] = {source_of("a.ncu-rep", "--cols", "file", "line", "samples", "executed"),
                                 source_of("a.ncu-rep", "--cols", "file", "line", "samples", "executed", "--tree")};
    size_t count = 2;
    for (size_t line = 0; line < LINES; line++) {
        count += samples[line] > 0;
        for (size_t i = 0; samples[line] > 0 && i < COUNT_OF(forms); i++)
            assert_contains(forms[i], formatted("/work/gemm.cu,%zu,%llu,%llu", line, (unsigned long long)samples[line],
                                                (unsigned long long)executed[line]));
    }
    assert_int_equal(count_lines(forms[0]), count);
}

static void launches_count_by_their_interval(void **state)
{
    (void)state;
    write_code("a.ncu-rep", GEMM(.later_interval = 4 * (uint64_t)FIRST_INTERVAL));
    const struct result both = gpuscope("analyze", "a.ncu-rep", "--view", "source", "--output-format", "csv");
    assert_string_equal(column_of(both.out, "samples"), "60 25 10 5");
    assert_string_equal(column_of(both.out, "cycles"), "1920 800 320 160");
    assert_string_equal(column_of(both.out, "executed"), "40 20 20 0");
    assert_contains(both.err, "samples are scaled to one in 32 cycles");
    assert_contains(gpuscope("analyze", "a.ncu-rep", "--view", "samples", "--output-format", "csv").out,
                    "\n/cuda/load.h:99,,,50,50,0,50,wait 50,");
    assert_string_equal(column_of(source_of("a.ncu-rep", "-d", "1"), "samples"), "12 5 2 1");
}

static void long_ptx_is_cut_in_text_only(void **state)
{
    (void)state;
    write_code("a.ncu-rep", GEMM(.ptx_padding = 200));
    const char *text = gpuscope("analyze", "a.ncu-rep", "--view", "samples", "-d", "0").out;
    assert_contains(text, "000...");
    assert_contains(text, "barrier 80");
    for (struct list_item line = {.text = text}; list_next(&line, "\n");)
        assert_in_range(line.length, 1, 120);
    assert_contains(analyze_csv("a.ncu-rep", "--view", "samples", "-d", "0"), formatted("%%r1%0200d;", 0));
}

/* Instruction -1 is one that the profiler could not decode. */
static const char *write_amd_samples(const char *path, const char *instructions)
{
    struct text records = {0};
    for (const char *at = instructions; *at; at++)
        text_printf(&records,
                    "%s{\"inst_index\":%d,\"record\":{\"dispatch_id\":1,\"pc\":{\"code_object_id\":1,"
                    "\"code_object_offset\":%d}}}",
                    at == instructions ? "" : ",", *at - '1', 8 * (*at - '0'));
    return write_file(
        path, formatted("{\"rocprofiler-sdk-tool\":[{\"strings\":{"
                        "\"pc_sample_instructions\":[\"v_add\",\"s_waitcnt\",\"s_nop\",\"s_endpgm\"],"
                        "\"pc_sample_comments\":[\"/w/k.hip:3\",\"/r/hip.h:70 -> /r/load.h:9 -> /w/k.hip:4\","
                        "\"/r/hip.h:? -> /w/k.hip:4\",\"/w/k.hip:?\"]},"
                        "\"kernel_symbols\":[{\"kernel_id\":9,\"kernel_name\":\"k.kd\"}],"
                        "\"buffer_records\":{\"kernel_dispatch\":[{\"start_timestamp\":100,\"end_timestamp\":300,"
                        "\"dispatch_info\":{\"kernel_id\":9,\"dispatch_id\":1}}],\"pc_sample_host_trap\":[%s]}}]}",
                        kept(text_take(&records))));
}

static void amds_json_has_inlined_calls_and_is_compared_by_samples(void **state)
{
    (void)state;
    const char *tree = source_of(write_amd_samples("a_results.json", "1222340"), "--tree");
    assert_contains(tree, "\n/w/k.hip,4,k,4,");
    assert_string_equal(column_of(tree, "samples"), "1 1 4 3 3 3 1 2 1 1");
    assert_string_equal(column_of(tree, "depth"), "0 1 0 1 2 3 1 0 1 1");
    const char *samples = analyze_csv("a_results.json", "--view", "samples");
    assert_contains(samples, "\n/r/hip.h:70,,,3,");
    assert_contains(samples, "\n/w/k.hip:?,,,1,14.285714285714286,,,,k\n");

    write_amd_samples("b_results.json", "112340");
    assert_string_equal(column_of(source_of("a_results.json", "b_results.json"), "delta_2"), "-2 1 0");
    assert_contains(gpuscope("analyze", "a_results.json", "b_results.json", "--view", "source").out,
                    "Samples 2  Change%");
    assert_lacks(
        gpuscope("analyze", "a_results.json", write_code("a.ncu-rep", GEMM(.has_text = false)), "--view", "source").out,
        "Change");
}

/* A file's modules are fetched when they are needed, but those of a pipe must be kept. */
static void a_piped_report_has_its_lines(void **state)
{
    (void)state;
    write_code("a.ncu-rep", GEMM(.has_text = false));
    const char *script = "cat a.ncu-rep | \"$0\" analyze - --view source --output-format csv";
    assert_contains(run_words(WORDS("sh", "-c", script, GPUSCOPE_BINARY), NULL).out, "\n/work/gemm.cu,5,gemm(),24,");
}

static void local_text_is_checked_and_goes_nowhere_unasked(void **state)
{
    (void)state;
    write_code("a.ncu-rep", GEMM(.has_text = false));
    write_file("right/work/gemm.cu", KERNEL_SOURCE);
    write_file("edited/gemm.cu", "\n" KERNEL_SOURCE);
    assert_true(path_make_folders("odd") && mkfifo("odd/gemm.cu", 0600) == 0);
    assert_contains(source_of("a.ncu-rep", "--source-dir", "right"), ",    out[i] = tile[i];,");
    assert_contains(gpuscope("analyze", "a.ncu-rep", "--source-dir", "edited").out, "gemm.cu here has another size");
    assert_contains(gpuscope("analyze", "a.ncu-rep", "--source-dir", "odd").out, "name its folder with --source-dir");
    assert_refused(gpuscope("analyze", "a.ncu-rep", "--source-dir", "absent"), 2, "a folder");

    const char *samples =
        write_file("pc_sampling_host_trap.csv",
                   formatted("Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment,Correlation_Id\n"
                             "1,1,1,s_waitcnt,%s/right/work/gemm.cu:6,1\n2,1,1,s_nop,../right/work/"
                             "gemm.cu:5,1\n3,1,1,s_nop,secret:1,1\n",
                             getenv("HOME")));
    write_file("secret", "do-not-show");
    const char *shown = gpuscope("analyze", samples, "--view", "source").out;
    assert_contains(shown, "out[i] = tile[i];");
    assert_null(strstr(shown, "do-not-show"));
    assert_null(strstr(source_of(samples), "tile"));
    assert_null(strstr(source_of(samples, "--source-dir", "odd"), "tile"));
    assert_int_equal(
        gpuscope("analyze", samples, "--view", "source", "--output-format", "html", "--output-name", "page").status, 0);
    assert_null(strstr(read_whole_file("page.html"), "tile[i]"));
}

static void it_survives_the_library_a_merge_and_a_join(void **state)
{
    (void)state;
    write_code("a.ncu-rep", GEMM(.has_text = true));
    assert_int_equal(gpuscope("database", "--import", "-w", "a.ncu-rep", "--db", "library.db").status, 0);
    assert_string_equal(source_of("library.db", "--tree"), source_of("a.ncu-rep", "--tree"));
    assert_string_equal(column_of(source_of("a.ncu-rep", "--kernel-verbose", "1"), "samples"), "24 10 4 2");

    write_code("copy.ncu-rep", GEMM(.has_text = true));
    assert_string_equal(column_of(gpuscope("analyze", "--merge", "a.ncu-rep", "copy.ncu-rep", "--rank", "0", "--view",
                                           "source", "--output-format", "csv")
                                      .out,
                                  "samples"),
                        "24 10 4 2");
    write_code("b.ncu-rep", (struct written_code){gemm, 2, .has_text = true});
    const struct result merged =
        gpuscope("analyze", "--merge", "a.ncu-rep", "b.ncu-rep", "--view", "source", "--output-format", "csv");
    assert_string_equal(column_of(merged.out, "samples"), "44 10 8 4");
    assert_contains(source_of("a.ncu-rep", "b.ncu-rep"), "removed");
    assert_contains(column_of(source_of("a.ncu-rep", "b.ncu-rep"), "delta_2"), "-128");
    assert_contains(gpuscope("analyze", "a.ncu-rep", "--view", "source", "--max-stat-num", "1").out,
                    "tile[i] = load(i);");
    write_file("trace.csv", "Start (ns),Duration "
                            "(ns),GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Name\n1,5,8,1,1,128,1,1,gemm()\n9,5,8,1,1,128,1,1,gemm("
                            ")\n19,5,8,1,1,128,1,1,gemm()\n");
    assert_string_equal(column_of(source_of("trace.csv", "--counters", "a.ncu-rep"), "samples"), "24 10 4 2");
}

static void a_damaged_cubin_loses_only_its_lines(void **state)
{
    (void)state;
    struct stat status;
    assert_int_equal(stat(write_code("a.ncu-rep", GEMM(.has_text = true)), &status), 0);
    const char *bytes = read_whole_file("a.ncu-rep");
    char *folder = memmem(bytes, (size_t)status.st_size, "/work/bin", strlen("/work/bin"));
    assert_non_null(folder);
    folder[-20] = 5; /* the table's version */
    const struct result result = gpuscope("analyze", write_bytes("b.ncu-rep", bytes, (size_t)status.st_size), "--view",
                                          "source", "--output-format", "csv");
    assert_string_equal(column_of(result.out, "samples"), "38 2");
    assert_contains(result.err, "instructions may lack their lines");
}

static void sass_comes_from_ncu_while_the_report_is_unchanged(void **state)
{
    (void)state;
    const char *script = "PATH=$PWD/bin:$PATH \"$0\" analyze \"$1\" --view source --tree --output-format csv";
    write_code("a.ncu-rep", GEMM(.has_text = true));
    assert_int_equal(
        chmod(write_file("bin/ncu",
                         "#!/bin/sh\necho '\"Kernel Name\",\"_Z4gemmv\",'; echo Address,Source\n"
                         "for i in 0 1 2 3; do echo \"0x70${i}0,\\\"   LDS R$i,  [R9] 0x7030 0x7040\\\"\"; done\n"),
              0755),
        0);
    assert_int_equal(gpuscope("database", "--import", "-w", "a.ncu-rep", "--db", "library.db").status, 0);
    assert_contains(run_words(WORDS("sh", "-c", script, GPUSCOPE_BINARY, "library.db"), NULL).out,
                    ",32,shared load 16-bit,\"LDS R2, [R9] +0030 0x7040\",320\n");
    write_code("a.ncu-rep", GEMM(.has_text = false));
    assert_contains(run_words(WORDS("sh", "-c", script, GPUSCOPE_BINARY, "library.db"), NULL).out,
                    ",32,shared load 16-bit,,320\n");
}

static void the_cursor_goes_from_hot_line_to_hot_line(void **state)
{
    (void)state;
    explore(80, 24, write_code("a.ncu-rep", GEMM(.has_text = true)));
    press("2l");
    see("gemm.cu:5  40 instructions ran; 24 samples; stalled: wait 20");
    see(". next hot");
    press("\033OC");
    see("load.h:99  load");
    see("+0010  mov.u32 %r1;");
    press("..");
    see("64 wavefronts lost to bank conflicts. " MARKER);
    press("....");
    see("No further hot line");
    press(",");
    see("gemm.cu:5  20 instructions ran; 4 samples");
    assert_string_equal(export_as("lines.csv"), source_of("a.ncu-rep", "--tree", "--within", "0"));
    quit();
}

static void profile_collects_it_with_the_source(void **state)
{
    (void)state;
    assert_int_equal(chmod(write_file("bin/ncu", "#!/bin/sh\n"), 0755), 0);
    const struct result result = run_words(
        WORDS("sh", "-c", "PATH=$PWD/bin:$PATH \"$0\" profile -n run -b source --dry-run -- true", GPUSCOPE_BINARY),
        NULL);
    assert_contains(result.out, " --section SourceCounters --import-source=yes ");
}

static void lone_kernels_are_compared_whatever_their_names(void **state)
{
    (void)state;
    const char *head = "ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n";
    write_file("before.csv", formatted("%s0,naive,Duration,ns,90\n", head));
    write_file("after.csv", formatted("%s0,tiled,Duration,ns,30\n", head));
    assert_string_equal(column_of(analyze_csv("before.csv", "after.csv", "--view", "kernels"), "delta_ns_2"), "-60");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(inlined_code_counts_at_the_users_line),
        SANDBOXED(sums_equal_those_of_a_plain_loop),
        SANDBOXED(launches_count_by_their_interval),
        SANDBOXED(long_ptx_is_cut_in_text_only),
        SANDBOXED(amds_json_has_inlined_calls_and_is_compared_by_samples),
        SANDBOXED(a_piped_report_has_its_lines),
        SANDBOXED(local_text_is_checked_and_goes_nowhere_unasked),
        SANDBOXED(it_survives_the_library_a_merge_and_a_join),
        SANDBOXED(a_damaged_cubin_loses_only_its_lines),
        SANDBOXED(sass_comes_from_ncu_while_the_report_is_unchanged),
        EXPLORING(the_cursor_goes_from_hot_line_to_hot_line),
        SANDBOXED(lone_kernels_are_compared_whatever_their_names),
        SANDBOXED(profile_collects_it_with_the_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
