#include "runs/runs.h"

#include <stdlib.h>

#include "findings/finding_rules.h"
#include "names/name_level.h"
#include "os/folder.h"
#include "os/paths.h"
#include "query/filter_type.h"
#include "runs/combine.h"
#include "runs/command_line.h"
#include "runs/lending.h"
#include "runs/metric_loading.h"
#include "runs/run_loading.h"

bool run_prepare(const struct run *run, const char *rules, const struct settings *settings, struct progress *progress,
                 struct run *fresh, struct error *err)
{
    struct profile *whole = run->unshortened ? run->unshortened : run->profile;
    const bool renames = !run->categories || settings->name_level != run->settings.name_level;
    const struct profile *profile = renames ? whole : run->profile;
    *fresh = (struct run){.settings = *settings};
    if (renames && settings->name_level != FULL_NAME_LEVEL) {
        if (!profile_combine(&(struct part){whole, NO_VALUE, false}, 1, settings->name_level, whole->title, progress,
                             &fresh->profile, err))
            return false;
        profile = fresh->profile;
    }
    const struct metric_context context = metric_context_of(profile, settings->normal_unit);
    struct rules *loaded = NULL;
    return metrics_load(&context, settings->config_dir, path_is_folder(run->name) ? run->name : NULL, &fresh->metrics,
                        err) &&
           (!renames ||
            (rules_load(rules, &loaded, err) && categories_new(profile, loaded, progress, &fresh->categories, err)));
}

void run_exchange(struct run *run, struct run *fresh)
{
    struct run old = {.metrics = run->metrics, .settings = run->settings};
    if (fresh->categories) {
        struct profile *whole = run->unshortened ? run->unshortened : run->profile;
        old.categories = run->categories;
        old.profile = run->unshortened ? run->profile : NULL;
        run->categories = fresh->categories;
        run->profile = fresh->profile ? fresh->profile : whole;
        run->unshortened = fresh->profile ? whole : NULL;
    }
    run->metrics = fresh->metrics;
    run->settings = fresh->settings;
    *fresh = old;
}

void run_free(struct run *run)
{
    profile_cache_close(&run->cached, true);
    metric_set_free(run->metrics);
    categories_free(run->categories);
    profile_free(run->profile);
    profile_free(run->unshortened);
    *run = (struct run){0};
}

static bool read_host(const struct profile *profile, const struct derivation *derivation, struct progress *progress,
                      struct error *err)
{
    const struct launch_contexts *contexts = NULL;
    return derivation ? profile_derive(profile, derivation, progress, err) != NULL
                      : profile_launch_contexts(profile, progress, &contexts, err);
}

static bool read_drawn(const struct view_type *type, const struct profile *profile, struct progress *progress,
                       struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < MOST_DRAWN && type->draws_on[i]; i++)
        ok = !type->draws_on[i]->is_promising(profile) || read_host(profile, type->draws_on[i], progress, err);
    return ok;
}

static bool open_run(const struct run_request *request, size_t run_index, struct progress *progress, struct run *run,
                     struct error *err)
{
    if (!run_load(request, run_index, progress, &run->cached, &run->profile, err))
        return false;
    struct load_options how = request->loading;
    how.progress = progress;
    if (request->lender && !profile_borrow_from(run->profile, request->lender, &how, err))
        return false;
    run->name = request->demo_count > 0 || request->merges || request->workloads[run_index]
                    ? run->profile->title
                    : path_shown(request->paths[run_index]);
    struct run fresh = {0};
    const bool ok = run_prepare(run, request->rules, &request->settings, progress, &fresh, err);
    if (ok)
        run_exchange(run, &fresh);
    run_free(&fresh);
    /* Reading the host here gives it a progress bar. Whatever needs it later reads it then. */
    return ok && filter_prepare(&request->filter, run->profile, progress, err) &&
           filter_prepare(&request->own_filters[run_index], run->profile, progress, err) &&
           (!(request->needs_host || view_needs_host(&request->view)) ||
            read_host(run->profile, request->view.type->needs, progress, err)) &&
           (!request->is_batch || read_drawn(request->view.type, run->profile, progress, err));
}

