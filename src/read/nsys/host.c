#include "read/nsys/host.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "format/table_scan.h"
#include "read/host_rows.h"
#include "read/nsys/cupti.h"
#include "read/nsys/measures.h"
#include "read/nsys/range_table.h"
#include "read/nsys/recorder.h"

#define CALLS CUPTI_TABLE("RUNTIME")
#define WAITS CUPTI_TABLE("SYNCHRONIZATION")
#define MARKERS CUPTI_TABLE("MARKER") /* nvprof's */

struct host_reader {
    const struct database *database;
    struct recorder recorder;
    enum interruption_source source; /* of the table in hand */
};

static bool find_string(const void *database, int64_t id, struct text *out, struct error *err)
{
    return !database_has_table(database, "StringIds") ||
           database_each_row(database, row_append_text, out, err, "SELECT value FROM StringIds WHERE id = %lld",
                             (long long)id);
}

static bool take_calls(void *recorder, const struct scan_batch *batch, struct error *err)
{
    return recorder_take_calls(recorder, (const struct call_row *)batch->values, batch->row_count, err);
}

static bool take_interruptions(void *context, const struct scan_batch *batch, struct error *err)
{
    struct host_reader *reader = context;
    return recorder_take_interruptions(&reader->recorder, reader->source,
                                       (const struct interruption_row *)batch->values, batch->row_count, err);
}

static bool read_interruptions(struct host_reader *reader, struct error *err)
{
    static const char *const tables[] = {
        [FROM_PROFILER] = "PROFILER_OVERHEAD", [FROM_CUPTI] = CUPTI_TABLE("OVERHEAD"), [FROM_OS] = "OSRT_API"};
    static const char *const columns[] = {"start", "end", "globalTid", "nameId"};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(tables); i++) {
        reader->source = (enum interruption_source)i;
        ok = !database_has_table(reader->database, tables[i]) ||
             table_scan(reader->database,
                        &(struct scan){tables[i], columns, COUNT_OF(columns), "Reading calls", take_interruptions,
                                       reader, .is_ordered = true},
                        err);
    }
    return ok;
}

static bool take_links(void *context, const struct scan_batch *batch, struct error *err)
{
    (void)err;
    recorder_take_links(&((struct host_reader *)context)->recorder, (const struct link_row *)batch->values,
                        batch->row_count);
    return true;
}

static bool read_links(void *reader, const char *table, struct error *err)
{
    static const char *const columns[] = {"start", "end", "streamId", "deviceId", "globalPid", "correlationId"};
    return table_scan(
        ((struct host_reader *)reader)->database,
        &(struct scan){table, columns, COUNT_OF(columns), "Reading launches", take_links, reader, .is_ordered = true},
        err);
}

static bool take_wait(void *recorder, sqlite3_stmt *row, struct error *err)
{
    (void)err;
    recorder_take_wait(recorder, row_integer(row, 0), row_integer(row, 1), sqlite3_column_int64(row, 2));
    return true;
}

static bool take_thread_name(void *recorder, sqlite3_stmt *row, struct error *err)
{
    (void)err;
    recorder_name_thread(recorder, sqlite3_column_int64(row, 0), row_text(row, 1));
    return true;
}

/* A stream waits for an event exactly where a row has both. Its type cannot be trusted: old reports export it as 0. */
static bool read_waits(struct host_reader *reader, struct error *err)
{
    const struct database *database = reader->database;
    if (!database_has_column(database, WAITS, "eventId") || !database_has_column(database, WAITS, "streamId"))
        return true;
    return database_each_row(database, take_wait, &reader->recorder, err,
                             "SELECT %s, streamId, start FROM " WAITS
                             " WHERE streamId NOT IN (%u, -1) AND eventId NOT IN (%u, -1)",
                             database_column_or_null(database, WAITS, "globalPid"), NO_CUDA_ID, NO_CUDA_ID);
}

static bool read_thread_names(struct host_reader *reader, struct error *err)
{
    return !database_has_column(reader->database, "ThreadNames", "nameId") ||
           !database_has_table(reader->database, "StringIds") ||
           database_each_row(reader->database, take_thread_name, &reader->recorder, err,
                             "SELECT globalTid, (SELECT value FROM StringIds WHERE id = nameId) FROM ThreadNames");
}

