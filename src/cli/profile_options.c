#include "cli/profile_options.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/list.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/amd_blocks.h"
#include "cli/placeholders.h"
#include "collect/amd/choice.h"
#include "collect/amd/release.h"

enum { BY_COUNTING = BY_NCU | BY_AMD, MULTIPLEXING_NUMBERS = 3 };

#define ROOFLINE_ID "4"
#define PC_SAMPLING_ID "21"
#define NAME_IN_OWN_FOLDER "profile"
#define SDK_TOOL "rocprofiler-sdk/librocprofiler-sdk-tool.so"

#define NO_ATTACHING \
    "gpuscope starts the program anew for each pass; attach with rocprofv3 itself, and open the folder that it writes"
#define NO_MARKERS                                                                                                     \
    "it needs rocprof-compute's Python hooks; for operators, record with PyTorch's profiler and open that trace with " \
    "--counters WORKLOAD"

const struct option_spec profile_options[PROFILE_OPTION_COUNT] = {
    [PROFILE_NAME] = {"name", 'n', "NAME", "of the result", .heading = "Where"},
    [PROFILE_PATH] = {"path", 'p', "FOLDER", "in place of workloads/NAME", .kind = VALUE_FOLDER},
    [PROFILE_OUTPUT_DIRECTORY] = {"output-directory", 0, "FOLDER",
                                  "the same without -n; fills in %hostname%,\n%gpumodel%, %rank% and %env{NAME}%",
                                  .kind = VALUE_FOLDER},
    [PROFILE_SUBPATH] = {"subpath", 0, "gpu|node_name", "node_name adds a subfolder for this host",
                         .kind = VALUE_CHOICE},
    [PROFILE_OVERWRITE] = {"overwrite", 0, NULL, .help = "replace an earlier result"},
    [PROFILE_OPEN] = {"open", 0, NULL, .help = "open the result afterwards"},
    [PROFILE_BACKEND] = {"backend", 0, "NAME|PATH",
                         "nsys, ncu, rocprofv3, rocprofv2, rocprof or\n"
                         "rocprofiler-sdk",
                         .heading = "How", .kind = VALUE_COLLECTOR},
    [PROFILE_EXTRA] = {"collector-option", 0, "WORD", .help = "passed on: --collector-option=--trace=cuda,mpi"},
    [PROFILE_DRY_RUN] = {"dry-run", 0, NULL, .help = "print the commands, and run none"},
    [PROFILE_QUIET] = {"quiet", 'q', NULL, .help = "no progress and no warnings"},
    [PROFILE_HELP] = {HELP_OPTION},
    [PROFILE_DELAY] = {"delay", 0, "SECONDS", "before the trace begins", .heading = "A trace, with nsys"},
    [PROFILE_DURATION] = {"duration", 0, "SECONDS", .help = "of the trace; nsys then ends the program"},
    [PROFILE_BLOCK] = {"block", 'b', "BLOCK...",
                       "compute, memory, roofline, occupancy,\n"
                       "instruction, scheduler, branch, all, source,\n"
                       "or AMD's ids (17, 17.1, l2); 21 is PC sampling",
                       .heading = "Counters", .kind = VALUE_BLOCK},
    [PROFILE_KERNEL] = {"kernel", 'k', "PATTERN...", .help = "only kernels whose names match"},
    [PROFILE_DISPATCH] = {"dispatch", 'd', "N|FIRST:END...", .help = "only these launches, from 0 and without END"},
    [PROFILE_DEVICE] = {"device", 0, "N",
                        .help = "the GPU to measure (NVIDIA), or to describe\n"
                                "and benchmark (AMD)"},
    [PROFILE_ROOF_ONLY] = {"roof-only", 0, NULL, .help = "only what the roofline needs"},
    [PROFILE_SORT] = {"sort", 0, "kernels|dispatches", "what a point is",
                      .heading = "The roofline that the result opens with", .kind = VALUE_CHOICE},
    [PROFILE_LEVEL] = {"mem-level", 'm', "LEVEL...", "dram, l2, l1 or lds", .kind = VALUE_CHOICE,
                       .choices = "dram|l2|l1|lds"},
    [PROFILE_DATA_TYPE] = {"roofline-data-type", 'R', "TYPE...", "fp64, fp32, fp16 and so on", .kind = VALUE_CHOICE,
                           .choices = "fp64|fp32|fp16|tensor|int32|int64"},
    [PROFILE_KERNEL_NAMES] = {"kernel-names", 0, NULL, .help = "the roofline view, which names every point"},
    [PROFILE_SET] = {"set", 0, "NAME", "a few metrics that one pass collects", .heading = "AMD",
                     .kind = VALUE_METRIC_SET},
    [PROFILE_LIST_SETS] = {"list-sets", 0, NULL, .help = "print those sets"},
    [PROFILE_LIST_METRICS] = {"list-available-metrics", 0, NULL, .help = "print the metrics of this machine's GPU"},
    [PROFILE_LIST_BLOCKS] = {"list-blocks", 0, "ARCH", "print the ids and aliases that -b takes", .kind = VALUE_CHOICE,
                             .choices = AMD_ARCHITECTURES},
    [PROFILE_CONFIG_DIR] = {"config-dir", 0, "FOLDER",
                            "collect for rocprof-compute's panels; `rocm`\n"
                            "stands for the installed ones",
                            .kind = VALUE_FOLDER},
    [PROFILE_SPECS] = {"specs-correction", 0, "PAIRS", .help = "facts of the GPU: gpu_arch:gfx942,num_xcd:8"},
    [PROFILE_JOIN] = {"join-type", 0, "grid|kernel", "match launches by name and grid, or by name",
                      .kind = VALUE_CHOICE},
    [PROFILE_NO_ROOF] = {"no-roof", 0, NULL, .help = "do not run ROCm's roofline benchmark"},
    [PROFILE_HIP] = {"hip-trace", 0, NULL, "one more run, which traces kernels and HIP calls",
                     .heading = "AMD, with rocprofv3 or its library"},
    [PROFILE_KOKKOS] = {"kokkos-trace", 0, NULL, .help = "the same with Kokkos's regions"},
    [PROFILE_FORMAT] = {"format-rocprof-output", 0, "csv|json|rocpd", "what the collector writes",
                        .kind = VALUE_CHOICE},
    [PROFILE_RETAIN] = {"retain-rocpd-output", 0, NULL, .help = "have it write databases, and keep them"},
    [PROFILE_ITERATIONS] = {"kernel-iteration-range", 0, "N|FIRST:LAST...",
                            .help = "each kernel's launches, from 1 and with LAST"},
    [PROFILE_SAMPLING] = {.name = "pc-sampling"},
    [PROFILE_SAMPLING_METHOD] = {"pc-sampling-method", 0, "stochastic|host_trap",
                                 "one more run, which samples the program counter", .kind = VALUE_CHOICE},
    [PROFILE_SAMPLING_INTERVAL] = {"pc-sampling-interval", 0, "N", .help = "in cycles (stochastic) or microseconds"},
    [PROFILE_MULTIPLEXING] = {"spatial-multiplexing", 0, "NODE NODES GPUS...",
                              .help = "deal the passes out: this node's index, the\n"
                                      "number of nodes, and the GPUs on each"},
    [PROFILE_SDK_LIBRARY] = {"rocprofiler-sdk-library-path", 0, "FILE",
                             "load this into the program, in place of rocprofv3", .kind = VALUE_FILE},
    [PROFILE_SDK_TOOL] = {"rocprofiler-sdk-tool-path", 0, "FILE", .kind = VALUE_FILE},
    [PROFILE_MEMBW] = {.name = "membw-analysis"},
    /* These two unlock or ask for what gpuscope does anyway. */
    [PROFILE_EXPERIMENTAL] = {.name = "experimental"},
    [PROFILE_NO_NATIVE_TOOL] = {.name = "no-native-tool"},
    [PROFILE_ATTACH] = {"attach-pid", .refusal = NO_ATTACHING},
    [PROFILE_ATTACH_DURATION] = {"attach-duration-msec", .refusal = NO_ATTACHING},
    [PROFILE_ITERATION_MULTIPLEXING] = {"iteration-multiplexing",
                                        .refusal = "it needs rocprof-compute's own collector, whose workloads gpuscope "
                                                   "opens; for fewer passes, choose fewer metrics with -b or --set"},
    [PROFILE_BENCH_ONLY] = {"bench-only", .refusal = "roofs are measured only for a workload; --roof-only runs the "
                                                     "benchmark and the few passes that the roofline needs"},
    [PROFILE_TORCH_TRACE] = {"torch-trace", .refusal = NO_MARKERS},
    [PROFILE_TRITON_TRACE] = {"triton-trace", .refusal = NO_MARKERS},
    [PROFILE_ML_TRACE] = {"ml-api-trace", .refusal = NO_MARKERS},
    [PROFILE_TARGET] = {"target",
                        .refusal = "the GPU is found by rocminfo; --specs-correction gpu_arch:ARCH names another"},
};

