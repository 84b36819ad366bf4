#include "collect/amd/rocprof.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "collect/amd/release.h"
#include "collect/given_options.h"
#include "os/paths.h"
#include "profile/amd_specs.h"

enum { DEFAULT_SAMPLE_CYCLES = 1 << 20, DEFAULT_SAMPLE_MICROSECONDS = 1000 };

#define METRICS_FILE "libexec/rocprofiler-compute/rocprof_compute_soc/profile_configs/metrics.xml"

/* rocprofv3 takes its filters as options. rocprofv2 ignores a range, so amd_convert_pass applies that, and for it must
 * see every launch. */
void rocprof_write_list(const struct collect_request *request, const char *counters, struct text *out)
{
    const bool is_v1 = request->collector.kind == COLLECTOR_ROCPROF;
    const bool is_v2 = request->collector.kind == COLLECTOR_ROCPROFV2;
    text_printf(out, "pmc:%s\n\ngpu:\nrange:", counters);
    if (is_v1 && request->launch_count > 0)
        text_printf(out, " %" PRId64 ":%" PRId64, request->launches->first, request->launches->end);
    text_add(out, "\nkernel:");
    if (request->kernels && (is_v1 || (is_v2 && request->launch_count == 0))) {
        text_add_char(out, ' ');
        collect_join_kernels(request, is_v1 ? ',' : ' ', out);
    }
    text_add_char(out, '\n');
}

char *rocprof_find_metrics_file(const struct collect_request *request, int64_t gfx)
{
    if (gfx != GFX_MI100 || collector_is(&request->collector, BY_ROCPROFILER_SDK) ||
        given_value(request->collector_options, (struct option_name){"", 'm'}))
        return NULL;
    char *path = rocm_find_file(&request->collector, METRICS_FILE);
    if (!path)
        request->say("on gfx908, %s lacks some counters without rocprof-compute's metrics.xml; install that package, "
                     "or add --collector-option=-m --collector-option=FILE",
                     collector_name(request->collector.kind));
    return path;
}

/* rocprofv3 turns its options into variables, which its library reads. `value` is NULL for a switch. */
static void tell(const struct collect_request *request, const char *option, const char *variable, const char *value,
                 struct invocation *out)
{
    if (request->collector.kind == COLLECTOR_SDK) {
        invocation_set(out, variable, value ? value : "1");
        return;
    }
    invocation_add(out, "%s", option);
    if (value)
        invocation_add(out, "%s", value);
}

/* Sets the variable to a path below the folder of the SDK's library. */
static void name_beside_library(const char *library, const char *variable, const char *relative, struct invocation *out)
{
    char *path = string_printf("%.*s%s", (int)(path_base_name(library) - library), library, relative);
    out->failed |= !path;
    if (path)
        invocation_set(out, variable, path);
    free(path);
}

#define TOOL_LIBRARY "rocprofiler-sdk/librocprofiler-sdk-tool.so"
#define KOKKOS_LIBRARY "rocprofiler-sdk/librocprofiler-sdk-tool-kokkosp.so"

static void load_library(const char *library, bool traces_markers, struct invocation *out)
{
    const int folder_length = (int)(path_base_name(library) - library);
    const char *preloaded = getenv("LD_PRELOAD");
    const char *searched = getenv("LD_LIBRARY_PATH");
    struct text value = {0};
    if (preloaded && *preloaded)
        text_printf(&value, "%s:", preloaded);
    text_printf(&value, "%.*s" TOOL_LIBRARY ":%s", folder_length, library, library);
    /* This library intercepts the calls of a program linked to the older roctx, whose ranges would otherwise be
     * lost. */
    if (traces_markers)
        text_printf(&value, ":%.*slibrocprofiler-sdk-roctx.so", folder_length, library);
    invocation_set(out, "LD_PRELOAD", text_string(&value));
    text_truncate(&value, 0);
    if (searched && *searched)
        text_printf(&value, "%s:", searched);
    text_printf(&value, "%.*s", folder_length, library);
    invocation_set(out, "LD_LIBRARY_PATH", text_string(&value));
    name_beside_library(library, "ROCP_TOOL_LIBRARIES", TOOL_LIBRARY, out);
    invocation_set(out, "ROCPROFILER_LIBRARY_CTOR", "1");
    out->failed |= value.failed;
    text_free(&value);
}

