#include "runs/checks.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/list.h"
#include "base/pattern.h"
#include "metrics/roofline.h"
#include "query/filter_type.h"
#include "runs/run_loading.h"

static bool find_scope(const char *within, const struct run *run, struct scope *scope, struct error *err)
{
    const struct profile *profile = run->profile;
    int64_t id = 0;
    if (rules_find_category(run->categories->rules, within, &scope->index)) {
        scope->kind = SCOPE_CATEGORY;
        return true;
    }
    if (!number_parse_integer(within, &id))
        return rules_no_such_category(run->categories->rules, within, err);
    if (id < 0 || id >= profile->kernel_count)
        return error_set(err, "this run has no kernel id %s; its ids end at %u", within, profile->kernel_count - 1);
    *scope = (struct scope){.kind = SCOPE_KERNEL, .index = profile->kernels_by_id[id]};
    return true;
}

static bool find_baseline(const char *given, const struct profile *profile, struct scope *baseline, struct error *err)
{
    const bool is_kernel = baseline->kind == SCOPE_KERNEL;
    int64_t id = NO_VALUE;
    size_t found = 0;
    number_parse_integer(given, &id);
    for (uint32_t i = 0; id != NO_VALUE && i < (is_kernel             ? profile->kernel_count
                                                : profile->is_summary ? 0
                                                                      : profile->dispatch_count);
         i++) {
        if (id == (is_kernel ? profile->kernels[i].id : profile_dispatch_id(profile, i)) && found++ == 0)
            baseline->index = i;
    }
    if (found > 1)
        return error_set(err, "--baseline-dispatch: %zu dispatches have the id %s; open the file of one process", found,
                         given);
    return found > 0 ||
           error_set(err, "--baseline%s: no %s has the id \"%s\"; --view %s lists them", is_kernel ? "" : "-dispatch",
                     is_kernel ? "kernel" : "dispatch", given, is_kernel ? "kernels" : "dispatches");
}

static bool check_metric_ids(const char *ids, const struct metric_set *set, struct text *warnings, struct error *err)
{
    for (struct list_item item = {.text = ids}; list_next(&item, ",");) {
        char id[32];
        snprintf(id, sizeof id, "%.*s", (int)item.length, item.text);
        if (set->context.vendor != VENDOR_AMD)
            return error_set(
                err,
                "-b: %s is an id of AMD's; here a block is compute, memory, roofline, occupancy, instruction, "
                "scheduler or branch",
                id);
        bool is_there = false;
        for (size_t i = 0; i < set->count; i++)
            is_there |= metric_is_among(&set->list[i], id);
        if (!is_there)
            add_warning(warnings, "-b: no metric here has the id %s%s", id,
                        profile_is_measured(set->context.profile) ? "; --list-available-metrics names them"
                                                                  : ", since a trace has no counters");
    }
    return true;
}

/* False if the list names none of the roofline's data types or levels. */
static bool check_roofline_names(const struct metric_set *set, enum definition_kind kind, const char *list,
                                 const char *flag, struct error *err)
{
    struct text known = {0};
    bool found = !*list || (kind == DEFINE_WORK && strncasecmp(list, "tensor", strlen("tensor")) == 0);
    for (const struct metric *metric = set->list; metric < set->list + set->count; metric++) {
        if (metric->definition->kind == kind) {
            found |= roofline_chooses(list, metric);
            text_printf(&known, " %s", metric->name);
        }
    }
    for (enum math math = 0; kind == DEFINE_WORK && math < MATH_UNKNOWN; math++)
        found |= estimates_derivation.is_promising(set->context.profile) && roofline_chooses_math(list, math);
    found |= known.length == 0; /* this GPU has no roofline, which the view explains */
    if (!found)
        error_write(err, "%s: \"%s\" is none of%s", flag, list, text_string(&known));
    text_free(&known);
    return found;
}

static bool check_usage(struct runs *runs, struct text *warnings, struct error *err)
{
    const struct counter_choices *choices = &runs->view.counters;
    if (runs->request->within && !find_scope(runs->request->within, &runs->list[0], &runs->view.scope, err)) {
        error_prefix(err, "--within: ");
        return false;
    }
    bool ok = (!runs->request->baseline ||
               find_baseline(runs->request->baseline, runs->list[0].profile, &runs->view.baseline, err)) &&
              check_roofline_names(choices->metrics, DEFINE_WORK, choices->data_types, "-R", err) &&
              check_roofline_names(choices->metrics, DEFINE_TRAFFIC, choices->levels, "-m", err) &&
              check_metric_ids(choices->metric_ids, choices->metrics, warnings, err);
    for (const struct run *run = runs->list; ok && runs->view.per_step && run < runs->list + runs->count; run++)
        ok = profile_known_contexts(run->profile)->step_count > 0 ||
             error_set(err, "--per-step: %s has no steps; --view steps says what counts as one", run->name);
    return ok;
}