/* The collectors that each option works with; 0 for all. */
static const unsigned collectors_of[PROFILE_OPTION_COUNT] = {
    [PROFILE_DELAY] = BY_NSYS,
    [PROFILE_DURATION] = BY_NSYS,
    [PROFILE_BLOCK] = BY_COUNTING,
    [PROFILE_KERNEL] = BY_COUNTING,
    [PROFILE_DISPATCH] = BY_COUNTING,
    [PROFILE_DEVICE] = BY_COUNTING,
    [PROFILE_ROOF_ONLY] = BY_COUNTING,
    [PROFILE_SORT] = BY_COUNTING,
    [PROFILE_LEVEL] = BY_COUNTING,
    [PROFILE_DATA_TYPE] = BY_COUNTING,
    [PROFILE_KERNEL_NAMES] = BY_COUNTING,
    [PROFILE_SET] = BY_AMD,
    [PROFILE_LIST_SETS] = BY_AMD,
    [PROFILE_LIST_METRICS] = BY_COUNTING,
    [PROFILE_CONFIG_DIR] = BY_AMD,
    [PROFILE_SPECS] = BY_AMD,
    [PROFILE_JOIN] = BY_AMD,
    [PROFILE_NO_ROOF] = BY_AMD,
    [PROFILE_HIP] = BY_ROCPROFILER_SDK,
    [PROFILE_KOKKOS] = BY_ROCPROFILER_SDK,
    [PROFILE_FORMAT] = BY_ROCPROFILER_SDK,
    [PROFILE_RETAIN] = BY_ROCPROFILER_SDK,
    [PROFILE_SAMPLING_METHOD] = BY_ROCPROFILER_SDK,
    [PROFILE_SAMPLING_INTERVAL] = BY_ROCPROFILER_SDK,
    [PROFILE_MULTIPLEXING] = BY_ROCPROFILER_SDK,
    [PROFILE_SDK_LIBRARY] = 1 << COLLECTOR_SDK,
    [PROFILE_SDK_TOOL] = 1 << COLLECTOR_SDK,
    [PROFILE_ITERATIONS] = BY_ROCPROFILER_SDK,
    [PROFILE_SAMPLING] = BY_ROCPROFILER_SDK,
    [PROFILE_MEMBW] = BY_AMD,
};

