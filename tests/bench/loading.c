/* From an export to its non-overlapped sums, as a whole command. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/progress.h"
#include "bench/bench.h"
#include "support/process.h"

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

bool bench_loading(const struct bench *bench, const char *path, struct error *err)
{
    int64_t ours[MAX_REPEATS];
    int64_t scans[MAX_REPEATS];
    int64_t peak_bytes = 0;
    for (int repeat = 0; repeat < bench->repeats; repeat++) {
        const int64_t began = clock_now_ns();
        if (!scan_with_sqlite(path, err))
            return false;
        scans[repeat] = clock_now_ns() - began;
        struct outcome outcome = process_run(WORDS(GPUSCOPE_BINARY, "analyze", path, "--view", "kernels", "--overlap",
                                                   "merged", "--output-format", "csv"),
                                             NULL);
        const bool ok = outcome.status == 0 || error_set(err, "%s", text_string(&outcome.err));
        ours[repeat] = outcome.wall_ns;
        peak_bytes = outcome.peak_bytes;
        outcome_free(&outcome);
        if (!ok)
            return false;
    }
    const double ours_ms = median_ms(ours, bench->repeats);
    const double scan_ms = median_ms(scans, bench->repeats);
    printf("  gpuscope analyze %9.1f ms %6.0f MB\n  SQLite's scan    %9.1f ms            gpuscope takes %.2f of it\n",
           ours_ms, (double)peak_bytes / 1e6, scan_ms, ours_ms / scan_ms);
    if (bench->nsys)
        time_nsys(bench->nsys, path, ours_ms);
    return true;
}
