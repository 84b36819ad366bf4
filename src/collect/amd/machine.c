#include "collect/amd/machine.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/array.h"
#include "base/list.h"
#include "base/number.h"
#include "collect/amd/tables.h"
#include "collect/files.h"
#include "format/json.h"
#include "os/paths.h"
#include "profile/amd_chips.h"
#include "profile/amd_specs.h"

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* `arguments` is separated by blanks. */
static bool ask(const char *program, const char *arguments, struct text *answer, struct error *err)
{
    char *path = rocm_find_program(program);
    if (!path)
        return error_set(err, "%s is neither in PATH nor in %s/bin", program, path_of_rocm());
    struct invocation command = {0};
    invocation_add(&command, "%s", path);
    for (struct list_item word = {.text = arguments}; list_next(&word, " ");)
        invocation_add(&command, "%.*s", (int)word.length, word.text);
    const bool ok = invocation_capture(&command, NULL, answer, err);
    invocation_free(&command);
    free(path);
    return ok;
}

/* Takes the run of `alphabet` that follows `label` and blanks, unless the fact is known. `text` may be NULL. */
static void take_fact(const char *text, const char *label, const char *alphabet, const char *name,
                      struct system_info *system)
{
    const char *value = text ? strstr(text, label) : NULL;
    if (!value || *system_text(system, name))
        return;
    value += strlen(label);
    value += strspn(value, " \t");
    char word[64];
    snprintf(word, sizeof word, "%.*s", (int)strspn(value, alphabet), value);
    if (strcmp(word, "N") != 0) /* the start of "N/A" */
        system_set(system, name, word, FACT_RECORDED);
}

static void take_agent(const char *agent, struct system_info *system)
{
    static const char *const numbers[][2] = {
        {" Chip ID:", "chip_id"},
        {" L1:", "gpu_l1"},
        {" L2:", "gpu_l2"},
        {" Compute Unit:", "cu_per_gpu"},
        {" SIMDs per CU:", "simd_per_cu"},
        {" Shader Engines:", "se_per_gpu"},
        {" Wavefront Size:", "wave_size"},
        {" Workgroup Max Size:", "workgroup_max_size"},
        {" Max Waves Per CU:", "max_waves_per_cu"},
        {" Max Clock Freq. (MHz):", "max_sclk"},
    };
    take_fact(agent, " Name:", "gfx" DIGITS "abcde", "gpu_arch", system);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        take_fact(agent, numbers[i][0], DIGITS, numbers[i][1], system);
}

/* rocminfo lists agents, CPUs among them, each under a line "Agent N". */
static bool ask_rocminfo(int64_t device, struct system_info *system, struct error *err)
{
    struct text answer = {0};
    const bool ok = ask("rocminfo", "", &answer, err);
    int64_t gpu_count = 0;
    for (char *agent = ok && answer.data ? strstr(answer.data, "\nAgent ") : NULL, *next = NULL; agent; agent = next) {
        next = strstr(agent + 1, "\nAgent ");
        if (next)
            *next = '\0';
        const char *type = strstr(agent + 1, "Device Type:");
        type = type ? type + strlen("Device Type:") : "";
        if (string_starts_with(type + strspn(type, " \t"), "GPU") && gpu_count++ == device)
            take_agent(agent + 1, system);
    }
    text_free(&answer);
    return ok && (device < gpu_count || error_set(err, "rocminfo lists %" PRId64 " GPU%s, so there is no GPU %" PRId64,
                                                  gpu_count, gpu_count == 1 ? "" : "s", device));
}

/* A level is "1300 MHz", or an object with a value and a unit. */
static void take_level(void *highest, const char *path, const char *value)
{
    if (string_starts_with(path, "frequency_levels."))
        *(long *)highest = MAX(*(long *)highest, strtol(value, NULL, 10));
}