struct reading_state {
    struct profile_settings *settings;
    bool has_choice; /* of metrics */
    int64_t multiplexing[MULTIPLEXING_NUMBERS];
    size_t multiplexing_count;
    char narrowest[128]; /* what last ruled collectors out */
};

static bool narrow(struct reading_state *state, unsigned collectors, const char *option, const char *value,
                   struct error *err)
{
    unsigned *possible = &state->settings->collectors;
    if (!(*possible & collectors))
        return error_set(err, "--%s%s%s does not work with %s", option, *value ? " " : "", value, state->narrowest);
    if (*possible & ~collectors)
        snprintf(state->narrowest, sizeof state->narrowest, "--%s%s%s", option, *value ? " " : "", value);
    *possible &= collectors;
    return true;
}

/* The value has to be among the words of the option's argument: "grid|kernel". */
static bool check_choice(struct argument value, struct error *err)
{
    const struct option_spec *option = &profile_options[value.option];
    return list_has(option->argument, "|", value.text, strlen(value.text)) ||
           error_set(err, "--%s takes %s, not \"%s\"", option->name, option->argument, value.text);
}

static bool read_integer(struct argument value, int64_t least, int64_t *out, struct error *err)
{
    return (number_parse_integer(value.text, out) && *out >= least && *out <= INT32_MAX) ||
           error_set(err, "--%s takes a whole number from %d, not \"%s\"", profile_options[value.option].name,
                     (int)least, value.text);
}

