/* The results.db of the first rocprof, and the .rpd of rocmProfileData. */

#include "base/array.h"
#include "read/amd/formats.h"
#include "read/amd/sql_rows.h"

/* The table of the CSV, which is all there is without --hip-trace. Releases differ in its name. NULL if there is none.
 */
static const char *find_kernel_table(const struct database *database)
{
    return database_has_column(database, "KERN", "KernelName") ? "KERN"
           : database_has_column(database, "A", "KernelName")  ? "A"
                                                               : NULL;
}

static bool probe_rocprof(const struct input *input)
{
    const struct database *database = input->database;
    return database_has_column(database, "OPS", "BeginNs") || database_has_column(database, "COPY", "BeginNs") ||
           find_kernel_table(database);
}

/* A double-quoted name that no column has would be taken for a string. */
static const char *quoted_or_null(const struct database *database, const char *table, const char *column,
                                  const char *quoted)
{
    return database_has_column(database, table, column) ? quoted : "NULL";
}

static bool read_operations(const struct database *database, const char *table, row_handler *take, struct amd_run *run,
                            struct error *err)
{
    return !database_has_column(database, table, "BeginNs") ||
           database_each_row(database, take, run, err,
                             "SELECT NULL, BeginNs, EndNs, Name, %s, NULL, coalesce(nullif(%s, ''), %s) FROM %s",
                             quoted_or_null(database, table, "dev-id", "[dev-id]"),
                             quoted_or_null(database, table, "stream-id", "[stream-id]"),
                             quoted_or_null(database, table, "queue-id", "[queue-id]"), table);
}

static bool read_kernel_table(const struct database *database, struct amd_run *run, struct error *err)
{
    const char *table = find_kernel_table(database);
    static const char *const columns[] = {"lds", "scr", "arch_vgpr", "accum_vgpr", "sgpr"};
    struct text sizes = {0};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        text_printf(&sizes, ", %s", database_column_or_null(database, table, columns[i]));
    const bool ok = database_each_row(
        database, amd_take_sql_dispatch, run, err,
        "SELECT [Index], %s, %s, KernelName, [gpu-id], NULL, %s, NULL, %s, 1, 1, %s, 1, 1%s FROM %s",
        database_column_or_null(database, table, "BeginNs"), database_column_or_null(database, table, "EndNs"),
        quoted_or_null(database, table, "queue-id", "[queue-id]"), database_column_or_null(database, table, "grd"),
        database_column_or_null(database, table, "wgr"), text_string(&sizes), table);
    text_free(&sizes);
    return ok;
}

static bool read_rocprof(const struct input *input, struct amd_run *run, struct error *err)
{
    const struct database *database = input->database;
    run->format = FORMAT_ROCPROF_DATABASE;
    run->is_trace = true;
    return read_operations(database, "OPS", amd_take_sql_dispatch, run, err) &&
           (run->dispatch_count > 0 || !find_kernel_table(database) || read_kernel_table(database, run, err)) &&
           read_operations(database, "COPY", amd_take_sql_copy, run, err);
}

const struct amd_format rocprof_database_format = {probe_rocprof, read_rocprof};

static bool probe_rpd(const struct input *input)
{
    return database_has_table(input->database, "rocpd_op");
}

static bool read_rpd(const struct input *input, struct amd_run *run, struct error *err)
{
    const struct database *database = input->database;
    const bool has_calls = database_has_table(database, "rocpd_api_ops") &&
                           database_has_table(database, "rocpd_kernelapi") &&
                           database_has_table(database, "rocpd_copyapi");
    run->format = FORMAT_RPD;
    run->is_trace = true;
    /* Only kernels have a description. Their grids are in workgroups. */
    return database_each_row(
        database, amd_take_sql_dispatch, run, err,
        "SELECT NULL, o.start, o.[end], coalesce(nullif(d.string, ''), t.string), o.gpuId, NULL, o.queueId%s FROM "
        "rocpd_op o "
        "LEFT JOIN rocpd_string d ON d.id = o.description_id LEFT JOIN rocpd_string t ON t.id = o.opType_id%s",
        has_calls ? ", nullif(c.size, 0), k.gridX * k.workgroupX, k.gridY * k.workgroupY, k.gridZ * k.workgroupZ, "
                    "k.workgroupX, k.workgroupY, k.workgroupZ, k.groupSegmentSize, k.privateSegmentSize"
                  : "",
        has_calls
            ? " LEFT JOIN (SELECT op_id, min(api_id) AS api_id FROM rocpd_api_ops GROUP BY op_id) a ON a.op_id = o.id "
              "LEFT JOIN rocpd_kernelapi k ON k.api_ptr_id = a.api_id LEFT JOIN rocpd_copyapi c ON c.api_ptr_id = "
              "a.api_id"
            : "");
}

const struct amd_format rpd_format = {probe_rpd, read_rpd};
