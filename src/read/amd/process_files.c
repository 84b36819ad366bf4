#include "read/amd/process_files.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "profile/amd_levels.h"
#include "read/amd/pass_durations.h"
#include "read/amd/rows.h"

#define PASS_PREFIX "pmc_perf_"

enum { MOST_FIELDS = 9 };

enum { SYMBOL_ID, SYMBOL_NAME, SYMBOL_VGPRS, SYMBOL_AGPRS, SYMBOL_SGPRS };
enum { LAUNCH_ID, LAUNCH_KERNEL, LAUNCH_GPU, LAUNCH_GRID, LAUNCH_GROUP, LAUNCH_LDS, LAUNCH_SCRATCH, START, END };
enum { READING_DISPATCH, READING_NAME, READING_VALUE };

struct symbol {
    uint32_t name;
    int64_t vgprs, agprs, sgprs;
};

struct process {
    struct amd_run *run;
    struct rows rows; /* of the file in hand */
    size_t places[MOST_FIELDS];
    struct interner nodes, kernels, dispatches; /* by the files' ids, which hold only within the process */
    struct symbol *symbols;                     /* indexed like `kernels` */
    size_t symbol_capacity;
    int64_t nameless, strays; /* dispatches without a symbol, and readings without a dispatch */
};

size_t amd_pass_before_pid(const char *name, const char *ending)
{
    const char *end = string_starts_with(name, PASS_PREFIX) ? name_find_ending(name, ending) : NULL;
    const char *pid = end;
    while (pid && isdigit((unsigned char)pid[-1]))
        pid--;
    /* In pmc_perf_3.db the number is the pass's own. */
    return pid != end && pid[-1] == '_' && pid > name + strlen(PASS_PREFIX) ? (size_t)(pid - 1 - name) : 0;
}

bool amd_is_process_counters(const char *name)
{
    return string_starts_with(name, PROCESS_COUNTERS) &&
           amd_pass_before_pid(name + strlen(PROCESS_COUNTERS), ".csv") > 0;
}

static int64_t integer(struct process *process, size_t field)
{
    return rows_integer(&process->rows, process->places[field]);
}

static const char *text(const struct process *process, size_t field)
{
    return csv_field(&process->rows.csv, process->places[field]);
}

/* Numbers the id in the row's first field. False if the row has no id, or an earlier row had the same. */
static bool add_id(struct process *process, struct interner *ids)
{
    const int64_t id = integer(process, 0);
    const uint32_t known = ids->count;
    uint32_t place = 0;
    if (id == NO_VALUE) {
        rows_reject(&process->rows);
        return false;
    }
    process->run->counters.failed |= !interner_add(ids, &id, sizeof id, &place);
    return ids->count > known;
}

static bool find_id(struct process *process, const struct interner *ids, size_t field, uint32_t *place)
{
    const int64_t id = integer(process, field);
    return interner_find(ids, &id, sizeof id, place);
}

static void take_agent(struct process *process)
{
    add_id(process, &process->nodes);
}

static void take_symbol(struct process *process)
{
    const uint32_t place = process->kernels.count;
    bool *failed = &process->run->counters.failed;
    *failed |= !array_reserve(&process->symbols, &process->symbol_capacity, (size_t)place + 1, sizeof(struct symbol));
    if (!*failed && add_id(process, &process->kernels))
        process->symbols[place] =
            (struct symbol){amd_run_name(process->run, text(process, SYMBOL_NAME)), integer(process, SYMBOL_VGPRS),
                            integer(process, SYMBOL_AGPRS), integer(process, SYMBOL_SGPRS)};
}

/* ROCm numbers CPUs and GPUs together, so a GPU's index is the number of GPUs below it. NO_VALUE if it is unlisted. */
static int64_t gpu_of_node(const struct interner *nodes, int64_t node)
{
    int64_t below = 0;
    bool is_listed = false;
    for (uint32_t i = 0; i < nodes->count; i++) {
        below += *(const int64_t *)interner_key(nodes, i) < node;
        is_listed |= *(const int64_t *)interner_key(nodes, i) == node;
    }
    return is_listed ? below : NO_VALUE;
}

