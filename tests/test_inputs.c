/* The ways in which a file arrives: compressed, through a pipe, or under an odd name. Each is tried on every format. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "support/amd_fixtures.h"
#include "support/fixtures.h"
#include "support/ncu_fixture.h"
#include "support/pty_session.h"
#include "support/stand_ins.h"
#include "support/torch_fixtures.h"

#define AS_CSV " --output-format csv"

/* With ranges, which are read from the file a second time. */
#define TIMES(start, end, id)                                                                                         \
    "\"start_timestamp\":" #start ",\"end_timestamp\":" #end ",\"thread_id\":1,\"correlation_id\":{\"internal\":" #id \
    "}"
#define WORK "\"kernel_dispatch\":[{" TIMES(100, 130, 8) ",\"dispatch_info\":{\"kernel_id\":1}}]"
#define HOST "\"hip_api\":[{" TIMES(10, 20, 8) "}],\"marker_api\":[{" TIMES(5, 25, 7) "}]"
#define ROCPROFV3_JSON                                                                                             \
    "{\"rocprofiler-sdk-tool\":[{\"kernel_symbols\":[{\"kernel_id\":1,\"kernel_name\":\"k\"}],\"buffer_records\":" \
    "{" WORK "," HOST "},\"strings\":{\"marker_api\":[{\"key\":7,\"value\":\"forward\"}]}}]}"

static const char *const formats[] = {"t.csv", "t.ncu-rep", "t.json", "t.sqlite", "t.nsys-rep", "amd.json", "lib.db"};
enum { WITHOUT_RANGES = 2 }; /* the first of them */

/* `g` is gpuscope, and its temporary files go to tmp/, where it must leave none. */
static struct result shell(const char *script)
{
    mkdir("tmp", 0700);
    const struct result result = run_words(
        WORDS("sh", "-c",
              formatted("g() { \"$0\" \"$@\"; }; export TMPDIR=\"$HOME/tmp\" PATH=\"$HOME/bin:$PATH\"; %s", script),
              GPUSCOPE_BINARY),
        NULL);
    assert_int_equal(count_entries("tmp"), 0);
    return result;
}

#define shell_output(...) quiet_output(__FILE__, __LINE__, shell(formatted(__VA_ARGS__)))

static void write_formats(void)
{
    write_file("t.csv", PAPER_TRACE);
    write_training("t.json");
    write_file("amd.json", ROCPROFV3_JSON);
    write_database("t.sqlite", EXPORT_WITH_A_RANGE);
    write_file("t.nsys-rep", "NVIDIA Tegra Profiler Report 2025@5@1@121\n");
    write_stand_in("bin/nsys", "case $6 in *.nsys-rep) ;; *) refuse suffix; esac\n"
                               "grep -q ^NVIDIA \"$6\" && cp \"$HOME/t.sqlite\" \"${5#--output=}\"\n");
    struct text file = {0};
    struct text result = {0};
    begin_report(&file);
    begin_result(&result, "sgemm", 4, 64);
    put_metric(&result, 0, 1500);
    put_block(&file, 1, WORDS("gpu__time_duration.sum"), &result);
    write_bytes("t.ncu-rep", file.data, file.length);
    text_free(&file);
    shell_output("g database --import -q -w t.sqlite --db lib.db");
}

/* Writes PATH.gz and PATH.zst. */
static void compress_file(const char *path)
{
    static char plain[1 << 18];
    static char packed[1 << 18];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    const size_t length = fread(plain, 1, sizeof plain, file);
    assert_true(feof(file));
    fclose(file);
    gzFile gzip = gzopen(formatted("%s.gz", path), "wb1");
    assert_true(gzip && gzwrite(gzip, plain, (unsigned)length) > 0 && gzclose(gzip) == Z_OK);
    write_bytes(formatted("%s.zst", path), packed, ZSTD_compress(packed, sizeof packed, plain, length, 1));
}

#define VIEW " --view ranges" AS_CSV

