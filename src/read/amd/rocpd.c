/* rocprofv3's database. It has a set of tables for each process, whose names end in its id. The tables are read
 * directly if their columns are known, because the SQL views look up every string of every row. Otherwise the views are
 * read. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "read/amd/agents.h"
#include "read/amd/formats.h"
#include "read/amd/sorter.h"
#include "read/amd/sql_rows.h"

#define KERNELS "rocpd_kernel_dispatch"

struct process {
    const struct database *database;
    const char *suffix, *guid;
    struct amd_run run;
    struct interner events; /* of the dispatches */
    uint32_t *dispatch_of_event;
    size_t event_capacity;
};

static bool probe(const struct input *input)
{
    const struct database *database = input->database;
    return database_has_table_like(database, KERNELS) || (database_has_column(database, "kernels", "dispatch_id") &&
                                                          database_has_column(database, "kernels", "agent_type_index"));
}

struct sql_name {
    char text[512];
};

static struct sql_name table_of(const struct process *process, const char *stem)
{
    struct sql_name name;
    snprintf(name.text, sizeof name.text, "rocpd_%s%s", stem, process->suffix);
    return name;
}

static bool has_column(const struct process *process, const char *stem, const char *column)
{
    return database_has_column(process->database, table_of(process, stem).text, column);
}

/* A column of the table that a query calls `t`. Schema 4 moves times, and what a track shares, to other tables. */
static struct sql_name field(const struct process *process, const char *stem, const char *column)
{
    struct sql_name sql = {"NULL"};
    char reference[64];
    snprintf(reference, sizeof reference, "%s_id", column);
    if (has_column(process, stem, column))
        sqlite3_snprintf(sizeof sql.text, sql.text, "t.\"%w\"", column);
    else if (has_column(process, stem, reference) && has_column(process, "timestamp", "value"))
        sqlite3_snprintf(sizeof sql.text, sql.text,
                         "(SELECT value FROM \"rocpd_timestamp%w\" WHERE id = t.%s AND guid IS t.guid)",
                         process->suffix, reference);
    else if (has_column(process, stem, "track_id") && has_column(process, "track", column))
        sqlite3_snprintf(sizeof sql.text, sql.text,
                         "(SELECT %s FROM \"rocpd_track%w\" WHERE id = t.track_id AND guid IS t.guid)", column,
                         process->suffix);
    return sql;
}

static bool take_agent(void *context, sqlite3_stmt *row, struct error *err)
{
    struct process *process = context;
    struct agent_draft draft = {0};
    struct json json;
    json_open_string(&json, row_text(row, 4), err);
    agent_draft_read_json(&draft, &json);
    json_free(&json);
    agent_draft_set(&draft, "name", row_text(row, 2));
    agent_draft_set(&draft, "product_name", row_text(row, 3));
    agent_draft_set(&draft, "agent_type", "GPU");
    amd_add_agent(&process->run, &draft, row_integer(row, 0), row_integer(row, 1));
    return true;
}

static bool take_kernel(void *context, sqlite3_stmt *row, struct error *err)
{
    struct process *process = context;
    const uint32_t dispatch = amd_add_sql_row(&process->run, row);
    const int64_t event = row_integer(row, SQL_COLUMN_COUNT);
    uint32_t id = 0;
    if (dispatch == NO_AMD_DISPATCH ||
        !array_reserve(&process->dispatch_of_event, &process->event_capacity, (size_t)process->events.count + 1,
                       sizeof id) ||
        (event != NO_VALUE && !interner_add(&process->events, &event, sizeof event, &id)))
        return error_no_memory(err);
    if (event != NO_VALUE)
        process->dispatch_of_event[id] = dispatch;
    return true;
}

/* Each instance of a hardware block has a row. Other events, such as readings of the temperature, are of no kernel. */
static bool take_counter(void *context, sqlite3_stmt *row, struct error *err)
{
    struct process *process = context;
    struct amd_run *run = &process->run;
    const int64_t event = row_integer(row, 0);
    uint32_t id = 0;
    if (interner_find(&process->events, &event, sizeof event, &id) && sqlite3_column_type(row, 2) != SQLITE_NULL)
        amd_run_add_to_counter(run, counters_column(&run->counters, row_text(row, 1)),
                               amd_run_row(run, process->dispatch_of_event[id]), sqlite3_column_double(row, 2));
    return !run->counters.failed || error_no_memory(err);
}

static bool read_agents(struct process *process, struct error *err)
{
    return !has_column(process, "info_agent", "type_index") ||
           database_each_row(process->database, take_agent, process, err,
                             "SELECT id, type_index, name, %s, %s FROM \"rocpd_info_agent%w\" t WHERE type = 'GPU' AND "
                             "guid IS %Q ORDER BY id",
                             field(process, "info_agent", "product_name").text,
                             field(process, "info_agent", "extdata").text, process->suffix, process->guid);
}

static bool take_registers(void *evidence, sqlite3_stmt *row, struct error *err)
{
    (void)err;
    vgpr_evidence_add(evidence, row_integer(row, 0), row_integer(row, 1), NO_READING);
    return true;
}

