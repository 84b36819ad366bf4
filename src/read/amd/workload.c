#include "read/amd/workload.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "format/csv.h"
#include "os/parallel.h"
#include "profile/amd_levels.h"
#include "profile/counter_names.h"
#include "read/amd/formats.h"
#include "read/amd/multiplexing.h"
#include "read/amd/passes.h"
#include "read/amd/process_files.h"
#include "read/amd/sysinfo.h"
#include "read/amd/trace_folder.h"

#define JOINED_FILE "pmc_perf.csv"
#define RESULTS_PREFIX "results_"

/* What profiling_config.yaml says of one option, up to the first blank; "" if nothing. */
static struct number_text read_setting(const struct folder *folder, const char *key)
{
    const struct folder_entry *file = folder_find(folder, "profiling_config.yaml");
    struct number_text value = {""};
    struct csv lines = {0};
    struct error ignored;
    char *line = NULL;
    const bool is_open = file && source_open(file->path, NULL, &lines.source, &ignored);
    while (is_open && csv_next_line(&lines, &line, &ignored) && line) {
        if (!string_starts_with(line, key) || line[strlen(key)] != ':')
            continue;
        line += strlen(key) + 1;
        line += strspn(line, " '\"");
        snprintf(value.text, sizeof value.text, "%.*s", (int)strcspn(line, " '\""), line);
    }
    source_free(lines.source);
    return value;
}

/* A new string: the level counter that the file is named after. NULL if there is none. */
static char *level_of(const char *name)
{
    const char *ending = name_find_ending(name, ".csv");
    ending = ending && strstr(name, "_ACCUM") ? strstr(name, "_ACCUM") : ending;
    const char *start = strstr(name, "SQ");
    return ending && start && start < ending && strstr(start, "LEVEL")
               ? string_copy_part(start, (size_t)(ending - start))
               : NULL;
}

static bool is_level_file(const char *name)
{
    return string_starts_with(name, "SQ") && strstr(name, "LEVEL") && name_find_ending(name, ".csv");
}

static bool is_results_file(const char *name)
{
    return string_starts_with(name, RESULTS_PREFIX) && name_find_ending(name, ".csv");
}

static bool is_pass_file(const char *name)
{
    return is_results_file(name) || (string_starts_with(name, "pmc_perf_") && name_find_ending(name, ".csv"));
}

static bool is_pass_database(const char *name)
{
    return (string_starts_with(name, "pmc_perf_") || string_starts_with(name, "SQ")) && name_find_ending(name, ".db");
}

/* The copies that operator tracing makes of a pass have other prefixes, and so are not counted again. */
static bool has_counters(const char *name)
{
    return is_pass_file(name) || amd_is_process_counters(name);
}

/* Where each process of a pass has a file, the length of what their names share, up to the PID; else 0. */
static size_t length_before_pid(const char *name)
{
    if (amd_is_process_counters(name))
        return strlen(PROCESS_COUNTERS) + amd_pass_before_pid(name + strlen(PROCESS_COUNTERS), ".csv") + 1;
    const size_t length = amd_pass_before_pid(name, ".db");
    return length > 0 ? length + 1 : 0;
}

static bool are_of_one_pass(const struct folder_entry *first, const struct folder_entry *second)
{
    const size_t length = length_before_pid(first->name);
    return length > 0 && length == length_before_pid(second->name) && strncmp(first->name, second->name, length) == 0;
}

bool amd_is_workload(const struct folder *folder)
{
    bool has_passes = false;
    for (size_t i = 0; i < folder->count; i++)
        has_passes |= has_counters(folder->entries[i].name) && strstr(folder->entries[i].name, "pmc_perf");
    return has_passes || folder_find(folder, JOINED_FILE) || folder_find(folder, "sysinfo.csv");
}

struct reader_of_passes {
    const struct load_options *options;
    const struct folder *folder;
    struct amd_pass *passes;
    const struct folder_entry **files; /* the first of each pass */
    size_t count;
};

static bool add_pass(struct reader_of_passes *reader, const struct folder_entry *file, bool is_only_level)
{
    if (reader->count > 0 && are_of_one_pass(reader->files[reader->count - 1], file))
        return true;
    reader->files[reader->count] = file;
    struct amd_pass *pass = &reader->passes[reader->count++];
    *pass = (struct amd_pass){
        .title = string_copy(file->name), .level = level_of(file->name), .is_only_level = is_only_level};
    return pass->title != NULL;
}

