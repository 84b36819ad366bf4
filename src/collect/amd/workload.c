#include "collect/amd/workload.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "collect/amd/choice.h"
#include "collect/amd/extra_counters.h"
#include "collect/amd/machine.h"
#include "collect/amd/rocprof.h"
#include "collect/amd/roofs.h"
#include "collect/amd/tables.h"
#include "collect/destination.h"
#include "collect/files.h"
#include "profile/amd_specs.h"

#define RAW_FOLDER "rocprof_output"
#define TRACE_FOLDER "api_trace"
#define SETTINGS_FILE "profiling_config.yaml"
#define TIMING_RUN "timestamps"

/* One run of the program with counters. Under spatial multiplexing it holds a pass for each GPU. */
struct run {
    char name[MAX_COUNTER_NAME];
    struct text counters; /* each after a blank */
    struct text definitions;
};

struct job {
    const struct collect_request *request;
    const struct system_info *system;
    int64_t gfx;
    struct collect_result *result;
    struct destination destination;
    char *lists; /* a folder */
    struct counter_target target;
    char *metrics_file; /* may be NULL */
    struct run *runs;
    size_t counter_run_count, run_count; /* the older collectors have one more, for times */
    size_t step_count, finished;         /* of all runs of the program */
    time_t began;
    bool has_trace;
    bool has_evidence; /* a failed run left files */
};

/* Includes the files that rocprof-compute writes, since a stale pass would be read as one of ours. */
static bool is_ours(const struct collect_request *request, const char *name)
{
    (void)request;
    static const char *const patterns[] = {"sysinfo.csv",
                                           "pmc_perf*.csv*",
                                           "pmc_perf*.db",
                                           "results_pmc_perf*.csv*",
                                           "SQ*LEVEL*.csv*",
                                           "SQ*LEVEL*.db",
                                           (TIMING_RUN ".csv"),
                                           (SAMPLES_PREFIX "_*"),
                                           ROOFS_FILE,
                                           SETTINGS_FILE,
                                           LISTS_FOLDER,
                                           RAW_FOLDER,
                                           TRACE_FOLDER,
                                           "counters_pmc_perf_*.csv*",
                                           "dispatch_pmc_perf_*.csv*",
                                           "kernel_symbols_pmc_perf_*.csv*",
                                           "agents_pmc_perf_*.csv*",
                                           "ml_api_trace_pmc_perf_*.csv*",
                                           "torch_trace_pmc_perf_*.csv*",
                                           ("[0-9]*_" SAMPLES_PREFIX "_*")};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        found |= fnmatch(patterns[i], name, 0) == 0;
    return found;
}

/* Adds a run with one pass for each GPU, for as many passes as the size limit on definitions allows. Adds their number
 * to `*taken`. */
static bool add_run(struct job *job, const struct planned_pass *passes, size_t count, size_t *taken, struct error *err)
{
    const bool is_multiplexed = job->request->multiplexing.node_count > 0;
    struct run *run = &job->runs[job->run_count++];
    for (; count > 0 && collector_is(&job->request->collector, BY_ROCPROFILER_SDK); count--) {
        text_truncate(&run->definitions, 0);
        extra_counters_write(&job->target, passes, count, &run->definitions);
        if (run->definitions.length <= MOST_DEFINITION_BYTES)
            break;
    }
    if (count == 0)
        return error_set(err, "pass %s has more channels than rocprofv3 can be told of; check total_l2_chan",
                         passes->name);
    if (is_multiplexed)
        snprintf(run->name, sizeof run->name, "pmc_perf_node_%" PRId64 "_%zu", job->request->multiplexing.node,
                 job->run_count - 1);
    else
        snprintf(run->name, sizeof run->name, "%s", passes->name);
    for (size_t gpu = 0; gpu < count; gpu++) {
        for (uint32_t id = 0; id < passes[gpu].counters.count; id++) {
            text_printf(&run->counters, " %s", (const char *)interner_key(&passes[gpu].counters, id));
            if (is_multiplexed)
                text_printf(&run->counters, ":device=%zu", gpu);
        }
    }
    *taken += count;
    return !(run->counters.failed || run->definitions.failed) || error_no_memory(err);
}