/* Releases wrap the clocks of a GPU differently. */
static void take_memory_clock(const char *said, struct system_info *system)
{
    static const char key[] = "\"mem\":";
    const char *clock = strstr(said, key);
    if (!clock)
        return;
    struct json json;
    struct error ignored;
    long highest = 0;
    json_open_string(&json, clock + strlen(key), &ignored);
    json_each_leaf(&json, take_level, &highest);
    json_free(&json);
    if (highest > 0)
        system_set(system, "max_mclk", number_scaled(highest, 0, 0).text, FACT_RECORDED);
}

/* The memory clock and the partitions are known only to the management tools, of which either may be installed. Their
 * status is not heeded, since amd-smi may end with 2 after a whole answer. */
static void ask_management_tools(int64_t device, struct system_info *system)
{
    struct text answer = {0};
    struct error ignored;
    char arguments[128];
    snprintf(arguments, sizeof arguments, "static --gpu %" PRId64 " --clock --json", device);
    ask("amd-smi", arguments, &answer, &ignored);
    take_memory_clock(text_string(&answer), system);
    snprintf(arguments, sizeof arguments, "static --gpu %" PRId64, device);
    ask("amd-smi", arguments, &answer, &ignored);
    snprintf(arguments, sizeof arguments, "metric --gpu %" PRId64 " --clock", device);
    if (!*system_text(system, "max_mclk"))
        ask("amd-smi", arguments, &answer, &ignored);
    const char *said = text_string(&answer);
    take_fact(said, "COMPUTE_PARTITION:", CAPITALS, "compute_partition", system);
    take_fact(said, "ACCELERATOR_PARTITION:", CAPITALS, "compute_partition", system);
    take_fact(said, "MEMORY_PARTITION:", CAPITALS DIGITS, "memory_partition", system);
    take_fact(strstr(said, "MEM_0:"), "MAX_CLK:", DIGITS, "max_mclk", system);

    snprintf(arguments, sizeof arguments, "-d %" PRId64 " --showmclkrange --showcomputepartition --showmemorypartition",
             device);
    if (!*system_text(system, "max_mclk") || !*system_text(system, "compute_partition"))
        ask("rocm-smi", arguments, &answer, &ignored);
    said = text_string(&answer);
    take_fact(said, "Compute Partition:", CAPITALS, "compute_partition", system);
    take_fact(said, "Memory Partition:", CAPITALS DIGITS, "memory_partition", system);
    take_fact(strstr(said, "mclk range:"), " - ", DIGITS, "max_mclk", system);
    text_free(&answer);
}

static void describe_host(struct system_info *system)
{
    struct utsname host;
    if (uname(&host) == 0) {
        system_set(system, "hostname", host.nodename, FACT_RECORDED);
        system_set(system, "linux_kernel_version", host.release, FACT_RECORDED);
    }
    char line[64];
    const time_t now = time(NULL);
    struct tm parts;
    if (gmtime_r(&now, &parts) && strftime(line, sizeof line, "%Y-%m-%d %H:%M:%S (UTC)", &parts) > 0)
        system_set(system, "timestamp", line, FACT_RECORDED);
    char *path = string_printf("%s/.info/version", path_of_rocm());
    FILE *file = path ? fopen(path, "re") : NULL;
    if (file && fgets(line, sizeof line, file))
        take_fact(line, "", DIGITS ".-", "rocm_version", system);
    if (file)
        fclose(file);
    free(path);
}

static const char *model_of(const struct system_info *system, enum amd_family family)
{
    static const char *const family_names[FAMILY_UNKNOWN] = {"MI100", "MI200", "MI300", "MI350"};
    const char *chip = amd_chip_name(system);
    return chip ? chip : family == FAMILY_UNKNOWN ? "RDNA35" : family_names[family];
}

