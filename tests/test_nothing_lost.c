/* Inputs stay as they are, outputs appear whole or not at all, and names from a file stay text. */
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/utf8.h"
#include "support/amd_fixtures.h"
#include "support/exploring.h"
#include "support/fixtures.h"
#include "support/torch_fixtures.h"
#include "views/views.h"

#define RUN write_file("run.csv", PAPER_TRACE)
#define COSTS write_file("costs.csv", "NVTX Range,Avg (ns),Kernel Name\n#hlo_op=a#,12,k\n")
#define shell(script) run_words(WORDS("sh", "-c", script, GPUSCOPE_BINARY), NULL)

static const char *const formats[] = {"txt", "csv", "json", "html", "db"};

static void assert_spared(const char *path, const char *arguments)
{
    const char *before = read_whole_file(path);
    assert_refused(shell(formatted("\"$0\" %s", arguments)), 1, "that is ");
    assert_string_equal(read_whole_file(path), before);
}

static void no_output_replaces_an_input(void **state)
{
    (void)state;
    assert_int_equal(symlink(RUN, "soft.csv"), 0);
    assert_int_equal(link("run.csv", "hard.csv"), 0);
    assert_spared("run.csv", "run.csv --output-name soft.csv");
    assert_spared("run.csv", "soft.csv --output-name ./hard.csv");
    assert_spared("run.csv", "run.csv >>run.csv");
    assert_spared("run.csv", "analyze /dev/stdin --output-name run.csv <run.csv");
    assert_spared("run.csv", "database --import -w run.csv --db soft.csv");
    assert_spared(write_file("n.csv", PAPER_COUNTERS), "run.csv --counters n.csv --output-name n.csv");
    assert_spared(write_file("t.txt", "base = dark\n"), "run.csv --theme t.txt --output-name t.txt");
    assert_spared(write_file("r.json", "{\"e\": {\"m\": {\"gemm\": \"mine\"}}}"),
                  "run.csv --rules r.json:e/m --output-name r.json");
    write_file("r.ini", "include = ./more.txt\n");
    assert_spared(write_file("more.txt", "[a]\nmatch = gemm\n"), "run.csv --rules r.ini --output-name more.txt");
    assert_spared(COSTS, "pgle --profile_path costs.csv --pgle_output_path ./costs.csv");

    assert_spared(write_file("out/result.html", PAPER_TRACE),
                  "report --in_file out/result.html,vllm,llama,0 --out_dir out");
    assert_int_equal(count_entries("out"), 1);
}

static void nor_a_file_that_is_read_with_one(void **state)
{
    (void)state;
    write_paper_workload("w");
    write_file("w/timestamps.csv", "Dispatch_ID,Start_Timestamp,End_Timestamp\n");
    write_file("w/perfmon/pmc_perf_0.txt", "pmc: A\n");
    for (const char *const *name = WORDS("pmc_perf.csv", "sysinfo.csv", "timestamps.csv", "perfmon/pmc_perf_0.txt");
         *name; name++)
        assert_spared(formatted("w/%s", *name), formatted("w --output-name w/%s", *name));
    assert_spared("w/sysinfo.csv", "w/pmc_perf.csv --output-name w/sysinfo.csv");
    assert_spared("w/pmc_perf.csv", "pgle --profile_path w --pgle_output_path w/pmc_perf.csv");
    assert_spared(write_file("ranks/result.csv", PAPER_TRACE), "report --in_file ranks,vllm,llama,0 --out_dir ranks");
    assert_int_equal(mkdir("links", 0700), 0);
    assert_int_equal(symlink("../run.csv", "links/rank0.csv"), 0);
    assert_spared(RUN, "links --output-name run.csv");
    /* An earlier export is no input. */
    for (int i = 0; i < 2; i++)
        assert_int_equal(gpuscope("w", "--view", "counters", "--output-name", "w/counters.csv").status, 0);
}

