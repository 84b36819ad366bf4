/* `gpuscope database`, and opening what it stores. */
#include "base/random.h"
#include "format/packing.h"
#include "store/workloads.h"
#include "support/amd_fixtures.h"
#include "support/exploring.h"
#include "support/fixtures.h"
#include "support/same_views.h"
#include "support/torch_fixtures.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define DB "--db", "lib.db"
#define import(...) quiet_output(__FILE__, __LINE__, gpuscope("database", "--import", "-w", __VA_ARGS__))
#define list(...) quiet_output(__FILE__, __LINE__, gpuscope("database", "--list", __VA_ARGS__))
#define SUMMARY                                                 \
    "Time (%),Total Time (ns),Instances,Avg (ns),Min (ns),Max " \
    "(ns),Name\n75,300,3,100,50,150,gemm\n25,100,1,100,100,100,softmax\n"

static void any_values_come_back_from_packing(void **state)
{
    (void)state;
    enum { MOST = 2500, STRIDE = 12 };
    static uint8_t items[MOST * STRIDE];
    static uint8_t copies[MOST * STRIDE];
    static uint8_t bytes[MOST * 9];
    for (uint64_t seed = 1; seed <= 300; seed++) {
        struct random random = {seed};
        const size_t size = (size_t[]){1, 4, 8}[seed % 3];
        const size_t count = (size_t)random_between(&random, 0, MOST);
        const int dropped_bits = (int)random_between(&random, 0, 64);
        uint64_t value = random_next(&random);
        memset(items, 0, sizeof items);
        memset(copies, 0, sizeof copies);
        for (size_t i = 0; i < count; i++) {
            value = (seed % 2 ? value : (uint64_t)INT64_MAX - 3) +
                    (dropped_bits == 64 ? 0 : random_next(&random) >> dropped_bits);
            memcpy(items + i * STRIDE, &value, size);
        }
        const size_t length = pack((struct strided){items, count, STRIDE, size}, bytes);
        const struct strided into = {copies, count, STRIDE, size};
        assert_true(length <= packed_bound(count));
        assert_true(unpack(bytes, length, into));
        assert_memory_equal(items, copies, sizeof items);
        assert_false(unpack(bytes, length + 1, into));
        assert_false(length > 0 && unpack(bytes, length - 1, into));
    }
}

static void every_kind_of_run_is_stored_whole(void **state)
{
    (void)state;
    write_training("ranks/rank0.json");
    write_training("ranks/rank3.json");
    const char *const runs[] = {write_file("trace.csv", PAPER_TRACE),
                                write_file("counters.csv", PAPER_COUNTERS),
                                write_file("summary.csv", SUMMARY),
                                TRAINING,
                                write_database("e.sqlite", EXPORT_WITH_A_RANGE),
                                write_paper_workload("amd"),
                                "ranks"};
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        import(runs[i], DB);
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        assert_same_views(WORDS(runs[i]), WORDS("lib.db", "--workload", runs[i]));
    remove("e.sqlite");
    assert_contains(analyze_csv("lib.db", "--workload", "e.sqlite", "--view", "ranges"), "forward,");

    import("train.json", "--counters", "counters.csv", "--db", "joined.db", "-q");
    assert_same_views(WORDS("train.json", "--counters", "counters.csv"), WORDS("joined.db"));
}

static void workloads_have_names_and_teams(void **state)
{
    (void)state;
    write_file("a.csv", PAPER_TRACE);
    assert_contains(gpuscope("database", "--list").err, "holds no workloads");
    assert_contains(import("a.csv", "-t", "red", "--name", "my run"),
                    "imported 6 dispatches; to open them: gpuscope --workload 'red/my run'");
    import(TRAINING, "-t", "blue", "--name", "my run");
    import("a.csv");
    assert_int_equal(access(".local/share/gpuscope/library.db", R_OK), 0);
    assert_contains(list("-q"), "\nred/my run       6    8.20 us  2 x L40S");
    assert_int_equal(count_lines(list("-t", "blue")), 2);
    assert_string_equal(analyze_csv("--workload", "red/my run"), analyze_csv("a.csv"));
    assert_string_equal(column_of(analyze_csv("--workload", "a.csv", "--workload", "blue/my run"), "category"),
                        column_of(analyze_csv("a.csv", "train.json"), "category"));
    assert_refused(gpuscope("analyze", "--workload", "my run"), 1,
                   "2 workloads of that name; name one with --workload: blue/my run, red/my run");
    assert_refused(gpuscope("analyze", "--workload", "b"), 1, "no workload \"b\", only a.csv, blue/my run, red/my run");
    assert_refused(gpuscope("database", "-i", "-w", "train.json", "--name", "a.csv"), 1,
                   "already has a workload \"a.csv\"");
    assert_refused(gpuscope("database", "--remove", "-w", "my run"), 1, "2 workloads of that name");
    assert_string_equal(gpuscope("database", "--remove", "-w", "my run", "-t", "red").out, "removed red/my run\n");
    assert_string_equal(analyze_csv("--workload", "my run"), analyze_csv("train.json"));
}

