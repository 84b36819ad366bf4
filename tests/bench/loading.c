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

struct timing {
    int64_t times[MAX_REPEATS];
    int64_t peak_bytes;
};

static bool time_command(const char *const *words, struct timing *timing, int repeat, struct text *csv,
                         struct error *err)
{
    struct outcome outcome = process_run(words, NULL);
    if (csv->length == 0)
        text_add(csv, text_string(&outcome.out));
    const bool ok =
        (outcome.status == 0 || error_set(err, "%s", text_string(&outcome.err))) &&
        (strcmp(text_string(csv), text_string(&outcome.out)) == 0 || error_set(err, "the cache changed the sums"));
    timing->times[repeat] = outcome.wall_ns;
    timing->peak_bytes = outcome.peak_bytes;
    outcome_free(&outcome);
    return ok;
}

/* Its peak memory is taken once it has also built its index and saved to the cache. */
static bool time_explorer(const char *path, struct timing *timing, int repeat, struct error *err)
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

static void empty_cache(void)
{
    char *folder = path_in_user_folder(FOLDER_CACHE, CACHED_PROFILES);
    path_remove_flat_folder(folder);
    free(folder);
}

bool bench_loading(const struct bench *bench, const char *path, struct error *err)
{
    static const char *const titles[] = {"explorer, first open", "explorer, second open", "analyze, first open",
                                         "analyze, second open", "analyze --no-cache"};
    struct timing ours[COUNT_OF(titles)];
    int64_t scans[MAX_REPEATS];
    struct text csv = {0};
    bool ok = true;
    for (int repeat = 0; ok && repeat < bench->repeats; repeat++) {
        const int64_t began = clock_now_ns();
        ok = scan_with_sqlite(path, err);
        scans[repeat] = clock_now_ns() - began;
        for (size_t i = 0; ok && i < COUNT_OF(titles); i++) {
            if (i % 2 == 0)
                empty_cache();
            ok = i < 2 ? time_explorer(path, &ours[i], repeat, err)
                       : time_command(WORDS(GPUSCOPE_BINARY, "analyze", path, "--view", "kernels", "--overlap",
                                            "merged", "--output-format", "csv", i == 4 ? "--no-cache" : "--quiet"),
                                      &ours[i], repeat, &csv, err);
        }
    }
    text_free(&csv);
    if (!ok)
        return false;
    const double scan_ms = median_ms(scans, bench->repeats);
    printf("  %-22s %9.1f ms\n", "SQLite's scan", scan_ms);
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        const double ms = median_ms(ours[i].times, bench->repeats);
        printf("  %-22s %9.1f ms %6.0f MB  %.2f of the scan\n", titles[i], ms, (double)ours[i].peak_bytes / 1e6,
               ms / scan_ms);
    }
    if (bench->nsys)
        time_nsys(bench->nsys, path, median_ms(ours[2].times, bench->repeats));
    return true;
}