static void nor_a_profile_that_is_not_read(void **state)
{
    (void)state;
    RUN;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *path = write_training(formatted("other.%s", formats[i]));
        assert_spared(path, formatted("run.csv --output-name %s", path));
    }
    assert_int_equal(symlink("other.json", "link.json"), 0);
    assert_spared("other.json", "run.csv --output-name link.json");
    assert_spared("other.db", "database --import -w other.db --db other.db");
    assert_spared(write_file("out/result.csv", PAPER_COUNTERS), "report --in_file run.csv,vllm,llama,0 --out_dir out");

    assert_spared(write_file("list.json", "[\n{\"name\": \"k\", \"ph\": \"X\"},\n"), "run.csv --output-name list.json");
    assert_spared(write_file("lower.csv", "name,start_ns,duration_ns\nk,1,2\n"), "run.csv --output-name lower.csv");

    write_paper_workload("w");
    write_file("w/roofline.csv", "device,HBMBw\n0,1\n");
    write_file("w/7_marker_api_trace.csv", "Domain,Function,Start_Timestamp,End_Timestamp\n");
    for (const char *const *name = WORDS("pmc_perf", "sysinfo", "roofline", "7_marker_api_trace"); *name; name++)
        assert_spared(formatted("w/%s.csv", *name), formatted("run.csv --output-name w/%s.csv", *name));

    write_database("whole.db", NSYS_TABLES);
    write_bytes("foreign.json",
                "\xfd"
                "7zXZ\0\0",
                7);
    assert_refused(gpuscope("run.csv", "--output-name", "whole.db"), 1, "that is a profile");
    assert_refused(shell("head -c 200 whole.db >cut.db; \"$0\" run.csv --output-name cut.db"), 1, "a profile");
    assert_refused(gpuscope("run.csv", "--output-name", write_database("new.db", "CREATE TABLE ops (a)")), 1,
                   "may be a profile");
    assert_refused(gpuscope("run.csv", "--output-name", "foreign.json"), 1, "may be a profile");
    /* A job's log, in which a profiler's table came first. */
    assert_int_equal(shell("cp run.csv log; \"$0\" run.csv >>log").status, 0);
    assert_contains(read_whole_file("log"), "6 dispatches");
}

static void every_export_can_be_written_again(void **state)
{
    (void)state;
    write_paper_workload("w");
    write_trace("t.json",
                ANNOTATION("load, wait (ms), store", 0, 50) LAUNCH(1, 2, 1) KERNEL("k<A, B>(B), f", 7, 5, 9, 1), "");
    for (const char *const *run = WORDS("w", "t.json"); *run; run++) {
        for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++) {
            for (size_t i = 0; i < COUNT_OF(formats); i++) {
                const struct result result = gpuscope(*run, "--full-names", "--view", view_types[kind]->name,
                                                      "--output-name", formatted("again.%s", formats[i]));
                expect(!strstr(result.err, "overwritten"), "%s, before %s: %s", *run, view_types[kind]->name,
                       result.err);
            }
        }
        for (int i = 0; i < 2; i++)
            assert_int_equal(gpuscope("report", "--in_file", formatted("%s,vllm,llama,0", *run)).status, 0);
    }
    assert_int_equal(count_entries("."), 4 + COUNT_OF(formats));
}

static void assert_read_untouched(const char *folder, const char *calls)
{
    const char *listing = formatted("cd %s && cksum *", folder);
    const char *before = shell(listing).out;
    for (const mode_t *mode = (const mode_t[]){0700, 0500, 0}; *mode; mode++) {
        assert_int_equal(chmod(folder, *mode), 0);
        const struct result result =
            gpuscope(formatted("%s/e.sqlite", folder), "--view", "gpus", "--output-format", "csv");
        assert_int_equal(chmod(folder, 0700), 0);
        assert_string_equal(column_of(quiet_output(__FILE__, __LINE__, result), "calls"), calls);
        assert_string_equal(shell(listing).out, before);
    }
}

static void a_database_with_a_log_is_left_as_it_is(void **state)
{
    (void)state;
    assert_int_equal(shell("mkdir live copied crashed").status, 0);
    write_database("live/e.sqlite", "PRAGMA journal_mode = WAL;" NSYS_TABLES ADD_KERNELS "(1, 2, 0, 7, 1, 1)");
    assert_read_untouched("live", "1");

    sqlite3 *writer = NULL;
    assert_int_equal(sqlite3_open("live/e.sqlite", &writer), SQLITE_OK);
    assert_int_equal(sqlite3_exec(writer, ADD_KERNELS "(3, 4, 0, 7, 1, 1)", NULL, NULL, NULL), SQLITE_OK);
    assert_int_equal(shell("cp live/* crashed && cp live/e.sqlite live/*-wal copied").status, 0);
    for (const char *const *folder = WORDS("live", "copied", "crashed"); *folder; folder++)
        assert_read_untouched(*folder, "2");
    sqlite3_close(writer);
}

