#include "read/amd/workload.h"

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
#include "read/amd/sysinfo.h"
#include "read/amd/trace_folder.h"

#define JOINED_FILE "pmc_perf.csv"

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
    const char *ending =
        name_find_ending(name, "_ACCUM.csv") ? name_find_ending(name, "_ACCUM.csv") : name_find_ending(name, ".csv");
    const char *start = strstr(name, "SQ");
    return ending && start && start < ending && strstr(start, "LEVEL")
               ? string_copy_part(start, (size_t)(ending - start))
               : NULL;
}

static bool is_level_file(const char *name)
{
    return string_starts_with(name, "SQ") && strstr(name, "LEVEL") && name_find_ending(name, ".csv");
}

static bool is_pass_file(const char *name)
{
    return (string_starts_with(name, "pmc_perf_") || string_starts_with(name, "results_")) &&
           name_find_ending(name, ".csv");
}

static bool is_pass_database(const char *name)
{
    return (string_starts_with(name, "pmc_perf_") || string_starts_with(name, "SQ")) && name_find_ending(name, ".db");
}

bool amd_is_workload(const struct folder *folder)
{
    bool has_passes = false;
    for (size_t i = 0; i < folder->count; i++)
        has_passes |= is_pass_file(folder->entries[i].name) && strstr(folder->entries[i].name, "pmc_perf");
    return has_passes || folder_find(folder, JOINED_FILE) || folder_find(folder, "sysinfo.csv");
}

struct reader_of_passes {
    const struct load_options *options;
    struct amd_pass *passes;
    const struct folder_entry **files;
    size_t count;
};

static bool add_pass(struct reader_of_passes *reader, const struct folder_entry *file, bool is_only_level)
{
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

static bool choose_files(const struct folder *folder, struct reader_of_passes *reader)
{
    const bool has_passes = has_file(folder, is_pass_file);
    const struct folder_entry *joined =
        has_passes && reader->options->join_type != JOIN_AS_RECORDED ? NULL : folder_find(folder, JOINED_FILE);
    reader->passes = array_new(folder->count, sizeof *reader->passes);
    reader->files = array_new(folder->count, sizeof(const struct folder_entry *));
    bool ok = reader->passes && reader->files && (!joined || add_pass(reader, joined, false));
    bool (*const kinds[])(const char *name) = {joined       ? NULL
                                               : has_passes ? is_pass_file
                                                            : is_pass_database,
                                               is_level_file};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        for (const struct folder_entry *file = folder->entries;
             ok && kinds[kind] && file < folder->entries + folder->count; file++)
            ok = file->is_folder || !kinds[kind](file->name) || is_repeat(file, folder) ||
                 add_pass(reader, file, joined != NULL);
    }
    return ok;
}

/* A damaged pass loses its own counters, and the rest of the workload is still read. */
static bool read_pass(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    const struct reader_of_passes *reader = context;
    struct amd_pass *pass = &reader->passes[task];
    if (amd_read_file(reader->files[task]->path, reader->options, &pass->run, err))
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
        snprintf(name, sizeof name, "%.*s.", stem, lists->entries[i].name);
        for (size_t file = 0; file < folder->count; file++)
            is_there |= strstr(folder->entries[file].name, name) != NULL;
        if (!is_there)
            amd_run_note(run, is_joined ? NOTE_REMARK : NOTE_WARNING,
                         "%scsv is missing, and with it the counters of perfmon/%s", name, lists->entries[i].name);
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
    struct reader_of_passes reader = {.options = options};
    bool ok = choose_files(folder, &reader) || error_no_memory(err);
    uint64_t bytes = 0;
    for (size_t i = 0; i < reader.count; i++)
        bytes += reader.files[i]->size;
    progress_begin(options->progress, "Reading", bytes);
    ok = ok && parallel_run(reader.count, read_pass, &reader, options->progress, err);

    const bool join_is_empty = ok && reader.count > 0 && name_find_ending(reader.files[0]->name, JOINED_FILE) &&
                               reader.passes[0].run.dispatch_count == 0 && has_file(folder, is_pass_file);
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
    report_lost_passes(folder, &lists, run);
    mark_static_lds(folder, &lists, run);
    folder_free(&lists);
    hide_accumulators(&run->counters);
    run->format = FORMAT_AMD_WORKLOAD;
    return true;
}