static bool read_loaded_vgprs(struct process *process, struct error *err)
{
    return !has_column(process, "info_kernel_symbol", "arch_vgpr_count") ||
           database_each_row(
               process->database, take_registers, &process->run.loaded_vgprs, err,
               "SELECT arch_vgpr_count, accum_vgpr_count FROM \"rocpd_info_kernel_symbol%w\" WHERE guid IS %Q",
               process->suffix, process->guid);
}

static bool read_tables(struct process *process, struct error *err)
{
    const struct database *database = process->database;
    const char *suffix = process->suffix;
    const char *const kernels = "kernel_dispatch";
    const char *const copies = "memory_copy";
    const char *const symbols = "info_kernel_symbol";
    const bool counts = has_column(process, "pmc_event", "value") && has_column(process, "info_pmc", "name");
    return read_loaded_vgprs(process, err) &&
           database_each_row(
               database, take_kernel, process, err,
               "SELECT t.dispatch_id, %s, %s, coalesce(nullif(s.kernel_name, ''), s.display_name), %s, NULL, "
               "coalesce(%s, %s), NULL, "
               "t.grid_size_x, t.grid_size_y, t.grid_size_z, t.workgroup_size_x, t.workgroup_size_y, "
               "t.workgroup_size_z, t.group_segment_size, t.private_segment_size, "
               "%s, %s FROM \"" KERNELS "%w\" t LEFT JOIN \"rocpd_info_kernel_symbol%w\" s ON s.id = t.kernel_id AND "
               "s.guid IS t.guid WHERE t.guid IS %Q",
               field(process, kernels, "start").text, field(process, kernels, "end").text,
               field(process, kernels, "agent_id").text, field(process, kernels, "stream_id").text,
               field(process, kernels, "queue_id").text,
               has_column(process, symbols, "arch_vgpr_count") ? "s.arch_vgpr_count, s.accum_vgpr_count, s.sgpr_count"
                                                               : "NULL, NULL, NULL",
               counts ? field(process, kernels, "event_id").text : "NULL", suffix, suffix, process->guid) &&
           (!has_column(process, copies, "name_id") ||
            database_each_row(
                database, amd_take_sql_copy, &process->run, err,
                "SELECT NULL, %s, %s, s.string, CASE WHEN s.string LIKE '%%HOST%%HOST%%' THEN NULL WHEN s.string LIKE "
                "'%%DEVICE%%TO%%' THEN t.src_agent_id ELSE t.dst_agent_id END, NULL, %s, t.size "
                "FROM \"rocpd_memory_copy%w\" t LEFT JOIN \"rocpd_string%w\" s ON s.id = t.name_id AND s.guid IS "
                "t.guid WHERE t.guid IS %Q",
                field(process, copies, "start").text, field(process, copies, "end").text,
                field(process, copies, "stream_id").text, suffix, suffix, process->guid)) &&
           (!counts ||
            database_each_row(database, take_counter, process, err,
                              "SELECT t.event_id, p.name, t.value FROM \"rocpd_pmc_event%w\" t JOIN "
                              "\"rocpd_info_pmc%w\" p ON p.id = t.pmc_id AND p.guid IS t.guid WHERE t.guid IS %Q",
                              suffix, suffix, process->guid));
}

static bool read_views(struct process *process, struct error *err)
{
    const struct database *database = process->database;
    return database_each_row(database, take_kernel, process, err,
                             "SELECT dispatch_id, start, [end], name, NULL, agent_type_index, coalesce(stream_id, "
                             "queue_id), NULL, grid_x, grid_y, grid_z, workgroup_x, workgroup_y, workgroup_z, "
                             "lds_size, scratch_size, %s, dispatch_id FROM kernels WHERE guid IS %Q",
                             database_has_column(database, "kernels", "vgpr_count")
                                 ? "vgpr_count, accum_vgpr_count, sgpr_count"
                                 : "NULL, NULL, NULL",
                             process->guid) &&
           (!database_has_column(database, "memory_copies", "src_agent_type_index") ||
            database_each_row(database, amd_take_sql_copy, &process->run, err,
                              "SELECT NULL, start, [end], name, NULL, CASE WHEN src_agent_type = 'GPU' THEN "
                              "src_agent_type_index WHEN dst_agent_type = 'GPU' THEN dst_agent_type_index END, "
                              "stream_id, size FROM memory_copies WHERE guid IS %Q",
                              process->guid)) &&
           (!database_has_column(database, "counters_collection", "counter_name") ||
            database_each_row(database, take_counter, process, err,
                              "SELECT dispatch_id, counter_name, value FROM counters_collection WHERE guid IS %Q",
                              process->guid));
}

struct file {
    const struct database *database;
    struct amd_sorter sorter;
    const char *suffix;
    bool uses_views;
    struct interner machines;
    int64_t *first_gpus; /* by machine */
    size_t machine_capacity;
    int64_t gpu_count;
};

