#include "state/model.h"

#include <string.h>
#include <time.h>

#include "findings/findings.h"
#include "host/activity.h"
#include "metrics/shapes/estimates.h"
#include "query/filter_type.h"

void model_fail(struct model *model, const struct error *err)
{
    model->has_failed = true;
    model->failure = *err;
}

static bool run_query(void *context, struct progress *progress, struct error *err)
{
    struct query_job *query = context;
    return runs_select(query->runs, &query->filter, query->overlap, progress, &query->result, err);
}

static bool run_host(void *context, struct progress *progress, struct error *err)
{
    const struct host_job *host = context;
    return runs_read_hosts(host->runs, host->derivation, progress, err);
}

/* The timeline is of one run at a time. */
static bool make_table(const struct selected_runs *selected, const struct view *view, const struct progress *progress,
                       struct table **out, struct error *err)
{
    if (view->type->traits & VIEW_IS_TIMELINE)
        return table_new(selected->selections[view->scope.run_index], view, progress, out, err);
    return table_compare(selected->list, selected->count, view, progress, out, err);
}

static bool run_table(void *context, struct progress *progress, struct error *err)
{
    struct table_job *job = context;
    return make_table(job->selected, &job->view, progress, &job->result, err);
}

static bool run_distribution(void *context, struct progress *progress, struct error *err)
{
    struct distribution_job *spread = context;
    return distribution_compute(spread->selection, spread->kernel, progress, &spread->result, err);
}

static void cancel_table(struct table_job *job)
{
    job_cancel(&job->job);
    table_free(job->result);
    job->result = NULL;
}

static void cancel_queries(struct model *model)
{
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        cancel_table(&model->tables[kind]);
    job_cancel(&model->spread.job);
    job_cancel(&model->query.job);
    selected_runs_free(&model->query.result);
    filter_free(&model->query.filter);
    model->query.awaits_host = false;
}

void model_cancel_jobs(struct model *model)
{
    /* Either of these may be waiting for the host that the other reads. */
    model->host.job.progress.cancelled = true;
    model_cancel_top(model);
    cancel_queries(model);
    job_cancel(&model->host.job);
    job_cancel(&model->index.job);
    model->index.is_done = false;
    kept_order_free(&model->kept_order);
}

static bool run_index(void *context, struct progress *progress, struct error *err)
{
    const struct index_job *index = context;
    bool ok = true;
    for (size_t run_index = 0; ok && run_index < index->runs->count; run_index++) {
        const struct profile *profile = index->runs->list[run_index].profile;
        ok = overlaps_build(profile, index->overlap, progress, err);
    }
    return ok;
}

/* A failure here only makes queries slower. The index for the merged clock includes the one for each GPU. */
void model_look_ahead(struct model *model)
{
    struct index_job *index = &model->index;
    model_start_top(model);
    index->is_done |= job_collect(&index->job, false);
    if (index->job.is_active || (index->is_done && index->overlap >= model->overlap))
        return;
    index->runs = model->runs;
    index->overlap = model->overlap;
    job_start(&index->job, run_index, index, model->notify);
}

/* Reading the host is a job of its own, which the next key does not cancel. False while the result is not there. */
static bool fetch_host(struct model *model, const struct derivation *derivation)
{
    struct host_job *host = &model->host;
    if (runs_have_hosts(model->runs, derivation))
        return true;
    /* Whatever is derived needs the launch contexts, so those come first, and their failure stops the rest. */
    derivation = runs_have_hosts(model->runs, NULL) ? derivation : NULL;
    if (!host->job.is_active && !(host->has_failed && host->derivation == derivation)) {
        host->runs = model->runs;
        host->derivation = derivation;
        host->has_failed = false;
        job_start(&host->job, run_host, host, model->notify);
    }
    return false;
}

static bool fetch_for_filter(struct model *model)
{
    bool has_all = !filter_needs_host(&model->filter) || fetch_host(model, NULL);
    for (size_t i = 0; has_all && i < model->runs->count; i++) {
        const struct derivation *lacking = filter_lacks(&model->filter, model->runs->list[i].profile);
        has_all = !lacking || fetch_host(model, lacking);
    }
    return has_all;
}

/* A picture gains as soon as it is in sight, and a table when the details of a row are. */
static bool fetch_gains(struct model *model, enum view_kind kind)
{
    const struct view_type *type = view_types[kind];
    const bool is_wanted = kind == model->focus && (model->shows_details || type->traits & VIEW_IS_TIMELINE);
    bool has_all = type->gains[0] != NULL;
    for (size_t i = 0; has_all && i < COUNT_OF(type->gains) && type->gains[i]; i++)
        has_all = is_wanted ? fetch_host(model, type->gains[i]) : runs_have_hosts(model->runs, type->gains[i]);
    return has_all;
}

