/* What `rocprof-compute analyze --output-format db` writes: results for each kernel, and no counters. A kernel's
 * dispatches share one row of those results, and definitions that are written here combine the rows of a selection. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "config/ini_file.h"
#include "config/statistic.h"
#include "profile/amd_specs.h"
#include "profile/counter_names.h"
#include "read/amd/formats.h"
#include "read/amd/samples.h"
#include "read/amd/sql_rows.h"

struct reader_of_results {
    const struct database *database;
    struct amd_run *run;
    int64_t workload;
    const char *wanted;
    struct text others;      /* the names of the workloads that are not read */
    struct interner kernels; /* their ids, numbered as their rows are */
    struct text definitions;
    int64_t metric;            /* the one that the definitions have reached */
    struct text table, opened; /* its table's id, and the column for which its section was opened */
    const char *suffix;        /* for the names of the facts in hand */
};

static bool probe(const struct input *input)
{
    return database_has_table(input->database, "compute_workload") &&
           database_has_table(input->database, "compute_dispatch");
}

static void take_fact(void *context, const char *path, const char *value)
{
    struct reader_of_results *reader = context;
    char name[128];
    snprintf(name, sizeof name, "%s%s", *reader->suffix ? path : amd_fact_name(path), reader->suffix);
    if (strcasecmp(value, "NaN") != 0)
        system_set(&reader->run->system, name, value, FACT_RECORDED);
}

static bool take_workload(void *context, sqlite3_stmt *row, struct error *err)
{
    struct reader_of_results *reader = context;
    char name[256];
    snprintf(name, sizeof name, "%s/%s", row_text(row, 1), row_text(row, 2));
    if (reader->workload != NO_VALUE ||
        (reader->wanted && strcmp(reader->wanted, name) != 0 && strcmp(reader->wanted, row_text(row, 1)) != 0)) {
        text_printf(&reader->others, "%s%s", reader->others.length > 0 ? ", " : "", name);
        return true;
    }
    reader->workload = row_integer(row, 0);
    for (int column = 3; column <= 4; column++) {
        struct json json;
        reader->suffix = column == 3 ? "" : MEASURED_PEAK;
        json_open_string(&json, row_text(row, column), err);
        json_each_leaf(&json, take_fact, reader);
        json_free(&json);
    }
    return true;
}

static bool find_row(const struct reader_of_results *reader, int64_t kernel, uint32_t *row)
{
    return interner_find(&reader->kernels, &kernel, sizeof kernel, row);
}

static bool take_dispatch(void *context, sqlite3_stmt *row, struct error *err)
{
    struct reader_of_results *reader = context;
    struct amd_run *run = reader->run;
    const int64_t kernel = row_integer(row, SQL_COLUMN_COUNT);
    const uint32_t place = amd_add_sql_row(run, row);
    if (place == NO_AMD_DISPATCH ||
        !interner_add(&reader->kernels, &kernel, sizeof kernel, &run->dispatches[place].row))
        return error_no_memory(err);
    if (run->dispatches[place].row == run->counters.row_count)
        counters_add_row(&run->counters, 1);
    return true;
}

enum result_column { METRIC, ID, NAME, PANEL, TABLE, UNIT, HELP, STATISTIC, KERNEL, VALUE };

static void open_metric(struct reader_of_results *reader, sqlite3_stmt *row, const char *column)
{
    struct text *out = &reader->definitions;
    const char *id = row_text(row, ID);
    const int table_length = strrchr(id, '.') ? (int)(strrchr(id, '.') - id) : 0;
    if (strncmp(text_string(&reader->table), id, (size_t)table_length) != 0 ||
        reader->table.length != (size_t)table_length || out->length == 0) {
        text_truncate(&reader->table, 0);
        text_append(&reader->table, id, (size_t)table_length);
        text_add(out, "[table stored]\n");
        ini_file_add_entry(out, "name", *row_text(row, TABLE) ? row_text(row, TABLE) : row_text(row, PANEL));
        ini_file_add_entry(out, "id", text_string(&reader->table));
    }
    text_add(out, "[metric stored]\n");
    char name[512];
    snprintf(name, sizeof name, "%s%s%s", row_text(row, NAME), *column ? ": " : "", column);
    ini_file_add_entry(out, "name", name);
    ini_file_add_entry(out, "id", id + table_length + (table_length > 0));
    ini_file_add_entry(out, "unit", row_text(row, UNIT));
    ini_file_add_entry(out, "help", row_text(row, HELP));
    reader->metric = row_integer(row, METRIC);
    text_truncate(&reader->opened, 0);
    text_add(&reader->opened, column);
}