static void complete(struct system_info *system)
{
    const double engines = system_number(system, "se_per_gpu");
    if (amd_is_gfx115x(amd_system_gfx(system)))
        system_assume(system, "num_xcd", 1);
    /* If the chip or its partition mode is unknown, the number of shader engines is the best guide. */
    if (amd_system_gfx(system) >= GFX_FIRST_MI300 &&
        !(amd_chip_name(system) && *system_text(system, "compute_partition")))
        system_assume(system, "num_xcd", ceil(engines / ENGINES_PER_XCD));
    amd_specs_complete(system);
    /* Two CUs of one shader engine share a scalar cache. */
    system_assume(system, "sqc_per_gpu", engines * ceil(system_number(system, "cu_per_gpu") / engines / 2));
}

bool amd_describe_machine(const struct collect_request *request, const char *corrections, struct system_info *system,
                          struct error *err)
{
    const int64_t device = request->device == NO_VALUE ? 0 : request->device;
    struct error problem = {.message = "rocminfo names no architecture"};
    describe_host(system);
    if (ask_rocminfo(device, system, &problem))
        ask_management_tools(device, system);
    if (corrections && !amd_specs_correct(system, corrections, err))
        return false;
    const char *architecture = system_text(system, "gpu_arch");
    const enum amd_family family = amd_family_of(amd_gfx_of(architecture));
    if (!*architecture)
        return error_set(err, "the GPU is unknown: %s; or name it, as in --specs-correction gpu_arch:gfx942",
                         problem.message);
    if (family == FAMILY_UNKNOWN &&
        !(amd_is_gfx115x(amd_gfx_of(architecture)) && collector_is(&request->collector, BY_ROCPROFILER_SDK)))
        return error_set(err,
                         "the GPU is a %s, and counters are known for gfx908, gfx90a, gfx940 to gfx942, gfx950 and, "
                         "with rocprofv3, gfx115x; "
                         "--device chooses another",
                         architecture);
    if (!*system_text(system, "gpu_model"))
        system_set(system, "gpu_model", model_of(system, family), FACT_ASSUMED);
    complete(system);
    return !system->failed || error_no_memory(err);
}

void amd_recount_xcds(const struct system_info *system, int64_t xcds, struct system_info *out)
{
    system_set(out, "num_xcd", number_scaled(xcds, 0, 0).text, FACT_RECORDED);
    for (const struct fact *fact = system->facts; fact < system->facts + system->count; fact++) {
        if (fact->origin != FACT_ASSUMED || strcmp(fact->name, "gpu_model") == 0)
            system_set(out, fact->name, fact->value, fact->origin);
    }
    complete(out);
}

void amd_warn_of_gaps(const struct collect_request *request, const struct system_info *system)
{
    static const char *const needed[] = {"cu_per_gpu", "se_per_gpu", "max_waves_per_cu",
                                         "max_sclk",   "max_mclk",   "num_xcd"};
    struct text lacking = {0};
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        if (!(system_number(system, needed[i]) > 0))
            text_printf(&lacking, "%s%s", lacking.length > 0 ? ", " : "", needed[i]);
    }
    if (lacking.length > 0)
        request->say("ROCm's tools did not tell %s, so some metrics and peaks will be missing; --specs-correction "
                     "supplies them, now or when the workload is opened",
                     text_string(&lacking));
    text_free(&lacking);
}

bool amd_write_sysinfo(const struct collect_request *request, const struct system_info *system, const char *folder,
                       struct error *err)
{
    struct text spelled = {0};
    collect_spell_program(request, &spelled);

    struct text csv = {.failed = spelled.failed || system->failed};
    text_add(&csv, "workload_name,command");
    for (size_t i = 0; i < system->count; i++)
        text_printf(&csv, ",%s", system->facts[i].name);
    text_add_char(&csv, '\n');
    add_csv_text(&csv, request->name);
    text_add_char(&csv, ',');
    add_csv_text(&csv, text_string(&spelled));
    for (size_t i = 0; i < system->count; i++) {
        text_add_char(&csv, ',');
        add_csv_text(&csv, system->facts[i].value);
    }
    text_add_char(&csv, '\n');
    const bool ok = write_text_file(folder, "sysinfo.csv", &csv, err);
    text_free(&csv);
    text_free(&spelled);
    return ok;
}
