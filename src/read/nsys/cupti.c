#include "read/nsys/cupti.h"

#include <stdio.h>

#include "base/array.h"
#include "base/text.h"
#include "format/table_scan.h"
#include "names/demangle.h"

static const struct activity {
    const char *table;
    enum work work;
    const char *stage;
} activities[] = {
    {CUPTI_TABLE("KERNEL"), WORK_KERNEL, "Reading kernels"},
    {CUPTI_TABLE("CONCURRENT_KERNEL"), WORK_KERNEL, "Reading kernels"},
    {CUPTI_TABLE("CDP_KERNEL"), WORK_KERNEL, "Reading kernels"},
    {CUPTI_TABLE("MEMCPY"), WORK_COPY, "Reading copies"},
    {CUPTI_TABLE("MEMCPY2"), WORK_COPY, "Reading copies"},
    {CUPTI_TABLE("MEMSET"), WORK_MEMSET, "Reading memsets"},
    {CUPTI_TABLE("GRAPH_TRACE"), WORK_GRAPH, "Reading graph launches"},
};

/* Best first. The first is kept as NVIDIA's demangler left it, so that names equal those in NVIDIA's reports. */
static const char *const kernel_name_columns[] = {"demangledName", "mangledName", "name", "shortName"};

struct file_reader {
    const struct database *database;
    const struct cupti_dialect *dialect;
    struct activities *activities;
    enum work work; /* of the table in hand */
    uint64_t table_count;
    bool are_mangled; /* the kernels' names */
};

static bool take_rows(void *context, const struct scan_batch *batch, struct error *err)
{
    const struct file_reader *file = context;
    const uint64_t sequence = (file->table_count << SCAN_SEQUENCE_BITS) + batch->sequence;
    return activities_take(file->activities,
                           &(struct activity_batch){file->work, NULL, batch->row_count, sequence, batch->worker,
                                                    (const struct grouped_row *)batch->values},
                           err);
}

static uint32_t number_key(void *context, size_t worker, const int64_t *row)
{
    _Static_assert(NO_GROUP == NO_KEY_NUMBER, "a key's number is its group");
    const struct file_reader *file = context;
    return activities_group_of(file->activities, file->work, worker, (const struct activity_row *)row);
}

struct wanted_names {
    const struct interner *ids;
    char **names;
    bool are_mangled;
};

static bool take_name(void *context, sqlite3_stmt *row, struct error *err)
{
    const struct wanted_names *wanted = context;
    const int64_t name_id = row_integer(row, 0);
    uint32_t id = 0;
    if (!interner_find(wanted->ids, &name_id, sizeof name_id, &id) || wanted->names[id])
        return true;
    wanted->names[id] = wanted->are_mangled ? demangle(row_text(row, 1)) : string_copy(row_text(row, 1));
    return wanted->names[id] || error_no_memory(err);
}

static bool fetch_names(const void *context, const struct interner *ids, char **names, struct error *err)
{
    const struct file_reader *file = context;
    const struct cupti_dialect *dialect = file->dialect;
    if (ids->count == 0 || !database_has_table(file->database, dialect->string_table))
        return true;
    struct text list = {0};
    for (uint32_t i = 0; i < ids->count; i++)
        text_printf(&list, "%s%lld", i > 0 ? "," : "", (long long)*(const int64_t *)interner_key(ids, i));
    const bool ok = (!list.failed || error_no_memory(err)) &&
                    database_each_row(file->database, take_name, &(struct wanted_names){ids, names, file->are_mangled},
                                      err, "SELECT %s, value FROM %s WHERE %s IN (%s)", dialect->string_id,
                                      dialect->string_table, dialect->string_id, text_string(&list));
    text_free(&list);
    return ok;
}

static const char *find_name_column(const struct database *database, const char *table, enum work work)
{
    for (size_t i = 0; work == WORK_KERNEL && i < COUNT_OF(kernel_name_columns); i++) {
        if (database_has_column(database, table, kernel_name_columns[i]))
            return kernel_name_columns[i];
    }
    return work == WORK_COPY ? "copyKind" : NULL;
}

static bool read_table(struct file_reader *file, const char *table, const struct activity *activity, struct error *err)
{
    if (!database_has_column(file->database, table, "start") || !database_has_column(file->database, table, "end"))
        return error_set(err, "table %s lacks its start or end column; export it again", table);
    const char *name_column = find_name_column(file->database, table, activity->work);
    const char *const columns[] = {"start",
                                   "end",
                                   name_column,
                                   "deviceId",
                                   "globalPid",
                                   "streamId",
                                   "gridX",
                                   "gridY",
                                   "gridZ",
                                   "blockX",
                                   "blockY",
                                   "blockZ",
                                   activity->work == WORK_COPY ? "srcKind" : "staticSharedMemory",
                                   activity->work == WORK_COPY ? "dstKind" : "dynamicSharedMemory",
                                   "registersPerThread",
                                   "bytes",
                                   file->dialect->machine.sm_shares.has_green_contexts ? "greenContextId" : NULL};
    _Static_assert(COUNT_OF(columns) * sizeof(int64_t) == sizeof(struct activity_row), "a row mirrors the columns");

    file->work = activity->work;
    file->are_mangled |= activity->work == WORK_KERNEL && name_column != kernel_name_columns[0];
    file->table_count++;
    return table_scan(file->database,
                      &(struct scan){table, columns, COUNT_OF(columns), activity->stage, take_rows, .context = file,
                                     .key_count = sizeof(struct activity_key) / sizeof(int64_t),
                                     .number_key = number_key},
                      err);
}

bool cupti_each_table(const struct database *database,
                      bool (*visit)(void *context, const char *table, struct error *err), void *context,
                      struct error *err)
{
    static const char *const versions[] = {"", "_V2", "_V3"};
    bool ok = true;
    for (const struct activity *activity = activities; activity < activities + COUNT_OF(activities); activity++) {
        for (size_t version = 0; ok && version < COUNT_OF(versions); version++) {
            char table[64];
            snprintf(table, sizeof table, "%s%s", activity->table, versions[version]);
            ok = !database_has_table(database, table) || visit(context, table, err);
        }
    }
    return ok;
}

/* MEMCPY2 starts like MEMCPY, and is read like it too. */
static bool read_activity(void *file, const char *table, struct error *err)
{
    const struct activity *activity = activities;
    while (activity + 1 < activities + COUNT_OF(activities) && !string_starts_with(table, activity->table))
        activity++;
    return read_table(file, table, activity, err);
}

bool cupti_read(const struct database *database, const struct cupti_dialect *dialect, struct builder *out,
                bool *has_kernels, struct error *err)
{
    struct file_reader file = {.database = database, .dialect = dialect};
    const bool ok = activities_new(out, &file.activities, err) &&
                    cupti_each_table(database, read_activity, &file, err) &&
                    activities_finish(file.activities, &dialect->machine, fetch_names, &file, err);
    *has_kernels = ok && activities_have_kernels(file.activities);
    activities_free(file.activities);
    return ok;
}