static void every_format_may_be_compressed_or_piped(void **state)
{
    (void)state;
    write_formats();
    assert_int_equal(mkfifo("fifo", 0600), 0);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        compress_file(formats[i]);
        const char *wanted = shell_output("g %s" VIEW, formats[i]);
        assert_contains(wanted, i < WITHOUT_RANGES ? "[unattributed]" : "forward");
        /* The last three take turns, since they differ only in how the file is opened. */
        const char *const ways[] = {"g $f.gz", "cat $f | g -", "g analyze -p - <$f.zst", "cat $f.gz | g /dev/stdin",
                                    "cat $f >fifo & g fifo"};
        for (const char *const *way = WORDS(ways[0], ways[1], ways[2 + i % 3]); *way; way++)
            expect(strcmp(shell_output("f=%s; %s" VIEW, formats[i], *way), wanted) == 0, "%s: %s", formats[i], *way);
    }
    compress_file("t.ncu-rep.zst");
    assert_string_equal(column_of(analyze_csv("t.ncu-rep.zst.gz"), "elapsed_ns"), "1500");
    assert_contains(shell_output("cat lib.db | g - --workload t.sqlite --view ranges" AS_CSV), "forward");
    assert_refused(shell("g lib.db.gz --workload b"), 1, "gpuscope: lib.db.gz: it has no");
}

/* A stream of unknown length declares its whole window, as `zstd --long=28` does on a pipe. */
static void a_long_zstd_window_is_no_damage(void **state)
{
    (void)state;
    char packed[4096];
    ZSTD_inBuffer plain = {PAPER_TRACE, strlen(PAPER_TRACE), 0};
    ZSTD_outBuffer out = {packed, sizeof packed, 0};
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_compressStream2(context, &out, &plain, ZSTD_e_flush);
    assert_int_equal(ZSTD_compressStream2(context, &out, &plain, ZSTD_e_end), 0);
    ZSTD_freeCCtx(context);
    enum { WINDOW_BYTE = 5, SMALLEST_WINDOW_LOG = 10 };
    packed[WINDOW_BYTE] = (char)((28 - SMALLEST_WINDOW_LOG) << 3);
    assert_string_equal(analyze_csv(write_bytes("t.csv.zst", packed, out.pos)),
                        analyze_csv(write_file("t.csv", PAPER_TRACE)));
}

static void no_export_replaces_a_profile_that_is_no_input(void **state)
{
    (void)state;
    write_formats();
    write_file("costs.csv", "NVTX Range,Avg (ns),Kernel Name\n#hlo_op=a#,12,k\n");
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        compress_file(formats[i]);
        for (const char *const *packing = WORDS("", ".gz", ".zst"); *packing; packing++) {
            const char *file = formatted("%s%s", formats[i], *packing);
            assert_refused(
                shell(formatted("cp %s copy; g pgle --profile_path costs.csv --pgle_output_path copy", file)), 1,
                string_starts_with(file, "lib") ? "that is a library" : "that is a profile");
            shell_output("cmp %s copy", file);
        }
    }
}

static void folders_may_hold_compressed_files(void **state)
{
    (void)state;
    mkdir("ranks", 0700);
    write_database("ranks/rank0.sqlite", EXPORT_WITH_A_RANGE);
    write_database("ranks/rank1.sqlite", EXPORT_WITH_A_RANGE);
    const char *wanted = analyze_csv("ranks", "--view", "ranges");
    compress_file("ranks/rank0.sqlite");
    compress_file("ranks/rank1.sqlite");
    assert_string_equal(shell_output("rm ranks/rank1.sqlite ranks/rank1.sqlite.zst; g ranks --view ranges" AS_CSV),
                        wanted);

    write_file("1_kernel_trace.csv", "Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n2,k,10,30\n");
    compress_file(write_file("1_agent_info.csv", "Node_Id,Agent_Type,Product_Name,,\n2.0,GPU,Paper,,\n"));
    assert_contains(shell_output("rm 1_agent_info.csv; g 1_kernel_trace.csv --view gpus" AS_CSV), "\n0,Paper,");
    compress_file(write_file("r.json", "{\"e\": {\"m\": {\"k\": \"mine\"}}}"));
    assert_string_equal(column_of(analyze_csv("1_kernel_trace.csv", "--rules", "r.json.gz:e/m"), "category"), "mine");
}

