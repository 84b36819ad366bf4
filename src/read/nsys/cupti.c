#include "read/nsys/cupti.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/interner.h"
#include "base/text.h"
#include "format/table_scan.h"
#include "names/copy_names.h"
#include "names/demangle.h"
#include "os/parallel.h"

enum work { WORK_KERNEL, WORK_COPY, WORK_MEMSET, WORK_GRAPH };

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

/* By copyKind. Exports from before 2022.4 have no table of these. */
static const char *const copy_kinds[] = {
    "Unknown",
    "Host-to-Device",
    "Device-to-Host",
    "Host-to-Array",
    "Array-to-Host",
    "Array-to-Array",
    "Array-to-Device",
    "Device-to-Array",
    "Device-to-Device",
    "Host-to-Host",
    "Peer-to-Peer",
    "Unified Host-to-Device",
    "Unified Device-to-Host",
    "Unified Device-to-Device",
};

/* What sets a row's group apart, as the table spells it. */
struct row_key {
    int64_t name, device, global_pid, stream;
    struct extent grid, block;
    /* A copy's memory kinds take the place of what only kernels have, so that the key of a kernel stays short. */
    union {
        int64_t static_shared, source_kind;
    };
    union {
        int64_t dynamic_shared, destination_kind;
    };
    int64_t registers, bytes, green_context;
};

/* The scanned columns, in order. */
struct row {
    int64_t start, end;
    struct row_key key;
};

/* One worker's memory. It numbers keys itself, and takes the lock only for one that is new to it. */
struct scratch {
    struct interner keys;
    uint32_t *groups; /* by the id in `keys` */
    size_t group_capacity;
    struct dispatch *dispatches;
    size_t dispatch_capacity;
};

struct table_reader {
    struct builder *out;
    uint32_t first_group;
    uint64_t first_sequence;
    _Atomic uint64_t lost, kept;
    pthread_mutex_t lock;
    struct interner keys; /* a key's id plus first_group is its group */
    struct scratch scratch[PARALLEL_MAX_WORKERS];

    struct interner name_ids;
    char **names; /* by the id in `name_ids`; NULL if the string table lacks it */
};

struct file_reader {
    const struct database *database;
    const struct cupti_dialect *dialect;
    struct builder *out;
    uint32_t group_count;
    uint64_t table_count;
    uint64_t graph_launches;
    uint32_t nameless;
    struct gpu_map first_user; /* by device number: the first process that was placed by guessing, as its `number` */
    bool gpus_are_doubtful;
    bool has_kernels; /* or graph launches */
    int64_t lowest_process;
    struct interner ranks; /* the processes, in order, if each has a GPU of its own under one device number */
};

static bool has_lost_its_times(const struct row *row)
{
    /* CUPTI writes 0 for a time that it could not take. On a clock that counts from 1970, no real start is 0. */
    const int64_t year_1973 = INT64_C(100000000000000000);
    int64_t duration = 0;
    return row->start == NO_VALUE || row->end < row->start ||
           (row->start == 0 && (row->end == 0 || row->end > year_1973)) ||
           __builtin_sub_overflow(row->end, row->start, &duration);
}

static bool find_group(struct table_reader *reader, struct scratch *scratch, const struct row_key *key, uint32_t *group)
{
    const uint32_t known = scratch->keys.count;
    uint32_t id = 0;
    if (!interner_add(&scratch->keys, key, sizeof *key, &id))
        return false;
    if (id == known) {
        if (!array_reserve(&scratch->groups, &scratch->group_capacity, (size_t)id + 1, sizeof *scratch->groups))
            return false;
        pthread_mutex_lock(&reader->lock);
        const bool added = interner_add(&reader->keys, key, sizeof *key, &scratch->groups[id]);
        pthread_mutex_unlock(&reader->lock);
        if (!added)
            return false;
    }
    *group = reader->first_group + scratch->groups[id];
    return true;
}

