#include "read/amd/trace_folder.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "os/parallel.h"
#include "read/amd/formats.h"
#include "read/amd/passes.h"
#include "read/amd/samples.h"
#include "read/amd/sorter.h"

enum {
    PASS_DEPTH = 2, /* pmc_1/HOST/FILE */
    MINUTES_BETWEEN_RUNS = 10,
};

/* The last three each hold a whole process, and are read only where it has no CSV of kernels or counters. */
enum kind { KERNELS, COPIES, AGENTS, COUNTERS, TRAP_SAMPLES, STOCHASTIC_SAMPLES, DATABASE, JSON, OLD_CSV, KIND_COUNT };

static const char *const endings[KIND_COUNT] = {
    "kernel_trace.csv",
    "memory_copy_trace.csv",
    "agent_info.csv",
    "counter_collection.csv",
    "pc_sampling_host_trap.csv",
    "pc_sampling_stochastic.csv",
    "results.db",
    "results.json",
    "results.csv",
};

struct process {
    const char *prefix; /* a path of one of its files */
    size_t prefix_length;
    const struct folder_entry *files[KIND_COUNT];
    struct amd_run run, counted;
    char *failure; /* of the first file that could not be read */
};

struct processes {
    const struct load_options *options;
    struct process *list;
    size_t count, capacity;
    uint64_t bytes;
};

static enum kind kind_of(const struct folder_entry *file)
{
    enum kind kind = file->is_folder ? KIND_COUNT : 0;
    while (kind < KIND_COUNT && !name_find_ending(file->name, endings[kind]))
        kind++;
    return kind;
}

static bool is_pass_folder(const struct folder_entry *entry)
{
    return entry->is_folder && (string_starts_with(entry->name, "pmc_") || string_starts_with(entry->name, "pass_"));
}

bool amd_is_trace_folder(const struct folder *folder)
{
    for (const struct folder_entry *entry = folder->entries; entry < folder->entries + folder->count; entry++) {
        if (kind_of(entry) < KIND_COUNT || is_pass_folder(entry))
            return true;
    }
    return false;
}

bool amd_is_side_file(const char *name)
{
    return name_find_ending(name, "_api_trace.csv") || name_find_ending(name, "_api_stats.csv") ||
           name_find_ending(name, "domain_stats.csv") || name_find_ending(name, "memory_copy_stats.csv");
}

/* rocprofv2 names a pass results_ANYTHING.csv, but `rocprofv3 -o results` gives such names to its summaries and calls
 * too. */
static bool is_pass_of_v2(const struct folder_entry *file)
{
    return kind_of(file) == KIND_COUNT && !file->is_folder && string_starts_with(file->name, "results_") &&
           name_find_ending(file->name, ".csv") && !amd_is_side_file(file->name) &&
           !name_find_ending(file->name, "kernel_stats.csv");
}

static bool add_file(struct processes *processes, const struct folder_entry *file)
{
    const bool is_of_v2 = is_pass_of_v2(file);
    const enum kind kind = is_of_v2 ? OLD_CSV : kind_of(file);
    if (kind == KIND_COUNT)
        return true;
    const size_t length =
        is_of_v2 ? strlen(file->path) : (size_t)(name_find_ending(file->path, endings[kind]) - file->path);
    size_t place = 0;
    while (place < processes->count && !(processes->list[place].prefix_length == length &&
                                         strncmp(processes->list[place].prefix, file->path, length) == 0))
        place++;
    if (!array_reserve(&processes->list, &processes->capacity, place + 1, sizeof *processes->list))
        return false;
    if (place == processes->count)
        processes->list[processes->count++] = (struct process){.prefix = file->path, .prefix_length = length};
    processes->list[place].files[kind] = file;
    return true;
}