static bool has_file(const struct folder *folder, bool (*fits)(const char *name))
{
    for (size_t i = 0; i < folder->count; i++) {
        if (!folder->entries[i].is_folder && fits(folder->entries[i].name))
            return true;
    }
    return false;
}

/* A file that is there both plain and compressed counts once. */
static bool is_repeat(const struct folder_entry *file, const struct folder *folder)
{
    return file > folder->entries && !file[-1].is_folder && string_starts_with(file->name, file[-1].name) &&
           (name_find_ending(file[-1].name, ".csv") || name_find_ending(file[-1].name, ".db")) &&
           strchr(file->name + strlen(file[-1].name), '.');
}

/* A pass may be there both as its processes wrote it and as one table. */
static bool is_merged(const struct folder_entry *file, const struct folder *folder)
{
    if (!amd_is_process_counters(file->name))
        return false;
    const char *pass = file->name + strlen(PROCESS_COUNTERS);
    char name[NAME_MAX + sizeof RESULTS_PREFIX];
    snprintf(name, sizeof name, RESULTS_PREFIX "%.*s.csv", (int)amd_pass_before_pid(pass, ".csv"), pass);
    return folder_find(folder, name) != NULL;
}

static bool choose_files(const struct folder *folder, struct reader_of_passes *reader)
{
    const bool has_passes = has_file(folder, has_counters);
    const struct folder_entry *joined =
        has_passes && reader->options->join_type != JOIN_AS_RECORDED ? NULL : folder_find(folder, JOINED_FILE);
    reader->passes = array_new(folder->count, sizeof *reader->passes);
    reader->files = array_new(folder->count, sizeof(const struct folder_entry *));
    bool ok = reader->passes && reader->files && (!joined || add_pass(reader, joined, false));
    bool (*const kinds[])(const char *name) = {joined       ? NULL
                                               : has_passes ? has_counters
                                                            : is_pass_database,
                                               is_level_file};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        for (const struct folder_entry *file = folder->entries;
             ok && kinds[kind] && file < folder->entries + folder->count; file++)
            ok = file->is_folder || !kinds[kind](file->name) || is_repeat(file, folder) || is_merged(file, folder) ||
                 add_pass(reader, file, joined != NULL);
    }
    return ok;
}

/* A damaged process is left out, unless no other can be read. Ids hold only within a process, so they are given anew,
 * in the order of the PIDs. */
static bool read_processes(const struct reader_of_passes *reader, const struct folder_entry *first, struct amd_run *run,
                           struct error *err)
{
    const struct folder *folder = reader->folder;
    size_t count = 0;
    for (const struct folder_entry *file = first; file < folder->entries + folder->count; file++) {
        if (file->is_folder || !are_of_one_pass(first, file) || is_repeat(file, folder))
            continue;
        struct amd_run part = {0};
        if (amd_is_process_counters(file->name) ? amd_read_process(folder, file, reader->options, &part, err)
                                                : amd_read_file(file->path, reader->options, &part, err)) {
            amd_run_append(run, &part);
            count++;
        } else {
            amd_run_note(run, NOTE_LOST_WORK, "left out %s", err->message);
        }
        amd_run_free(&part);
    }
    for (size_t i = 0; i < run->dispatch_count; i++)
        run->dispatches[i].id = (int64_t)i + 1;
    return count > 0 && !progress_cancelled(reader->options->progress);
}

/* A damaged pass loses its own counters, and the rest of the workload is still read. */
static bool read_pass(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    const struct reader_of_passes *reader = context;
    struct amd_pass *pass = &reader->passes[task];
    const struct folder_entry *file = reader->files[task];
    if (length_before_pid(file->name) > 0 ? read_processes(reader, file, &pass->run, err)
                                          : amd_read_file(file->path, reader->options, &pass->run, err))
        return true;
    if (progress_cancelled(reader->options->progress) || reader->count == 1 ||
        (task == 0 && reader->passes[1].is_only_level))
        return false;
    amd_run_free(&pass->run);
    amd_run_note(&pass->run, NOTE_WARNING, "left out %s", err->message);
    return true;
}

/* perfmon/ keeps the counter list of every pass that was planned. */
static void list_planned_passes(const struct folder *folder, struct folder *lists)
{
    struct error ignored;
    for (size_t i = 0; i < folder->count; i++) {
        if (folder->entries[i].is_folder && strcmp(folder->entries[i].name, "perfmon") == 0)
            folder_list(folder->entries[i].path, 0, lists, &ignored);
    }
}