static void begin_command(const struct collect_request *request, const char *folder, const char *format,
                          bool traces_markers, struct invocation *out)
{
    if (request->collector.kind == COLLECTOR_SDK)
        load_library(request->collector.path, traces_markers, out);
    else
        invocation_add(out, "%s", request->collector.path);
    tell(request, "--kernel-trace", "ROCPROF_KERNEL_TRACE", NULL, out);
    tell(request, "-d", "ROCPROF_OUTPUT_PATH", folder, out);
    tell(request, "--output-format", "ROCPROF_OUTPUT_FORMAT", format, out);
    if (traces_markers)
        tell(request, "--marker-trace", "ROCPROF_MARKER_API_TRACE", NULL, out);
}

static void end_command(const struct collect_request *request, struct invocation *out)
{
    invocation_add_all(out, request->collector_options);
    if (request->collector.kind == COLLECTOR_ROCPROFV3)
        invocation_add(out, "--");
    invocation_add_all(out, request->program);
}

static void tell_filters(const struct collect_request *request, struct invocation *out)
{
    struct text value = {0};
    collect_join_kernels(request, '|', &value);
    if (value.length > 0)
        tell(request, "--kernel-include-regex", "ROCPROF_KERNEL_FILTER_INCLUDE_REGEX", text_string(&value), out);
    text_truncate(&value, 0);
    /* It counts from 1, and includes the end. */
    for (size_t i = 0; i < request->launch_count; i++) {
        const struct launch_range range = request->launches[i];
        text_printf(&value, "%c%" PRId64, i == 0 ? '[' : ',', range.first + 1);
        if (range.end > range.first + 1)
            text_printf(&value, "-%" PRId64, range.end);
    }
    text_add_char(&value, ']');
    if (request->launch_count > 0)
        tell(request, "--kernel-iteration-range", "ROCPROF_KERNEL_FILTER_RANGE", text_string(&value), out);
    out->failed |= value.failed;
    text_free(&value);
}

static void count_with_sdk(const struct collect_request *request, const struct counter_run *run, struct invocation *out)
{
    const bool is_library = request->collector.kind == COLLECTOR_SDK;
    /* With an input file, rocprofv3 adds this subfolder itself. */
    char *folder = string_printf("%s%s", run->raw, is_library ? "/pmc_1" : "");
    char *counters =
        is_library ? string_printf("pmc:%s", run->counters) : string_printf("%s/%s.txt", run->lists, run->name);
    char *definitions = is_library ? string_copy(run->definitions) : string_printf("%s/%s.yaml", run->lists, run->name);
    out->failed |= !folder || !counters || !definitions;
    if (folder && counters && definitions) {
        begin_command(request, folder, request->raw_format, false, out);
        tell(request, "-i", "ROCPROF_COUNTERS", counters, out);
        if (is_library)
            invocation_set(out, "ROCPROF_COUNTER_COLLECTION", "1");
        if (*run->definitions)
            tell(request, "-E", "ROCPROF_EXTRA_COUNTERS_CONTENTS", definitions, out);
        tell_filters(request, out);
        end_command(request, out);
    }
    free(folder);
    free(counters);
    free(definitions);
}

/* rocprof is a script that takes the program as one string, and has a shell split it. */
static void add_program_as_one_word(const struct collect_request *request, struct invocation *out)
{
    struct text line = {0};
    collect_spell_program(request, &line);
    invocation_add(out, "%s", text_string(&line));
    out->failed |= line.failed;
    text_free(&line);
}

void rocprof_count(const struct collect_request *request, const struct counter_run *run, struct invocation *out)
{
    if (collector_is(&request->collector, BY_ROCPROFILER_SDK)) {
        count_with_sdk(request, run, out);
        return;
    }
    if (run->gfx >= GFX_FIRST_MI300)
        invocation_set(out, "ROCPROFILER_INDIVIDUAL_XCC_MODE", "1");
    invocation_add(out, "%s", request->collector.path);
    if (run->metrics_file) {
        invocation_add(out, "-m");
        invocation_add(out, "%s", run->metrics_file);
    }
    invocation_add(out, "-i");
    invocation_add(out, "%s/%s.txt", run->lists, run->name);
    if (request->collector.kind == COLLECTOR_ROCPROFV2) {
        invocation_add(out, "-d");
        invocation_add(out, "%s", run->raw);
        end_command(request, out);
        return;
    }
    invocation_add(out, "--timestamp");
    invocation_add(out, "on");
    invocation_add(out, "-o");
    invocation_add(out, "%s/results.csv", run->raw);
    invocation_add_all(out, request->collector_options);
    add_program_as_one_word(request, out);
}