bool nsys_read_host(const struct database *database, const struct gpu_map *gpus, struct host_events *events,
                    struct error *err)
{
    static const char *const columns[] = {"start", "end", "globalTid", "correlationId", "nameId", "eventClass"};
    struct host_reader reader = {database, RECORDER(events, gpus, find_string, database), FROM_PROFILER};
    bool ok = !database_has_table(database, CALLS) ||
              (table_scan(database,
                          &(struct scan){CALLS, columns, COUNT_OF(columns), "Reading calls", take_calls,
                                         &reader.recorder, .is_ordered = true},
                          err) &&
               cupti_each_table(database, read_links, &reader, err) && read_waits(&reader, err) &&
               read_thread_names(&reader, err) && read_interruptions(&reader, err));
    /* Matching needs scratch memory, which is best taken before the ranges take theirs. */
    host_events_match(events);
    ok = ok &&
         (!database_has_column(database, NVTX_TABLE, "globalTid") ||
          nsys_read_ranges(database, &reader.recorder, err)) &&
         nsys_read_allocations(database, gpus, events, err) && nsys_read_gpu_samples(database, events, err);
    recorder_free(&reader.recorder);
    return ok;
}

/* Start, end, owner, label. The owner is a process id and a thread id, of 32 bits each and little-endian. */
static bool take_nvprof_range(void *context, sqlite3_stmt *row, struct error *err)
{
    (void)err;
    struct host_events *events = context;
    const uint8_t *owner = sqlite3_column_blob(row, 2);
    if (sqlite3_column_bytes(row, 2) < 8)
        return true;
    const uint32_t thread = owner[4] | (uint32_t)owner[5] << 8 | (uint32_t)owner[6] << 16 | (uint32_t)owner[7] << 24;
    const char *label = row_text(row, 3);
    host_add_range(events, (struct host_range){sqlite3_column_int64(row, 0), row_integer(row, 1),
                                               host_thread(events, 0, thread), host_text(events, label, strlen(label)),
                                               NO_TEXT, RANGE_MARKED});
    return true;
}

bool nvprof_read_host(const struct database *database, struct host_events *events, struct error *err)
{
    /* nvprof stores CUPTI's number for a call. These are the runtime's that block. */
    static const char names[] =
        "CASE cbid WHEN 22 THEN 'cudaFree' WHEN 31 THEN 'cudaMemcpy' WHEN 126 THEN 'cudaThreadSynchronize' "
        "WHEN 131 THEN 'cudaStreamSynchronize' WHEN 137 THEN 'cudaEventSynchronize' "
        "WHEN 147 THEN 'cudaStreamWaitEvent' WHEN 165 THEN 'cudaDeviceSynchronize' END";
    static const char *const tables[] = {CALLS, CUPTI_TABLE("DRIVER")};
    struct host_reader reader = {database, RECORDER(events, &(struct gpu_map){0}, find_string, database),
                                 FROM_PROFILER};
    bool ok = cupti_each_table(database, read_links, &reader, err);
    for (size_t i = 0; ok && i < COUNT_OF(tables); i++)
        ok = !database_has_column(database, tables[i], "threadId") ||
             database_each_row(database, host_take_call, events, err,
                               "SELECT start, [end], 0, threadId & 0xffffffff, correlationId, %s FROM %s",
                               i == 0 ? names : "NULL", tables[i]);
    /* A range is two markers with one id: flag 2 starts it, and flag 4 ends it. */
    ok = ok && (!database_has_column(database, MARKERS, "objectId") ||
                database_each_row(
                    database, take_nvprof_range, events, err,
                    "SELECT a.timestamp, b.timestamp, a.objectId, coalesce(nullif(d.value, '') || ':', '') || s.value "
                    "FROM " MARKERS " a JOIN " MARKERS
                    " b ON b.id = a.id AND b.flags & 4 JOIN StringTable s ON s._id_ = a.name LEFT JOIN "
                    "StringTable d ON d._id_ = %s WHERE a.flags & 2 ORDER BY a._id_",
                    database_has_column(database, MARKERS, "domain") ? "nullif(a.domain, 0)" : "NULL"));
    recorder_free(&reader.recorder);
    return ok;
}