static bool take_machine(void *name, sqlite3_stmt *row, struct error *err)
{
    (void)err;
    text_printf(name, "%s %s", row_text(row, 0), row_text(row, 1));
    return true;
}

static void move_gpu(void *first_gpu, struct amd_run *run, struct amd_launch *launch)
{
    (void)run;
    launch->gpu += launch->gpu >= 0 && launch->gpu < INT32_MAX ? *(const int64_t *)first_gpu : 0;
}

/* A merged file may hold several machines, each with a GPU 0. Those of a later one are numbered after the others. */
static bool number_gpus(struct file *file, struct process *process, struct error *err)
{
    struct amd_run *run = &process->run;
    struct text name = {0};
    const uint32_t known = file->machines.count;
    uint32_t machine = 0;
    const bool ok =
        (!has_column(process, "info_node", "machine_id") ||
         database_each_row(file->database, take_machine, &name, err,
                           "SELECT %s, machine_id FROM \"rocpd_info_node%w\" t WHERE guid IS %Q LIMIT 1",
                           field(process, "info_node", "hostname").text, process->suffix, process->guid)) &&
        ((array_reserve(&file->first_gpus, &file->machine_capacity, (size_t)known + 1, sizeof *file->first_gpus) &&
          interner_add(&file->machines, text_string(&name), name.length, &machine)) ||
         error_no_memory(err));
    text_free(&name);
    if (!ok)
        return false;
    if (machine == known)
        file->first_gpus[machine] = file->gpu_count;
    if (machine > 0) {
        amd_run_revise_launches(run, move_gpu, &file->first_gpus[machine]);
        amd_run_note(run, NOTE_REMARK,
                     "it holds several machines; the GPUs of each are numbered after those of the one before");
    }
    for (uint32_t i = 0; i < run->launches.count; i++) {
        const struct amd_launch *launch = interner_key(&run->launches, i);
        file->gpu_count = MAX(file->gpu_count, MIN(launch->gpu, INT32_MAX) + 1);
    }
    for (struct amd_agent *agent = run->agents; agent < run->agents + run->agent_count; agent++) {
        agent->gpu = MIN(agent->gpu, INT32_MAX) + file->first_gpus[machine];
        file->gpu_count = MAX(file->gpu_count, agent->gpu + 1);
    }
    return true;
}

static bool take_process(void *context, sqlite3_stmt *row, struct error *err)
{
    struct file *file = context;
    struct process process = {file->database, file->suffix, (const char *)sqlite3_column_text(row, 0),
                              .run = {.format = FORMAT_ROCPD, .is_trace = true}};
    const bool ok = read_agents(&process, err) && (file->uses_views ? read_views : read_tables)(&process, err);
    /* Agent ids are local to a process, so they are resolved to GPUs before the processes are combined. */
    amd_resolve_agents(&process.run);
    const bool is_added = ok && number_gpus(file, &process, err) &&
                          amd_sorter_add(&file->sorter, &process.run, process.guid ? process.guid : "a process", err);
    amd_run_free(&process.run);
    interner_free(&process.events);
    free(process.dispatch_of_event);
    return is_added;
}

static bool take_set(void *context, sqlite3_stmt *row, struct error *err)
{
    struct file *file = context;
    file->suffix = row_text(row, 0) + strlen(KERNELS);
    const struct process set = {.database = file->database, .suffix = file->suffix};
    file->uses_views = file->uses_views || strcmp(field(&set, "kernel_dispatch", "start").text, "NULL") == 0 ||
                       !has_column(&set, "kernel_dispatch", "grid_size_x");
    const char *other = has_column(&set, "memory_copy", "guid") ? "memory_copy" : "kernel_dispatch";
    return file->uses_views || database_each_row(file->database, take_process, file, err,
                                                 "SELECT DISTINCT guid FROM \"" KERNELS
                                                 "%w\" UNION SELECT DISTINCT guid FROM \"rocpd_%s%w\"",
                                                 file->suffix, other, file->suffix);
}

static bool read_rocpd(const struct input *input, struct amd_run *run, struct error *err)
{
    struct file file = {.database = input->database, .uses_views = !database_has_table_like(input->database, KERNELS)};
    progress_begin(input->options->progress, "Reading", 0);
    bool ok =
        database_each_row(file.database, take_set, &file, err,
                          "SELECT name FROM sqlite_master WHERE type = 'table' COLLATE NOCASE AND name GLOB '" KERNELS
                          "*' ORDER BY name");
    file.suffix = "";
    ok = ok && (!file.uses_views ||
                database_each_row(file.database, take_process, &file, err, "SELECT DISTINCT guid FROM kernels"));
    struct amd_run counted = {0};
    ok = amd_sorter_finish(&file.sorter, ok, input->options->join_type, run, &counted, err);
    if (ok && counted.dispatch_count > 0)
        amd_run_append(run, &counted);
    amd_run_free(&counted);
    interner_free(&file.machines);
    free(file.first_gpus);
    run->format = FORMAT_ROCPD;
    return ok;
}

const struct amd_format rocpd_format = {probe, read_rocpd};
