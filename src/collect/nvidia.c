#include "collect/nvidia.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/interner.h"
#include "base/list.h"
#include "base/number.h"
#include "collect/destination.h"
#include "collect/files.h"
#include "collect/given_options.h"
#include "collect/own_output.h"
#include "metrics/definitions.h"

#define TRACE_EXPORT ".sqlite" /* where the user asks nsys for one */
#define TRACE_REPORT ".nsys-rep"
#define COUNTER_REPORT ".ncu-rep"

#define NSYS_DURATION ((struct option_name){"duration", 'd'})
#define NSYS_OUTPUT ((struct option_name){"output", 'o'})
#define NCU_OUTPUT ((struct option_name){"export", 'o'})

struct job {
    const struct collect_request *request;
    char *const *given; /* the user's options for the collector */
    const char *output; /* the name that they give the report, or NULL */
    struct invocation command;
};

static bool is_ours(const struct collect_request *request, const char *name)
{
    if (!string_starts_with(name, request->name))
        return false;
    const char *suffix = name + strlen(request->name);
    return request->collector.kind == COLLECTOR_NCU
               ? strcmp(suffix, COUNTER_REPORT) == 0
               : strcmp(suffix, TRACE_REPORT) == 0 || strcmp(suffix, TRACE_EXPORT) == 0;
}

/* Both tools expand %p and the like in the name of their output. */
static void add_output(struct invocation *command, const char *folder, const char *name, const char *suffix)
{
    const char *const parts[] = {folder, "/", name, suffix};
    struct text path = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (const char *c = parts[i]; *c; c++)
            text_repeat(&path, *c, *c == '%' ? 2 : 1);
    }
    invocation_add(command, "-o");
    invocation_add(command, "%s", text_string(&path));
    command->failed |= path.failed;
    text_free(&path);
}

/* Unless the user gives that option too. `value` may be NULL for nothing to add. */
static void add_option(struct job *job, struct option_name name, const char *value)
{
    if (value && !given_value(job->given, name))
        invocation_add(&job->command, "--%s=%s", name.word, value);
}

static void add_nsys_options(struct job *job)
{
    invocation_add(&job->command, "profile");
    add_option(job, (struct option_name){"trace", 't'}, "cuda,nvtx");
    add_option(job, (struct option_name){"sample", 's'}, "none");
    add_option(job, (struct option_name){"cpuctxsw", 0}, "none");
    add_option(job, (struct option_name){"resolve-symbols", 0}, "false");
    /* Without these two, a CUDA graph is one opaque launch, and workers that only fork are not seen at all. */
    add_option(job, (struct option_name){"cuda-graph-trace", 0}, "node");
    add_option(job, (struct option_name){"trace-fork-before-exec", 0}, "true");
    add_option(job, (struct option_name){"delay", 'y'}, job->request->delay);
    add_option(job, NSYS_DURATION, job->request->duration);
}

/* `list` is separated by blanks. */
static void add_sections(const char *list, struct interner *added, struct invocation *command)
{
    for (struct list_item section = {.text = list}; list_next(&section, " ");) {
        const uint32_t known = added->count;
        uint32_t id = 0;
        command->failed |= !interner_add(added, section.text, section.length, &id);
        if (id == known) {
            invocation_add(command, "--section");
            invocation_add(command, "%.*s", (int)section.length, section.text);
        }
    }
}

static bool add_ncu_options(struct job *job, struct error *err)
{
    const struct collect_request *request = job->request;
    struct invocation *command = &job->command;
    const unsigned blocks = request->blocks;
    struct definitions definitions;
    struct interner added = {0};
    const bool ok = definitions_load(&definitions, (struct definitions_use){.vendor = VENDOR_NVIDIA}, err);
    add_sections("LaunchStats SpeedOfLight", &added, command); /* every view needs shapes and durations */
    for (size_t i = 0; ok && i < definitions.count; i++) {
        const struct definition *table = &definitions.list[i];
        if (table->vendor != VENDOR_AMD && table->texts[KEY_COLLECT] && blocks >> table->block & 1)
            add_sections(table->texts[KEY_COLLECT], &added, command);
    }
    if (blocks >> BLOCK_MEMORY & 1)
        add_sections("MemoryWorkloadAnalysis_Chart", &added, command);
    if (blocks >> BLOCK_ROOFLINE & 1)
        add_sections(CACHE_ROOF_SECTIONS, &added, command);
    if (request->samples_pc)
        add_sections("SourceCounters", &added, command);
    add_option(job, (struct option_name){"import-source", 0}, request->samples_pc ? "yes" : NULL);
    interner_free(&added);
    definitions_free(&definitions);

    add_option(job, (struct option_name){"target-processes", 0}, "all");
    struct text kernels = {0};
    text_add(&kernels, "regex:");
    collect_join_kernels(request, '|', &kernels);
    add_option(job, (struct option_name){"kernel-name", 'k'}, request->kernels ? text_string(&kernels) : NULL);
    command->failed |= kernels.failed;
    text_free(&kernels);
    if (request->launch_count > 0) {
        const struct launch_range range = *request->launches;
        add_option(job, (struct option_name){"launch-skip", 's'}, number_scaled(range.first, 0, 0).text);
        add_option(job, (struct option_name){"launch-count", 'c'}, number_scaled(range.end - range.first, 0, 0).text);
    }
    if (request->device != NO_VALUE)
        add_option(job, (struct option_name){"devices", 0}, number_scaled(request->device, 0, 0).text);
    return ok;
}