static void add_metric_id(struct profile_settings *settings, const char *id)
{
    text_printf(&settings->metric_ids, "%s%s", settings->metric_ids.length > 0 ? "," : "", id);
}

static bool take_block(struct reading_state *state, const char *typed, struct error *err)
{
    struct profile_settings *settings = state->settings;
    const char *word = amd_block_id(typed);
    enum metric_block block = BLOCK_ROOFLINE;
    state->has_choice = true;
    if (strcmp(word, "all") == 0) {
        settings->request.blocks = ALL_BLOCKS;
        return true;
    }
    if (strcmp(word, PC_SAMPLING_ID) == 0 || strcmp(word, "source") == 0) {
        settings->request.samples_pc = true;
        return narrow(state, BY_ROCPROFILER_SDK | (*word == 's' ? BY_NCU : 0), "block", typed, err);
    }
    const bool is_id = *word && !word[strspn(word, "0123456789.")];
    if (strcmp(word, ROOFLINE_ID) == 0 || block_find(word, &block))
        settings->request.blocks |= 1U << block;
    else if (!is_id)
        return error_set(err,
                         "-b takes compute, memory, roofline, occupancy, instruction, scheduler, branch, all, source, "
                         "an id such as 17.1 or an alias from --list-blocks, not \"%s\"",
                         word);
    else if (strcmp(word, "0") != 0 && strcmp(word, "1") != 0) /* every pass has the kernels and the system */
        add_metric_id(settings, word);
    return !is_id || narrow(state, BY_AMD, "block", typed, err);
}

static bool take_blocks(struct reading_state *state, const char *list, struct error *err)
{
    char *copy = string_copy(list);
    bool ok = copy || error_no_memory(err);
    for (char *rest = copy, *word = NULL; ok && (word = strsep(&rest, ","));)
        ok = take_block(state, word, err);
    free(copy);
    return ok;
}

/* N or FIRST:SECOND, with any of `separators` for the colon. `second` is NO_VALUE if there is none. */
static bool parse_pair(const char *text, const char *separators, int64_t *first, int64_t *second)
{
    const size_t length = strcspn(text, separators);
    char *part = string_copy_part(text, length);
    *second = NO_VALUE;
    const bool ok = part && number_parse_integer(part, first) && *first >= 0 && *first < INT64_MAX &&
                    (!text[length] || (number_parse_integer(text + length + 1, second) && *second >= 0));
    free(part);
    return ok;
}

static bool take_launches(struct profile_settings *settings, const char *text, struct error *err)
{
    int64_t first = 0;
    int64_t end = 0;
    if (text[strspn(text, "0123456789:-")])
        return error_set(err, "-d takes launches such as 4 or 4:7, not \"%s\"; --output-directory names a folder",
                         text);
    if (!parse_pair(text, ":", &first, &end) || (end != NO_VALUE && end <= first))
        return error_set(
            err, "-d takes a launch such as 4, or a range such as 4:7 that ends after it starts, not \"%s\"", text);
    settings->launches[settings->request.launch_count++] =
        (struct launch_range){first, end == NO_VALUE ? first + 1 : end};
    return true;
}

