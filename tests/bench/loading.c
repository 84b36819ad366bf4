/* From an export to the first screen, or to the sums of a whole command: without the cache, and from it. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/progress.h"
#include "bench/bench.h"
#include "os/paths.h"
#include "read/cache_folder.h"
#include "support/process.h"
#include "support/pty_session.h"

/* The least that a reader built on SQLite must do: one pass over the kernel table's needed columns. */
static bool scan_with_sqlite(const char *path, struct error *err)
{
    sqlite3 *database = NULL;
    const bool ok =
        (sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
         sqlite3_exec(database,
                      "SELECT total(start), total(\"end\"), total(deviceId), total(streamId), total(globalPid), "
                      "total(demangledName) FROM CUPTI_ACTIVITY_KIND_KERNEL",
                      NULL, NULL, NULL) == SQLITE_OK) ||
        error_set(err, "%s: %s", path, sqlite3_errmsg(database));
    sqlite3_close(database);
    return ok;
}

/* Only the first half of what gputrc2graph needs: the trace, before any sum. */
static void time_nsys(const char *nsys, const char *path, double ours_ms)
{
    struct outcome outcome = process_run(WORDS(nsys, "stats", "--report", "cuda_gpu_trace", "--format", "csv",
                                               "--force-overwrite=true", "--output", "peer", path),
                                         NULL);
    struct stat trace;
    if (stat("peer_cuda_gpu_trace.csv", &trace) == 0 && trace.st_size > 0)
        printf("  nsys stats       %9.1f ms %6.0f MB  gpuscope is %.0f times faster\n", (double)outcome.wall_ns / 1e6,
               (double)outcome.peak_bytes / 1e6, (double)outcome.wall_ns / 1e6 / ours_ms);
    else
        puts("  nsys stats wrote no trace for this file");
    remove("peer_cuda_gpu_trace.csv");
    outcome_free(&outcome);
}

bool time_process(const char *const *words, struct runtimes *timing, int repeat, struct text *output, struct error *err)
{
    struct outcome outcome = process_run(words, NULL);
    if (output && output->length == 0)
        text_add(output, text_string(&outcome.out));
    const bool ok = (outcome.status == 0 || error_set(err, "%s", text_string(&outcome.err))) &&
                    (!output || strcmp(text_string(output), text_string(&outcome.out)) == 0 ||
                     error_set(err, "the cache changed the sums"));
    timing->times[repeat] = outcome.wall_ns;
    timing->peak_bytes = outcome.peak_bytes;
    outcome_free(&outcome);
    return ok;
}

/* Its peak memory is taken once it has also built its index and saved to the cache. */
static bool time_explorer(const char *path, struct runtimes *timing, int repeat, struct error *err)
{
    struct pty_session session;
    const int64_t began = clock_now_ns();
    pty_start(&session, 120, 40, WORDS(GPUSCOPE_BINARY, path));
    bool ok = await_first_screen(&session, err);
    timing->times[repeat] = clock_now_ns() - began;
    await_rest(&session);
    timing->peak_bytes = peak_bytes_of(session.child);
    pty_send(&session, "q");
    ok = (ok && pty_wait_for_exit(&session) == 0) || error_set(err, "the explorer did not open");
    pty_free(&session);
    return ok;
}

void empty_cache(void)
{
    char *folder = path_in_user_folder(FOLDER_CACHE, CACHED_PROFILES);
    path_remove_flat_folder(folder);
    free(folder);
}

static int64_t count_dispatches(const char *path)
{
    struct outcome outcome = process_run(
        WORDS(GPUSCOPE_BINARY, "analyze", path, "--view", "gpus", "--cols", "calls", "--output-format", "csv"), NULL);
    int64_t count = 0;
    for (char *rest = outcome.out.data, *line = NULL; (line = string_next_line(&rest));)
        count += strrchr(line, ',') ? strtoll(strrchr(line, ',') + 1, NULL, 10) : 0;
    outcome_free(&outcome);
    return count;
}

enum { FIRST, SECOND, SMALL, OPEN_COUNT };

struct timings {
    int64_t scans[MAX_REPEATS];
    struct runtimes explorer[OPEN_COUNT], analyze[OPEN_COUNT], uncached;
    struct text sums;
};

static bool time_opens(const char *path, const char *small, struct timings *all, int repeat, struct error *err)
{
    const int64_t began = clock_now_ns();
    bool ok = scan_with_sqlite(path, err);
    all->scans[repeat] = clock_now_ns() - began;
    empty_cache();
    for (int open = 0; ok && open < OPEN_COUNT; open++)
        ok = time_explorer(open == SMALL ? small : path, &all->explorer[open], repeat, err);
    empty_cache();
    for (int open = 0; ok && open < OPEN_COUNT; open++)
        ok = time_process(WORDS(GPUSCOPE_BINARY, "analyze", open == SMALL ? small : path, "--output-format", "csv"),
                          &all->analyze[open], repeat, open == SMALL ? NULL : &all->sums, err);
    return ok && time_process(WORDS(GPUSCOPE_BINARY, "analyze", path, "--output-format", "csv", "--no-cache"),
                              &all->uncached, repeat, &all->sums, err);
}

static void print_first(const char *title, struct runtimes *timing, int repeats, double scan_ms, int64_t dispatches)
{
    const double ms = median_ms(timing->times, repeats);
    printf("  %-22s %9.1f ms %6.0f MB  %.2f of the scan, %.1f bytes a dispatch\n", title, ms,
           (double)timing->peak_bytes / 1e6, ms / scan_ms, (double)timing->peak_bytes / (double)dispatches);
}

static void print_second(const char *title, struct runtimes *opens, int repeats)
{
    const double ms = median_ms(opens[SECOND].times, repeats);
    const double small_ms = median_ms(opens[SMALL].times, repeats);
    printf("  %-22s %9.1f ms %6.0f MB  %.2f times the %.1f ms of the small file\n", title, ms,
           (double)opens[SECOND].peak_bytes / 1e6, ms / small_ms, small_ms);
}

bool bench_loading(const struct bench *bench, const char *path, struct error *err)
{
    const char *small = bench->small ? bench->small : "small.sqlite";
    struct timings all = {0};
    bool ok = bench->small || generate_export(small, SHAPE_HEAVY, 5000, err);
    for (int repeat = 0; ok && repeat < bench->repeats; repeat++)
        ok = time_opens(path, small, &all, repeat, err);
    text_free(&all.sums);
    remove("small.sqlite");
    if (!ok)
        return false;
    const double scan_ms = median_ms(all.scans, bench->repeats);
    const int64_t dispatches = count_dispatches(path);
    printf("  %-22s %9.1f ms\n", "SQLite's scan", scan_ms);
    print_first("explorer, first open", &all.explorer[FIRST], bench->repeats, scan_ms, dispatches);
    print_first("analyze, first open", &all.analyze[FIRST], bench->repeats, scan_ms, dispatches);
    print_first("analyze --no-cache", &all.uncached, bench->repeats, scan_ms, dispatches);
    print_second("explorer, second open", all.explorer, bench->repeats);
    print_second("analyze, second open", all.analyze, bench->repeats);
    if (bench->nsys)
        time_nsys(bench->nsys, path, median_ms(all.analyze[FIRST].times, bench->repeats));
    return true;
}