static void every_command_reads_standard_input(void **state)
{
    (void)state;
    write_file("t.csv", PAPER_TRACE);
    write_file("c.csv", PAPER_COUNTERS);
    write_file("-", "not this file");
    write_database("e.sqlite", EXPORT_WITH_A_RANGE "UPDATE NVTX_EVENTS SET text = '#hlo_op=dot#'");
    write_file("s.csv", "NVTX Range,Avg (ns),Kernel Name\n#hlo_op=dot#,100,k\n");
    for (const char *const *file = WORDS("e.sqlite", "s.csv"); *file; file++)
        assert_string_equal(shell_output("cat %s | g pgle --profile_path -", *file),
                            "costs { name: \"dot\" cost_us: 0.1 }\n");
    assert_contains(shell("cat c.csv | g t.csv --counters -").err, "standard input has counters for");
    assert_contains(shell_output("cat t.csv | g report -q --in_file -,vllm,llama,0 && cat result.csv"),
                    "llama_vllm_stdin_0,gemm,2,gemm_big,");
    assert_contains(
        shell_output("cat e.sqlite | g database --import -q -w - && g --workload stdin --view ranges" AS_CSV),
        "hlo_op=dot");
    assert_contains(shell_output("printf '[mine]\\nmatch=gemm' | g t.csv t.csv --rules /dev/stdin" AS_CSV), "\nmine,");

    for (const char *const *twice =
             WORDS("- -", "- --counters -", "t.csv t.csv --counters -", "report --in_file -,vllm,ds,0 -,vllm,ds,0");
         *twice; twice++)
        assert_refused(shell(formatted("g %s <t.csv", *twice)), 2, "can be read only once");
    assert_refused(shell("mkfifo fifo; g t.csv t.csv --counters fifo"), 2, "fifo is a pipe");
    assert_refused(shell("g - </dev/null"), 1, "standard input: the file is empty");
    assert_refused(shell("g - --output-name t.csv <t.csv"), 1, "that is an input");
    assert_string_equal(read_whole_file("t.csv"), PAPER_TRACE);
}

static void a_terminal_is_no_input(void **state)
{
    (void)state;
    const char *const *const commands[] = {WORDS(GPUSCOPE_BINARY, "-"),
                                           WORDS(GPUSCOPE_BINARY, "pgle", "--profile_path", "-"),
                                           WORDS(GPUSCOPE_BINARY, "database", "--import", "-w", "-")};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct pty_session session;
        pty_start(&session, 200, 10, commands[i]);
        assert_int_equal(pty_wait_for_exit(&session), 2);
        assert_contains(text_string(&session.received), "which is a terminal");
        pty_free(&session);
    }
}

/* While it waits for the rest of a pipe. */
static void stop_a_copy(int number)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(number, SIG_DFL);
        dup2(ends[0], STDIN_FILENO);
        close(ends[1]);
        setenv("TMPDIR", formatted("%s/tmp", getenv("HOME")), 1);
        process_exec(WORDS(GPUSCOPE_BINARY, "analyze", "-"));
    }
    close(ends[0]);
    static const char start[2 << 20] = "SQLite format 3"; /* more than the pipe and the reader's window hold */
    assert_int_equal(write(ends[1], start, sizeof start), sizeof start);
    assert_int_equal(count_entries("tmp"), 1);
    int status = 0;
    kill(child, number);
    close(ends[1]);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(process_status(status), 128 + number);
    assert_int_equal(count_entries("tmp"), 0);
}

static void a_copy_that_fails_leaves_nothing(void **state)
{
    (void)state;
    compress_file(write_database("t.sqlite", EXPORT_WITH_A_RANGE));
    assert_refused(shell("ulimit -f 4; g t.sqlite.gz"), 1, "File too large; set TMPDIR to a folder with room");
    assert_refused(shell("TMPDIR=/no/such; g t.sqlite.gz"), 1, "failed in /no/such: No such file");
    assert_refused(shell("head -c 400 t.sqlite.gz | g -"), 1, "cut short");

    stop_a_copy(SIGTERM);
    stop_a_copy(SIGQUIT); /* which ends it outright */
}

