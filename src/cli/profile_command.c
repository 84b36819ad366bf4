/* `gpuscope profile`: runs a vendor's collector, and says how to open what it wrote. */
#include <stdlib.h>
#include <string.h>

#include "cli/amd_blocks.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/listings.h"
#include "cli/profile_options.h"
#include "collect/amd/choice.h"
#include "collect/amd/machine.h"
#include "collect/amd/workload.h"
#include "collect/nvidia.h"
#include "metrics/roofline.h"
#include "os/programs.h"
#include "runs/metric_loading.h"

enum { STATUS_NO_PROGRAM = 127 }; /* as from a shell */

static void show(const char *command)
{
    puts(command);
}

static int list_sets(void)
{
    for (const struct metric_bundle *bundle = metric_bundles; bundle->name; bundle++) {
        printf("%-23s %s\n", bundle->name, bundle->title);
        for (const char *const *name = bundle->metrics; *name; name++)
            printf("  %s\n", *name);
    }
    return STATUS_DONE;
}

/* A mistake in -m or -R should show before the program has run a dozen times. */
static bool check_plot(const struct arguments *arguments, const struct metric_set *set, struct error *err)
{
    for (const struct argument *value = arguments->values; value < arguments->values + arguments->count; value++) {
        if (value->option != PROFILE_LEVEL && value->option != PROFILE_DATA_TYPE)
            continue;
        const enum definition_kind kind = value->option == PROFILE_LEVEL ? DEFINE_TRAFFIC : DEFINE_WORK;
        /* NVIDIA's tensor paths are known only from a report. */
        bool found =
            kind == DEFINE_WORK && set->context.vendor == VENDOR_NVIDIA && string_starts_with(value->text, "tensor");
        for (const struct metric *metric = set->list; metric < set->list + set->count; metric++)
            found |= metric->definition->kind == kind && roofline_chooses(value->text, metric);
        if (!found)
            return error_set(err, "the roofline has no %s \"%s\"", kind == DEFINE_WORK ? "data type" : "memory level",
                             value->text);
    }
    return true;
}

static bool check_bandwidth_analysis(const struct arguments *arguments, const struct metric_set *set, struct error *err)
{
    bool is_served = !arguments_have(arguments, PROFILE_MEMBW);
    for (size_t i = 0; !is_served && i < set->count; i++)
        is_served = metric_is_among(&set->list[i], BANDWIDTH_ANALYSIS_ID);
    return is_served || error_set(err, "--membw-analysis: the metrics of this GPU have no block " BANDWIDTH_ANALYSIS_ID
                                       "; --config-dir names panels that have it");
}

/* The plot is drawn when the result is opened, so its options go into that command. */
static void add_plot_options(const struct arguments *arguments, struct invocation *command)
{
    bool wants_plot = false;
    for (const struct argument *value = arguments->values; value < arguments->values + arguments->count; value++) {
        const bool is_passed_on =
            value->option == PROFILE_SORT || value->option == PROFILE_LEVEL || value->option == PROFILE_DATA_TYPE;
        wants_plot |= is_passed_on || value->option == PROFILE_ROOF_ONLY || value->option == PROFILE_KERNEL_NAMES;
        if (is_passed_on || value->option == PROFILE_CONFIG_DIR) {
            invocation_add(command, "--%s", profile_options[value->option].name);
            invocation_add(command, "%s", value->text);
        }
    }
    if (wants_plot) {
        invocation_add(command, "--view");
        invocation_add(command, "roofline");
    }
}

static int open_result(char *const *words)
{
    char *self = realpath("/proc/self/exe", NULL);
    struct invocation command = {0};
    struct invocation_ending ending;
    struct error err;
    invocation_add(&command, "%s", self ? self : "gpuscope");
    invocation_add_all(&command, words);
    const int status = invocation_run(&command, &ending, &err) ? ending.status : console_fail(&err);
    invocation_free(&command);
    free(self);
    return status;
}

static int present(const struct arguments *arguments, struct collect_result *result, int status)
{
    if (result->opening.words.count == 0)
        return status;
    struct text line = {0};
    add_plot_options(arguments, &result->opening);
    invocation_spell(&result->opening, &line);
    console_say("to open it: gpuscope %s", text_string(&line));
    text_free(&line);
    if (!arguments_have(arguments, PROFILE_OPEN))
        return status;
    const int opened = open_result(result->opening.words.items);
    return status != STATUS_DONE ? status : opened;
}