static void slips_are_explained_and_change_nothing(void **state)
{
    (void)state;
    write_file("a.csv", PAPER_TRACE);
    for (const char *const *flag = WORDS("-H", "-P", "-u", "-p", "--host"); *flag; flag++)
        assert_refused(gpuscope("database", "--import", "-w", "a.csv", *flag, "x"), 2,
                       "a SQLite file, which --db FILE names");
    assert_refused(gpuscope("database"), 2, "one of --import, --list and --remove");
    assert_refused(gpuscope("database", "--import"), 2, "name the workload with -w");
    assert_refused(gpuscope("database", "--import", "-w", "gone", DB), 1, "gone: ");
    assert_refused(gpuscope("database", "--remove", "-w", "a", DB), 1, "lib.db: cannot open it");
    assert_int_not_equal(access("lib.db", F_OK), 0);
    assert_refused(gpuscope("database", "--import", "-w", "a.csv", "--db", "a.csv"), 1, "not a database of gpuscope's");
    assert_string_equal(read_whole_file("a.csv"), PAPER_TRACE);
    assert_refused(
        gpuscope("database", "--import", "-w", "a.csv", "--db", write_database("e.sqlite", EXPORT_WITH_A_RANGE)), 1,
        "not a database of gpuscope's");
    import("a.csv", DB);
    assert_refused(gpuscope("analyze", "a.csv", "--output-format", "db", "--output-name", "lib"), 1,
                   "will not be overwritten");
    assert_refused(gpuscope("analyze", "lib.db", "--specs-correction", "num_xcd:4"), 1,
                   "cannot change a stored workload");
    write_database("lib.db", "PRAGMA user_version = 2");
    assert_refused(gpuscope("analyze", "lib.db"), 1, "lib.db: it has format version 2, and gpuscope");
    assert_refused(gpuscope("database", "--import", "-w", "a.csv", "--name", "b", DB), 1, "format version 2");
}

static void damage_is_found(void **state)
{
    (void)state;
    static const char *const injuries[] = {
        "UPDATE chunks SET data = zeroblob(length(data)) WHERE name = 'dispatches.duration'",
        "DELETE FROM chunks WHERE name = 'groups.gpu'",
        "UPDATE chunks SET column_rows = 4000000000 WHERE name = 'dispatches.start'",
        "UPDATE chunks SET (data, crc32) = (SELECT data, crc32 FROM chunks WHERE name = 'dispatches.start') WHERE name "
        "= 'dispatches.launch'",
        "UPDATE chunks SET (data, crc32) = (SELECT data, crc32 FROM chunks WHERE name = 'host.0.ranges.end') WHERE "
        "name = 'host.0.ranges.label'",
        "DROP TABLE chunks",
    };
    for (size_t i = 0; i < COUNT_OF(injuries); i++) {
        remove("lib.db");
        import(TRAINING, DB);
        write_database("lib.db", injuries[i]);
        assert_refused(gpuscope("analyze", "lib.db", "--view", "ranges"), 1, "the database is damaged");
    }
}

/* Random enough to outgrow SQLite's page cache, so that an import writes to the file before it commits. */
static const char *write_large_trace(void)
{
    struct random random = {1};
    struct text csv = {0};
    text_add(&csv, "Start (ns),Duration (ns),Device,Strm,Name\n");
    for (int64_t i = 0; i < 300000; i++)
        text_printf(&csv, "%lld,%lld,0,7,k%d\n", ((long long)i << 40) + (long long)(random_next(&random) >> 25),
                    (long long)(random_next(&random) >> 25), (int)(i % 50));
    return write_file("large.csv", kept(text_take(&csv)));
}

static pid_t start_import(const char *name, rlim_t most_bytes)
{
    const pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){most_bytes, most_bytes});
        if (freopen("import.log", "w", stderr))
            process_exec(WORDS(GPUSCOPE_BINARY, "database", "--import", "-q", "-w", "large.csv", "--name", name, DB));
        _exit(1);
    }
    return child;
}