/* Nobody asked for these, so they are not tried again once any reading of the host has failed. */
static bool fetch_drawn(struct model *model, const struct view_type *type)
{
    for (size_t i = 0; i < MOST_DRAWN && type->draws_on[i]; i++) {
        for (const struct run *run = model->runs->list; run < model->runs->list + model->runs->count; run++) {
            if (type->draws_on[i]->is_promising(run->profile) && !profile_derived(run->profile, type->draws_on[i]))
                return !model->host.has_ever_failed && fetch_host(model, type->draws_on[i]);
        }
    }
    return true;
}

/* Those of a whole run are kept by the job for the top findings, perhaps from the cache and without the host. */
static bool fetch_for_findings(struct model *model)
{
    bool needs_host = false;
    for (size_t run_index = 0; run_index < model->runs->count; run_index++)
        needs_host |= findings_need_host(model->runs->list[run_index].profile);
    model_start_top(model);
    return model->top.state == TOP_DONE &&
           (!needs_host || (filter_is_empty(&model->selection->filter) && !model->selection->filter.keeps_to_steps) ||
            (fetch_host(model, &activity_derivation) && fetch_host(model, &estimates_derivation)));
}

void model_query(struct model *model)
{
    struct error err;
    cancel_queries(model);
    model->query.overlap = model->overlap;
    model->change.has_old_filter = true;
    model->host.has_failed &= !filter_needs_host(&model->filter);
    model->query.awaits_host = !fetch_for_filter(model);
    if (model->query.awaits_host)
        return;
    if (filter_copy(&model->filter, &model->query.filter, &err))
        job_start(&model->query.job, run_query, &model->query, model->notify);
    else
        model_fail(model, &err);
}

void model_adopt(struct model *model, struct selected_runs *selected, struct filter *filter)
{
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++) {
        pane_show(&model->panes[kind], NULL);
        model->tables[kind].selected = NULL;
    }
    /* Filters on kernels keep or drop a kernel whole, so they leave its distribution as it was. */
    if (!filters_agree_within_kernels(filter, &model->selection_filter))
        model->distribution_kernel = NO_KERNEL;
    selected_runs_free(&model->selected);
    model->selected = *selected;
    model->selection = selected->selections[0];
    *selected = (struct selected_runs){0};
    filter_free(&model->selection_filter);
    model->selection_filter = *filter;
    *filter = (struct filter){0};
}

/* Goes back to asking for what is shown, so that the screen does not name a filter that it has not applied. */
static void give_up_query(struct model *model, const struct error *err)
{
    struct error ignored;
    model_fail(model, err);
    cancel_queries(model);
    filter_free(&model->filter);
    filter_copy(&model->selection_filter, &model->filter, &ignored);
    model->overlap = model->selection->overlap;
}

static void collect_query(struct model *model)
{
    struct query_job *query = &model->query;
    model_collect_change(model);
    if (job_collect(&model->host.job, false) && !model->host.job.succeeded) {
        model->host.has_failed = model->host.has_ever_failed = true;
        if (query->awaits_host)
            give_up_query(model, &model->host.job.err);
        else
            model_fail(model, &model->host.job.err);
    }
    if (query->awaits_host && fetch_for_filter(model))
        model_query(model);
    if (!job_collect(&query->job, false))
        return;
    if (query->job.succeeded)
        model_adopt(model, &query->result, &query->filter);
    else
        give_up_query(model, &query->job.err);
}

static bool has_any_work(const struct model *model)
{
    for (size_t run_index = 0; run_index < model->selected.count; run_index++) {
        if (model->selected.selections[run_index]->all.tally.calls > 0)
            return true;
    }
    return false;
}

/* The details of a kernel list its operators and its launch calls. */
static bool describes_a_kernel(const struct model *model, enum view_kind kind)
{
    return model->shows_details && model->focus == VIEW_KERNELS && (kind == VIEW_OPERATORS || kind == VIEW_API);
}

/* The pane whose current row gives a view its scope. Trace views are never scoped to a single dispatch, nor code to a
 * category. */
static enum view_kind parent_of(const struct model *model, enum view_kind kind)
{
    if (view_types[kind]->group == GROUP_MAIN)
        return kind == VIEW_DISPATCHES ? VIEW_KERNELS : VIEW_CATEGORIES;
    const enum view_kind subject = model_subject_pane(model);
    if (kind == VIEW_SOURCE && subject == VIEW_CATEGORIES)
        return VIEW_KERNELS;
    return view_types[kind]->group == GROUP_TRACE && subject == VIEW_DISPATCHES ? VIEW_KERNELS : subject;
}