static void an_export_among_the_ranks_is_none_of_them(void **state)
{
    (void)state;
    write_file("ranks/rank0.csv", PAPER_TRACE);
    write_file("ranks/rank1.csv", PAPER_TRACE);
    const char *before = analyze_csv("ranks", "--view", "kernels");
    assert_int_equal(gpuscope("analyze", "ranks", "--view", "kernels", "--output-name", "ranks/kernels.csv").status, 0);
    const struct result again = gpuscope("analyze", "ranks", "--view", "kernels", "--output-name", "ranks/kernels.csv");
    assert_int_equal(again.status, 0);
    assert_contains(again.err, "left out 1 file of no known format: kernels.csv");
    assert_string_equal(read_whole_file("ranks/kernels.csv"), before);
}

static void a_full_disk_keeps_the_old_file(void **state)
{
    (void)state;
    struct text rows = {0};
    text_add(&rows, "NVTX Range,Avg (ns),Kernel Name\n");
    for (int i = 0; i < 200; i++)
        text_printf(&rows, "#hlo_op=op%d#,12,k\n", i);
    write_file("costs.csv", kept(text_take(&rows)));
    const char *commands[COUNT_OF(formats) + 2][2] = {
        {"out/result.csv",
         "report --in_file w,vllm,llama,1 w,vllm,llama,1 w,vllm,llama,1 w,vllm,llama,1 --out_dir out"},
        {"out/a.pbtxt", "pgle --profile_path costs.csv --pgle_output_path out/a.pbtxt"}};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        commands[i + 2][0] = formatted("out/a.%s", formats[i]);
        commands[i + 2][1] = formatted("analyze w --output-name out/a.%s", formats[i]);
    }
    write_paper_workload("w");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        write_file(commands[i][0], "old");
        assert_refused(shell(formatted("ulimit -f 1; \"$0\" %s -q", commands[i][1])), 1,
                       formatted("%s: cannot write it: File too large", commands[i][0]));
        assert_string_equal(read_whole_file(commands[i][0]), "old");
        assert_int_equal(count_entries("out"), i + 1);
    }
}

/* With its standard output on a pipe that nobody reads. */
static struct result run_unread(const char *prelude, const char *command)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    assert_int_equal(dup2(ends[1], 9), 9);
    signal(SIGPIPE, SIG_DFL);
    const struct result result = shell(formatted("%s %s >&9", prelude, command));
    close(9);
    close(ends[1]);
    return result;
}

static void standard_output_that_is_full_or_closed(void **state)
{
    (void)state;
    RUN;
    COSTS;
    assert_int_equal(gpuscope("database", "--import", "-w", "run.csv").status, 0);
    const char *commands[] = {"--help",
                              "--version",
                              "report --help",
                              "analyze --list-metrics",
                              "rules",
                              "rules default",
                              "rules --classify <run.csv",
                              "database --list",
                              "pgle --profile_path costs.csv",
                              "report --in_file run.csv,vllm,llama,0",
                              "run.csv",
                              "run.csv --output-format csv",
                              "run.csv --output-format json",
                              "run.csv --output-format html --output-name -",
                              "run.csv --output-format db --output-name -"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *command = formatted("\"$0\" %s", commands[i]);
        assert_refused(shell(formatted("%s >/dev/full", command)), 1,
                       "standard output: cannot write it: No space left");
        assert_refused(run_unread("trap '' PIPE;", command), 1, "standard output: cannot write it: Broken pipe");
        const struct result result = run_unread("exec", command);
        expect(result.status == 128 + SIGPIPE && !*result.err, "%s: %d %s", command, result.status, result.err);
    }
    assert_string_equal(shell("yes gemm | \"$0\" rules --classify | head -n 1").out, "gemm\n");
}

static bool has_temporary_file(off_t least_size)
{
    glob_t found;
    struct stat status;
    const bool is_there = glob(".gpuscope-*", 0, NULL, &found) == 0 && stat(found.gl_pathv[0], &status) == 0 &&
                          status.st_size >= least_size;
    globfree(&found);
    return is_there;
}

