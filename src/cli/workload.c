#include "cli/workload.h"

#include <string.h>
#include <strings.h>

#include "base/paths.h"
#include "cli/console.h"
#include "profile/launch_counters.h"
#include "read/demo.h"
#include "read/load.h"

static bool note_coverage(struct profile *trace, const char *path, struct error *err)
{
    int64_t total = 0;
    int64_t measured = 0;
    for (const struct launch *launch = trace->launches; launch < trace->launches + trace->launch_count; launch++) {
        total += launch->total;
        measured += launch->is_measured ? launch->total : 0;
    }
    /* A warning, since the blocks then describe only part of what the tables count. */
    char *note = string_printf(
        "%s has counters for %s of the GPU time%s", path, format_percent(measured, total).text,
        profile_is_measured(trace) ? "" : ": no launch in it has the name, grid and block of one in the trace");
    return profile_add_note(trace, measured < total ? NOTE_WARNING : NOTE_REMARK, note) || error_no_memory(err);
}

static bool join_counters(const struct options *options, const struct load_options *how, struct profile *trace,
                          struct error *err)
{
    if (!options->demo && profile_is_measured(trace))
        return error_set(err, "%s: it has counters of its own; --counters goes with a trace", options->run);
    struct profile *report = NULL;
    bool ok = profile_load(options->counters, how, &report, err);
    if (ok && !profile_is_measured(report))
        ok = error_set(err, "%s: it holds no counters; give --counters a report or CSV of Nsight Compute",
                       options->counters);
    for (size_t i = 0; ok && i < report->note_count; i++) {
        if (report->notes[i].level == NOTE_WARNING)
            ok = profile_add_note(trace, NOTE_WARNING,
                                  string_printf("%s: %s", options->counters, report->notes[i].text)) ||
                 error_no_memory(err);
    }
    ok = ok && launch_counters_attach(trace, report, err) && note_coverage(trace, options->counters, err);
    profile_free(report);
    return ok;
}

static bool load(const struct options *options, struct progress *progress, struct workload *workload, struct error *err)
{
    /* Rules and metrics first: a slip in them should not cost a long load. */
    struct rules *rules = NULL;
    struct definitions definitions = {0};
    const struct load_options how = {options->nsys_command, options->no_cache, progress};
    if (!rules_load(options->rules, &rules, err) || !definitions_load(&definitions, err) ||
        !(options->demo ? demo_load(&workload->profile, err)
                        : profile_load(options->run, &how, &workload->profile, err)) ||
        (options->counters && !join_counters(options, &how, workload->profile, err)) ||
        !metric_set_new(workload->profile, &definitions, &workload->metrics, err)) {
        rules_free(rules);
        definitions_free(&definitions);
        return false;
    }
    workload->view.metrics = workload->metrics;
    return categories_new(workload->profile, rules, progress, &workload->categories, err);
}

/* False, after saying so, if the list names none of the roofline's data types or levels. */
static bool check_roofline_names(const struct metric_set *set, enum definition_kind kind, const char *list,
                                 const char *flag)
{
    struct text known = {0};
    bool found = !*list || (kind == DEFINE_WORK && strncasecmp(list, "tensor", strlen("tensor")) == 0);
    for (const struct metric *metric = set->list; metric < set->list + set->count; metric++) {
        if (metric->definition->kind == kind) {
            found |= roofline_list_has(list, metric->name);
            text_printf(&known, " %s", metric->name);
        }
    }
    if (!found)
        console_say("%s: \"%s\" is none of%s", flag, list, text_string(&known));
    text_free(&known);
    return found;
}

static bool find_scope(const char *within, const struct workload *workload, struct scope *scope, struct error *err)
{
    const struct profile *profile = workload->profile;
    int64_t id = 0;
    if (rules_find_category(workload->categories->rules, within, &scope->index)) {
        scope->kind = SCOPE_CATEGORY;
        return true;
    }
    if (!number_parse_integer(within, &id))
        return rules_no_such_category(workload->categories->rules, within, err);
    if (id < 0 || id >= profile->kernel_count)
        return error_set(err, "this run has no kernel id %s; its ids end at %u", within, profile->kernel_count - 1);
    *scope = (struct scope){SCOPE_KERNEL, profile->kernels_by_id[id]};
    return true;
}

static void print_warnings(const struct options *options, const struct workload *workload)
{
    const struct profile *profile = workload->profile;
    const char *name = options->demo ? profile->title : options->run;
    for (size_t i = 0; i < profile->note_count; i++) {
        if (profile->notes[i].level == NOTE_WARNING)
            console_say("%s: %s", name, profile->notes[i].text);
    }
    if (profile->is_summary && (workload->view.kind == VIEW_DISPATCHES || workload->view.kind == VIEW_GPUS))
        console_say("%s: a summary lists no dispatches or GPUs; open the report or a cuda_gpu_trace CSV for those",
                    name);
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        struct error err;
        if (!filter_check_names(&options->filter, kind, profile, workload->categories, &err))
            console_say("%s: %s", filter_spelling(kind)->flag, err.message);
    }
}

int workload_open(const struct options *options, struct workload *workload)
{
    *workload = (struct workload){.view = options->view};
    struct error err;
    struct progress *progress = console_begin_task(true);
    const bool loaded =
        load(options, progress, workload, &err) && (!progress_cancelled(progress) || error_cancelled(&err));
    console_end_task();
    if (!loaded)
        return console_fail(&err);
    if (options->within && !find_scope(options->within, workload, &workload->view.scope, &err)) {
        console_say("--within: %s", err.message);
        return STATUS_USAGE;
    }
    if (!check_roofline_names(workload->metrics, DEFINE_WORK, options->view.data_types, "-R") ||
        !check_roofline_names(workload->metrics, DEFINE_TRAFFIC, options->view.levels, "-m"))
        return STATUS_USAGE;
    print_warnings(options, workload);
    return STATUS_DONE;
}

void workload_free(struct workload *workload)
{
    metric_set_free(workload->metrics);
    categories_free(workload->categories);
    profile_free(workload->profile);
    *workload = (struct workload){0};
}

bool workload_may_overwrite(const struct options *options, const char *path, struct error *err)
{
    if ((options->run && path_same_file(path, options->run)) || path_same_file(path, options->rules) ||
        (options->counters && path_same_file(path, options->counters)))
        return error_set(err, "%s: that is an input, and will not be overwritten; choose another name", path);
    return true;
}
