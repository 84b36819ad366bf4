/* The cache of slow loads. Here every load counts as slow. */
#include "os/folder.h"
#include "os/paths.h"
#include "support/amd_fixtures.h"
#include "support/exploring.h"
#include "support/fixtures.h"
#include "support/same_views.h"
#include "support/torch_fixtures.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define CACHE ".cache/gpuscope/profiles"

static void cache_everything(void)
{
    setenv("GPUSCOPE_CACHE_AFTER_MS", "0", 1);
}

/* The path of what the cache has of an input, or NULL. */
static const char *file_of(const char *input, const char *kind)
{
    struct folder folder = {0};
    struct error ignored;
    const char *found = NULL;
    folder_list(CACHE, 0, &folder, &ignored);
    for (size_t i = 0; i < folder.count; i++)
        found = string_starts_with(folder.entries[i].name, input) && strstr(folder.entries[i].name, kind)
                    ? formatted("%s", folder.entries[i].path)
                    : found;
    folder_free(&folder);
    return found;
}

static const char *copy_of(const char *input)
{
    return file_of(input, ".profile.");
}

/* A copy that was not used is written anew, under another inode, while this link keeps the old one's taken. */
static void pin(const char *input)
{
    remove("pinned");
    assert_non_null(copy_of(input));
    assert_int_equal(link(copy_of(input), "pinned"), 0);
}

static bool is_still_pinned(void)
{
    struct stat status;
    return stat("pinned", &status) == 0 && status.st_nlink == 2;
}

static void the_hosts_sums_are_kept_for_the_whole_run_only(void **state)
{
    (void)state;
    static const char *const forms[][4] = {
        {"ranges", "--flat", "1000", ".ranges."}, {"ranges", "--tree", "1000", ".range-tree."},
        {"idle", "--flat", "1000", ".idle."},     {"idle", "--tree", "1000", ".idle-tree."},
        {"idle", "--tree", "2", ".idle-tree."},   {"api", "--flat", "1000", ".api."},
        {"api", "--tree", "1000", ".api-tree."}};
    write_training("train.json");
    cache_everything();
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
#define FORM "train.json", "--view", forms[i][0], forms[i][1], "--max-stat-num", forms[i][2]
        const char *whole = analyze_csv(FORM, "--no-cache");
        const char *filtered = analyze_csv(FORM, "--no-cache", "--dispatch", "1-3");
        assert_string_equal(analyze_csv(FORM, "--dispatch", "1-3"), filtered);
        assert_string_equal(analyze_csv(FORM), whole);
        assert_non_null(file_of("train.json", forms[i][3]));
        assert_string_equal(analyze_csv(FORM), whole);
        assert_string_equal(analyze_csv(FORM, "--dispatch", "1-3"), filtered);
        assert_int_equal(truncate(file_of("train.json", forms[i][3]), 100), 0);
        assert_string_equal(analyze_csv(FORM), whole);
    }
    setenv("GPUSCOPE_CACHE_SIZE", "10 lots", 1);
    assert_contains(gpuscope("analyze", "train.json").err, "GPUSCOPE_CACHE_SIZE takes a size");
    unsetenv("GPUSCOPE_CACHE_SIZE");
}

static void a_cached_run_shows_the_same(void **state)
{
    (void)state;
    write_training("ranks/rank0.json");
    write_training("ranks/rank1.json");
    const char *const runs[] = {TRAINING, write_database("e.sqlite", EXPORT_WITH_A_RANGE), write_paper_workload("amd"),
                                "ranks", "library.db"};
    assert_int_equal(gpuscope("database", "--import", "-w", "train.json", "--db", "library.db").status, 0);
    analyze_csv("train.json");
    assert_null(copy_of("train.json")); /* it was quick */
    cache_everything();
    analyze_csv("train.json", "--no-cache");
    assert_null(copy_of("train.json"));
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        assert_int_equal(gpuscope("analyze", runs[i], "--view", "idle").status, 0);
        assert_non_null(file_of(runs[i], ".activities."));
        pin(runs[i]);
        assert_same_views(WORDS(runs[i], "--no-cache"), WORDS(runs[i]));
        assert_true(is_still_pinned());
    }
    assert_contains(gpuscope("analyze", "amd", "-s", "--specs-correction", "num_xcd:7").out, "corrected");
    assert_lacks(gpuscope("analyze", "amd", "-s").out, "corrected");
}

static void a_changed_source_is_read_again(void **state)
{
    (void)state;
    cache_everything();
    struct stat before;
    assert_contains(analyze_csv(write_file("t.csv", "Start (ns),Duration (ns),Name\n1,111,k\n")), "111");
    assert_int_equal(stat("t.csv", &before), 0);
    /* The same size and time of modification, as after `cp -p`. */
    struct stat after = before;
    while (after.st_ctim.tv_nsec == before.st_ctim.tv_nsec) {
        write_file("t.csv", "Start (ns),Duration (ns),Name\n1,222,k\n");
        assert_int_equal(utimensat(AT_FDCWD, "t.csv", (struct timespec[]){before.st_atim, before.st_mtim}, 0) ||
                             stat("t.csv", &after),
                         0);
    }
    assert_contains(analyze_csv("t.csv"), "222");
    assert_int_equal(count_entries(CACHE), 1);

    write_training("ranks/rank0.json");
    write_training("ranks/rank1.json");
    assert_string_equal(column_of(analyze_csv("ranks", "--view", "gpus"), "gpu"), "0:0 1:0");
    write_training("ranks/rank2.json");
    assert_string_equal(column_of(analyze_csv("ranks", "--view", "gpus"), "gpu"), "0:0 1:0 2:0");
}

