#include "collect/nvidia.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/interner.h"
#include "base/list.h"
#include "collect/destination.h"
#include "collect/files.h"
#include "metrics/definitions.h"

#define TRACE_EXPORT ".sqlite"
#define TRACE_REPORT ".nsys-rep"
#define COUNTER_REPORT ".ncu-rep"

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

static bool is_given(const struct collect_request *request, const char *option)
{
    bool found = false;
    for (char *const *word = request->collector_options; word && *word; word++)
        found |= strncmp(*word, option, strcspn(option, "=") + 1) == 0;
    return found;
}

static void add_nsys_options(const struct collect_request *request, const char *folder, struct invocation *command)
{
    /* Without the last two, a CUDA graph is one opaque launch, and workers that only fork are not seen at all. */
    static const char *const defaults[] = {"--trace=cuda,nvtx",       "--sample=none",
                                           "--cpuctxsw=none",         "--resolve-symbols=false",
                                           "--cuda-graph-trace=node", "--trace-fork-before-exec=true"};
    invocation_add(command, "profile");
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        if (!is_given(request, defaults[i]))
            invocation_add(command, "%s", defaults[i]);
    }
    /* The export opens where there is no nsys. Its name is expanded twice, so with a % it would land elsewhere. */
    if (!is_given(request, "--export=") && !strchr(folder, '%') && !strchr(request->name, '%'))
        invocation_add(command, "--export=sqlite");
    if (request->delay)
        invocation_add(command, "--delay=%s", request->delay);
    if (request->duration)
        invocation_add(command, "--duration=%s", request->duration);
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

static bool add_ncu_options(const struct collect_request *request, struct invocation *command, struct error *err)
{
    const unsigned blocks = request->blocks;
    struct definitions definitions;
    struct interner added = {0};
    const bool ok = definitions_load(&definitions, err);
    add_sections("LaunchStats SpeedOfLight", &added, command); /* every view needs shapes and durations */
    for (size_t i = 0; ok && i < definitions.count; i++) {
        const struct definition *table = &definitions.list[i];
        if (table->vendor != VENDOR_AMD && table->texts[KEY_COLLECT] && blocks >> table->block & 1)
            add_sections(table->texts[KEY_COLLECT], &added, command);
    }
    if (blocks >> BLOCK_ROOFLINE & 1)
        add_sections(CACHE_ROOF_SECTIONS, &added, command);
    interner_free(&added);
    definitions_free(&definitions);

    if (!is_given(request, "--target-processes="))
        invocation_add(command, "--target-processes=all");
    struct text kernels = {0};
    collect_join_kernels(request, '|', &kernels);
    if (kernels.length > 0)
        invocation_add(command, "--kernel-name=regex:%s", text_string(&kernels));
    command->failed |= kernels.failed;
    text_free(&kernels);
    if (request->launch_count > 0) {
        invocation_add(command, "--launch-skip=%" PRId64, request->launches->first);
        invocation_add(command, "--launch-count=%" PRId64, request->launches->end - request->launches->first);
    }
    if (request->device != NO_VALUE)
        invocation_add(command, "--devices=%" PRId64, request->device);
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

/* A trace and counters of one name belong together. */
static bool find_output(const struct destination *destination, struct collect_result *result, struct error *err)
{
    const struct collector *collector = &destination->request->collector;
    struct invocation *opening = &result->opening;
    const bool has_trace =
        offer(destination, NULL, TRACE_EXPORT, opening) || offer(destination, NULL, TRACE_REPORT, opening);
    const bool has_counters = offer(destination, has_trace ? "--counters" : NULL, COUNTER_REPORT, opening);
    if (collector->kind == COLLECTOR_NSYS ? has_trace : has_counters)
        return true;
    invocation_free(opening);
    if (result->status != 0)
        return error_set(err, "%s ended with status %d and wrote no report", collector_name(collector->kind),
                         result->status);
    return error_set(err, "%s",
                     collector->kind == COLLECTOR_NSYS
                         ? "nsys wrote no report, as when the program ends before --delay or a capture range begins"
                         : "ncu wrote no report, as when the program launches no kernel that -k and -d allow");
}

bool nvidia_collect(const struct collect_request *request, struct collect_result *result, struct error *err)
{
    const bool is_trace = request->collector.kind == COLLECTOR_NSYS;
    struct destination destination;
    struct invocation command = {0};
    struct invocation_ending ending = {0};
    invocation_add(&command, "%s", request->collector.path);

    bool ok = destination_open(request, NULL, is_ours, &destination, err) &&
              (is_trace || add_ncu_options(request, &command, err));
    if (ok && is_trace)
        add_nsys_options(request, destination.folder, &command);
    if (ok) {
        add_output(&command, destination.folder, request->name, is_trace ? TRACE_REPORT : COUNTER_REPORT);
        invocation_add_all(&command, request->collector_options);
        invocation_add_all(&command, request->program);
        ok = collect_run(request, &command, &ending, err);
    }
    /* That is how nsys ends the program when the duration is over. */
    const bool has_run_out = request->duration && ending.status == STATUS_OF_SIGNAL(SIGTERM);
    ending.status = has_run_out ? 0 : ending.status;
    result->status = collect_status(ending);
    ok = ok && (request->is_dry_run || find_output(&destination, result, err));
    destination_close(&destination, !ok ? HARVEST_NOTHING : result->status == 0 ? HARVEST_WHOLE : HARVEST_PART);
    invocation_free(&command);
    return ok;
}
