#include <sqlite3.h>
#include <stdio.h>

#include "base/array.h"
#include "base/random.h"
#include "bench/bench.h"

enum { GPU_COUNT = 2, USUAL_NAMES = 500, COMM_NAMES = 10, DISPATCHES_PER_COPY = 50 };

/* The real schema's columns, since a reader's cost follows the width of a row. */
static const char schema[] =
    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
    "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start INTEGER, end INTEGER, deviceId INTEGER, contextId DEFAULT 1,"
    " greenContextId, streamId INTEGER, correlationId INTEGER, globalPid DEFAULT 281477392629760, demangledName "
    "INTEGER,"
    " shortName DEFAULT 1, mangledName DEFAULT 1, launchType DEFAULT 1, cacheConfig DEFAULT 1, registersPerThread "
    "DEFAULT 168,"
    " gridX DEFAULT 1056, gridY DEFAULT 1, gridZ DEFAULT 1, blockX DEFAULT 384, blockY DEFAULT 1, blockZ DEFAULT 1,"
    " staticSharedMemory DEFAULT 0, dynamicSharedMemory DEFAULT 65536, localMemoryPerThread DEFAULT 0,"
    " localMemoryTotal DEFAULT 276824064, gridId DEFAULT 1000000, sharedMemoryExecuted DEFAULT 102400, graphNodeId,"
    " sharedMemoryLimitConfig DEFAULT 0);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start INTEGER, end INTEGER, deviceId INTEGER, contextId DEFAULT 1, "
    "greenContextId,"
    " streamId INTEGER, correlationId INTEGER, globalPid DEFAULT 281477392629760, bytes DEFAULT 1048576, copyKind "
    "INTEGER,"
    " srcKind DEFAULT 1, dstKind DEFAULT 2);";

struct writer {
    sqlite3 *database;
    sqlite3_stmt *kernels, *copies;
    int compute_names;
    int64_t written;
    bool failed;
};

static void write_names(struct writer *writer)
{
    static const char *const families[] = {"gemm",      "flash_fwd", "elementwise", "rms_norm",
                                           "fused_moe", "reduce",    "rotary"};
    for (int name = 0; name < writer->compute_names + COMM_NAMES; name++) {
        char *sql = sqlite3_mprintf(
            "INSERT INTO StringIds VALUES (%d, 'void library::%s_kernel<library::Traits<(int)%d, cutlass::bfloat16_t, "
            "std::array<char *, (unsigned long)3>>, tag_%03d>(library::Params, const float *, int)')",
            name, name < writer->compute_names ? families[(size_t)name % COUNT_OF(families)] : "ncclAllReduce", name,
            name);
        writer->failed |= sqlite3_exec(writer->database, sql, NULL, NULL, NULL) != SQLITE_OK;
        sqlite3_free(sql);
    }
}

static void write_row(struct writer *writer, sqlite3_stmt *table, int64_t start, int64_t end, int gpu, int stream,
                      int64_t name)
{
    const int64_t values[] = {start, end, gpu, stream, ++writer->written, name};
    for (int i = 0; i < (int)COUNT_OF(values); i++)
        sqlite3_bind_int64(table, i + 1, values[i]);
    writer->failed |= sqlite3_step(table) != SQLITE_DONE;
    sqlite3_reset(table);
}

static void write_rows(struct writer *writer, enum workload_shape shape, int64_t dispatches)
{
    struct random random = {shape + 1};
    int64_t compute_free[GPU_COUNT] = {1000, 1500};
    int64_t comm_free[GPU_COUNT] = {0};
    while (writer->written < dispatches && !writer->failed) {
        const int gpu = compute_free[1] < compute_free[0];
        const int64_t start = compute_free[gpu];
        if (shape == SHAPE_HEAVY && start >= comm_free[gpu]) {
            const int64_t duration = random_between(&random, 50000, 400000);
            write_row(writer, writer->kernels, start, start + duration, gpu, 20,
                      writer->compute_names + random_between(&random, 0, COMM_NAMES - 1));
            comm_free[gpu] = start + duration * 3 / 2;
            continue;
        }
        const bool is_copy = random_between(&random, 1, DISPATCHES_PER_COPY) == 1;
        const int64_t name = random_between(&random, 0, random_between(&random, 0, writer->compute_names - 1));
        const int64_t end = start + (2000 + name * 7919 % 40000) * random_between(&random, 70, 130) / 100;
        write_row(writer, is_copy ? writer->copies : writer->kernels, start, end, gpu, is_copy ? 13 : 7,
                  is_copy ? 1 : name);
        compute_free[gpu] = (is_copy && name % 10 == 0 ? start : end) + random_between(&random, 200, 3000);
    }
}

#define INSERT_INTO(table, name)                                                                      \
    "INSERT INTO CUPTI_ACTIVITY_KIND_" table " (start, end, deviceId, streamId, correlationId, " name \
    ") VALUES (?, ?, ?, ?, ?, ?)"

bool generate_export(const char *path, enum workload_shape shape, int64_t dispatches, struct error *err)
{
    return generate_export_with_names(path, shape, dispatches, USUAL_NAMES, err);
}

bool generate_export_with_names(const char *path, enum workload_shape shape, int64_t dispatches, int names,
                                struct error *err)
{
    struct writer writer = {.compute_names = MAX(names - COMM_NAMES, 1)};
    remove(path);
    bool ok =
        sqlite3_open(path, &writer.database) == SQLITE_OK &&
        sqlite3_exec(writer.database, schema, NULL, NULL, NULL) == SQLITE_OK &&
        sqlite3_prepare_v2(writer.database, INSERT_INTO("KERNEL", "demangledName"), -1, &writer.kernels, NULL) ==
            SQLITE_OK &&
        sqlite3_prepare_v2(writer.database, INSERT_INTO("MEMCPY", "copyKind"), -1, &writer.copies, NULL) == SQLITE_OK;
    if (ok) {
        write_names(&writer);
        write_rows(&writer, shape, dispatches);
    }
    ok = (ok && !writer.failed && sqlite3_exec(writer.database, "COMMIT", NULL, NULL, NULL) == SQLITE_OK) ||
         error_set(err, "%s: %s", path, sqlite3_errmsg(writer.database));
    sqlite3_finalize(writer.kernels);
    sqlite3_finalize(writer.copies);
    sqlite3_close(writer.database);
    return ok;
}