/* Whether some file holds the counters of that pass. Others, such as its kernels' symbols, are named after it too. */
static bool has_pass(const struct folder *folder, const char *pass, size_t length)
{
    for (const struct folder_entry *file = folder->entries; file < folder->entries + folder->count; file++) {
        const char *name = file->name;
        name += string_starts_with(name, RESULTS_PREFIX) ? strlen(RESULTS_PREFIX)
                : amd_is_process_counters(name)          ? strlen(PROCESS_COUNTERS)
                                                         : 0;
        const size_t before_pid = length_before_pid(file->name);
        const char *end = before_pid > 0 ? file->name + before_pid - 1 : name + strcspn(name, ".");
        if ((size_t)(end - name) == length && strncmp(name, pass, length) == 0)
            return true;
    }
    return false;
}

static bool has_operator_markers(const char *name)
{
    return (string_starts_with(name, "ml_api_trace_") || string_starts_with(name, "torch_trace_")) &&
           name_find_ending(name, "_marker_api_trace.csv");
}

static void report_lost_passes(const struct folder *folder, const struct folder *lists, struct amd_run *run)
{
    const bool is_joined = folder_find(folder, JOINED_FILE) != NULL;
    for (size_t i = 0; i < lists->count; i++) {
        char name[128];
        const int stem = (int)strcspn(lists->entries[i].name, ".");
        snprintf(name, sizeof name, "%.*s.csv", stem, lists->entries[i].name);
        bool is_there = !is_level_file(name) && (is_joined || !is_pass_file(name));
        snprintf(name, sizeof name, "%.*s", stem, lists->entries[i].name);
        is_there |= is_joined && amd_has_integral(&run->counters, name);
        if (!is_there && !has_pass(folder, lists->entries[i].name, (size_t)stem))
            amd_run_note(run, is_joined ? NOTE_REMARK : NOTE_WARNING,
                         "%s%s.csv is missing, and with it the counters of perfmon/%s",
                         has_file(folder, is_results_file) ? RESULTS_PREFIX : "", name, lists->entries[i].name);
    }
}

static void forget_dynamic_lds(void *unused, struct amd_run *run, struct amd_launch *launch)
{
    (void)unused;
    (void)run;
    launch->shape.dynamic_shared = NO_VALUE;
}

/* rocprofv3's CSV has only the static LDS, and so does a wide workload made from it. gpuscope records its collector,
 * and rocprof-compute writes its counter lists in YAML only for rocprofv3. */
static void mark_static_lds(const struct folder *folder, const struct folder *lists, struct amd_run *run)
{
    bool is_of_v3 = strcmp(read_setting(folder, "collector").text, "rocprofv3") == 0;
    for (size_t i = 0; i < lists->count; i++)
        is_of_v3 |= name_find_ending(lists->entries[i].name, ".yaml") != NULL;
    if (is_of_v3 && !run->is_long && !has_file(folder, is_pass_database))
        amd_run_revise_launches(run, forget_dynamic_lds, NULL);
}

static bool read_passes(const struct folder *folder, const struct load_options *options, enum join_type join_type,
                        struct amd_run *run, struct error *err)
{
    struct reader_of_passes reader = {.options = options, .folder = folder};
    bool ok = choose_files(folder, &reader) || error_no_memory(err);
    uint64_t bytes = 0;
    for (size_t i = 0; i < reader.count; i++)
        bytes += reader.files[i]->size;
    progress_begin(options->progress, "Reading", bytes);
    ok = ok && parallel_run(reader.count, read_pass, &reader, options->progress, err);

    const bool join_is_empty = ok && reader.count > 0 && name_find_ending(reader.files[0]->name, JOINED_FILE) &&
                               reader.passes[0].run.dispatch_count == 0 && has_file(folder, has_counters);
    const struct number_text multiplexing = read_setting(folder, "iteration_multiplexing");
    const bool is_multiplexed = string_starts_with(multiplexing.text, "kernel");
    if (ok && reader.count > 0 && reader.passes[0].run.is_long && !is_multiplexed)
        amd_report_uneven_rows(&reader.passes[0].run);
    ok = ok &&
         (reader.count == 0 || join_is_empty || amd_join_passes(reader.passes, reader.count, join_type, run, err)) &&
         (!is_multiplexed || amd_fill_from_neighbours(run, strcmp(multiplexing.text, "kernel") != 0, err));
    for (size_t i = 0; i < reader.count; i++)
        amd_pass_free(&reader.passes[i]);
    free(reader.passes);
    free(reader.files);
    if (!ok || !join_is_empty)
        return ok;
    struct load_options anew = *options;
    anew.join_type = join_type;
    ok = read_passes(folder, &anew, join_type, run, err);
    amd_run_note(run, NOTE_WARNING, JOINED_FILE " has no rows, so the passes were joined anew");
    return ok;
}