static bool take_iterations(struct profile_settings *settings, const char *text, struct error *err)
{
    int64_t first = 0;
    int64_t last = 0;
    if (!parse_pair(text, ":-", &first, &last) || first == 0 || (last != NO_VALUE && last < first))
        return error_set(
            err, "--kernel-iteration-range takes a launch from 1, or a range such as 3:5 or 3-5, not \"%s\"", text);
    settings->launches[settings->request.launch_count++] =
        (struct launch_range){first - 1, last == NO_VALUE ? first : last};
    return true;
}

static bool take_amd_value(struct reading_state *state, struct argument value, struct error *err)
{
    struct collect_request *request = &state->settings->request;
    switch (value.option) {
    case PROFILE_SET:
        state->has_choice = true;
        request->bundle = bundle_find(value.text);
        return request->bundle || error_set(err, "there is no set \"%s\"; --list-sets names them", value.text);
    case PROFILE_JOIN:
        request->join_type = strcmp(value.text, "kernel") == 0 ? JOIN_BY_KERNEL : JOIN_BY_GRID;
        return check_choice(value, err);
    case PROFILE_FORMAT:
        request->raw_format = value.text;
        return check_choice(value, err);
    case PROFILE_SAMPLING_METHOD:
        request->samples_pc = true;
        request->sampling_method = strcmp(value.text, "stochastic") == 0 ? SAMPLING_STOCHASTIC : SAMPLING_HOST_TRAP;
        return check_choice(value, err);
    case PROFILE_SAMPLING_INTERVAL:
        request->samples_pc = true;
        return read_integer(value, 1, &request->sampling_interval, err);
    case PROFILE_ITERATIONS:
        return take_iterations(state->settings, value.text, err);
    case PROFILE_LIST_BLOCKS:
        return amd_architecture_parse(profile_options[value.option].name, value.text, &state->settings->architecture,
                                      err);
    case PROFILE_MULTIPLEXING:
        return read_integer(value, 0, &state->multiplexing[state->multiplexing_count++ % MULTIPLEXING_NUMBERS], err);
    default:
        return true;
    }
}

static bool take_value(struct reading_state *state, struct argument value, struct error *err)
{
    struct profile_settings *settings = state->settings;
    struct collect_request *request = &settings->request;
    int64_t number = 0;
    if (value.text && !*value.text)
        return error_set(err, "--%s needs a value", profile_options[value.option].name);
    if (!value.text)
        return true;
    switch (value.option) {
    case PROFILE_NAME:
        request->name = value.text;
        return (!strchr(value.text, '/') && value.text[0] != '.') ||
               error_set(err, "a name has no slash and no leading dot; -p chooses the folder");
    case PROFILE_SUBPATH:
        request->has_folder_per_node = strcmp(value.text, "node_name") == 0;
        return strcmp(value.text, "gpu_model") == 0 || check_choice(value, err);
    case PROFILE_SORT:
        return check_choice(value, err);
    case PROFILE_EXTRA:
        invocation_add(&settings->collector_options, "%s", value.text);
        return true;
    case PROFILE_DELAY:
        request->delay = value.text;
        return read_integer(value, 0, &number, err);
    case PROFILE_DURATION:
        request->duration = value.text;
        return read_integer(value, 1, &number, err);
    case PROFILE_BLOCK:
        return take_blocks(state, value.text, err);
    case PROFILE_KERNEL:
        invocation_add(&settings->kernels, "%s", value.text);
        return !strchr(value.text, '\n') || error_set(err, "a pattern of -k is one line");
    case PROFILE_DISPATCH:
        return take_launches(settings, value.text, err);
    case PROFILE_DEVICE:
        return read_integer(value, 0, &request->device, err);
    default:
        return take_amd_value(state, value, err);
    }
}

/* The tool is loaded together with the SDK's library, which lies one folder above it. */
static bool find_library_of_tool(const char *tool, struct profile_settings *settings, struct error *err)
{
    const char *place = strstr(tool, SDK_TOOL);
    if (!place || (place > tool && place[-1] != '/'))
        return error_set(err, "--rocprofiler-sdk-tool-path takes a path that ends in " SDK_TOOL ", not %s", tool);
    settings->sdk_library = string_printf("%.*slibrocprofiler-sdk.so", (int)(place - tool), tool);
    return settings->sdk_library || error_no_memory(err);
}

