#include "read/amd/formats.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "os/folder.h"
#include "os/paths.h"
#include "read/amd/host.h"
#include "read/amd/sysinfo.h"

static const struct amd_format *format_of(const struct input *input)
{
    static const struct amd_format *const of_databases[] = {&rocpd_format, &rpd_format, &rocprof_database_format,
                                                            &analysis_database_format};
    static const struct amd_format *const of_text[] = {&rocprofv3_json_format, &rocprof_json_format, &amd_table_format,
                                                       &amd_copies_format,     &amd_stats_format,    &amd_agents_format,
                                                       &amd_samples_format};
    const struct amd_format *const *formats = input->database ? of_databases : of_text;
    for (size_t i = 0; i < (input->database ? COUNT_OF(of_databases) : COUNT_OF(of_text)); i++) {
        if (formats[i]->probe(input))
            return formats[i];
    }
    return NULL;
}

/* NULL for a file that says nothing of the host. */
static host_reader *host_reader_of(const struct amd_format *format, const char *path)
{
    static const struct {
        const struct amd_format *format;
        host_reader *read;
    } readers[] = {{&rocprofv3_json_format, rocprofv3_json_read_host},
                   {&rocpd_format, rocpd_read_host},
                   {&rpd_format, rpd_read_host},
                   {&rocprof_database_format, rocprof_database_read_host}};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (readers[i].format == format)
            return readers[i].read;
    }
    return format == &amd_table_format && name_find_ending(path, "kernel_trace.csv") ? rocprofv3_csv_read_host : NULL;
}

static bool read_as(const struct amd_format *format, const struct input *input, struct amd_run *run, struct error *err)
{
    if (!format->read(input, run, err))
        return false;
    host_reader *read_host = host_reader_of(format, input->source->path);
    run->counters.failed |= read_host && !host_sources_defer(&run->hosts, input->source->path, read_host);
    if (input->copy.path && !host_sources_read(&run->hosts, input->options->progress, err))
        return false;
    return !(run->counters.failed || run->system.failed) || error_no_memory(err);
}

bool amd_report_json(const struct json *json, struct amd_run *run, struct error *err)
{
    if (json->state == JSON_READING || json->state == JSON_FAILED)
        return json->state == JSON_READING;
    if (json->state == JSON_CUT_SHORT)
        error_write_kind(err, ERROR_CUT_SHORT, "it is cut short");
    if (run->dispatch_count == 0) {
        error_append(err, BEFORE_ANY_WORK);
        return false;
    }
    amd_run_note(run, NOTE_LOST_WORK, "%s; kept the %s whole dispatches before that", err->message,
                 number_count((int64_t)run->dispatch_count).text);
    return true;
}

static void name_file_in_warnings(struct amd_run *run, const char *name)
{
    struct notes plain = run->notes;
    run->notes = (struct notes){0};
    notes_add_all(&run->notes, &plain, name);
    notes_free(&plain);
}

bool amd_read_file(const char *path, const struct load_options *options, struct amd_run *run, struct error *err)
{
    struct input input;
    bool ok = input_open(path, options, &input, err);
    const struct amd_format *format = ok ? format_of(&input) : NULL;
    if (ok && input.source->length == 0)
        amd_run_note(run, NOTE_WARNING, "it is empty");
    else
        ok = ok &&
             (format ? read_as(format, &input, run, err)
                     : error_set(err, "it is none of the files that AMD's profilers write, or its start is damaged"));
    /* A summary has no dispatches, so it cannot be concatenated or joined with other files. */
    ok = ok && (!run->is_summary || error_set(err, "it is a summary, which cannot be part of a run; open it alone"));
    if (ok && (input.original->is_cut || input.source->is_cut))
        amd_run_note(run, NOTE_LOST_WORK, CUT_WARNING);
    name_file_in_warnings(run, path_base_name(path));
    if (!ok)
        error_prefix(err, "%s: ", path_base_name(path));
    input_close(&input);
    return ok;
}

/* rocprofv3 describes the GPUs in a separate file, and rocprof-compute does the same for the machine. */
static bool read_neighbours(const struct input *input, struct amd_run *run, struct error *err)
{
    static const char *const endings[] = {"kernel_trace.csv", "counter_collection.csv", "memory_copy_trace.csv"};
    const char *path = input->source->path;
    const char *ending = NULL;
    for (size_t i = 0; !ending && i < COUNT_OF(endings); i++)
        ending = name_find_ending(path, endings[i]);
    if (!ending &&
        (input->database || path_is_standard_input(path) || run->counters.row_count == 0 || run->agent_count > 0))
        return true;
    char *plain =
        ending ? string_printf("%.*sagent_info.csv", (int)(ending - path), path) : path_beside(path, "sysinfo.csv");
    char *neighbour = plain ? path_find_packed(plain) : NULL;
    free(plain);
    struct amd_run part = {0};
    struct error problem;
    if (neighbour && access(neighbour, F_OK) == 0 &&
        !(ending ? amd_read_file(neighbour, input->options, &part, &problem)
                 : amd_read_sysinfo(neighbour, &part.system, &problem)))
        amd_run_note(run, NOTE_WARNING, "the GPUs are unknown: %s", problem.message);
    amd_run_adopt_machine_and_samples(run, &part);
    amd_run_free(&part);
    const bool ok = neighbour || error_no_memory(err);
    free(neighbour);
    return ok;
}

static bool probe(const struct input *input)
{
    return format_of(input) != NULL;
}

static bool load(const struct input *input, struct builder *out, struct error *err)
{
    struct amd_run run = {0};
    const struct amd_format *format = format_of(input);
    if (format == &amd_agents_format)
        return error_set(err,
                         "it lists GPUs but none of their work; open its folder, or the kernel_trace.csv beside it");
    bool ok = read_as(format, input, &run, err) && read_neighbours(input, &run, err);
    run.is_synthetic |= string_starts_with(path_base_name(input->source->path), "pmc_perf.csv");
    ok = ok && amd_run_finish(&run, input->options, out, err);
    amd_run_free(&run);
    return ok;
}

const struct reader amd_reader = {probe, load};