/* Starts an export, and leaves it stopped with its file half written. */
static pid_t catch_exporting(off_t least_size)
{
    for (int attempt = 0; attempt < 20; attempt++) {
        write_file("all.json", "old");
        const pid_t child = fork();
        if (child == 0) {
            process_reset_signals();
            process_exec(WORDS("sh", "-c",
                               "ulimit -c 0; exec \"$0\" --demo --view dispatches --output-name all.json 2>&-",
                               GPUSCOPE_BINARY));
        }
        assert_true(child > 0);
        int status = 0;
        pid_t ended = 0;
        while (!has_temporary_file(least_size) && (ended = waitpid(child, &status, WNOHANG)) == 0)
            usleep(200);
        if (ended)
            continue;
        kill(child, SIGSTOP);
        waitpid(child, &status, WUNTRACED);
        if (has_temporary_file(least_size))
            return child;
        if (WIFSTOPPED(status) && kill(child, SIGKILL) == 0)
            waitpid(child, NULL, 0);
    }
    test_fail(__FILE__, __LINE__, "no export was caught in the act");
}

static void a_signal_leaves_no_temporary_file(void **state)
{
    (void)state;
    const int signals[][2] = {{SIGINT, 0}, {SIGTERM, 0}, {SIGHUP, 0}, {SIGQUIT, 0}, {SIGHUP, SIGINT}};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        const pid_t child = catch_exporting(0);
        kill(child, signals[i][0]);
        kill(child, signals[i][1]);
        kill(child, SIGCONT);
        int status = 0;
        waitpid(child, &status, 0);
        assert_true(process_status(status) == 128 + signals[i][0] || process_status(status) == 128 + signals[i][1]);
        assert_string_equal(read_whole_file("all.json"), "old");
        assert_int_equal(count_entries("."), 1);
    }
}

static void the_next_export_clears_what_a_killed_one_left(void **state)
{
    (void)state;
    RUN;
    const pid_t child = catch_exporting(1);
    const int beside_a_running_one = gpuscope("run.csv", "--output-name", "next.csv").status;
    const bool was_spared = has_temporary_file(0);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_int_equal(beside_a_running_one, 0);
    assert_true(was_spared && has_temporary_file(0));
    assert_int_equal(gpuscope("run.csv", "--output-name", "next.csv").status, 0);
    assert_false(has_temporary_file(0));
    assert_string_equal(read_whole_file("all.json"), "old");

    /* Another host's lock may not show here. */
    write_file(".gpuscope-00000000-1-2.tmp", "");
    write_file(".gpuscope-notes.tmp", "");
    assert_int_equal(gpuscope("run.csv", "--output-name", "next.csv").status, 0);
    assert_int_equal(count_entries("."), 5);
    assert_int_equal(shell("touch -d '2 days ago' .gpuscope-*; \"$0\" run.csv --output-name next.csv").status, 0);
    assert_string_equal(shell("echo .gpuscope-*").out, ".gpuscope-notes.tmp\n");
}

/* The stand-in for nsys makes an export beside the running one, and then kills its own gpuscope. */
static void the_same_goes_for_temporary_folders(void **state)
{
    (void)state;
    RUN;
    write_file("r.nsys-rep", "NVIDIA Tegra Profiler Report 2025@5@1@121\n");
    write_file("tmp/gpuscope-master/mine", "");
    write_file("nsys", "#!/bin/sh\necho part >\"${5#--output=}\"\nsh next; kill -KILL $PPID\n");
    write_file("next", "'" GPUSCOPE_BINARY "' run.csv --output-format db --output-name - >/dev/null\n");
    assert_int_equal(chmod("nsys", 0700), 0);
    assert_int_equal(shell("TMPDIR=$HOME/tmp exec \"$0\" r.nsys-rep --no-cache --nsys_cmd ./nsys").status,
                     128 + SIGKILL);
    assert_string_equal(shell("cat tmp/.gpuscope-*/*").out, "part\n");
    assert_int_equal(shell("TMPDIR=$HOME/tmp sh next").status, 0);
    assert_string_equal(shell("ls -A tmp").out, "gpuscope-master\n");
}

#define LIBRARY ".local/share/gpuscope/library.db"
#define MODES(paths) shell(formatted("stat -c %%a %s | xargs", paths)).out