/* --kokkos-trace also renames each kernel after its region, so its counters could not be joined. Before ROCm 7.0 that
 * cannot be turned off, so Kokkos is configured directly. */
static void trace_kokkos(const struct collector *collector, struct invocation *out)
{
    if (collector->kind == COLLECTOR_SDK) {
        name_beside_library(collector->path, "KOKKOS_TOOLS_LIBS", KOKKOS_LIBRARY, out);
        return;
    }
    char *library = collector->release < ROCM_7_0 ? rocm_find_file(collector, "lib/" KOKKOS_LIBRARY) : NULL;
    if (library) {
        invocation_set(out, "KOKKOS_TOOLS_LIBS", library);
    } else {
        invocation_add(out, "--kokkos-trace");
        invocation_add(out, "--kernel-rename=false");
    }
    free(library);
}

void rocprof_trace(const struct collect_request *request, const char *folder, struct invocation *out)
{
    /* Without a name, the files would go into a subfolder for the host. */
    begin_command(request, folder, request->raw_format, true, out);
    tell(request, "-o", "ROCPROF_OUTPUT_FILE_NAME", "%pid%", out);
    tell(request, "--memory-copy-trace", "ROCPROF_MEMORY_COPY_TRACE", NULL, out);
    /* Kokkos's regions too find their kernels only through the calls that launch them. */
    tell(request, "--hip-trace", "ROCPROF_HIP_RUNTIME_API_TRACE", NULL, out);
    if (request->traces_kokkos)
        trace_kokkos(&request->collector, out);
    end_command(request, out);
}

/* Stochastic sampling is the default from gfx942 and ROCm 7.0 on. */
static bool samples_stochastically(const struct collect_request *request, int64_t gfx)
{
    return request->sampling_method == SAMPLING_DEFAULT
               ? gfx >= GFX_LAST_MI300 && gfx < GFX_FIRST_RDNA && request->collector.release >= ROCM_7_0
               : request->sampling_method == SAMPLING_STOCHASTIC;
}

bool rocprof_check_sampling(const struct collect_request *request, int64_t gfx, struct error *err)
{
    const int64_t interval = request->sampling_interval;
    if (gfx == GFX_MI100)
        return error_set(err, "PC sampling needs an MI200 or later");
    if (samples_stochastically(request, gfx) && gfx < GFX_FIRST_MI300)
        return error_set(err, "stochastic PC sampling needs an MI300 or later; try --pc-sampling-method host_trap");
    return !samples_stochastically(request, gfx) || interval == NO_VALUE || (interval & (interval - 1)) == 0 ||
           error_set(err, "stochastic PC sampling takes a power of two for --pc-sampling-interval, not %" PRId64,
                     interval);
}

void rocprof_sample(const struct collect_request *request, int64_t gfx, const char *folder, struct invocation *out)
{
    const bool is_library = request->collector.kind == COLLECTOR_SDK;
    const bool is_stochastic = samples_stochastically(request, gfx);
    const int64_t usual = is_stochastic ? DEFAULT_SAMPLE_CYCLES : DEFAULT_SAMPLE_MICROSECONDS;
    const int64_t interval = request->sampling_interval == NO_VALUE ? usual : request->sampling_interval;
    begin_command(request, folder, is_library ? "csv,json" : "csv", false, out);
    if (!is_library)
        invocation_add(out, "json");
    tell(request, "-o", "ROCPROF_OUTPUT_FILE_NAME", SAMPLES_PREFIX, out);
    tell(request, "--pc-sampling-beta-enabled", "ROCPROFILER_PC_SAMPLING_BETA_ENABLED", NULL, out);
    tell(request, "--pc-sampling-method", "ROCPROF_PC_SAMPLING_METHOD", is_stochastic ? "stochastic" : "host_trap",
         out);
    tell(request, "--pc-sampling-unit", "ROCPROF_PC_SAMPLING_UNIT", is_stochastic ? "cycles" : "time", out);
    tell(request, "--pc-sampling-interval", "ROCPROF_PC_SAMPLING_INTERVAL", number_scaled(interval, 0, 0).text, out);
    end_command(request, out);
}
