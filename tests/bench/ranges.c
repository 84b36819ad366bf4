/* The host's views, beside SQLite's scan of the three tables; and the cost of a timeline's frame. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/timeline.h"
#include "bench/bench.h"
#include "runs/load.h"
#include "support/process.h"

/* Each kernel has five ranges with labels of their own, as PyTorch writes them. Three hold its launch. */
static const char recipe[] =
    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
    "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT); INSERT INTO StringIds VALUES (1, 'gemm'), (2, "
    "'cudaLaunchKernel_v7000');"
    "CREATE TEMP TABLE n AS WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < %lld) SELECT i, i "
    "* 20000 t, (i %% 2 + 1) << 24 p FROM c;"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT t + 9000 start, t + 19000 [end], i %% 2 deviceId, 7 streamId, i "
    "/ 2 + 1 correlationId, p globalPid, 1 demangledName FROM n;"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT t + 5000 start, t + 8000 [end], 0 eventClass, p + 5 globalTid, "
    "i / 2 + 1 correlationId, 2 nameId FROM n;"
    "CREATE TABLE NVTX_EVENTS AS WITH k(d) AS (VALUES (0), (1), (2), (3), (4)) SELECT t + d * 500 start, t + CASE WHEN "
    "d < 3 THEN 9000 - d ELSE d * 500 + 200 END [end], 59 eventType, NULL rangeId, NULL category, NULL color,"
    " 'aten::operator_' || char(97 + i %% 23, 97 + d) || ', seq = ' || (i / 9) || ', op_id = ' || (i * 5 + d) text, p "
    "+ 5 globalTid, NULL endGlobalTid, NULL textId, 0 domainId FROM n CROSS JOIN k;";

static const char scan[] =
    "SELECT total(start), total([end]), total(correlationId), total(globalPid) FROM CUPTI_ACTIVITY_KIND_KERNEL;"
    "SELECT total(start), total([end]), total(correlationId), total(globalTid) FROM CUPTI_ACTIVITY_KIND_RUNTIME;"
    "SELECT total(start), total([end]), total(globalTid), total(length(text)) FROM NVTX_EVENTS";

static bool execute(const char *path, int flags, const char *sql)
{
    sqlite3 *database = NULL;
    const bool ok = sql && sqlite3_open_v2(path, &database, flags, NULL) == SQLITE_OK &&
                    sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK;
    sqlite3_close(database);
    return ok;
}

/* Whole commands: with an empty cache, and again with what that left in it. */
static bool time_view(const struct bench *bench, const char *path, const char *view, double scan_ms, struct error *err)
{
    const char *const *words = WORDS(GPUSCOPE_BINARY, "analyze", path, "--view", view, "--output-format", "csv");
    struct runtimes first = {0};
    struct runtimes cached = {0};
    struct text output = {0};
    bool ok = true;
    for (int repeat = 0; ok && repeat < bench->repeats; repeat++) {
        empty_cache();
        ok = time_process(words, &first, repeat, &output, err) && time_process(words, &cached, repeat, &output, err);
    }
    text_free(&output);
    const double first_ms = median_ms(first.times, bench->repeats);
    const double cached_ms = median_ms(cached.times, bench->repeats);
    printf("  %-8s first %7.0f ms %5.0f MB %5.2f times the scan; from the cache %5.0f ms %5.0f MB %5.2f\n", view,
           first_ms, (double)first.peak_bytes / 1e6, first_ms / scan_ms, cached_ms, (double)cached.peak_bytes / 1e6,
           cached_ms / scan_ms);
    return ok;
}

static bool time_views(const struct bench *bench, const char *path, struct error *err)
{
    int64_t scans[MAX_REPEATS];
    for (int repeat = 0; repeat < bench->repeats; repeat++) {
        scans[repeat] = -clock_now_ns();
        if (!execute(path, SQLITE_OPEN_READONLY, scan))
            return true; /* it has no ranges */
        scans[repeat] += clock_now_ns();
    }
    const double scan_ms = median_ms(scans, bench->repeats);
    printf("  SQLite's scan of kernels, calls and ranges %.0f ms\n", scan_ms);
    unsetenv("GPUSCOPE_CACHE_SIZE");
    setenv("GPUSCOPE_CACHE_AFTER_MS", "0", 1); /* so that a small input is cached too */
    bool ok = true;
    for (const char *const *view = WORDS("ranges", "idle", "api", "steps", "findings"); ok && *view; view++)
        ok = time_view(bench, path, *view, scan_ms, err);
    empty_cache();
    unsetenv("GPUSCOPE_CACHE_AFTER_MS");
    return ok && bench_host_views(bench, path, err);
}

bool bench_ranges(const struct bench *bench, const char *path, struct error *err)
{
    if (path)
        return time_views(bench, path, err);
    bool ok = true;
    path = "generated.sqlite";
    for (int64_t kernels = MAX(bench->dispatches / 100, 1), size = 0; ok && size < 2; size++, kernels *= 10) {
        char *sql = sqlite3_mprintf(recipe, (long long)kernels);
        printf("\n%s kernels in %s ranges\n", number_count(kernels).text, number_count(kernels * 5).text);
        ok = (execute(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, sql) ||
              error_set(err, "cannot write %s", path)) &&
             time_views(bench, path, err);
        sqlite3_free(sql);
        remove(path);
    }
    return ok;
}

/* The slices of every lane, as for one frame of the whole run. They must add up to the busy time. */
static bool time_frames(const struct bench *bench, const struct timeline *timeline, int columns, struct error *err)
{
    const struct tally *all = &timeline->selection->all.tally;
    int64_t times[MAX_REPEATS];
    for (int repeat = 0; repeat < bench->repeats; repeat++) {
        int64_t busy = 0;
        times[repeat] = -clock_now_ns();
        for (const struct lane *lane = timeline->lanes; lane < timeline->lanes + timeline->count; lane++) {
            for (int column = 0; column < columns; column++)
                busy += lane_slice(timeline, lane, all->first_start + tally_span(all) * column / columns,
                                   all->first_start + tally_span(all) * (column + 1) / columns)
                            .busy;
        }
        times[repeat] += clock_now_ns();
        if (busy != timeline->selection->all.elapsed)
            return error_set(err, "the timeline's columns do not add up to the busy time");
    }
    printf(", %.2f ms for %d columns", median_ms(times, bench->repeats), columns);
    return true;
}

bool bench_timeline(const struct bench *bench, const char *path, struct error *err)
{
    struct profile *profile = NULL;
    struct rules *rules = NULL;
    struct categories *categories = NULL;
    struct selection *selection = NULL;
    struct timeline timeline = {0};
    bool ok = profile_load(path, &(struct load_options){0}, &profile, err) && rules_load(DEFAULT_RULES, &rules, err) &&
              categories_new(profile, rules, NULL, &categories, err) &&
              selection_compute(profile, categories, &(struct filter){0}, OVERLAP_GPU, NULL, &selection, err);
    const int64_t began = clock_now_ns();
    ok = ok && timeline_build(selection, false, NULL, &timeline, err);
    if (ok)
        printf("  timeline: %.0f ms to index", (double)(clock_now_ns() - began) / 1e6);
    ok = ok && time_frames(bench, &timeline, 100, err) && time_frames(bench, &timeline, 200, err);
    putchar('\n');
    timeline_free(&timeline);
    selection_free(selection);
    categories_free(categories);
    profile_free(profile);
    return ok;
}