static bool read_timestamps(const struct folder *folder, const struct load_options *options, enum join_type join_type,
                            struct amd_run *run, struct error *err)
{
    const struct folder_entry *file = folder_find(folder, "timestamps.csv");
    if (!file || run->dispatch_count == 0)
        return true;
    struct amd_pass timed = {.title = string_copy(file->name)};
    bool ok = timed.title || error_no_memory(err);
    if (ok && amd_read_file(file->path, options, &timed.run, err)) {
        notes_add_all(&run->notes, &timed.run.notes, NULL);
        ok = amd_take_times(run, &timed, join_type, err);
    } else if (ok) {
        amd_run_note(run, NOTE_WARNING, "left out %s", err->message);
    }
    amd_pass_free(&timed);
    return ok;
}

/* Sampling is a run of its own. It is the whole workload when no counters were asked for. */
static bool read_sampling(const struct folder *folder, const struct load_options *options, struct amd_run *run,
                          struct error *err)
{
    struct amd_run sampled = {0};
    if (!amd_read_sampling_files(folder, options, &sampled, err))
        amd_run_note(run, NOTE_WARNING, "left out the PC samples: %s", err->message);
    else if (run->dispatch_count == 0)
        amd_run_append(run, &sampled);
    else
        amd_run_adopt_machine_and_samples(run, &sampled);
    amd_run_free(&sampled);
    return !progress_cancelled(options->progress) || error_cancelled(err);
}

static void read_machine(const struct folder *folder, struct amd_run *run)
{
    const struct folder_entry *sysinfo = folder_find(folder, "sysinfo.csv");
    const struct folder_entry *roofline = folder_find(folder, "roofline.csv");
    struct error problem = {.message = "there is no sysinfo.csv"};
    if (!sysinfo || !amd_read_sysinfo(sysinfo->path, &run->system, &problem))
        amd_run_note(run, NOTE_WARNING, "metrics that need the GPU's sizes are missing: %s", problem.message);
    if (roofline && !amd_read_measured_peaks(roofline->path, &run->system, &problem))
        amd_run_note(run, NOTE_WARNING, "the roofs are nominal: %s", problem.message);
}

/* Each level file has its own accumulator, and after a join they cannot be told apart. */
static void hide_accumulators(struct counters *counters)
{
    for (uint32_t column = 0; column < counters->names.count; column++)
        counters->columns[column].is_internal |= string_starts_with(counters_name(counters, column), AMD_ACCUMULATOR);
}

bool amd_read_workload(const struct folder *folder, const struct load_options *options, struct amd_run *run,
                       struct error *err)
{
    enum join_type join_type = options->join_type;
    if (join_type == JOIN_AS_RECORDED)
        join_type = strcmp(read_setting(folder, "join_type").text, "kernel") == 0 ? JOIN_BY_KERNEL : JOIN_BY_GRID;
    if (!read_passes(folder, options, join_type, run, err) || !read_timestamps(folder, options, join_type, run, err))
        return false;
    run->is_synthetic = run->dispatch_count > 0;
    if (!read_sampling(folder, options, run, err))
        return false;
    if (run->dispatch_count == 0)
        return error_set(err, "no dispatches in this workload: its counter files are missing or have no rows, as when "
                              "the -k or -d of `rocprof-compute profile` matched nothing");
    read_machine(folder, run);
    struct folder lists = {0};
    list_planned_passes(folder, &lists);
    /* Under iteration multiplexing, one run of the program goes through all the lists. */
    if (!string_starts_with(read_setting(folder, "iteration_multiplexing").text, "kernel"))
        report_lost_passes(folder, &lists, run);
    if (has_file(folder, has_operator_markers))
        amd_run_note(run, NOTE_REMARK,
                     "its markers of PyTorch's and Triton's operators are not read; the operators view needs a trace "
                     "of PyTorch's profiler");
    mark_static_lds(folder, &lists, run);
    folder_free(&lists);
    hide_accumulators(&run->counters);
    run->format = FORMAT_AMD_WORKLOAD;
    return true;
}
