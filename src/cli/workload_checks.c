#include "cli/workload_checks.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/pattern.h"
#include "cli/console.h"
#include "cli/run_loading.h"
#include "query/filter_check.h"

/* False, after saying so, if ids are asked of a profile that has none. */
static bool check_metric_ids(const struct options *options, const struct metric_set *set)
{
    for (const char *at = options->view.metric_ids; *at; at += strspn(at, ",")) {
        char id[32];
        snprintf(id, sizeof id, "%.*s", (int)strcspn(at, ","), at);
        at += strcspn(at, ",");
        bool is_there = false;
        for (size_t i = 0; i < set->count; i++)
            is_there |= metric_is_among(&set->list[i], id);
        if (set->context.vendor != VENDOR_AMD) {
            console_say("-b: %s is an id of AMD's; here a block is compute, memory, roofline, occupancy, instruction, "
                        "scheduler or branch",
                        id);
            return false;
        }
        if (!is_there)
            console_warn("-b: no metric here has the id %s%s", id,
                         set->config_dir ? "" : "; --config-dir brings in all of rocprof-compute's");
    }
    return true;
}

/* False, after saying so, if the list names none of the roofline's data types or levels. */
static bool check_roofline_names(const struct metric_set *set, enum definition_kind kind, const char *list,
                                 const char *flag)
{
    struct text known = {0};
    bool found = !*list || (kind == DEFINE_WORK && strncasecmp(list, "tensor", strlen("tensor")) == 0);
    for (const struct metric *metric = set->list; metric < set->list + set->count; metric++) {
        if (metric->definition->kind == kind) {
            found |= roofline_chooses(list, metric);
            text_printf(&known, " %s", metric->name);
        }
    }
    found |= known.length == 0; /* this GPU has no roofline, which the view explains */
    if (!found)
        console_say("%s: \"%s\" is none of%s", flag, list, text_string(&known));
    text_free(&known);
    return found;
}

static bool check_steps(const struct workload *run)
{
    const bool has_steps = profile_known_origins(run->profile)->step_count > 0;
    if (!has_steps)
        console_say("--per-step: %s has no steps; --view steps says what counts as one", run->name);
    return has_steps;
}

bool workload_check_options(const struct options *options, struct workload *workload)
{
    bool ok = check_roofline_names(workload->metrics, DEFINE_WORK, options->view.data_types, "-R") &&
              check_roofline_names(workload->metrics, DEFINE_TRAFFIC, options->view.levels, "-m") &&
              check_metric_ids(options, workload->metrics);
    for (size_t side = 0; ok && options->view.per_step && side <= workload->other_count; side++)
        ok = check_steps(workload_side(workload, side));
    return ok;
}

/* People copy what the tables show, and patterns go by the full name. */
static void check_short_names(const char *expression, const struct profile *profile)
{
    struct pattern *pattern = NULL;
    struct error ignored;
    struct pattern_match in_full = {0};
    struct pattern_match in_short = {0};
    bool ok = expression && pattern_compile(expression, PATTERN_SMART_CASE, &pattern, &ignored);
    for (uint32_t i = 0; ok && !in_full.found && i < profile->kernel_count; i++)
        ok = pattern_search(pattern, profile->kernels[i].name, &in_full, &ignored) &&
             (in_short.found || pattern_search(pattern, profile->kernels[i].short_name, &in_short, &ignored));
    if (ok && in_short.found && !in_full.found)
        console_warn("--kernel-regex: it matches only a shortened name; --full-names shows what is searched, and -k "
                     "takes an id");
    pattern_free(pattern);
}

static void print_warnings(const struct options *options, const struct workload *workload, const struct view *view,
                           size_t side)
{
    const struct profile *profile = workload->profile;
    if (options->is_verbose)
        console_warn("%s: read as %s: %s dispatches of %u kernels", workload->name, source_format_name(profile->format),
                     number_count(profile->calls).text, profile->kernel_count);
    run_print_notes(workload->name, profile, options->is_verbose);
    run_check_workload(options, side, profile);
    console_warn_lines(text_string(&workload->metrics->warnings));
    if (profile->is_summary && (view->kind == VIEW_DISPATCHES || view->kind == VIEW_GPUS))
        console_warn("%s: a summary lists no dispatches or GPUs; open the %s for those", workload->name,
                     profile_is_of_amd(profile) ? "kernel trace" : "report or a cuda_gpu_trace CSV");
    if (view->kind == VIEW_SAMPLES && profile->annex.sample_count == 0)
        console_warn("%s: it has no PC samples; `gpuscope profile -b 21` collects them", workload->name);
    if (view->kind == VIEW_SYSTEM && profile->annex.system.count == 0)
        console_warn("%s: it says nothing of the system; the gpus view has what is known", workload->name);
    if (options->loading.specs_correction && !profile_is_of_amd(profile))
        console_warn("%s: --specs-correction is ignored, since this is no profile of AMD's", workload->name);
    struct filter filter;
    struct error err;
    const bool has_filter = workload_filter(options, &options->filter, side, &filter, &err);
    for (enum filter_kind kind = 0; has_filter && kind < FILTER_KIND_COUNT; kind++) {
        if (!filter_check_names(&filter, kind, profile, workload->categories, &err))
            console_warn("%s%s%s: %s", options_side_count(options) > 1 ? workload->name : "",
                         options_side_count(options) > 1 ? ": " : "", filter_spelling(kind)->flag, err.message);
    }
    filter_free(&filter);
    check_short_names(options->filter.values[FILTER_REGEX], profile);
}

/* As a wildcard names them. Two may well be meant for comparing. */
static bool are_ranks_of_one_run(struct workload *workload)
{
    bool are_ranks = workload->other_count >= 2;
    for (size_t side = 0; are_ranks && side <= workload->other_count; side++) {
        const int64_t rank = workload_side(workload, side)->profile->own_rank;
        are_ranks = rank != NO_VALUE;
        for (size_t earlier = 0; earlier < side; earlier++)
            are_ranks &= workload_side(workload, earlier)->profile->own_rank != rank;
    }
    return are_ranks;
}

void workload_print_warnings(const struct options *options, struct workload *workload)
{
    for (size_t side = 0; side <= workload->other_count; side++)
        print_warnings(options, workload_side(workload, side), &workload->view, side);
    if (are_ranks_of_one_run(workload))
        console_warn(
            "these files are different ranks, and are compared; --merge, or their folder, opens them as one run");
}