static struct symbol find_symbol(struct process *process)
{
    uint32_t place = 0;
    if (find_id(process, &process->kernels, LAUNCH_KERNEL, &place))
        return process->symbols[place];
    char name[48];
    snprintf(name, sizeof name, "[kernel %.20s]", text(process, LAUNCH_KERNEL));
    process->nameless++;
    return (struct symbol){amd_run_name(process->run, name), NO_VALUE, NO_VALUE, NO_VALUE};
}

static void take_dispatch(struct process *process)
{
    if (!add_id(process, &process->dispatches))
        return;
    const struct symbol symbol = find_symbol(process);
    struct amd_launch launch = UNKNOWN_AMD_LAUNCH;
    launch.name = symbol.name;
    launch.agent = integer(process, LAUNCH_GPU);
    launch.gpu = gpu_of_node(&process->nodes, launch.agent);
    launch.shape.registers = symbol.vgprs;
    launch.shape.accumulation_registers = symbol.agprs;
    launch.shape.scalar_registers = symbol.sgprs;
    launch.shape.static_shared = integer(process, LAUNCH_LDS);
    launch.shape.scratch = integer(process, LAUNCH_SCRATCH);
    amd_shape_set_sizes(&launch.shape, (struct extent){integer(process, LAUNCH_GRID), 1, 1},
                        (struct extent){integer(process, LAUNCH_GROUP), 1, 1});
    amd_run_add(process->run, integer(process, LAUNCH_ID), rows_time(&process->rows, process->places[START]),
                rows_time(&process->rows, process->places[END]), &launch);
}

/* There is a row for each instance of a hardware block. */
static void take_reading(struct process *process)
{
    struct amd_run *run = process->run;
    uint32_t dispatch = 0;
    double value = 0;
    if (!rows_real(&process->rows, process->places[READING_VALUE], &value) || isnan(value) ||
        !*text(process, READING_NAME) || integer(process, READING_DISPATCH) == NO_VALUE)
        rows_reject(&process->rows);
    else if (find_id(process, &process->dispatches, READING_DISPATCH, &dispatch))
        amd_run_add_to_counter(run, counters_column(&run->counters, text(process, READING_NAME)),
                               amd_run_row(run, dispatch), value);
    else
        process->strays++;
}

/* In the order in which they must be read. Each has its id in the first field. */
static const struct kind {
    const char *prefix, *heading;
    const char *fields[MOST_FIELDS];
    void (*take_row)(struct process *process);
    bool is_optional;
} kinds[] = {
    {"agents_", "node_id", {"node_id"}, take_agent, true},
    {"kernel_symbols_",
     "kernel_id,kernel_name",
     {"kernel_id", "kernel_name", "arch_vgpr", "accum_vgpr", "sgpr"},
     take_symbol,
     false},
    {"dispatch_",
     "dispatch_id,kernel_id",
     {"dispatch_id", "kernel_id", "gpu_id", "grid_size", "workgroup_size", "lds_per_workgroup", "scratch_per_workitem",
      "start_timestamp", "end_timestamp"},
     take_dispatch,
     false},
    {PROCESS_COUNTERS,
     "dispatch_id,counter_name,counter_value",
     {"dispatch_id", "counter_name", "counter_value"},
     take_reading,
     false},
};

static bool read_rows(struct process *process, const struct kind *kind, const struct input *input,
                      struct amd_run *remarks, struct error *err)
{
    bool ok = rows_open(&process->rows, input, kind->heading, err);
    for (size_t i = 0; ok && i < MOST_FIELDS && kind->fields[i]; i++)
        process->places[i] = csv_find_field(&process->rows.csv, kind->fields[i]);
    while (!process->run->counters.failed && rows_next(&process->rows, &ok, err))
        kind->take_row(process);
    return rows_close(&process->rows, remarks, err) && ok;
}