/* Adds the file to the words that open the result, after `flag`, if it is there. */
static bool offer(const struct destination *destination, const char *flag, const char *suffix,
                  struct invocation *opening)
{
    char *path = string_printf("%s%s/%s%s", destination->shown[0] == '-' ? "./" : "", destination->shown,
                               destination->request->name, suffix);
    const bool is_there = file_has_content(path);
    if (is_there && flag)
        invocation_add(opening, "%s", flag);
    if (is_there)
        invocation_add(opening, "%s", path);
    free(path);
    return is_there;
}

static bool explain_absence(const struct job *job, int status, struct error *err)
{
    const enum collector_kind kind = job->request->collector.kind;
    if (status != 0)
        return error_set(err, "%s ended with status %d and wrote no report", collector_name(kind), status);
    if (job->output)
        return error_set(err, "%s wrote no new report named %s", collector_name(kind), job->output);
    return error_set(err, "%s",
                     kind == COLLECTOR_NSYS
                         ? "nsys wrote no report, as when the program ends before --delay or a capture range begins"
                         : "ncu wrote no report, as when the program launches no kernel that -k and -d allow");
}

/* A trace and counters of one name belong together. */
static bool find_output(const struct destination *destination, struct invocation *opening)
{
    const bool has_trace = offer(destination, NULL, TRACE_REPORT, opening);
    const bool has_counters = offer(destination, has_trace ? "--counters" : NULL, COUNTER_REPORT, opening);
    if (destination->request->collector.kind == COLLECTOR_NSYS ? has_trace : has_counters)
        return true;
    invocation_free(opening);
    return false;
}

/* `folder` is NULL if the user names the report. */
static bool run(struct job *job, const char *folder, int *status, struct error *err)
{
    const struct collect_request *request = job->request;
    const bool is_trace = request->collector.kind == COLLECTOR_NSYS;
    invocation_add(&job->command, "%s", request->collector.path);
    if (is_trace)
        add_nsys_options(job);
    else if (!add_ncu_options(job, err))
        return false;
    if (folder)
        add_output(&job->command, folder, request->name, is_trace ? TRACE_REPORT : COUNTER_REPORT);
    invocation_add_all(&job->command, request->collector_options);
    invocation_add_all(&job->command, request->program);
    struct invocation_ending ending;
    const bool ok = collect_run(request, &job->command, &ending, err);
    /* That is how nsys ends the program when the duration is over. */
    if (is_trace && (request->duration || given_value(job->given, NSYS_DURATION)) &&
        ending.status == STATUS_OF_SIGNAL(SIGTERM))
        ending.status = 0;
    *status = collect_status(ending);
    return ok;
}

static bool collect_into_folder(struct job *job, struct collect_result *result, struct error *err)
{
    struct destination destination;
    const bool ok = destination_open(job->request, NULL, is_ours, &destination, err) &&
                    run(job, destination.folder, &result->status, err) &&
                    (job->request->is_dry_run || find_output(&destination, &result->opening) ||
                     explain_absence(job, result->status, err));
    destination_close(&destination, !ok ? HARVEST_NOTHING : result->status == 0 ? HARVEST_WHOLE : HARVEST_PART);
    return ok;
}

/* The collector's own -f then decides whether an earlier report is overwritten. */
static bool collect_as_named(struct job *job, struct collect_result *result, struct error *err)
{
    static const char *const of_nsys[] = {TRACE_REPORT, NULL};
    static const char *const of_ncu[] = {COUNTER_REPORT, NULL};
    struct own_output output = {0};
    own_output_watch(job->output, job->request->collector.kind == COLLECTOR_NSYS ? of_nsys : of_ncu, &output);
    const bool ok = run(job, NULL, &result->status, err) &&
                    (job->request->is_dry_run || own_output_offer(&output, &result->opening) ||
                     explain_absence(job, result->status, err));
    own_output_free(&output);
    return ok;
}

bool nvidia_collect(const struct collect_request *request, struct collect_result *result, struct error *err)
{
    struct invocation given = {0};
    given_gather(request->collector_options, &given);
    struct job job = {request, given.words.items, .command = {.failed = given.failed}};
    job.output = given_value(job.given, request->collector.kind == COLLECTOR_NSYS ? NSYS_OUTPUT : NCU_OUTPUT);
    const bool ok = job.output ? collect_as_named(&job, result, err) : collect_into_folder(&job, result, err);
    invocation_free(&job.command);
    invocation_free(&given);
    return ok;
}