static void the_default_library_and_the_cache_are_private(void **state)
{
    (void)state;
    RUN;
    assert_string_equal(shell("umask 0; \"$0\" database --import -w run.csv").err, "");
    assert_string_equal(MODES(".local .local/share .local/share/gpuscope " LIBRARY), "700 700 700 600\n");
    const struct result again = shell("chmod -R go+rX .local; \"$0\" database --import -w run.csv --name b");
    assert_int_equal(again.status, 0);
    assert_contains(again.err, "share/gpuscope was open to others (0755), and is now private (0700)");
    assert_contains(again.err, "library.db was open to others (0644), and is now private (0600)");
    assert_string_equal(MODES(".local .local/share .local/share/gpuscope " LIBRARY), "755 755 700 600\n");

    assert_int_equal(shell("umask 0; GPUSCOPE_CACHE_AFTER_MS=0 \"$0\" run.csv").status, 0);
    assert_string_equal(MODES(".cache/gpuscope .cache/gpuscope/profiles .cache/gpuscope/profiles/*"),
                        "700 700 600 600 600 600 600\n");
}

static void a_named_library_follows_the_umask(void **state)
{
    (void)state;
    RUN;
    assert_string_equal(shell("umask 002; \"$0\" database --import -w run.csv --db team/l.db").err, "");
    assert_string_equal(MODES("team team/l.db"), "775 664\n");
    for (const char *const *db = WORDS("team/l.db", "own.db"); *db; db++)
        assert_string_equal(
            shell(formatted("umask 077; \"$0\" database --import -w run.csv --name b --db %s", *db)).err, "");
    assert_string_equal(MODES("team/l.db own.db"), "664 600\n");
}

/* A formula, markup, an escape code in seven and in eight bits, a change of direction, and a byte of Latin-1. */
#define NASTY "=<b>\033[7m\xc2\x9b\xe2\x80\xae\xe2\x80\xac\xe9'&"
#define NASTY_JSON "=<b>\\u001b[7m\\u009b\\u202e\xe9'&"

static void assert_inert(const char *text, const char *format)
{
    const bool is_csv = strcmp(format, "csv") == 0;
    for (const char *at = text; *at;) {
        const char *start = at;
        const uint32_t code = utf8_next(&at);
        expect(code != UTF8_REPLACEMENT || at - start == 3, "%s is not UTF-8: %.40s", format, start);
        expect(is_csv || code == '\n' || !utf8_is_control(code), "%s has a control code: %.40s", format, start);
    }
    const struct sheet sheet = is_csv ? sheet_parse(text) : (struct sheet){0};
    for (size_t i = 0; i < (sheet.row_count + 1) * sheet.column_count; i++)
        assert_int_not_equal(sheet.cells[i][0], '=');
    if (strcmp(format, "html") == 0)
        assert_lacks(text, "<b>");
}

static const char *write_nasty_trace(void)
{
    return write_trace(NASTY ".json",
                       ANNOTATION(NASTY_JSON, 0, 50) OPERATOR(NASTY_JSON, 1, 1, 9, "[[\"" NASTY_JSON "\"]]")
                           LAUNCH(1, 2, 1) KERNEL(NASTY_JSON, 7, 5, 9, 1) KERNEL("nccl" NASTY_JSON, 7, 90, 9, 2),
                       ",\"deviceProperties\":[{\"id\":0,\"name\":\"" NASTY_JSON "\"}]");
}

