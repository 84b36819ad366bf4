/* The sampled metrics of an export. */
#include <string.h>

#include "base/array.h"
#include "format/table_scan.h"
#include "read/nsys/gpu_samples.h"
#include "read/nsys/measures.h"

#define NAME_TABLE "TARGET_INFO_GPU_METRICS"

/* Type, metric id, name, the GPUs' clock; by type. */
static bool take_name(void *context, sqlite3_stmt *row, struct error *err)
{
    struct sample_reader *reader = context;
    const char *name = row_text(row, 2);
    reader->highest_clock = sqlite3_column_int64(row, 3);
    return samples_name_metric(reader, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), name, strlen(name),
                               err);
}

static bool take_times(void *reader, const struct scan_batch *batch, struct error *err)
{
    return samples_take_times(reader, (const struct sample_row *)batch->values, batch->row_count, err);
}

static bool take_values(void *reader, const struct scan_batch *batch, struct error *err)
{
    (void)err;
    samples_take_values(reader, (const struct sample_row *)batch->values, batch->row_count);
    return true;
}

bool nsys_read_gpu_samples(const struct database *database, struct host_events *events, struct error *err)
{
    static const char *const columns[] = {"timestamp", "typeId", "metricId", "value"};
    if (!database_has_table(database, SAMPLE_TABLE) || !database_has_column(database, NAME_TABLE, "metricName"))
        return true;
    struct sample_reader reader = SAMPLE_READER(events, 0);
    struct scan scan = {SAMPLE_TABLE,          columns,    COUNT_OF(columns),
                        "Reading GPU metrics", take_times, .context = &reader};
    const bool has_clocks = database_has_column(database, "TARGET_INFO_GPU", "clockRate");
    bool ok = database_each_row(database, take_name, &reader, err,
                                "SELECT typeId, metricId, metricName, %s FROM " NAME_TABLE " ORDER BY 1, 2",
                                has_clocks ? "(SELECT max(clockRate) FROM TARGET_INFO_GPU)" : "0") &&
              table_scan(database, &scan, err) && samples_make_room(&reader, database->progress, err);
    scan.take = take_values;
    ok = ok && table_scan(database, &scan, err);
    samples_free(&reader);
    return ok;
}