static bool read_kind(struct process *process, const struct kind *kind, const struct folder_entry *file,
                      const struct load_options *options, struct error *err)
{
    struct input input;
    struct amd_run remarks = {0};
    /* A process that launches nothing may leave its files empty. */
    const bool ok = input_open(file->path, options, &input, err) &&
                    (input.source->length == 0 || read_rows(process, kind, &input, &remarks, err));
    if (ok && input.source->is_cut)
        amd_run_note(&remarks, NOTE_LOST_WORK, CUT_WARNING);
    notes_add_all(&process->run->notes, &remarks.notes, file->name);
    if (!ok)
        error_prefix(err, "%s: ", file->name);
    amd_run_free(&remarks);
    input_close(&input);
    return ok;
}

static int compare_ids(const void *first, const void *second)
{
    return COMPARE(((const struct amd_dispatch *)first)->id, ((const struct amd_dispatch *)second)->id);
}

/* A pass counts once for each of its counters, as it would if its processes had been merged into one table. */
static void weigh_durations(struct amd_run *run)
{
    for (uint32_t i = 0; i < run->dispatch_count; i++) {
        const struct amd_dispatch *dispatch = &run->dispatches[i];
        uint32_t count = 0;
        for (uint32_t column = 0; column < run->counters.names.count; column++)
            count += isnan(counters_get(&run->counters, column, dispatch->row)) ? 0U : 1U;
        amd_run_add_pass_duration(
            run, (struct pass_duration){i, MAX(count, 1), amd_duration(dispatch->start, dispatch->end)});
    }
}

/* As in rocprof-compute, only the dispatches with counters are kept, so that the two give them the same ids. */
static void settle(const struct process *process, const char *name)
{
    struct amd_run *run = process->run;
    size_t kept = 0;
    for (size_t i = 0; i < run->dispatch_count; i++) {
        if (run->dispatches[i].row != NO_ROW)
            run->dispatches[kept++] = run->dispatches[i];
    }
    if (kept < run->dispatch_count)
        amd_run_note(run, NOTE_WARNING, "%s: left out %s of the process's dispatches, for which it has no counters",
                     name, number_count((int64_t)(run->dispatch_count - kept)).text);
    if (process->strays > 0)
        amd_run_note(run, NOTE_LOST_WORK, "%s: left out %s of its rows, whose dispatches the process does not list",
                     name, number_count(process->strays).text);
    if (process->nameless > 0)
        amd_run_note(run, NOTE_WARNING, "%s: some kernels are not among the process's symbols, and go by their numbers",
                     name);
    run->dispatch_count = kept;
    if (kept > 0)
        qsort(run->dispatches, kept, sizeof *run->dispatches, compare_ids);
    weigh_durations(run);
    amd_name_integrals(&run->counters);
}

bool amd_read_process(const struct folder *folder, const struct folder_entry *counters,
                      const struct load_options *options, struct amd_run *run, struct error *err)
{
    struct process process = {.run = run};
    const char *stem = counters->name + strlen(PROCESS_COUNTERS);
    run->format = FORMAT_AMD_WORKLOAD;
    run->is_long = true;
    bool ok = true;
    for (const struct kind *kind = kinds; ok && kind < kinds + COUNT_OF(kinds); kind++) {
        char name[NAME_MAX + sizeof "kernel_symbols_"];
        snprintf(name, sizeof name, "%s%.*s.csv", kind->prefix, (int)(name_find_ending(stem, ".csv") - stem), stem);
        const struct folder_entry *file = folder_find(folder, name);
        ok = file ? read_kind(&process, kind, file, options, err)
                  : kind->is_optional || error_set(err, "%s: it needs %s, which is missing", counters->name, name);
    }
    ok = ok && (!run->counters.failed || error_no_memory(err));
    if (ok)
        settle(&process, counters->name);
    interner_free(&process.nodes);
    interner_free(&process.kernels);
    interner_free(&process.dispatches);
    free(process.symbols);
    return ok;
}