/* Under spatial multiplexing, the passes are dealt out to the GPUs of each node in turn. */
static bool deal_passes(struct job *job, const struct plan *plan, struct error *err)
{
    const size_t node = (size_t)job->request->multiplexing.node;
    const size_t nodes = (size_t)MAX(job->request->multiplexing.node_count, 1);
    const size_t gpus = (size_t)MAX(job->request->multiplexing.gpus_per_node, 1);
    job->runs = array_new(plan->count + 1, sizeof *job->runs);
    if (!job->runs)
        return error_no_memory(err);
    for (size_t first = node * gpus; first < plan->count; first += nodes * gpus) {
        for (size_t next = first, end = MIN(first + gpus, plan->count); next < end;) {
            if (!add_run(job, &plan->passes[next], end - next, &next, err))
                return false;
        }
    }
    job->counter_run_count = job->run_count;
    if (job->run_count > 0 && !collector_is(&job->request->collector, BY_ROCPROFILER_SDK))
        job->runs[job->run_count++] = (struct run){.name = TIMING_RUN};
    job->step_count =
        job->run_count + job->request->samples_pc + (job->request->traces_hip || job->request->traces_kokkos);
    if (job->run_count == 0 && plan->count > 0)
        return error_set(err, "the %zu passes fit on the nodes before node %zu, which has nothing to count",
                         plan->count, node);
    return job->step_count > 0 || error_set(err, "none of the chosen metrics exists on this GPU");
}

static bool write_settings(const struct job *job, struct error *err)
{
    const struct collect_request *request = job->request;
    struct text text = {0};
    /* rocprof-compute reads format_rocprof_output as the form of the tables, and ours are always the wide one. */
    text_printf(&text, "collector: %s\nfilter_blocks: []\nformat_rocprof_output: csv\njoin_type: %s\nmode: profile\n",
                collector_name(request->collector.kind), request->join_type == JOIN_BY_KERNEL ? "kernel" : "grid");
    const bool ok = write_text_file(job->destination.folder, SETTINGS_FILE, &text, err);
    text_free(&text);
    return ok;
}

/* These come first, so that the passes of a run that is killed can be opened. */
static bool write_descriptions(const struct job *job, struct error *err)
{
    amd_warn_of_gaps(job->request, job->system);
    bool ok = make_shared_folders(job->lists, err) && write_settings(job, err) &&
              amd_write_sysinfo(job->request, job->system, job->destination.folder, err);
    for (const struct run *run = job->runs; ok && run < job->runs + job->run_count; run++) {
        char name[sizeof run->name + sizeof ".yaml"];
        struct text list = {0};
        snprintf(name, sizeof name, "%s.txt", run->name);
        rocprof_write_list(job->request, text_string(&run->counters), &list);
        ok = write_text_file(job->lists, name, &list, err);
        snprintf(name, sizeof name, "%s.yaml", run->name);
        ok = ok && (run->definitions.length == 0 || write_text_file(job->lists, name, &run->definitions, err));
        text_free(&list);
    }
    return ok;
}

static void announce(const struct job *job, const char *title)
{
    const double spent = difftime(time(NULL), job->began);
    const double left =
        job->finished > 0 ? spent / (double)job->finished * (double)(job->step_count - job->finished) : 0;
    char estimate[48] = "";
    if (left >= 5)
        snprintf(estimate, sizeof estimate, ", about %.0f %s left", left < 120 ? left : left / 60,
                 left < 120 ? "s" : "min");
    job->request->say("pass %zu of %zu: %s%s", job->finished + 1, job->step_count, title, estimate);
}

/* Frees the command. */
static bool run_step(struct job *job, const char *title, struct invocation *command, struct error *err)
{
    if (!job->request->is_dry_run)
        announce(job, title);
    struct invocation_ending ending;
    if (!collect_run(job->request, command, &ending, err))
        return false;
    job->result->status = collect_status(ending);
    if (ending.interruption != 0)
        return error_set(err, "interrupted");
    return ending.status == 0 || error_set(err, "the program or %s ended with status %d",
                                           collector_name(job->request->collector.kind), ending.status);
}

static bool finish_step(struct job *job, const char *title, bool ok, struct error *err)
{
    if (!ok)
        error_prefix(err, "pass %zu of %zu (%s): ", job->finished + 1, job->step_count, title);
    job->finished += ok;
    return ok;
}

/* Only rocprofv3's list of agents reports the real number of XCDs. From ROCm's other tools it has to be derived. */
static bool correct_xcds(const struct job *job, int64_t xcds, struct error *err)
{
    if (xcds < 1 || (double)xcds == system_number(job->system, "num_xcd"))
        return true;
    struct system_info system = {0};
    amd_recount_xcds(job->system, xcds, &system);
    const bool ok = amd_write_sysinfo(job->request, &system, job->destination.folder, err);
    system_free(&system);
    return ok;
}

