/* Replaces a model's rules or settings. A job prepares the runs and their sums, and the main thread then takes them
 * over at once, so no figure is ever shown under settings that it is not of. */
#include "state/model.h"

static bool renames(const struct change_job *change, const struct runs *runs)
{
    return change->settings.name_level != runs->list[0].settings.name_level;
}

/* `fresh` and `categories` get the old parts. */
static void exchange(struct run *run, struct run *fresh, struct categories **categories)
{
    if (fresh->metrics)
        run_exchange(run, fresh);
    struct categories *old = run->categories;
    if (*categories) {
        run->categories = *categories;
        *categories = old;
    }
}

static bool prepare_run(struct change_job *change, size_t run_index, struct progress *progress, struct error *err)
{
    struct run *run = &change->runs.list[run_index];
    struct run *fresh = &change->fresh[run_index];
    const char *wanted = change->runs.request->rules;
    struct rules *rules = NULL;
    if (change->changes != CHANGE_RULES && !run_prepare(run, wanted, &change->settings, progress, fresh, err))
        return false;
    if (change->changes & CHANGE_RULES && !fresh->categories &&
        !(rules_load(wanted, &rules, err) &&
          categories_new(run->profile, rules, progress, &change->categories[run_index], err)))
        return false;
    struct run borrowed = *fresh;
    struct categories *categories = change->categories[run_index];
    exchange(run, &borrowed, &categories);
    return true;
}

static bool run_change(void *context, struct progress *progress, struct error *err)
{
    struct change_job *change = context;
    bool ok = true;
    for (size_t run_index = 0; ok && run_index < change->runs.count; run_index++)
        ok = prepare_run(change, run_index, progress, err);
    return ok && runs_select(&change->runs, &change->filter, change->overlap, progress, &change->result, err);
}

void model_cancel_change(struct model *model)
{
    struct change_job *change = &model->change;
    job_cancel(&change->job);
    selected_runs_free(&change->result);
    filter_free(&change->filter);
    for (size_t run_index = 0; run_index < MAX_RUNS; run_index++) {
        run_free(&change->fresh[run_index]);
        categories_free(change->categories[run_index]);
        change->categories[run_index] = NULL;
    }
}

static void start_change(struct model *model)
{
    struct change_job *change = &model->change;
    const struct runs *runs = model->runs;
    struct error err;
    change->changes = model->wanted_changes;
    change->settings = model->wanted_settings;
    change->overlap = model->overlap;
    change->has_old_filter = false;
    change->runs = (struct runs){.request = runs->request, .count = runs->count};
    /* Without the cache's part, which another thread may be writing. */
    for (size_t run_index = 0; run_index < runs->count; run_index++) {
        const struct run *run = &runs->list[run_index];
        change->runs.list[run_index] = (struct run){.name = run->name,
                                                    .profile = run->profile,
                                                    .unshortened = run->unshortened,
                                                    .categories = run->categories,
                                                    .metrics = run->metrics,
                                                    .settings = run->settings};
    }
    /* Under other names the kernels have other ids. */
    if (filter_copy(&model->filter, &change->filter, &err) &&
        (!renames(change, runs) || filter_set(&change->filter, FILTER_KERNELS, NULL, &err))) {
        job_start(&change->job, run_change, change, model->notify);
        return;
    }
    filter_free(&change->filter);
    model->wanted_changes = 0;
    model_fail(model, &err);
}

struct settings model_wanted_settings(const struct model *model)
{
    return model->wanted_changes ? model->wanted_settings : model->runs->list[0].settings;
}

void model_change(struct model *model, enum change change, struct settings settings)
{
    model->wanted_changes |= change;
    model->wanted_settings = settings;
    /* A job that is under way is told to stop, and is followed by the next when it has. */
    if (model->change.job.is_active)
        model->change.job.progress.cancelled = true;
    else
        start_change(model);
}

/* Before the runs change: lets go of what has another number afterwards. */
static void forget_numbers(struct model *model)
{
    const struct change_job *change = &model->change;
    const struct run *old = &model->runs->list[0];
    const bool has_new_ids = renames(change, model->runs);
    const bool switches_panels = !change->settings.config_dir != !old->settings.config_dir;
    struct error ignored; /* removing a filter takes no memory */
    if (has_new_ids && model->panes[VIEW_METRICS].view.baseline.kind != SCOPE_ALL) {
        model_set_baseline(model, (struct scope){.kind = SCOPE_ALL});
        model->made_changes |= CHANGE_UNPINS_BASELINE;
    }
    if (has_new_ids)
        filter_set(&model->filter, FILTER_KERNELS, NULL, &ignored);
    model->distribution_kernel = NO_KERNEL;
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        model->panes[kind].is_pinned &= !has_new_ids && (kind != VIEW_METRICS || !switches_panels);
    struct pane *pane = &model->panes[VIEW_CATEGORIES];
    if (change->categories[0] && pane->is_pinned && pane->pinned_index != IDLE_ROW)
        pane->is_pinned = rules_find_category(
            change->categories[0]->rules, old->categories->rules->categories[pane->pinned_index], &pane->pinned_index);
}

static void make_change(struct model *model)
{
    struct change_job *change = &model->change;
    model_cancel_jobs(model);
    forget_numbers(model);
    for (size_t run_index = 0; run_index < model->runs->count; run_index++)
        exchange(&model->runs->list[run_index], &change->fresh[run_index], &change->categories[run_index]);
    model_adopt(model, &change->result, &change->filter);
    model->made_changes |= change->changes;
    if (change->has_old_filter)
        model_query(model);
}

void model_collect_change(struct model *model)
{
    struct job *job = &model->change.job;
    /* Reading the host may be slow to stop, and no key should wait for that. */
    const bool waits =
        job->is_active && job->is_finished && job->succeeded && !job->progress.cancelled && model->top.job.is_active;
    if (waits)
        model->top.job.progress.cancelled = true;
    if (waits || !job_collect(job, false))
        return;
    const bool is_outdated = job->progress.cancelled;
    if (!is_outdated && job->succeeded)
        make_change(model);
    else if (!is_outdated)
        model_fail(model, &job->err);
    model_cancel_change(model);
    if (is_outdated)
        start_change(model);
    else
        model->wanted_changes = 0;
}