static int collect(const struct arguments *arguments, struct profile_settings *settings, const struct metric_set *set)
{
    const struct collect_request *request = &settings->request;
    struct error err;
    if (!check_bandwidth_analysis(arguments, set, &err) || !request_check_ids(request, set, &err) ||
        !check_plot(arguments, set, &err) ||
        !profile_settings_choose_folder(arguments, system_text(set->context.system, "gpu_model"), settings, &err))
        return arguments_refuse(arguments, &err);
    char *program = program_find(request->program[0]);
    const bool has_program = program != NULL;
    free(program);
    if (!has_program && !request->is_dry_run) {
        console_say("%s: there is no such program%s", request->program[0],
                    strchr(request->program[0], ' ') ? "; give it and its arguments as separate words" : "");
        return STATUS_NO_PROGRAM;
    }
    struct collect_result result = {0};
    const bool ok = set->context.vendor == VENDOR_AMD ? amd_collect(request, set, &result, &err)
                                                      : nvidia_collect(request, &result, &err);
    if (!ok)
        console_say("%s", err.message);
    const int status = present(arguments, &result, ok || result.status != 0 ? result.status : STATUS_FAILED);
    invocation_free(&result.opening);
    return status;
}

static int run_with_collector(const struct arguments *arguments, struct profile_settings *settings)
{
    const struct collect_request *request = &settings->request;
    const bool is_amd = collector_is(&request->collector, BY_AMD);
    struct system_info system = {0};
    const struct metric_context context = {NULL, &system, is_amd ? VENDOR_AMD : VENDOR_NVIDIA, PER_KERNEL};
    struct metric_set *set = NULL;
    struct error err;
    int status = STATUS_DONE;
    if ((is_amd && !amd_describe_machine(request, arguments_value(arguments, PROFILE_SPECS), &system, &err)) ||
        !metrics_load(&context, arguments_value(arguments, PROFILE_CONFIG_DIR), NULL, &set, &err))
        status = console_fail(&err);
    else if (arguments_have(arguments, PROFILE_LIST_METRICS))
        list_metrics(set, request->blocks, request->metric_ids);
    else
        status = collect(arguments, settings, set);
    metric_set_free(set);
    system_free(&system);
    return status;
}

static int run_settings(const struct arguments *arguments, struct profile_settings *settings)
{
    struct collect_request *request = &settings->request;
    struct error err;
    if (arguments_have(arguments, PROFILE_LIST_SETS))
        return list_sets();
    if (settings->architecture)
        return list_blocks_command(settings->architecture, arguments_value(arguments, PROFILE_CONFIG_DIR));
    request->say = console_warn;
    request->show = show;
    console_set_quiet(arguments_have(arguments, PROFILE_QUIET));
    /* ncu replays every kernel, so it is not what somebody who asked for no counters expects. */
    const unsigned collectors =
        settings->collectors & BY_NSYS ? settings->collectors & ~(unsigned)BY_NCU : settings->collectors;
    if (settings->backend ? !collector_find_named(settings->backend, &request->collector, &err)
                          : !collector_find(collectors, &request->collector, &err))
        return console_fail(&err);
    return profile_settings_check(settings, &err) ? run_with_collector(arguments, settings)
                                                  : arguments_refuse(arguments, &err);
}

static int run(const struct arguments *arguments)
{
    struct profile_settings settings;
    struct error err;
    const int status = profile_settings_read(arguments, &settings, &err) ? run_settings(arguments, &settings)
                                                                         : arguments_refuse(arguments, &err);
    profile_settings_free(&settings);
    return status;
}

const struct command_spec profile_spec = {
    .name = "profile",
    .synopsis = "-n NAME [OPTIONS] -- PROGRAM [ARGUMENTS]",
    .summary = "record a program on this GPU",
    .usage = "Usage: gpuscope profile -n NAME [OPTIONS] -- PROGRAM [ARGUMENTS]\n\n"
             "Runs the program under the vendor's collector. On NVIDIA's GPUs that is a trace,\n"
             "or counters with -b. On AMD's it is counters, in as many runs as they need.\n",
    .options = profile_options,
    .option_count = PROFILE_OPTION_COUNT,
    .runs_program = true,
    .is_stand_in = true,
    .run = run,
};