static void other_packings_say_what_to_run(void **state)
{
    (void)state;
    assert_refused(gpuscope(write_bytes("f", "\xfd\x37zXZ\0\0\4", 8)), 1, "`xz -dc FILE | gpuscope -`");
    assert_refused(gpuscope(write_file("f", "BZh91AY&SY")), 1, "`bzip2 -dc FILE | gpuscope -`");
    char archive[1024] = "w/pmc_perf.csv";
    snprintf(archive + 257, 8, "ustar");
    snprintf(archive + 512, 512, "Start (ns),Duration (ns),Name\n1,2,k\n");
    compress_file(write_bytes("f", archive, sizeof archive));
    assert_refused(gpuscope("f.gz"), 1, "`tar xf FILE`");
    assert_refused(gpuscope(write_bytes("f", "S\0t\0a\0r\0t\0", 10)), 1, "UTF-16 without a byte order mark");
}

static void any_name_will_do(void **state)
{
    (void)state;
    write_formats();
    write_paper_workload("w");
    mkdir("ranks", 0700);
    write_database("ranks/rank0.sqlite", EXPORT_WITH_A_RANGE);
    write_database("ranks/rank1.sqlite", EXPORT_WITH_A_RANGE);
    const char *const inputs[] = {"t.sqlite",  "lib.db",   "t.csv", "t.json", "t.nsys-rep",
                                  "t.ncu-rep", "amd.json", "w",     "ranks"};
    for (const char *const *start = WORDS("-a b?mode=ro%41#*'\"$(x)\u6838", "file:a?b%"); *start; start++) {
        const size_t count = **start == '-' ? COUNT_OF(inputs) : 2; /* only SQLite knows URIs */
        setenv("ODD", *start, 1);
        for (size_t i = 0; i < count; i++) {
            /* The second time, it comes from the cache. */
            const char *twice = shell_output(
                "export XDG_CACHE_HOME=\"$HOME/cache$ODD\" GPUSCOPE_CACHE_AFTER_MS=0; f=%s; cp -R $f \"./$ODD$f\"; "
                "g" VIEW " -- \"$ODD$f\" && g" VIEW " -- \"$ODD$f\"",
                inputs[i]);
            const char *wanted = shell_output("g %s" VIEW, inputs[i]);
            assert_string_equal(twice, formatted("%s%s", wanted, wanted));
        }
        assert_int_equal(
            strtoul(shell_output("ls -b \"cache$ODD/gpuscope/profiles\" | grep -c profile.index$"), NULL, 10), count);
        assert_contains(
            shell_output("g database --import -q -w \"${ODD}t.sqlite\" --db \"$ODD.db\" && g --view ranges" AS_CSV
                         " -- \"$ODD.db\""),
            "forward");
    }
    unsetenv("ODD");
}

static void a_workload_of_a_plain_file_is_not_ignored_silently(void **state)
{
    (void)state;
    write_formats();
    assert_contains(gpuscope("analyze", "t.sqlite", "--workload", "a").err, "t.sqlite: --workload is ignored");
    assert_contains(shell("g - --workload a <t.csv").err, "standard input: --workload is ignored");
    assert_string_equal(gpuscope("analyze", "lib.db", "t.csv", "--workload", "t.sqlite").err, "");
}

static void a_cut_rank_is_not_taken_for_an_idle_one(void **state)
{
    (void)state;
    write_file("ranks/rank0.csv", "Start (ns),Duration (ns),Name\n1,2,k\n");
    compress_file(write_file("idle.csv", "Start (ns),Duration (ns),Name\n"));
    const struct result whole = shell("cp idle.csv.gz ranks/rank1.csv.gz; g ranks");
    assert_int_equal(whole.status, 0);
    assert_contains(whole.err, "left out rank1.csv.gz, which has no GPU work");
    assert_refused(shell("head -c -8 idle.csv.gz >ranks/rank1.csv.gz; g ranks"), 1,
                   "rank1.csv.gz: its compressed data is cut short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(every_format_may_be_compressed_or_piped),
        SANDBOXED(a_long_zstd_window_is_no_damage),
        SANDBOXED(no_export_replaces_a_profile_that_is_no_input),
        SANDBOXED(folders_may_hold_compressed_files),
        SANDBOXED(every_command_reads_standard_input),
        SANDBOXED(a_terminal_is_no_input),
        SANDBOXED(a_copy_that_fails_leaves_nothing),
        SANDBOXED(other_packings_say_what_to_run),
        SANDBOXED(any_name_will_do),
        SANDBOXED(a_workload_of_a_plain_file_is_not_ignored_silently),
        SANDBOXED(a_cut_rank_is_not_taken_for_an_idle_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
