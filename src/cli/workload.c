#include "cli/workload.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/folder.h"
#include "cli/console.h"
#include "cli/metric_loading.h"
#include "metrics/panels.h"
#include "profile/combine.h"
#include "profile/launch_counters.h"
#include "profile/name_level.h"

#include "base/paths.h"
#include "cli/run_loading.h"

struct workload *workload_side(struct workload *workload, size_t side)
{
    return side == 0 ? workload : &workload->others[side - 1];
}

bool workload_filter(const struct options *options, const struct filter *common, size_t side, struct filter *out,
                     struct error *err)
{
    bool ok = filter_copy(common, out, err);
    for (enum filter_kind kind = 0; ok && kind < FILTER_KIND_COUNT; kind++) {
        const char *own = options->own_filters[side].values[kind];
        ok = !own || out->values[kind] || filter_set(out, kind, own, err);
    }
    filter_narrow_to_run(out, side);
    return ok;
}

bool sides_compute(struct workload *workload, const struct options *options, const struct filter *filter,
                   enum overlap overlap, const struct progress *progress, struct sides *out, struct error *err)
{
    bool ok = true;
    for (; ok && out->count <= workload->other_count; out->count++) {
        const struct workload *run = workload_side(workload, out->count);
        struct filter own;
        ok = workload_filter(options, filter, out->count, &own, err) &&
             selection_compute(run->profile, run->categories, &own, overlap, progress, &out->selections[out->count],
                               err);
        out->list[out->count] = (struct side){out->selections[out->count], run->metrics};
        filter_free(&own);
    }
    return ok;
}

void sides_free(struct sides *sides)
{
    for (size_t side = 0; side < sides->count; side++)
        selection_free(sides->selections[side]);
    *sides = (struct sides){0};
}

static bool prepare(const struct workload *workload, const struct options *options, const struct settings *settings,
                    struct progress *progress, struct workload *fresh, struct error *err)
{
    struct profile *whole = workload->unshortened ? workload->unshortened : workload->profile;
    const bool renames = !workload->categories || settings->name_level != workload->settings.name_level;
    const struct profile *profile = renames ? whole : workload->profile;
    *fresh = (struct workload){.settings = *settings};
    if (renames && settings->name_level != FULL_NAME_LEVEL) {
        if (!profile_combine(&(struct part){whole, NO_VALUE}, 1, settings->name_level, whole->title, progress,
                             &fresh->profile, err))
            return false;
        profile = fresh->profile;
    }
    const struct metric_context context = metric_context_of(profile, settings->normal_unit);
    struct rules *rules = NULL;
    return metrics_load(&context, settings->config_dir, path_is_folder(workload->name) ? workload->name : NULL,
                        &fresh->metrics, err) &&
           (!renames || (rules_load(options->rules, &rules, err) &&
                         categories_new(profile, rules, progress, &fresh->categories, err)));
}

bool workload_prepare(const struct workload *workload, const struct options *options, const struct settings *settings,
                      struct workload *fresh, struct error *err)
{
    return prepare(workload, options, settings, NULL, fresh, err);
}

void workload_exchange(struct workload *workload, struct workload *fresh)
{
    struct workload old = {.metrics = workload->metrics, .settings = workload->settings};
    if (fresh->categories) {
        struct profile *whole = workload->unshortened ? workload->unshortened : workload->profile;
        old.categories = workload->categories;
        old.profile = workload->unshortened ? workload->profile : NULL;
        workload->categories = fresh->categories;
        workload->profile = fresh->profile ? fresh->profile : whole;
        workload->unshortened = fresh->profile ? whole : NULL;
    }
    workload->view.metrics = workload->metrics = fresh->metrics;
    workload->settings = fresh->settings;
    *fresh = old;
}

static bool offer_panels(const struct options *options, struct profile *profile)
{
    char *installed = profile_is_of_amd(profile) && profile_is_measured(profile) &&
                              !profile->annex.metric_definitions && !options->settings.config_dir
                          ? panels_find_installed()
                          : NULL;
    const bool ok =
        !installed ||
        profile_add_note(profile, NOTE_REMARK,
                         string_printf("ROCm has panels with more metrics in %s: --config-dir " INSTALLED_PANELS
                                       " shows them, as does P in the explorer",
                                       installed));
    free(installed);
    return ok;
}