static bool take_rows(void *context, const struct scan_batch *batch, struct error *err)
{
    struct table_reader *reader = context;
    struct scratch *scratch = &reader->scratch[batch->worker];
    if (!array_reserve(&scratch->dispatches, &scratch->dispatch_capacity, batch->row_count,
                       sizeof *scratch->dispatches))
        return error_no_memory(err);
    const struct row *rows = (const struct row *)batch->values;
    size_t kept = 0;
    for (const struct row *row = rows; row < rows + batch->row_count; row++) {
        if (has_lost_its_times(row))
            continue;
        struct dispatch *dispatch = &scratch->dispatches[kept++];
        *dispatch = (struct dispatch){.start = row->start, .duration = row->end - row->start};
        if (!find_group(reader, scratch, &row->key, &dispatch->group))
            return error_no_memory(err);
    }
    reader->kept += kept;
    reader->lost += batch->row_count - kept;
    return builder_add_batch(reader->out, reader->first_sequence + batch->sequence, scratch->dispatches, kept, err);
}

static bool take_name(void *context, sqlite3_stmt *row, struct error *err)
{
    struct table_reader *reader = context;
    const int64_t name_id = row_integer(row, 0);
    uint32_t id = 0;
    if (!interner_find(&reader->name_ids, &name_id, sizeof name_id, &id) || reader->names[id])
        return true;
    reader->names[id] = row_integer(row, 2) ? demangle(row_text(row, 1)) : string_copy(row_text(row, 1));
    return reader->names[id] || error_no_memory(err);
}

/* The string table can have millions of rows, so only the names in use are fetched. */
static bool fetch_names(const struct file_reader *file, struct table_reader *reader, bool mangled, struct error *err)
{
    struct text wanted = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < reader->keys.count; i++) {
        const struct row_key *key = interner_key(&reader->keys, i);
        const uint32_t known = reader->name_ids.count;
        uint32_t id = 0;
        ok = interner_add(&reader->name_ids, &key->name, sizeof key->name, &id);
        if (ok && id == known)
            text_printf(&wanted, "%s%lld", known > 0 ? "," : "", (long long)key->name);
    }
    reader->names = array_new(reader->name_ids.count, sizeof *reader->names);
    ok = (ok && !wanted.failed && reader->names) || error_no_memory(err);
    const struct cupti_dialect *dialect = file->dialect;
    if (ok && database_has_table(file->database, dialect->string_table))
        ok = database_each_row(file->database, take_name, reader, err, "SELECT %s, value, %d FROM %s WHERE %s IN (%s)",
                               dialect->string_id, mangled, dialect->string_table, dialect->string_id,
                               text_string(&wanted));
    text_free(&wanted);
    return ok;
}

static void write_name(struct file_reader *file, const struct table_reader *reader, enum work work, int64_t key,
                       struct text *name)
{
    uint32_t id = 0;
    text_truncate(name, 0);
    switch (work) {
    case WORK_KERNEL:
        if (interner_find(&reader->name_ids, &key, sizeof key, &id) && reader->names[id] && reader->names[id][0]) {
            text_add(name, reader->names[id]);
            return;
        }
        file->nameless++;
        text_printf(name, "[unnamed kernel %s]", key == NO_VALUE ? "?" : number_scaled(key, 0, 0).text);
        return;
    case WORK_COPY:
        if (key == NO_VALUE || (key >= 0 && key < (int64_t)COUNT_OF(copy_kinds)))
            text_printf(name, "[CUDA memcpy %s]", copy_kinds[key == NO_VALUE ? 0 : key]);
        else
            text_printf(name, "[CUDA memcpy kind %lld]", (long long)key);
        return;
    case WORK_MEMSET:
        text_add(name, "[CUDA memset]");
        return;
    case WORK_GRAPH:
        text_add(name, "[CUDA graph launch]");
        return;
    }
}

static int64_t process_of(const struct row_key *key)
{
    return key->global_pid == NO_VALUE ? NO_VALUE : process_in_global_id(key->global_pid);
}