static void names_stay_text_in_every_view_and_format(void **state)
{
    (void)state;
    write_file("r.ini", "[=<b>\033\xc2\x9b\xe9]\nmatch = ^=\n");
    write_file("w/sysinfo.csv", "workload_name,hostname,gpu_model,gpu_arch\n" NASTY "," NASTY "," NASTY ",gfx942\n");
    write_file("w/pmc_perf.csv",
               "Dispatch_ID,Kernel_Name,SQ_WAVES," NASTY ",Start_Timestamp,End_Timestamp\n0," NASTY ",1,2,1,9\n");
    write_file("n.csv", "ID,Kernel Name,Section Name,Metric Name,Metric Unit,Metric Value\n"
                        "0," NASTY ",s,a__" NASTY "," NASTY ",1\n0," NASTY ",s,gpu__time_duration.sum,ns,1\n");
    const char *trace = write_nasty_trace();
    const char *const cases[][2] = {
        {trace, "categories"}, {trace, "kernels"}, {trace, "dispatches"}, {trace, "gpus"}, {trace, "ranges"},
        {trace, "operators"},  {trace, "gaps"},    {"w", "counters"},     {"w", "system"}, {"n.csv", "counters"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (const char *const *format = formats; strcmp(*format, "db") != 0; format++) {
            const struct result result = gpuscope(cases[i][0], "-V", "--rules", "r.ini", "--full-names", "--view",
                                                  cases[i][1], "--output-format", *format, "--output-name", "-");
            expect(result.status == 0, "%s: %s", cases[i][1], result.err);
            expect(strcasestr(result.out, "<b>") || strstr(result.out, "&lt;b&gt;"), "no name in:\n%s", result.out);
            assert_inert(result.out, *format);
            assert_inert(result.err, "txt");
        }
    }
    assert_int_equal(gpuscope("report", "--in_file", formatted("%s,vllm,llama,0", trace)).status, 0);
    assert_inert(read_whole_file("result.csv"), "csv");
    assert_inert(read_whole_file("result.html"), "html");
    assert_inert(gpuscope(NASTY).err, "txt");
    assert_int_equal(gpuscope("database", "--import", "-w", trace, "--name", "a").status, 0);
    assert_inert(gpuscope("database", "--list").out, "txt");
}

static void nothing_steers_the_terminal(void **state)
{
    (void)state;
    write_file("r.ini", "["
                        "=<b>\033c]\nmatch = ^=\n");
    const char *trace = write_nasty_trace();
    const char *const *const commands[] = {
        WORDS(GPUSCOPE_BINARY, trace, "--view", "kernels", "--output-format", "csv"),
        WORDS(GPUSCOPE_BINARY, "rules", "r.ini"),
        WORDS("sh", "-c", "echo = | \"$0\" rules --classify r.ini", GPUSCOPE_BINARY),
        WORDS(GPUSCOPE_BINARY, "report", "--in_file", formatted("%s,vllm,llama,0", trace), "--out_dir", NASTY),
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        setenv("TERM", "dumb", 1); /* so no progress bar */
        pty_start(&session, 200, 24, commands[i]);
        assert_int_equal(pty_wait_for_exit(&session), 0);
        see("=<b>?");
        assert_lacks(text_string(&session.received), "\033");
        assert_lacks(text_string(&session.received), "\xc2\x9b");
        pty_free(&session);
    }
    pty_start(&session, 200, 24, WORDS(GPUSCOPE_BINARY, trace, "--output-format", "db", "--output-name", "-"));
    assert_int_equal(pty_wait_for_exit(&session), 1);
    see("a database is not for a terminal");
}

static void printed_commands_can_be_pasted(void **state)
{
    (void)state;
    for (const char *const *word = WORDS(NASTY, "a\nb\n", "it's", "\\\t1", "?", "\u6838 e\u0301", "$(a)`b`!", "");
         *word; word++) {
        struct text script = {0};
        text_add(&script, "printf %s ");
        text_add_shell_word(&script, *word);
        assert_inert(text_string(&script), "txt");
        assert_lacks(text_string(&script), "\n");
        assert_string_equal(run_words(WORDS("bash", "-c", kept(text_take(&script))), NULL).out, *word);
    }
    write_file("-a\nb.csv", PAPER_TRACE);
    explore(200, 24, "--exclude=-x", "--", "-a\nb.csv");
    press("y");
    const char *arguments = "analyze ./$'-a\\012b.csv' --exclude=-x";
    see(arguments);
    press("e");
    see("Export to: a_b-categories.csv");
    assert_contains(run_words(WORDS("bash", "-c", formatted("\"$0\" %s", arguments), GPUSCOPE_BINARY), NULL).out,
                    "6 dispatches");

    assert_contains(gpuscope("database", "--import", "-w", RUN, "--db=rules", "--name=-n").out,
                    "gpuscope ./rules --workload=-n\n");
    assert_contains(gpuscope("./rules", "--workload=-n").out, "6 dispatches");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(no_output_replaces_an_input),
        SANDBOXED(nor_a_file_that_is_read_with_one),
        SANDBOXED(nor_a_profile_that_is_not_read),
        SANDBOXED(every_export_can_be_written_again),
        SANDBOXED(a_database_with_a_log_is_left_as_it_is),
        SANDBOXED(an_export_among_the_ranks_is_none_of_them),
        SANDBOXED(a_full_disk_keeps_the_old_file),
        SANDBOXED(standard_output_that_is_full_or_closed),
        SANDBOXED(a_signal_leaves_no_temporary_file),
        SANDBOXED(the_next_export_clears_what_a_killed_one_left),
        SANDBOXED(the_same_goes_for_temporary_folders),
        SANDBOXED(the_default_library_and_the_cache_are_private),
        SANDBOXED(a_named_library_follows_the_umask),
        SANDBOXED(names_stay_text_in_every_view_and_format),
        EXPLORING(nothing_steers_the_terminal),
        EXPLORING(printed_commands_can_be_pasted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