bool runs_open(const struct run_request *request, struct progress *progress, struct runs *runs, struct error *err)
{
    *runs = (struct runs){.request = request, .view = request->view};
    /* Rules and metrics come first, so that a mistake in them is reported before a long load. */
    struct rules *rules = NULL;
    struct finding_rules finding_rules = {0};
    bool ok = rules_load(request->rules, &rules, err) && definitions_check(err) &&
              (!resource_has_users_files(FINDING_RULES) || finding_rules_load(&finding_rules, err));
    rules_free(rules);
    finding_rules_free(&finding_rules);
    for (; ok && runs->count < request_run_count(request); runs->count++)
        ok = open_run(request, runs->count, progress, &runs->list[runs->count], err);
    runs->view.counters.metrics = runs->list[0].metrics;
    return ok && check_memory(err) && (!progress_cancelled(progress) || error_cancelled(err));
}

void runs_free(struct runs *runs)
{
    for (; runs->count > 0; runs->count--)
        run_free(&runs->list[runs->count - 1]);
}

bool runs_read_hosts(const struct runs *runs, const struct derivation *derivation, struct progress *progress,
                     struct error *err)
{
    bool ok = true;
    for (const struct run *run = runs->list; ok && run < runs->list + runs->count; run++)
        ok = read_host(run->profile, derivation, progress, err);
    return ok;
}

bool runs_have_hosts(const struct runs *runs, const struct derivation *derivation)
{
    for (const struct run *run = runs->list; run < runs->list + runs->count; run++) {
        if (!profile_known_contexts(run->profile) || (derivation && !profile_derived(run->profile, derivation)))
            return false;
    }
    return true;
}

void runs_start_saving(struct runs *runs)
{
    for (size_t run_index = 0; run_index < runs->count; run_index++)
        profile_cache_save(&runs->list[run_index].cached);
}

void runs_abandon_saving(struct runs *runs)
{
    for (size_t run_index = 0; run_index < runs->count; run_index++)
        profile_cache_close(&runs->list[run_index].cached, false);
}

bool runs_filter(const struct runs *runs, const struct filter *common, size_t run_index, struct filter *out,
                 struct error *err)
{
    bool ok = filter_copy(common, out, err);
    for (enum filter_kind kind = 0; ok && kind < FILTER_KIND_COUNT; kind++) {
        const char *own = runs->request->own_filters[run_index].values[kind];
        ok = !own || out->values[kind] || filter_set(out, kind, own, err);
    }
    filter_narrow_to_run(out, run_index);
    return ok;
}

bool runs_select(const struct runs *runs, const struct filter *filter, enum overlap overlap,
                 const struct progress *progress, struct selected_runs *out, struct error *err)
{
    bool ok = true;
    for (; ok && out->count < runs->count; out->count++) {
        const struct run *run = &runs->list[out->count];
        struct filter own;
        ok = runs_filter(runs, filter, out->count, &own, err) &&
             selection_compute(run->profile, run->categories, &own, overlap, progress, &out->selections[out->count],
                               err);
        out->inputs[out->count] = command_line_input(runs->request, &run->settings, out->count);
        ok = ok && (out->inputs[out->count] || error_no_memory(err));
        out->list[out->count] =
            (struct selected_run){out->selections[out->count], run->metrics, out->inputs[out->count]};
        filter_free(&own);
    }
    return ok;
}

void selected_runs_free(struct selected_runs *selected)
{
    for (size_t run_index = 0; run_index < selected->count; run_index++) {
        selection_free(selected->selections[run_index]);
        free(selected->inputs[run_index]);
    }
    *selected = (struct selected_runs){0};
}