static struct scope scope_of(const struct model *model, enum view_kind kind)
{
    const struct view_type *type = view_types[kind];
    const struct scope everything = {.kind = SCOPE_ALL,
                                     .run_index = kind == VIEW_TIMELINE ? model->timeline_run_index : 0};
    const enum view_kind parent_kind = parent_of(model, kind);
    struct table_row parent;
    const enum scope_kind row_scope = view_types[parent_kind]->row_scope;
    if ((!(type->traits & VIEW_TAKES_SCOPE) && type->group != GROUP_COUNTERS) || row_scope == SCOPE_ALL ||
        !has_any_work(model))
        return everything;
    if (model->panes[kind].lists_all && !describes_a_kernel(model, kind))
        return kind == VIEW_DISPATCHES ? scope_of(model, VIEW_KERNELS) : everything;
    if (!pane_current_row(&model->panes[parent_kind], &parent) || parent.index == IDLE_ROW)
        return (struct scope){.kind = SCOPE_NOTHING};
    return (struct scope){row_scope, parent.index, row_scope == SCOPE_CATEGORY ? 0 : parent.run_index};
}

static void update_slow_pane(struct model *model, struct pane *pane, struct table_job *job)
{
    if (!view_equal(&job->view, &pane->view) || !job->selected) {
        cancel_table(job);
        job->has_failed = false;
    }
    if (job_collect(&job->job, false)) {
        pane_show(pane, job->result);
        job->result = NULL;
        job->has_failed = !job->job.succeeded;
        if (job->has_failed)
            model_fail(model, &job->job.err);
    } else if (!job->job.is_active && !job->has_failed && !model->query.job.is_active) {
        job->selected = &model->selected;
        job->view = pane->view;
        job->view.kept_order = pane->view.type == &dispatches_view ? &model->kept_order : NULL;
        job_start(&job->job, run_table, job, model->notify);
    }
}

/* The small panes of the main screen need metrics and the roofline. Any other view is made only while it is in sight.
 */
static bool is_wanted(const struct model *model, enum view_kind kind)
{
    /* Its scope is not known before the pane to its left is there. */
    if (model->panes[kind].view.scope.kind == SCOPE_NOTHING && !model->panes[VIEW_KERNELS].table)
        return false;
    if (kind == VIEW_DISPATCHES && model->hides_dispatches)
        return model_subject_pane(model) == VIEW_DISPATCHES;
    if (kind == VIEW_CURVES && model->focus == VIEW_METRICS)
        return model_inspected_tab(model) == BLOCK_OCCUPANCY;
    if (kind == VIEW_METRICS || kind == VIEW_ROOFLINE)
        return view_types[model->focus]->group != GROUP_TRACE;
    return view_types[kind]->group == GROUP_MAIN || kind == model->focus || describes_a_kernel(model, kind);
}

static bool is_slow(const struct model *model, const struct view *view)
{
    if (model->selected.count == 1)
        return view_is_slow(view, model->runs->list[0].profile);
    bool is_slow = !(view->type->traits & VIEW_IS_OF_SUMS);
    for (size_t run_index = 0; run_index < model->selected.count; run_index++)
        is_slow |= view_has_many_kernels(view, model->runs->list[run_index].profile);
    return is_slow;
}

static void update_pane(struct model *model, enum view_kind kind)
{
    struct pane *pane = &model->panes[kind];
    if (kind == VIEW_METRICS && model->focus != kind) {
        pane->view.counters.blocks =
            1U << BLOCK_COMPUTE | 1U << BLOCK_MEMORY | 1U << BLOCK_ROOFLINE | 1U << BLOCK_OCCUPANCY;
        pane->view.counters.metric_ids[0] = '\0';
    }
    /* On the main screen the roofline shows every kernel, and the blocks one row. */
    if (view_types[kind]->group == GROUP_COUNTERS && view_types[model->focus]->group != GROUP_COUNTERS)
        pane->lists_all = kind == VIEW_ROOFLINE;
    pane->view.scope = scope_of(model, kind);
    pane->view.counters.metrics = model->runs->list[0].metrics;
    /* One kernel's samples go by instruction, as on the command line. */
    const char *kernels = model->filter.values[FILTER_KERNELS];
    pane->view.counters.per_instruction =
        kind == VIEW_SAMPLES &&
        (pane->view.scope.kind == SCOPE_KERNEL || (kernels && !kernels[strspn(kernels, "0123456789")]));
    const bool has_host_columns = layout_column_with(&pane->view.type->layout, COLUMN_NEEDS_HOST) != OWN_ORDER;
    pane->view.extras = has_host_columns && runs_have_hosts(model->runs, NULL) ? COLUMN_NEEDS_HOST : 0;
    pane->view.has_gains = fetch_gains(model, kind);
    pane->view.is_early = is_wanted(model, kind) ? !fetch_drawn(model, pane->view.type) : pane->view.is_early;
    if (pane->table && view_equal(&pane->table->view, &pane->view))
        return;
    if (is_wanted(model, kind) && ((kind == VIEW_FINDINGS && !fetch_for_findings(model)) ||
                                   (view_needs_host(&pane->view) && !fetch_host(model, pane->view.type->needs)))) {
        cancel_table(&model->tables[kind]);
        return;
    }
    pane_show(pane, NULL);
    if (is_wanted(model, kind) && is_slow(model, &pane->view)) {
        update_slow_pane(model, pane, &model->tables[kind]);
        return;
    }
    cancel_table(&model->tables[kind]);
    struct table *table = NULL;
    struct error err;
    if (is_wanted(model, kind) && !make_table(&model->selected, &pane->view, NULL, &table, &err))
        model_fail(model, &err);
    pane_show(pane, table);
}