/* A process that was written in several formats is read once. Only the JSON has the offsets of PC samples. */
static void choose_format(struct process *process)
{
    const struct folder_entry **files = process->files;
    const bool is_sampled = files[TRAP_SAMPLES] || files[STOCHASTIC_SAMPLES];
    /* The file that holds the whole process, or KIND_COUNT to read the separate CSVs. */
    enum kind whole = files[KERNELS] || files[COUNTERS] ? KIND_COUNT : DATABASE;
    if (is_sampled && files[JSON])
        whole = JSON;
    while (whole < KIND_COUNT && !files[whole])
        whole++;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (whole < KIND_COUNT ? kind != whole : kind >= DATABASE)
            files[kind] = NULL;
    }
}

/* A damaged or foreign file is left out, and the rest of the folder is still read. */
static bool read_or_leave_out(const struct processes *processes, struct process *process, enum kind kind,
                              struct amd_run *part, struct error *err)
{
    const struct folder_entry *file = process->files[kind];
    const bool holds_work =
        kind == KERNELS || kind == COPIES || kind >= DATABASE || (kind == COUNTERS && !process->files[KERNELS]);
    if (file->size == 0 && holds_work) {
        amd_run_note(part, NOTE_LOST_WORK, "%s: it is empty", file->name);
        return true;
    }
    if (amd_read_file(file->path, processes->options, part, err))
        return true;
    amd_run_free(part);
    amd_run_note(part, holds_work ? NOTE_LOST_WORK : NOTE_WARNING, "left out %s", err->message);
    process->failure = process->failure ? process->failure : string_copy(err->message);
    return !progress_cancelled(processes->options->progress);
}

static bool read_process(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    const struct processes *processes = context;
    struct process *process = &processes->list[task];
    bool ok = true;
    for (enum kind kind = 0; ok && kind < KIND_COUNT; kind++) {
        struct amd_run part = {0};
        const struct folder_entry *file = process->files[kind];
        ok = !file || read_or_leave_out(processes, process, kind, kind == COUNTERS ? &process->counted : &part, err);
        if (ok && process->run.dispatch_count > 0)
            amd_name_samples(&part, &process->run);
        if (ok && file)
            amd_run_append(&process->run, &part);
        amd_run_free(&part);
    }
    bool is_attached = process->counted.dispatch_count == 0;
    ok = ok && (is_attached || amd_attach_by_id(&process->run, &process->counted, &is_attached, err));
    if (ok && !is_attached && process->run.dispatch_count == 0)
        amd_run_adopt_machine_and_samples(&process->counted, &process->run);
    return ok;
}

static bool read_processes(struct processes *processes, struct error *err)
{
    for (struct process *process = processes->list; process < processes->list + processes->count; process++) {
        choose_format(process);
        for (enum kind kind = 0; kind < KIND_COUNT; kind++)
            processes->bytes += process->files[kind] ? process->files[kind]->size : 0;
    }
    progress_begin(processes->options->progress, "Reading", processes->bytes);
    if (!parallel_run(processes->count, read_process, processes, processes->options->progress, err))
        return false;
    const char *failure = NULL;
    for (const struct process *process = processes->list; process < processes->list + processes->count; process++) {
        if (process->run.dispatch_count + process->counted.dispatch_count > 0)
            return true;
        failure = failure ? failure : process->failure;
    }
    return !failure || error_set(err, "%s", failure);
}

/* The first start and the last end of a process's traced work. The first is the greater if it has none. */
static struct tally extent_of(const struct process *process)
{
    struct tally extent = TALLY_EMPTY;
    const struct amd_run *run = &process->run;
    for (size_t i = 0; run->counters.row_count == 0 && i < run->dispatch_count; i++) {
        if (run->dispatches[i].start > 0 && run->dispatches[i].end >= run->dispatches[i].start) {
            extent.first_start = MIN(extent.first_start, run->dispatches[i].start);
            extent.last_end = MAX(extent.last_end, run->dispatches[i].end);
        }
    }
    return extent;
}

struct timed_process {
    struct tally extent;
    const struct process *process;
};

static int compare_starts(const void *first, const void *second)
{
    const struct timed_process *a = first;
    const struct timed_process *b = second;
    return COMPARE(a->extent.first_start, b->extent.first_start);
}