static bool place_on_gpu(struct file_reader *file, const struct row_key *key, struct group_description *group,
                         struct error *err)
{
    const int64_t process = process_of(key);
    const struct gpu_mapping *mapping = gpu_map_find(file->dialect->gpus, process, key->device);
    group->gpu_number = mapping ? mapping->number : key->device;
    group->gpu_model = mapping ? mapping->model : NULL;
    group->limits = mapping ? &mapping->limits : NULL;
    file->lowest_process = process != NO_VALUE ? MIN(file->lowest_process, process) : file->lowest_process;
    if (file->ranks.count > 0) {
        uint32_t rank = 0;
        const bool ok = interner_add(&file->ranks, &process, sizeof process, &rank);
        builder_set_rank(file->out, rank);
        return ok || error_no_memory(err);
    }
    if (process == NO_VALUE || (mapping && mapping->process != NO_VALUE))
        return true;
    const struct gpu_mapping *first = gpu_map_find(&file->first_user, NO_VALUE, key->device);
    file->gpus_are_doubtful |= first && first->number != process && file->dialect->machine_gpus != 1;
    return first || gpu_map_add(&file->first_user, NO_VALUE, key->device, process, NULL, err);
}

static int compare_processes(const void *first, const void *second)
{
    return COMPARE(*(const int64_t *)first, *(const int64_t *)second);
}

/* A launcher may give each process one GPU, which they all call device 0, and an old export does not say which GPU that
 * is. But NCCL refuses two ranks on one GPU. So processes that run NCCL kernels have one GPU each, if the machine has
 * enough. */
static bool find_ranks(struct file_reader *file, const struct table_reader *reader, struct error *err)
{
    int64_t *processes = array_new(reader->keys.count, sizeof *processes);
    if (!processes)
        return error_no_memory(err);
    size_t count = 0;
    bool is_guessed = true;
    for (uint32_t i = 0, id = 0; is_guessed && i < reader->keys.count; i++) {
        const struct row_key *key = interner_key(&reader->keys, i);
        const struct gpu_mapping *mapping =
            gpu_map_find(file->dialect->gpus, process_in_global_id(key->global_pid), key->device);
        is_guessed = key->device == 0 && key->global_pid != NO_VALUE && !(mapping && mapping->process != NO_VALUE);
        if (interner_find(&reader->name_ids, &key->name, sizeof key->name, &id) && reader->names[id] &&
            string_starts_with(reader->names[id], "nccl"))
            processes[count++] = process_in_global_id(key->global_pid);
    }
    qsort(processes, count, sizeof *processes, compare_processes);
    bool ok = true;
    for (size_t i = 0; ok && is_guessed && i < count; i++)
        ok = interner_add(&file->ranks, &processes[i], sizeof *processes, &(uint32_t){0});
    if (file->ranks.count < 2 || (file->dialect->machine_gpus > 0 && file->ranks.count > file->dialect->machine_gpus))
        interner_free(&file->ranks);
    else
        builder_note(
            file->out, NOTE_REMARK,
            "%u processes each ran NCCL on a GPU that they call device 0; they are ranks, in the order of their ids",
            file->ranks.count);
    free(processes);
    return ok || error_no_memory(err);
}

static int64_t memory_kind_of(const struct cupti_dialect *dialect, int64_t number)
{
    /* The last two are the static variables of each kind. */
    static const enum memory_kind kinds[] = {MEMORY_PAGEABLE, MEMORY_PINNED, MEMORY_DEVICE, MEMORY_ARRAY,
                                             MEMORY_MANAGED,  MEMORY_DEVICE, MEMORY_MANAGED};
    const int64_t first = dialect->pageable_kind;
    return number >= first && number < first + (int64_t)COUNT_OF(kinds) ? kinds[number - first] : NO_VALUE;
}

static struct shape shape_of_row(const struct cupti_dialect *dialect, const struct row_key *key, enum work work)
{
    struct shape shape = UNKNOWN_SHAPE;
    if (work == WORK_COPY) {
        shape.source = memory_kind_of(dialect, key->source_kind);
        shape.destination = memory_kind_of(dialect, key->destination_kind);
    } else {
        shape = shape_of_kernel(key->grid, key->block, key->registers, key->static_shared, key->dynamic_shared);
    }
    shape.bytes = key->bytes;
    return shape;
}