/* The collector's own files are deleted once the table holds all their data. */
static bool convert(struct job *job, const struct run *run, const char *raw, struct error *err)
{
    char *table = string_printf("%s/%s.csv", job->destination.folder, run->name);
    struct pass_findings findings = {0};
    const bool ok = table ? amd_convert_pass(job->request, raw, run->counters.length == 0, table, &findings, err) &&
                                correct_xcds(job, findings.xcds, err)
                          : error_no_memory(err);
    if (ok && !findings.is_doubtful && !job->request->retains_rocpd)
        remove_tree(raw);
    job->has_evidence = !ok && findings.is_doubtful;
    free(table);
    return ok;
}

static bool run_counting(struct job *job, const struct run *run, struct error *err)
{
    const bool is_dry = job->request->is_dry_run;
    char *raw = string_printf("%s/" RAW_FOLDER "/%s", job->destination.folder, run->name);
    bool ok = raw ? is_dry || make_shared_folders(raw, err) : error_no_memory(err);
    if (ok) {
        const struct counter_run description = {
            job->lists,        run->name, text_string(&run->counters), text_string(&run->definitions), raw,
            job->metrics_file, job->gfx};
        struct invocation command = {0};
        rocprof_count(job->request, &description, &command);
        if (is_dry) {
            char *note = string_printf("# %s.txt: pmc:%s", run->name, description.counters);
            job->request->show(note ? note : "#");
            free(note);
        }
        ok = run_step(job, run->name, &command, err) && (is_dry || convert(job, run, raw, err));
        /* Keep the files of a program that failed, since it may have measured something. A run that matched no kernel
         * has not. */
        job->has_evidence |= !ok && job->result->status != 0 && folder_holds_file(raw, 2, "*");
    }
    free(raw);
    return finish_step(job, run->name, ok, err);
}

static bool join_passes(const struct job *job, struct error *err)
{
    const char **names = array_new(job->counter_run_count, sizeof *names);
    char *output = string_printf("%s/pmc_perf.csv", job->destination.folder);
    for (size_t i = 0; names && i < job->counter_run_count; i++)
        names[i] = job->runs[i].name;
    const bool ok = names && output ? amd_join_tables(job->request, job->destination.folder, names,
                                                      job->counter_run_count, output, err)
                                    : error_no_memory(err);
    free(names);
    free(output);
    return ok;
}

static bool run_sampling(struct job *job, struct error *err)
{
    const char *title = "PC sampling";
    struct invocation command = {0};
    rocprof_sample(job->request, job->gfx, job->destination.folder, &command);
    const bool ok =
        run_step(job, title, &command, err) &&
        (job->request->is_dry_run || folder_holds_file(job->destination.folder, 0, SAMPLES_PREFIX "_pc_sampling_*") ||
         error_set(err, "no samples were written; try a shorter --pc-sampling-interval"));
    return finish_step(job, title, ok, err);
}

/* A run of its own, because counting serialises the kernels. */
static bool run_tracing(struct job *job, struct error *err)
{
    const char *title = "API trace";
    char *folder = string_printf("%s/" TRACE_FOLDER, job->destination.folder);
    if (!folder)
        return error_no_memory(err);
    struct invocation command = {0};
    rocprof_trace(job->request, folder, &command);
    job->has_trace =
        run_step(job, title, &command, err) &&
        (job->request->is_dry_run || folder_holds_file(folder, 0, "*") || error_set(err, "no trace was written"));
    free(folder);
    return finish_step(job, title, job->has_trace, err);
}

/* A program may take hours, so this comes before its first run. */
static void announce_passes(const struct job *job)
{
    const struct collect_request *request = job->request;
    const struct {
        size_t count;
        const char *purpose;
    } kinds[] = {{job->counter_run_count, "counters"},
                 {job->run_count - job->counter_run_count, "times"},
                 {request->samples_pc, "PC samples"},
                 {request->traces_hip || request->traces_kokkos, "the trace"}};
    struct text purposes = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i].count > 0 && kinds[i].count < job->step_count)
            text_printf(&purposes, "%s%zu for %s", purposes.length > 0 ? ", " : ": ", kinds[i].count, kinds[i].purpose);
    }
    if (job->step_count == 1)
        request->say("1 pass, which runs the program once");
    else
        request->say("%zu passes, each of which runs the program%s", job->step_count, text_string(&purposes));
    text_free(&purposes);
}