static bool load_side(const struct options *options, size_t side, struct progress *progress, struct workload *workload,
                      struct error *err)
{
    struct workload fresh = {0};
    bool ok = run_load(options, side, progress, &workload->cached, &workload->profile, err);
    if (ok)
        workload->name = options->demo || options->merges || options->workloads[side] ? workload->profile->title
                                                                                      : path_shown(options->runs[side]);
    ok = ok && (offer_panels(options, workload->profile) || error_no_memory(err)) &&
         prepare(workload, options, &options->settings, progress, &fresh, err);
    if (ok)
        workload_exchange(workload, &fresh);
    workload_free(&fresh);
    /* Here they get a progress bar. Whatever else needs them fetches them when it does. */
    const struct origins *origins = NULL;
    const bool needs_origins = options->view.per_step || filter_needs_origins(&options->filter) ||
                               filter_needs_origins(&options->own_filters[side]) ||
                               view_needs_origins(&options->view) || options->output_format == OUTPUT_DATABASE;
    return ok && (!needs_origins || profile_origins(workload->profile, progress, &origins, err));
}

static bool load(const struct options *options, struct progress *progress, struct workload *workload, struct error *err)
{
    /* Rules and metrics first: a slip in them should not cost a long load. */
    struct rules *rules = NULL;
    struct definitions definitions = {0};
    bool ok = rules_load(options->rules, &rules, err) && definitions_load(&definitions, err);
    rules_free(rules);
    definitions_free(&definitions);
    workload->others = array_new(options_side_count(options) - 1, sizeof *workload->others);
    ok = ok && (workload->others || error_no_memory(err));
    for (size_t side = 0; ok && side < options_side_count(options); side++) {
        workload->other_count = side;
        ok = load_side(options, side, progress, workload_side(workload, side), err);
    }
    return ok;
}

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
    *scope = (struct scope){.kind = SCOPE_KERNEL, .index = profile->kernels_by_id[id]};
    return true;
}

static void print_warnings(const struct options *options, const struct workload *workload, const struct view *view,
                           size_t side)
{
    const struct profile *profile = workload->profile;
    if (options->is_verbose)
        console_warn("%s: read as %s: %s dispatches of %u kernels", workload->name, profile->format,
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
}

/* Samples alone have no times to show. */
static void fit_view(const struct options *options, struct workload *workload)
{
    const struct profile *profile = workload->profile;
    struct view *view = &workload->view;
    if (options->has_default_view && workload->other_count == 0 && profile->annex.sample_count > 0 &&
        !profile_is_measured(profile) && (!profile->has_durations || options->command == COMMAND_ANALYZE))
        view->kind = VIEW_SAMPLES;
    if (options->has_default_sort && workload->other_count == 0)
        view->sort_column = view_default_sort(view->kind, profile);
}

int workload_open(const struct options *options, struct workload *workload)
{
    *workload = (struct workload){.view = options->view};
    struct error err;
    struct progress *progress = console_begin_task(!options->is_quiet);
    const bool loaded = load(options, progress, workload, &err) && check_memory(&err) &&
                        (!progress_cancelled(progress) || error_cancelled(&err));
    console_end_task();
    if (!loaded)
        return console_fail(&err);
    if (options->within && !find_scope(options->within, workload, &workload->view.scope, &err)) {
        console_say("--within: %s", err.message);
        return STATUS_USAGE;
    }
    if (!check_roofline_names(workload->metrics, DEFINE_WORK, options->view.data_types, "-R") ||
        !check_roofline_names(workload->metrics, DEFINE_TRAFFIC, options->view.levels, "-m") ||
        !check_metric_ids(options, workload->metrics))
        return STATUS_USAGE;
    for (size_t side = 0; options->view.per_step && side <= workload->other_count; side++) {
        if (profile_known_origins(workload_side(workload, side)->profile)->step_count == 0) {
            console_say("--per-step: %s has no steps; --view steps says what counts as one",
                        workload_side(workload, side)->name);
            return STATUS_USAGE;
        }
    }
    fit_view(options, workload);
    for (size_t side = 0; side <= workload->other_count; side++)
        print_warnings(options, workload_side(workload, side), &workload->view, side);
    return STATUS_DONE;
}

void workload_save(struct workload *workload)
{
    for (size_t side = 0; side <= workload->other_count; side++)
        profile_cache_save(&workload_side(workload, side)->cached);
}

void workload_end_saving(struct workload *workload, bool waits)
{
    for (size_t side = 0; side <= workload->other_count; side++)
        profile_cache_close(&workload_side(workload, side)->cached, waits);
}

void workload_free(struct workload *workload)
{
    for (size_t i = 0; i < workload->other_count; i++)
        workload_free(&workload->others[i]);
    free(workload->others);
    profile_cache_close(&workload->cached, true);
    metric_set_free(workload->metrics);
    categories_free(workload->categories);
    profile_free(workload->profile);
    profile_free(workload->unshortened);
    *workload = (struct workload){0};
}