static void update_distribution(struct model *model)
{
    struct distribution_job *spread = &model->spread;
    const uint32_t kernel = model_current_kernel(model);
    const uint32_t run_index = model_current_run_index(model);
    if (spread->kernel != kernel || spread->selection != model->selected.selections[run_index])
        job_cancel(&spread->job);
    if (job_collect(&spread->job, false)) {
        model->distribution_kernel = kernel;
        model->distribution_run_index = run_index;
        model->distribution = spread->job.succeeded ? spread->result : (struct distribution){0};
        if (!spread->job.succeeded)
            model_fail(model, &spread->job.err);
    }
    const bool is_known = kernel == model->distribution_kernel && run_index == model->distribution_run_index;
    if (kernel == NO_KERNEL || is_known || spread->job.is_active || model->query.job.is_active)
        return;
    spread->selection = model->selected.selections[run_index];
    spread->kernel = kernel;
    job_start(&spread->job, run_distribution, spread, model->notify);
}

/* However the user comes back to the findings, the filters that one of them set are undone. The user's own stay. */
static void leave_evidence(struct model *model)
{
    model->evidence.is_shown = false;
    model->anchor = model->evidence.anchor;
    model->panes[model->evidence.view].sought[0] = '\0';
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        char *present = model->filter.values[kind];
        const char *narrowed = model->evidence.narrowed.values[kind];
        if (present && narrowed && strcmp(present, narrowed) == 0) {
            model->filter.values[kind] = model->evidence.filter.values[kind];
            model->evidence.filter.values[kind] = present;
        }
    }
    filter_free(&model->evidence.filter);
    filter_free(&model->evidence.narrowed);
    model_query(model);
}

void model_update(struct model *model)
{
    if (model->evidence.is_shown && model->focus == VIEW_FINDINGS)
        leave_evidence(model);
    model->last_of_tab[view_types[model->focus]->tab] = model->focus;
    model_collect_top(model);
    collect_query(model);
    /* The list of all launches makes way for what is in the row under the cursor. */
    if ((model->focus == VIEW_CATEGORIES || model->focus == VIEW_KERNELS) && model->panes[VIEW_DISPATCHES].lists_all &&
        model_is_of_counters(model)) {
        model->panes[VIEW_DISPATCHES].lists_all = false;
        model->panes[VIEW_KERNELS].lists_all &= model->focus == VIEW_KERNELS;
    }
    if (model->shows_details && (model->focus == VIEW_KERNELS || model->focus == VIEW_DISPATCHES))
        fetch_host(model, NULL);
    /* In this order, since each pane's scope is the row under the cursor of the one before. */
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        update_pane(model, kind);
    update_distribution(model);
}

bool model_is_working(const struct model *model)
{
    bool is_working = model->query.job.is_active || model->host.job.is_active || model->spread.job.is_active ||
                      model->change.job.is_active || (model->focus == VIEW_FINDINGS && model->top.job.is_active);
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        is_working |= model->tables[kind].job.is_active;
    return is_working;
}

void model_await_query(struct model *model, int64_t patience_ns)
{
    const struct timespec pause = {.tv_nsec = 200000};
    const int64_t began = clock_now_ns();
    model_update(model);
    while ((model->query.job.is_active || model->query.awaits_host || model->change.job.is_active ||
            model->tables[VIEW_KERNELS].job.is_active) &&
           clock_now_ns() - began < patience_ns) {
        nanosleep(&pause, NULL);
        model_update(model);
    }
}