static bool run_all(struct job *job, struct error *err)
{
    const struct collect_request *request = job->request;
    announce_passes(job);
    job->began = time(NULL);
    bool ok = request->is_dry_run || write_descriptions(job, err);
    for (size_t i = 0; ok && i < job->run_count; i++)
        ok = run_counting(job, &job->runs[i], err);
    ok = ok && (request->is_dry_run || job->run_count == 0 || join_passes(job, err)) &&
         (!request->samples_pc || run_sampling(job, err)) &&
         (!(request->traces_hip || request->traces_kokkos) || run_tracing(job, err));
    const bool wants_roofs = ok && !request->skips_roofs && request_wants_block(request, BLOCK_ROOFLINE);
    const struct invocation_ending ending = {
        0, wants_roofs ? amd_measure_roofs(request, job->system, job->destination.folder) : 0};
    if (ending.interruption != 0)
        job->result->status = collect_status(ending);
    return ok;
}

static void offer(const struct job *job, bool is_whole)
{
    const struct collect_request *request = job->request;
    struct invocation *opening = &job->result->opening;
    const char *shown = job->destination.shown;
    const char *guard = shown[0] == '-' ? "./" : "";
    if (!is_whole && job->finished > 0)
        request->say("kept %zu finished pass%s of %zu in %s", job->finished, job->finished == 1 ? "" : "es",
                     job->step_count, shown);
    if (job->has_evidence)
        request->say("what the failed pass wrote is in %s/" RAW_FOLDER, shown);
    if (job->finished == 0)
        return;
    if (request->multiplexing.node_count > 0) {
        invocation_add(opening, "%s%.*s", guard, (int)(strrchr(shown, '/') - shown), shown);
        invocation_add(opening, "--spatial-multiplexing");
        return;
    }
    if (job->has_trace)
        invocation_add(opening, "%s%s/" TRACE_FOLDER, guard, shown);
    if (job->has_trace && job->run_count > 0)
        invocation_add(opening, "--counters");
    if (!job->has_trace || job->run_count > 0)
        invocation_add(opening, "%s%s", guard, shown);
}

static bool collect_into_folder(struct job *job, struct error *err)
{
    const struct collect_request *request = job->request;
    bool ok = destination_open(request, system_text(job->system, "gpu_model"), is_ours, &job->destination, err);
    job->lists = ok ? string_printf("%s/" LISTS_FOLDER, job->destination.folder) : NULL;
    ok = ok && (job->lists || error_no_memory(err)) && run_all(job, err);
    if (job->destination.is_claimed) {
        char *raw = string_printf("%s/" RAW_FOLDER, job->destination.folder);
        if (raw)
            rmdir(raw); /* if nothing was kept in it */
        free(raw);
        offer(job, ok);
    }
    destination_close(&job->destination, ok                                       ? HARVEST_WHOLE
                                         : job->finished > 0 || job->has_evidence ? HARVEST_PART
                                                                                  : HARVEST_NOTHING);
    free(job->lists);
    return ok;
}

bool amd_collect(const struct collect_request *request, const struct metric_set *set, struct collect_result *result,
                 struct error *err)
{
    struct job job = {.request = request, .system = set->context.system, .result = result};
    job.gfx = amd_system_gfx(job.system);
    job.target =
        (struct counter_target){.collector = &request->collector, .architecture = system_text(job.system, "gpu_arch")};
    if (collector_is(&request->collector, BY_ROCPROFILER_SDK))
        stock_read(&request->collector, job.target.architecture, &job.target.stock);
    job.metrics_file = rocprof_find_metrics_file(request, job.gfx);
    struct plan plan = {0};
    const bool ok = (!request->samples_pc || rocprof_check_sampling(request, job.gfx, err)) &&
                    plan_make(request, &job.target, set, &plan, err) && deal_passes(&job, &plan, err) &&
                    collect_into_folder(&job, err);
    for (size_t i = 0; i < job.run_count; i++) {
        text_free(&job.runs[i].counters);
        text_free(&job.runs[i].definitions);
    }
    free(job.runs);
    free(job.metrics_file);
    stock_free(&job.target.stock);
    plan_free(&plan);
    return ok;
}