static bool choose_backend(const struct arguments *arguments, struct reading_state *state, struct error *err)
{
    const char *tool = arguments_value(arguments, PROFILE_SDK_TOOL);
    if (tool && !find_library_of_tool(tool, state->settings, err))
        return false;
    const char *library = tool ? state->settings->sdk_library : arguments_value(arguments, PROFILE_SDK_LIBRARY);
    const char *backend = arguments_value(arguments, PROFILE_BACKEND);
    const char *source = backend ? "--backend " : "ROCPROF=";
    if (!backend && !library)
        backend = getenv("ROCPROF");
    state->settings->backend = library ? library : backend && *backend ? backend : NULL;
    if (library && collector_kind_of(library) != COLLECTOR_SDK)
        return error_set(err, "--rocprofiler-sdk-library-path takes the path of librocprofiler-sdk.so, not %s",
                         library);
    if (!backend || !*backend)
        return true;
    const enum collector_kind kind = collector_kind_of(backend);
    state->settings->collectors = 1U << kind;
    snprintf(state->narrowest, sizeof state->narrowest, "%s%s", source, backend);
    return kind < COLLECTOR_COUNT ||
           error_set(err, "%s%s is none of nsys, ncu, rocprofv3, rocprofv2, rocprof and rocprofiler-sdk", source,
                     backend);
}

static bool settle_multiplexing(const struct reading_state *state, struct error *err)
{
    struct collect_request *request = &state->settings->request;
    const int64_t *numbers = state->multiplexing;
    if (state->multiplexing_count == 0)
        return true;
    if (state->multiplexing_count != MULTIPLEXING_NUMBERS || numbers[0] >= numbers[1] || numbers[2] == 0)
        return error_set(
            err, "--spatial-multiplexing takes this node's index from 0, the number of nodes, and the GPUs on each");
    request->multiplexing.node = numbers[0];
    request->multiplexing.node_count = numbers[1];
    request->multiplexing.gpus_per_node = numbers[2];
    request->has_folder_per_node = true;
    return true;
}

static bool settle_name(const struct arguments *arguments, struct collect_request *request, struct error *err)
{
    if (!arguments_have(arguments, PROFILE_OUTPUT_DIRECTORY))
        return request->name || error_set(err, "give the result a name with -n, or a folder with --output-directory");
    request->name = request->name ? request->name : NAME_IN_OWN_FOLDER;
    return !request->path || error_set(err, "give either -p or --output-directory, not both");
}

static bool settle(const struct arguments *arguments, const struct reading_state *state, struct error *err)
{
    struct profile_settings *settings = state->settings;
    struct collect_request *request = &settings->request;
    const bool is_roof_only = arguments_have(arguments, PROFILE_ROOF_ONLY);
    request->program = arguments->rest;
    request->path = arguments_value(arguments, PROFILE_PATH);
    request->overwrites = arguments_have(arguments, PROFILE_OVERWRITE);
    request->is_dry_run = arguments_have(arguments, PROFILE_DRY_RUN);
    request->skips_roofs = arguments_have(arguments, PROFILE_NO_ROOF);
    request->traces_hip = arguments_have(arguments, PROFILE_HIP);
    request->traces_kokkos = arguments_have(arguments, PROFILE_KOKKOS);
    request->retains_rocpd = arguments_have(arguments, PROFILE_RETAIN);
    request->samples_pc |= arguments_have(arguments, PROFILE_SAMPLING);
    if (arguments_have(arguments, PROFILE_MEMBW))
        add_metric_id(settings, BANDWIDTH_ANALYSIS_ID);
    request->metric_ids = text_string(&settings->metric_ids);
    request->kernels = settings->kernels.words.items;
    request->collector_options = settings->collector_options.words.items;
    request->launches = settings->launches;
    if (is_roof_only)
        request->blocks = 1U << BLOCK_ROOFLINE;
    else if (!state->has_choice && !arguments_have(arguments, PROFILE_SAMPLING))
        request->blocks = ALL_BLOCKS;
    if (!request->raw_format)
        request->raw_format = request->retains_rocpd ? "rocpd" : "csv";
    if (is_roof_only && state->has_choice)
        return error_set(err, "--roof-only goes with neither -b nor --set; add roofline to -b instead");
    if (request->retains_rocpd && strcmp(request->raw_format, "rocpd") != 0)
        return error_set(err, "--retain-rocpd-output does not work with --format-rocprof-output %s",
                         request->raw_format);
    if (settings->metric_ids.failed || settings->kernels.failed || settings->collector_options.failed)
        return error_no_memory(err);
    if (arguments_have(arguments, PROFILE_LIST_SETS) || arguments_have(arguments, PROFILE_LIST_METRICS) ||
        settings->architecture)
        return true;
    return settle_name(arguments, request, err) &&
           ((request->program && *request->program) || error_set(err, "give the program to run after --")) &&
           settle_multiplexing(state, err);
}