static const char *name_of(const struct process *process)
{
    enum kind kind = 0;
    while (!process->files[kind])
        kind++;
    return process->files[kind]->name;
}

/* The processes in a folder must share one clock and one set of GPUs. If they are far apart in time, they do not. */
static bool check_one_run(const struct processes *processes, struct error *err)
{
    const int64_t minute = INT64_C(60000000000);
    struct timed_process *timed = array_new(processes->count, sizeof *timed);
    if (!timed)
        return error_no_memory(err);
    size_t count = 0;
    for (size_t i = 0; processes->count > 1 && i < processes->count; i++) {
        timed[count] = (struct timed_process){extent_of(&processes->list[i]), &processes->list[i]};
        count += tally_has_times(&timed[count].extent);
    }
    qsort(timed, count, sizeof *timed, compare_starts);
    bool ok = true;
    for (size_t i = 1, latest = 0; ok && i < count; i++) {
        const int64_t pause = timed[i].extent.first_start - timed[latest].extent.last_end;
        ok = pause <= MINUTES_BETWEEN_RUNS * minute ||
             error_set(err,
                       "%s and %s lie %s minutes apart, so they are of different runs or machines, and are not added "
                       "up. Name one to open it, "
                       "both to compare them, or all after --merge to make them ranks",
                       name_of(timed[latest].process), name_of(timed[i].process), number_count(pause / minute).text);
        latest = timed[i].extent.last_end > timed[latest].extent.last_end ? i : latest;
    }
    free(timed);
    return ok;
}

static void free_processes(struct processes *processes)
{
    for (size_t i = 0; i < processes->count; i++) {
        amd_run_free(&processes->list[i].run);
        amd_run_free(&processes->list[i].counted);
        free(processes->list[i].failure);
    }
    free(processes->list);
}

bool amd_read_trace_folder(const char *path, const struct load_options *options, struct amd_run *traced,
                           struct amd_run *counted, struct error *err)
{
    struct folder folder = {0};
    struct folder passes = {0};
    struct processes processes = {.options = options};
    struct amd_sorter sorter = {0};
    bool ok = folder_list(path, 0, &folder, err);
    for (size_t i = 0; ok && i < folder.count; i++)
        ok = !is_pass_folder(&folder.entries[i]) || folder_list(folder.entries[i].path, PASS_DEPTH - 1, &passes, err);
    for (size_t i = 0; ok && i < passes.count; i++)
        ok = add_file(&processes, &passes.entries[i]) || error_no_memory(err);
    for (size_t i = 0; ok && i < folder.count; i++)
        ok = add_file(&processes, &folder.entries[i]) || error_no_memory(err);
    ok = ok && read_processes(&processes, err) && check_one_run(&processes, err);
    for (struct process *process = processes.list; ok && process < processes.list + processes.count; process++) {
        const char *title =
            (process->files[COUNTERS] ? process->files[COUNTERS]->path : process->prefix) + strlen(path);
        title += *title == '/';
        ok = amd_sorter_add(&sorter, &process->run, title, err) &&
             amd_sorter_add(&sorter, &process->counted, title, err);
    }
    ok = amd_sorter_finish(&sorter, ok, options->join_type, traced, counted, err);
    traced->format = counted->format = FORMAT_ROCM_FOLDER;
    free_processes(&processes);
    folder_free(&folder);
    folder_free(&passes);
    return ok;
}

bool amd_read_sampling_files(const struct folder *folder, const struct load_options *options, struct amd_run *run,
                             struct error *err)
{
    struct processes processes = {.options = options};
    bool ok = true;
    for (size_t i = 0; ok && i < folder->count; i++)
        ok = !strstr(folder->entries[i].name, "ps_file") || add_file(&processes, &folder->entries[i]) ||
             error_no_memory(err);
    ok = ok && (processes.count == 0 || read_processes(&processes, err));
    for (size_t i = 0; ok && i < processes.count; i++)
        amd_run_append(run, &processes.list[i].run);
    free_processes(&processes);
    return ok;
}