static bool declare_groups(struct file_reader *file, const struct table_reader *reader, enum work work,
                           struct error *err)
{
    struct text name = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < reader->keys.count; i++) {
        const struct row_key *key = interner_key(&reader->keys, i);
        write_name(file, reader, work, key->name, &name);
        struct shape shape = shape_of_row(file->dialect, key, work);
        struct group_description group = {.kernel = text_string(&name), .stream = key->stream, .shape = &shape};
        ok = (!name.failed || error_no_memory(err)) && place_on_gpu(file, key, &group, err);
        const int64_t sms = sm_shares_find(&file->dialect->sm_shares, process_of(key), key->device, key->green_context);
        if (work == WORK_KERNEL && (!group.limits || sms != group.limits->sms))
            shape.sms = sms;
        ok = ok && builder_add_group(file->out, &group, err);
    }
    file->group_count += reader->keys.count;
    text_free(&name);
    return ok;
}

static void free_table_reader(struct table_reader *reader)
{
    for (size_t worker = 0; worker < PARALLEL_MAX_WORKERS; worker++) {
        interner_free(&reader->scratch[worker].keys);
        free(reader->scratch[worker].groups);
        free(reader->scratch[worker].dispatches);
    }
    for (uint32_t i = 0; reader->names && i < reader->name_ids.count; i++)
        free(reader->names[i]);
    free(reader->names);
    interner_free(&reader->name_ids);
    interner_free(&reader->keys);
    pthread_mutex_destroy(&reader->lock);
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
                                   file->dialect->sm_shares.has_green_contexts ? "greenContextId" : NULL};
    _Static_assert(COUNT_OF(columns) * sizeof(int64_t) == sizeof(struct row), "struct row mirrors the columns");

    struct table_reader reader = {
        .out = file->out,
        .first_group = file->group_count,
        .first_sequence = file->table_count++ << SCAN_SEQUENCE_BITS,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    const struct scan scan = {table, columns, COUNT_OF(columns), activity->stage, take_rows, &reader};
    const bool ok =
        table_scan(file->database, &scan, err) &&
        (activity->work != WORK_KERNEL || fetch_names(file, &reader, name_column != kernel_name_columns[0], err)) &&
        (activity->work != WORK_KERNEL || file->group_count > 0 || find_ranks(file, &reader, err)) &&
        declare_groups(file, &reader, activity->work, err);
    builder_count_lost(file->out, reader.lost);
    file->has_kernels |=
        (activity->work == WORK_KERNEL || activity->work == WORK_GRAPH) && reader.kept + reader.lost > 0;
    file->graph_launches += activity->work == WORK_GRAPH ? reader.kept : 0;
    free_table_reader(&reader);
    return ok;
}

static void write_notes(const struct file_reader *file)
{
    if (file->graph_launches > 0)
        builder_note(file->out, NOTE_REMARK,
                     "%s CUDA graph launch%s recorded without the kernels inside; to see those, record with "
                     "--cuda-graph-trace=node",
                     number_count((int64_t)file->graph_launches).text, file->graph_launches == 1 ? " was" : "es were");
    if (file->nameless > 0)
        builder_note(file->out, NOTE_WARNING,
                     "the file lacks the names of some kernels; they appear as [unnamed kernel N]");
    if (file->gpus_are_doubtful)
        builder_note(file->out, NOTE_WARNING,
                     "several processes use one device number and the file does not say whether that is one GPU; it is "
                     "taken to be (export the report again with nsys 2025.1 or later to be sure)");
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
    struct file_reader file = {.database = database, .dialect = dialect, .out = out, .lowest_process = INT64_MAX};
    const bool ok = cupti_each_table(database, read_activity, &file, err);
    write_notes(&file);
    *has_kernels = file.has_kernels;
    builder_recording(out)->process = file.lowest_process != INT64_MAX ? file.lowest_process : NO_VALUE;
    interner_free(&file.ranks);
    gpu_map_free(&file.first_user);
    return ok;
}