bool profile_settings_read(const struct arguments *arguments, struct profile_settings *out, struct error *err)
{
    *out = (struct profile_settings){
        .request = {.device = NO_VALUE, .sampling_interval = NO_VALUE, .join_type = JOIN_BY_GRID},
        .collectors = BY_ANY,
        .launches = array_new(arguments->count, sizeof *out->launches),
    };
    struct reading_state state = {.settings = out};
    bool ok = (out->launches || error_no_memory(err)) && choose_backend(arguments, &state, err);
    for (size_t i = 0; ok && i < arguments->count; i++) {
        const size_t option = arguments->values[i].option;
        ok = (!collectors_of[option] || narrow(&state, collectors_of[option], profile_options[option].name, "", err)) &&
             take_value(&state, arguments->values[i], err);
    }
    return ok && settle(arguments, &state, err);
}

bool profile_settings_check(const struct profile_settings *settings, struct error *err)
{
    const struct collect_request *request = &settings->request;
    const char *name = collector_name(request->collector.kind);
    if (request->collector.kind == COLLECTOR_SDK && request->collector_options)
        return error_set(err, "%s is a library, and takes no --collector-option", name);
    if (!rocm_check_request(request, err))
        return false;
    return request->launch_count <= 1 || collector_is(&request->collector, BY_ROCPROFILER_SDK) ||
           error_set(err, "%s takes one range for -d", name);
}

/* The tasks of a job would otherwise all collect into one folder. */
bool profile_settings_choose_folder(const struct arguments *arguments, const char *gpu_model,
                                    struct profile_settings *settings, struct error *err)
{
    struct collect_request *request = &settings->request;
    const char *pattern = arguments_value(arguments, PROFILE_OUTPUT_DIRECTORY);
    const bool is_usual_workload = *gpu_model && !request->path;
    const int64_t rank = request->has_folder_per_node || (pattern && strstr(pattern, RANK_PLACEHOLDER))
                             ? NO_VALUE
                             : rank_among_several();
    if (!pattern && (!is_usual_workload || rank == NO_VALUE))
        return true;
    struct text folder = {0};
    if (!pattern)
        text_printf(&folder, "workloads/%s", request->name);
    const bool ok = !pattern || placeholders_fill_named(pattern, gpu_model, &folder, err);
    if (!ok)
        error_prefix(err, "--output-directory: ");
    if (rank != NO_VALUE)
        text_printf(&folder, "/%lld", (long long)rank);
    request->path = settings->folder = text_take(&folder);
    return ok && (request->path || error_no_memory(err));
}

void profile_settings_free(struct profile_settings *settings)
{
    free(settings->sdk_library);
    free(settings->folder);
    free(settings->request.collector.path);
    text_free(&settings->metric_ids);
    invocation_free(&settings->kernels);
    invocation_free(&settings->collector_options);
    free(settings->launches);
}