static int status_of(pid_t child)
{
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return process_status(status);
}

static off_t size_of(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    return status.st_size;
}

/* Kills it once the journal is there and the file has grown by that much. True if that was before its commit. */
static bool kill_an_import(const char *name, off_t growth)
{
    const off_t before = size_of("lib.db");
    const pid_t child = start_import(name, RLIM_INFINITY);
    while (access("lib.db-journal", F_OK) != 0 || size_of("lib.db") < before + growth) {
        if (waitpid(child, NULL, WNOHANG) == child)
            return false;
    }
    kill(child, SIGKILL);
    status_of(child);
    return access("lib.db-journal", F_OK) == 0;
}

/* As a user who may only read the folder. */
static bool a_stranger_can_load(const char *workload)
{
    const char *folder = kept(realpath(".", NULL));
    const pid_t child = fork();
    if (child == 0) {
        struct error err;
        struct profile *profile = NULL;
        setenv("TMPDIR", "/tmp", 1);
        if (chmod("lib.db", 0444) != 0 || chmod(".", 0555) != 0)
            _exit(1);
        /* Root may write anywhere. It stays root only where another user could not reach the folder. */
        if (getuid() == 0 && seteuid(65534) == 0 && eaccess(folder, X_OK) != 0 && seteuid(0) != 0)
            _exit(1);
        _exit(!workloads_load("lib.db", workload, NULL, &profile, &err) || profile->dispatch_count != 6);
    }
    const int status = status_of(child);
    return chmod(".", 0700) == 0 && chmod("lib.db", 0644) == 0 && status == 0;
}

static void a_killed_import_loses_nothing(void **state)
{
    (void)state;
    import(write_file("a.csv", PAPER_TRACE), DB);
    const char *small = analyze_csv("a.csv");
    const char *large = analyze_csv(write_large_trace(), "--no-cache");
    int interrupted = 0;
    for (int round = 0; round < 6 || (interrupted == 0 && round < 30); round++) {
        const char *name = formatted("large%d", round);
        const bool was_interrupted =
            kill_an_import(name, (off_t[]){1, 0, 500000, 1500000, 2500000, 3000000}[round % 6]);
        interrupted += was_interrupted && round % 6 != 1;
        assert_true(a_stranger_can_load("a.csv"));
        assert_string_equal(analyze_csv("lib.db", "--workload", "a.csv"), small);
        if (was_interrupted)
            assert_lacks(list(DB), name);
        else
            assert_string_equal(analyze_csv("lib.db", "--workload", name), large);
        import("a.csv", "--name", "after", DB);
        assert_int_equal(gpuscope("database", "--remove", "-w", "after", DB).status, 0);
    }
    assert_true(interrupted > 0);
}

static void a_full_disk_loses_nothing(void **state)
{
    (void)state;
    import(write_file("a.csv", PAPER_TRACE), DB);
    write_large_trace();
    const off_t before = size_of("lib.db");
    for (rlim_t room = 0; room < 3000000; room += 900000) {
        assert_int_equal(status_of(start_import("large", (rlim_t)before + room)), 1);
        assert_contains(read_whole_file("import.log"), "what was stored before is untouched");
        assert_string_equal(analyze_csv("lib.db"), analyze_csv("a.csv"));
        assert_int_equal(size_of("lib.db"), before);
    }
    import("large.csv", DB);
    assert_int_equal(gpuscope("database", "--remove", "-w", "large.csv", DB).status, 0);
    assert_true(size_of("lib.db") < 2 * before);
}

static void importers_take_turns(void **state)
{
    (void)state;
    const char *large = analyze_csv(write_large_trace(), "--no-cache");
    const pid_t children[] = {start_import("a", RLIM_INFINITY), start_import("b", RLIM_INFINITY),
                              start_import("c", RLIM_INFINITY), start_import("c", RLIM_INFINITY)};
    assert_int_equal(status_of(children[0]), 0);
    assert_int_equal(status_of(children[1]), 0);
    assert_int_equal(status_of(children[2]) + status_of(children[3]), 1);
    for (const char *const *name = WORDS("a", "b", "c"); *name; name++)
        assert_string_equal(analyze_csv("lib.db", "--workload", *name), large);
}

