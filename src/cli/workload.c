#include "cli/workload.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/folder.h"
#include "cli/console.h"
#include "cli/metric_loading.h"
#include "metrics/panels.h"
#include "profile/name_level.h"
#include "read/combine.h"

#include "base/paths.h"
#include "cli/run_loading.h"
#include "cli/workload_checks.h"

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
        if (!profile_combine(&(struct part){whole, NO_VALUE, false}, 1, settings->name_level, whole->title, progress,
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
    if (installed)
        notes_add(&profile->notes, NOTE_REMARK,
                  "ROCm has panels with more metrics in %s: --config-dir " INSTALLED_PANELS
                  " shows them, as does P in the explorer",
                  installed);
    const bool ok = !profile->notes.failed;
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
    if (!workload_check_options(options, workload))
        return STATUS_USAGE;
    fit_view(options, workload);
    workload_print_warnings(options, workload);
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