static void define_result(struct reader_of_results *reader, sqlite3_stmt *row, const char *counter)
{
    /* The quantiles of several kernels cannot be computed from each kernel's own. */
    static const char *const reductions[STATISTIC_COUNT] = {"AVG",  "MIN",  "MAX",  "AVG", "AVG",
                                                            "ONLY", "ONLY", "ONLY", "ONLY"};
    enum statistic statistic = statistic_of_title(row_text(row, STATISTIC));
    const char *column = statistic < STATISTIC_COUNT ? "" : row_text(row, STATISTIC);
    if (reader->metric != row_integer(row, METRIC) || strcmp(text_string(&reader->opened), column) != 0)
        open_metric(reader, row, column);
    statistic = statistic < STATISTIC_COUNT ? statistic : STATISTIC_VALUE;
    text_printf(&reader->definitions, "%s = %s(%s)\n", summary_key(statistic), reductions[statistic], counter);
}

static bool take_result(void *context, sqlite3_stmt *row, struct error *err)
{
    struct reader_of_results *reader = context;
    struct counters *counters = &reader->run->counters;
    const char *statistic = row_text(row, STATISTIC);
    char name[64];
    snprintf(name, sizeof name, "stored__%llx_%llx", (unsigned long long)row_integer(row, METRIC),
             (unsigned long long)hash_bytes(statistic, strlen(statistic)));
    if (counters_find(counters, name) == NO_COUNTER)
        define_result(reader, row, name);
    const uint32_t column = counters_internal_column(counters, name);
    const int type = sqlite3_column_type(row, VALUE);
    uint32_t place = 0;
    if (find_row(reader, row_integer(row, KERNEL), &place) && (type == SQLITE_FLOAT || type == SQLITE_INTEGER))
        counters_set(counters, column, place, sqlite3_column_double(row, VALUE));
    return !counters->failed || error_no_memory(err);
}

/* Despite their names, the columns hold GFLOP/s and intensities. */
static bool take_point(void *context, sqlite3_stmt *row, struct error *err)
{
    static const char *const names[] = {"stored__gflops", "stored__dram_intensity", "stored__l2_intensity",
                                        "stored__l1_intensity"};
    struct reader_of_results *reader = context;
    struct counters *counters = &reader->run->counters;
    uint32_t place = 0;
    for (size_t i = 0; find_row(reader, row_integer(row, 0), &place) && i < COUNT_OF(names); i++) {
        if (sqlite3_column_type(row, (int)i + 1) != SQLITE_NULL)
            counters_set(counters, counters_internal_column(counters, names[i]), place,
                         sqlite3_column_double(row, (int)i + 1));
    }
    return !counters->failed || error_no_memory(err);
}

static bool take_sample(void *context, sqlite3_stmt *row, struct error *err)
{
    struct amd_run *run = ((struct reader_of_results *)context)->run;
    const uint32_t name = amd_run_name(run, row_text(row, 0));
    if (run->counters.failed)
        return error_no_memory(err);
    const struct pc_sample sample = {amd_sample_text(run, interner_key(&run->names, name)),
                                     amd_sample_text(run, row_text(row, 1)),
                                     amd_sample_text(run, row_text(row, 2)),
                                     amd_sample_text(run, row_text(row, 3)),
                                     NO_VALUE,
                                     row_integer(row, 4),
                                     row_integer(row, 5) == NO_VALUE ? 0 : row_integer(row, 5),
                                     row_integer(row, 6)};
    if (!pc_sample_is_plausible(&sample))
        return error_set(
            err, "a count of PC samples is negative or over 32 bits, so it is damaged; analyse the workload again");
    return pc_samples_add(&run->pc_samples, sample) || error_no_memory(err);
}