static void each_task_converts_its_own_rank(void **state)
{
    (void)state;
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    for (const char *const *name = WORDS("OMPI_COMM_WORLD_RANK", "PMI_RANK", "RANK", "SLURM_PROCID"); *name; name++)
        unsetenv(*name);
    assert_refused(gpuscope("database", "--import", "-w", "in/rank%r.json"), 2, "this is no task");
    for (const char *const *rank = WORDS("0", "2", "11"); *rank; rank++) {
        write_training(formatted("in/rank%s.json", *rank));
        setenv("SLURM_PROCID", *rank, 1);
        import("in/rank%r.json", "--db", "out/%h-100%%-%r.db");
    }
    unsetenv("SLURM_PROCID");
    assert_int_equal(access(formatted("out/%s-100%%-11.db", host), R_OK), 0);
    assert_same_views(WORDS("in"), WORDS("out"));
}

/* This file was written by the first release that had a library. Never write it anew. */
static void version_1_opens(void **state)
{
    (void)state;
    static const char path[] = FIXTURES "/library-v1.db";
    assert_string_equal(column_of(analyze_csv(path, "--workload", "paper/trace", "--view", "gpus"), "busy_ns"),
                        "4000 3200");
    assert_string_equal(column_of(analyze_csv(path, "--workload", "summary", "--view", "kernels"), "max_ns"),
                        "150 100");
    assert_string_equal(column_of(analyze_csv(path, "--workload", "training", "--view", "steps"), "step"), "4 5 ");
    assert_contains(analyze_csv(path, "--workload", "training", "--view", "operators"), "[[8, 64], [64, 128]]");
    assert_contains(analyze_csv(path, "--workload", "training", "--view", "gaps"), "cudaStreamSynchronize");
    assert_string_equal(cell_by(analyze_csv(path, "--workload", "counters", "--view", "counters", "-k", "0"), "counter",
                                "launch__registers_per_thread", "value"),
                        "64");
    assert_contains(gpuscope("analyze", path, "--workload", "amd", "-s", "--output-format", "csv").out,
                    "cu_per_gpu,100,");
}

/* This one was written when version 1 gained its first optional tables. Never write it anew. */
static void version_1_opens_with_optional_tables(void **state)
{
    (void)state;
    static const char path[] = FIXTURES "/library-v1-optional.db";
    const struct result gaps =
        gpuscope("analyze", path, "--workload", "captures", "--view", "gaps", "--output-format", "csv");
    assert_string_equal(column_of(gaps.out, "duration_ns"), "100000 100000");
    assert_string_equal(column_of(gaps.out, "cause"), "work not recorded work not recorded");
    assert_string_equal(column_of(gaps.out, "range"), "backward backward");
    assert_contains(gpuscope("analyze", path, path, "--workload", "captures", "--fail-over", "5").err, "has lost work");
    assert_string_equal(column_of(analyze_csv(path, "--workload", "modules", "--view", "ranges"), "instances"),
                        "2 2 2");
}

static void the_picker_opens_and_compares(void **state)
{
    (void)state;
    import(write_file("paper.csv", PAPER_TRACE));
    import(TRAINING, "-t", "ml");
    pty_start(&session, 100, 30, WORDS(GPUSCOPE_BINARY));
    see("2 workloads");
    press("TRA");
    see_no("paper.csv");
    press(ENTER);
    see("q quit");
    see("ml/train.json");
    quit();
    pty_free(&session);

    pty_start(&session, 100, 30, WORDS(GPUSCOPE_BINARY, ".local/share/gpuscope/library.db"));
    see("2 workloads");
    press("  ");
    see("Enter compare");
    press(ENTER);
    see("q quit");
    see("paper.csv");
    see("ml/train.json");
    quit();
    pty_free(&session);

    pty_start(&session, 3, 2, WORDS(GPUSCOPE_BINARY));
    see("g");
    press(DOWN CTRL_C);
    assert_int_equal(pty_wait_for_exit(&session), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(any_values_come_back_from_packing),
        SANDBOXED(every_kind_of_run_is_stored_whole),
        SANDBOXED(workloads_have_names_and_teams),
        SANDBOXED(slips_are_explained_and_change_nothing),
        SANDBOXED(damage_is_found),
        SANDBOXED(a_killed_import_loses_nothing),
        SANDBOXED(a_full_disk_loses_nothing),
        SANDBOXED(importers_take_turns),
        SANDBOXED(each_task_converts_its_own_rank),
        SANDBOXED(version_1_opens),
        SANDBOXED(version_1_opens_with_optional_tables),
        EXPLORING(the_picker_opens_and_compares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