static void calls_beside_a_trace_are_part_of_its_source(void **state)
{
    (void)state;
    cache_everything();
    write_file("a_kernel_trace.csv",
               "Kind,Agent_Id,Queue_Id,Thread_Id,Dispatch_Id,Kernel_Name,Correlation_Id,Start_Timestamp,"
               "End_Timestamp\nKERNEL_DISPATCH,1,1,7,1,k,1,500,600\n");
    assert_lacks(gpuscope("analyze", "a_kernel_trace.csv", "--view", "api").out, "hipLaunchKernel");
    write_file("a_hip_api_trace.csv",
               "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"
               "HIP_RUNTIME_API,hipLaunchKernel,7,7,1,100,200\n");
    assert_contains(gpuscope("analyze", "a_kernel_trace.csv", "--view", "api").out, "hipLaunchKernel");
}

static void trouble_costs_only_time(void **state)
{
    (void)state;
    cache_everything();
    const char *wanted = analyze_csv(TRAINING, "--view", "ranges");
    for (const char *const *kind = WORDS(".profile.", ".launches.", ".calls."); *kind; kind++) {
        const char *path = file_of("train.json", *kind);
        struct stat status;
        assert_int_equal(stat(path, &status), 0);
        for (off_t place = 0; place < status.st_size; place += status.st_size / 3) {
            const int fd = open(path, O_WRONLY);
            assert_int_equal(pwrite(fd, "damage", 6, place), 6);
            close(fd);
            assert_string_equal(analyze_csv("train.json", "--view", "ranges"), wanted);
        }
        assert_int_equal(truncate(path, status.st_size / 2), 0);
        assert_string_equal(analyze_csv("train.json", "--view", "ranges"), wanted);
    }
    path_remove_flat_folder(CACHE);
    const struct result limited =
        run_words(WORDS("sh", "-c", "ulimit -f 1; exec \"$0\" analyze train.json --view ranges --output-format csv",
                        GPUSCOPE_BINARY),
                  NULL);
    assert_string_equal(quiet_output(__FILE__, __LINE__, limited), wanted);
    assert_int_equal(count_entries(CACHE), 0);
    setenv("XDG_CACHE_HOME", "/dev/null/cache", 1);
    assert_string_equal(analyze_csv("train.json", "--view", "ranges"), wanted);
}

static void a_lost_export_is_made_again(void **state)
{
    (void)state;
    cache_everything();
    chmod(write_file("nsys",
                     "#!/bin/sh\nfor word; do case $word in --output=*) cp e.sqlite \"${word#*=}\";; esac; done\n"),
          0755);
    write_database("e.sqlite", EXPORT_WITH_A_RANGE);
    write_file("ranks/rank0.nsys-rep", "NVIDIA Tegra Profiler Report 1");
    write_file("ranks/rank1.nsys-rep", "NVIDIA Tegra Profiler Report 1");
    const char *wanted = analyze_csv("ranks", "--nsys_cmd", "./nsys", "--view", "ranges");
    assert_contains(wanted, "forward");
    assert_int_equal(run_words(WORDS("sh", "-c", "truncate -s 5000 .cache/gpuscope/exports/*.sqlite"), NULL).status, 0);
    assert_string_equal(analyze_csv("ranks", "--nsys_cmd", "./nsys", "--view", "ranges"), wanted);
    /* Each export now pushes the other out. */
    setenv("XDG_CACHE_HOME", formatted("%s/small", getenv("HOME")), 1);
    setenv("GPUSCOPE_CACHE_SIZE", "1K", 1);
    assert_string_equal(analyze_csv("ranks", "--nsys_cmd", "./nsys", "--view", "ranges"), wanted);
}

static void the_least_recently_used_goes(void **state)
{
    (void)state;
    cache_everything();
    struct stat one;
    analyze_csv(write_file("a.csv", PAPER_TRACE));
    assert_int_equal(stat(copy_of("a.csv"), &one), 0);
    setenv("GPUSCOPE_CACHE_SIZE", formatted("%lldK", (long long)one.st_size * 5 / 2 / 1000), 1);
    analyze_csv(write_file("b.csv", PAPER_TRACE));
    assert_int_equal(utimensat(AT_FDCWD, copy_of("a.csv"), (struct timespec[]){{1, 0}, {1, 0}}, 0), 0);
    assert_int_equal(utimensat(AT_FDCWD, copy_of("b.csv"), (struct timespec[]){{2, 0}, {2, 0}}, 0), 0);
    analyze_csv("a.csv");
    analyze_csv(write_file("c.csv", PAPER_TRACE));
    assert_true(copy_of("a.csv") && !copy_of("b.csv") && copy_of("c.csv"));
    setenv("GPUSCOPE_CACHE_SIZE", "1K", 1);
    analyze_csv("b.csv");
    assert_null(copy_of("b.csv"));
}

static void the_explorer_saves_too(void **state)
{
    (void)state;
    cache_everything();
    explore(100, 30, TRAINING, "--view", "ranges");
    see("forward");
    quit();
    pin("train.json");
    assert_contains(analyze_csv("train.json", "--view", "ranges"), "forward");
    assert_true(is_still_pinned());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_cached_run_shows_the_same),    SANDBOXED(the_hosts_sums_are_kept_for_the_whole_run_only),
        SANDBOXED(a_changed_source_is_read_again), SANDBOXED(calls_beside_a_trace_are_part_of_its_source),
        SANDBOXED(trouble_costs_only_time),        SANDBOXED(a_lost_export_is_made_again),
        SANDBOXED(the_least_recently_used_goes),   EXPLORING(the_explorer_saves_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