static bool read_results(struct reader_of_results *reader, struct error *err)
{
    const struct database *database = reader->database;
    const long long workload = reader->workload;
    if (!database_has_table(database, "compute_kernel_metric_value"))
        amd_run_note(
            reader->run, NOTE_WARNING,
            "its metrics are in a schema other than 1.3, and were left out; open the workload folder for those");
    else if (!database_each_row(
                 database, take_result, reader, err,
                 "SELECT d.metric_uuid, d.metric_id, d.name, d.table_name, d.sub_table_name, d.unit, d.description, "
                 "v.value_name, v.kernel_uuid, v.value FROM compute_kernel_metric_value v "
                 "JOIN compute_metric_definition d ON d.metric_uuid = v.metric_uuid WHERE d.workload_id = %lld ORDER "
                 "BY d.metric_uuid, v.rowid",
                 workload))
        return false;
    return (!database_has_table(database, "compute_kernel_roofline_data") ||
            database_each_row(database, take_point, reader, err,
                              "SELECT kernel_uuid, total_flops, hbm_cache_data, l2_cache_data, l1_cache_data FROM "
                              "compute_kernel_roofline_data")) &&
           (!database_has_column(database, "compute_pcsampling", "kernel_uuid") ||
            database_each_row(
                database, take_sample, reader, err,
                "SELECT k.kernel_name, p.source, p.instruction, p.stall_reason, p.[offset], p.count, p.count_issue "
                "FROM compute_pcsampling p JOIN compute_kernel k USING (kernel_uuid) WHERE k.workload_id = %lld",
                workload));
}

static bool read_analysis(const struct input *input, struct amd_run *run, struct error *err)
{
    struct reader_of_results reader = {input->database, run, NO_VALUE, input->options->workload, .metric = NO_VALUE};
    run->format = FORMAT_AMD_ANALYSIS;
    run->is_synthetic = true;
    bool ok = database_each_row(reader.database, take_workload, &reader, err,
                                "SELECT workload_id, name, sub_name, sys_info_extdata, roofline_bench_extdata FROM "
                                "compute_workload ORDER BY 1");
    if (ok && reader.workload == NO_VALUE)
        ok = reader.others.length > 0
                 ? error_set(err, "it has no workload \"%s\", only %s", reader.wanted, text_string(&reader.others))
                 : error_set(err, "it holds no workload");
    if (ok && reader.others.length > 0 && !reader.wanted)
        amd_run_note(run, NOTE_WARNING, "this is its first workload; --workload opens the others: %s",
                     text_string(&reader.others));
    ok = ok &&
         database_each_row(
             reader.database, take_dispatch, &reader, err,
             "SELECT d.dispatch_id, d.start_timestamp, d.end_timestamp, k.kernel_name, d.gpu_id, NULL, NULL, NULL, "
             "NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, k.kernel_uuid "
             "FROM compute_dispatch d JOIN compute_kernel k USING (kernel_uuid) WHERE k.workload_id = %lld",
             (long long)reader.workload) &&
         read_results(&reader, err);
    amd_run_note(run, NOTE_REMARK,
                 "it stores results for whole kernels and no counters, so -n, --average and single dispatches do not "
                 "change a kernel's metrics");
    run->system.metric_definitions = text_take(&reader.definitions);
    interner_free(&reader.kernels);
    text_free(&reader.others);
    text_free(&reader.table);
    text_free(&reader.opened);
    return ok && (run->system.metric_definitions || error_no_memory(err));
}

const struct amd_format analysis_database_format = {probe, read_analysis};