/* PC samples alone have no times to show. */
static void fit_view(const struct run_request *request, const struct profile *profile, struct view *view)
{
    if (request->has_default_view && profile->pc_samples.count > 0 && !profile_is_measured(profile) &&
        (!profile->has_durations || request->is_batch))
        view->type = &samples_view;
    if (request->has_default_sort)
        view->sort_column = compared_default_sort(view->type, profile, view_side_count(view, 1));
}

/* People copy what the tables show, but patterns are matched against the full name. */
static void check_short_names(const char *expression, const struct profile *profile, struct text *warnings)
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
        add_warning(warnings,
                    "--kernel-regex: it matches only a shortened name; --full-names shows what is searched, and -k "
                    "takes an id");
    pattern_free(pattern);
}

static void check_filters(const struct runs *runs, size_t run_index, struct text *warnings)
{
    const struct run *run = &runs->list[run_index];
    struct filter filter;
    struct error err;
    const bool has_filter = runs_filter(runs, &runs->request->filter, run_index, &filter, &err);
    for (enum filter_kind kind = 0; has_filter && kind < FILTER_KIND_COUNT; kind++) {
        if (!filter_check_names(&(struct filter_check){&filter, kind, run->profile, run->categories}, &err))
            add_warning(warnings, "%s%s%s: %s", runs->count > 1 ? run->name : "", runs->count > 1 ? ": " : "",
                        filter_flag(kind).text, err.message);
    }
    filter_free(&filter);
    check_short_names(runs->request->filter.values[FILTER_REGEX], run->profile, warnings);
}

/* The options that only AMD's profiles have a use for. */
static void check_amd_options(const struct run_request *request, const struct run *run, struct text *warnings)
{
    const struct profile *profile = run->profile;
    const bool is_of_amd = profile_is_of_amd(profile);
    const bool has_counters = profile_has_raw_amd_counters(profile);
    if (request->loading.specs_correction && !is_of_amd)
        add_warning(warnings, "%s: --specs-correction is ignored, since this is no profile of AMD's", run->name);
    const char *const flags[] = {request->settings.normal_unit != PER_KERNEL ? "-n" : NULL,
                                 request->loading.join_type != JOIN_AS_RECORDED ? "--join-type" : NULL,
                                 request->loading.spatial_multiplexing ? "--spatial-multiplexing" : NULL};
    for (size_t i = 0; !has_counters && i < COUNT_OF(flags); i++) {
        if (flags[i])
            add_warning(warnings, "%s: %s is ignored, since it needs the raw counters of an AMD GPU", run->name,
                        flags[i]);
    }
}

static void check_run(const struct runs *runs, size_t run_index, bool is_verbose, struct text *warnings)
{
    const struct run *run = &runs->list[run_index];
    const struct profile *profile = run->profile;
    if (is_verbose)
        add_warning(warnings, "%s: read as %s: %s dispatches of %u kernels", run->name,
                    source_format_name(profile->format), number_count(profile->calls).text, profile->kernel_count);
    run_list_notes(run->name, profile, is_verbose, warnings);
    run_check_workload(runs->request, run_index, profile, warnings);
    text_add(warnings, text_string(&run->metrics->warnings));
    const char *lack = runs->view.type->lacks ? runs->view.type->lacks(profile) : NULL;
    if (lack)
        add_warning(warnings, "%s: %s", run->name, lack);
    check_amd_options(runs->request, run, warnings);
    check_filters(runs, run_index, warnings);
}

/* A shell wildcard lists a run's ranks as separate runs. But exactly two of them may well be a deliberate
 * comparison. */
static bool are_ranks_of_one_run(const struct runs *runs)
{
    bool are_ranks = runs->count > 2;
    for (size_t run_index = 0; are_ranks && run_index < runs->count; run_index++) {
        const int64_t rank = runs->list[run_index].profile->own_rank;
        are_ranks = rank != NO_VALUE;
        for (size_t earlier = 0; earlier < run_index; earlier++)
            are_ranks &= runs->list[earlier].profile->own_rank != rank;
    }
    return are_ranks;
}

bool runs_settle(struct runs *runs, bool is_verbose, struct text *warnings, struct error *err)
{
    if (!check_usage(runs, warnings, err))
        return false;
    if (runs->count == 1)
        fit_view(runs->request, runs->list[0].profile, &runs->view);
    for (size_t run_index = 0; run_index < runs->count; run_index++)
        check_run(runs, run_index, is_verbose, warnings);
    if (are_ranks_of_one_run(runs))
        add_warning(
            warnings,
            "these files are different ranks, and are compared; --merge, or their folder, opens them as one run");
    return true;
}
