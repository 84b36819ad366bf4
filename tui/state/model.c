#include "state/model.h"

#include <string.h>
#include <time.h>

static void fail(struct model *model, const struct error *err)
{
    model->has_failed = true;
    model->failure = *err;
}

static bool run_query(void *context, struct progress *progress, struct error *err)
{
    struct query_job *query = context;
    return sides_compute(query->workload, query->options, &query->filter, query->overlap, progress, &query->result,
                         err);
}

static bool run_origins(void *context, struct progress *progress, struct error *err)
{
    struct workload *workload = context;
    const struct origins *origins = NULL;
    bool ok = true;
    for (size_t side = 0; ok && side <= workload->other_count; side++)
        ok = profile_origins(workload_side(workload, side)->profile, progress, &origins, err);
    return ok;
}

/* The timeline is of one run at a time. */
static bool make_table(const struct sides *sides, const struct view *view, const struct progress *progress,
                       struct table **out, struct error *err)
{
    if (view->kind == VIEW_TIMELINE)
        return table_new(sides->selections[view->scope.side], view, progress, out, err);
    return table_compare(sides->list, sides->count, view, progress, out, err);
}

static bool run_table(void *context, struct progress *progress, struct error *err)
{
    struct table_job *job = context;
    return make_table(job->sides, &job->view, progress, &job->result, err);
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
    sides_free(&model->query.result);
    filter_free(&model->query.filter);
    model->query.awaits_origins = false;
}

void model_cancel_jobs(struct model *model)
{
    cancel_queries(model);
    job_cancel(&model->origins.job);
    job_cancel(&model->index.job);
    model->index.is_done = false;
}

static bool run_index(void *context, struct progress *progress, struct error *err)
{
    const struct index_job *index = context;
    bool ok = true;
    for (size_t side = 0; ok && side <= index->workload->other_count; side++) {
        const struct profile *profile = workload_side(index->workload, side)->profile;
        ok = blocks_refine(profile, progress, err) && overlaps_build(profile, index->overlap, progress, err);
    }
    return ok;
}

/* A failure costs only speed. The index for the merged clock includes the other. */
void model_index(struct model *model)
{
    struct index_job *index = &model->index;
    index->is_done |= job_collect(&index->job, false);
    if (index->job.is_active || (index->is_done && index->overlap >= model->overlap))
        return;
    index->workload = model->workload;
    index->overlap = model->overlap;
    job_start(&index->job, run_index, index, model->notify);
}

bool model_has_origins(const struct model *model)
{
    for (size_t side = 0; side <= model->workload->other_count; side++) {
        if (!profile_known_origins(workload_side(model->workload, side)->profile))
            return false;
    }
    return true;
}

/* Reading them is a job of its own, which the next key does not cancel. False while they are not there. */
static bool fetch_origins(struct model *model)
{
    if (model_has_origins(model))
        return true;
    if (!model->origins.job.is_active && !model->origins.has_failed)
        job_start(&model->origins.job, run_origins, model->workload, model->notify);
    return false;
}

void model_query(struct model *model)
{
    struct error err;
    cancel_queries(model);
    model->query.overlap = model->overlap;
    model->origins.has_failed &= !filter_needs_origins(&model->filter);
    model->query.awaits_origins = filter_needs_origins(&model->filter) && !fetch_origins(model);
    if (model->query.awaits_origins)
        return;
    if (filter_copy(&model->filter, &model->query.filter, &err))
        job_start(&model->query.job, run_query, &model->query, model->notify);
    else
        fail(model, &err);
}

/* Filters on kernels keep or drop a kernel whole, so they leave its distribution as it was. */
static bool selects_same_dispatches_of_a_kernel(const struct filter *a, const struct filter *b)
{
    for (enum filter_kind kind = FILTER_GPUS; kind < FILTER_KIND_COUNT; kind++) {
        const char *first = a->values[kind];
        const char *second = b->values[kind];
        if (strcmp(first ? first : "", second ? second : "") != 0)
            return false;
    }
    return a->keeps_to_steps == b->keeps_to_steps;
}

void model_adopt(struct model *model, struct sides *sides, struct filter *filter)
{
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++) {
        pane_show(&model->panes[kind], NULL);
        model->tables[kind].sides = NULL;
    }
    if (!selects_same_dispatches_of_a_kernel(filter, &model->selection_filter))
        model->distribution_kernel = NO_KERNEL;
    sides_free(&model->sides);
    model->sides = *sides;
    model->selection = sides->selections[0];
    *sides = (struct sides){0};
    filter_free(&model->selection_filter);
    model->selection_filter = *filter;
    *filter = (struct filter){0};
}

/* Goes back to asking for what is shown, so that the screen does not name a filter that it has not applied. */
static void give_up_query(struct model *model, const struct error *err)
{
    struct error ignored;
    fail(model, err);
    cancel_queries(model);
    filter_free(&model->filter);
    filter_copy(&model->selection_filter, &model->filter, &ignored);
    model->overlap = model->selection->overlap;
}

static void collect_query(struct model *model)
{
    struct query_job *query = &model->query;
    if (job_collect(&model->origins.job, false) && !model->origins.job.succeeded) {
        model->origins.has_failed = true;
        if (query->awaits_origins)
            give_up_query(model, &model->origins.job.err);
        else
            fail(model, &model->origins.job.err);
    }
    if (query->awaits_origins && model_has_origins(model))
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
    for (size_t side = 0; side < model->sides.count; side++) {
        if (model->sides.selections[side]->all.tally.calls > 0)
            return true;
    }
    return false;
}

static bool describes_a_kernel(const struct model *model)
{
    return model->shows_details && model->focus == VIEW_KERNELS;
}

/* The pane whose row a view with a scope is drilled into. */
static enum view_kind parent_of(const struct model *model, enum view_kind kind)
{
    if (kind <= VIEW_DISPATCHES)
        return kind == VIEW_DISPATCHES ? VIEW_KERNELS : VIEW_CATEGORIES;
    const enum view_kind subject = model_subject_pane(model);
    return view_is_of_trace(kind) && subject == VIEW_DISPATCHES ? VIEW_KERNELS : subject;
}

static struct scope scope_of(const struct model *model, enum view_kind kind)
{
    static const enum scope_kind kinds[] = {
        [VIEW_CATEGORIES] = SCOPE_CATEGORY, [VIEW_KERNELS] = SCOPE_KERNEL, [VIEW_DISPATCHES] = SCOPE_DISPATCH};
    const struct scope everything = {.kind = SCOPE_ALL, .side = kind == VIEW_TIMELINE ? model->timeline_side : 0};
    const enum view_kind parent_kind = parent_of(model, kind);
    struct table_row parent;
    if ((!view_has_scope(kind) && kind != VIEW_SYSTEM) || parent_kind == VIEW_GPUS || !has_any_work(model))
        return everything;
    if (model->panes[kind].lists_all && !(kind == VIEW_OPERATORS && describes_a_kernel(model)))
        return kind == VIEW_DISPATCHES ? scope_of(model, VIEW_KERNELS) : everything;
    if (!pane_current_row(&model->panes[parent_kind], &parent) || parent.index == IDLE_ROW)
        return (struct scope){.kind = SCOPE_NOTHING};
    return (struct scope){kinds[parent_kind], parent.index, parent_kind == VIEW_CATEGORIES ? 0 : parent.side};
}

static void update_slow_pane(struct model *model, struct pane *pane)
{
    struct table_job *job = &model->tables[pane->view.kind];
    if (!view_equal(&job->view, &pane->view) || !job->sides) {
        cancel_table(job);
        job->has_failed = false;
    }
    if (job_collect(&job->job, false)) {
        pane_show(pane, job->result);
        job->result = NULL;
        job->has_failed = !job->job.succeeded;
        if (job->has_failed)
            fail(model, &job->job.err);
    } else if (!job->job.is_active && !job->has_failed && !model->query.job.is_active) {
        job->sides = &model->sides;
        job->view = pane->view;
        job_start(&job->job, run_table, job, model->notify);
    }
}

/* The small panes of the main screen need metrics and the roofline. Any other view is made only while it is in sight.
 */
static bool is_wanted(const struct model *model, enum view_kind kind)
{
    if (kind == VIEW_METRICS || kind == VIEW_ROOFLINE)
        return !view_is_of_trace(model->focus);
    return kind <= VIEW_GPUS || kind == model->focus || (kind == VIEW_OPERATORS && describes_a_kernel(model));
}

static bool is_slow(const struct model *model, const struct view *view)
{
    return model->sides.count > 1 ? view->kind == VIEW_DISPATCHES || view->kind > VIEW_GPUS
                                  : view_is_slow(view, model->workload->profile);
}

static void update_pane(struct model *model, struct pane *pane)
{
    const enum view_kind kind = pane->view.kind;
    if (kind == VIEW_METRICS && model->focus != kind) {
        pane->view.blocks = 1U << BLOCK_COMPUTE | 1U << BLOCK_MEMORY | 1U << BLOCK_ROOFLINE | 1U << BLOCK_OCCUPANCY;
        pane->view.metric_ids[0] = '\0';
    }
    /* On the main screen the roofline shows every kernel, and the blocks one row. */
    if (view_is_of_counters(kind) && !view_is_of_counters(model->focus))
        pane->lists_all = kind == VIEW_ROOFLINE;
    pane->view.scope = scope_of(model, kind);
    pane->view.metrics = model->workload->metrics;
    /* One kernel's samples go by instruction, as on the command line. */
    const char *kernels = model->filter.values[FILTER_KERNELS];
    pane->view.per_instruction = kind == VIEW_SAMPLES && (pane->view.scope.kind == SCOPE_KERNEL ||
                                                          (kernels && !kernels[strspn(kernels, "0123456789")]));
    pane->view.has_origins = kind == VIEW_DISPATCHES && model_has_origins(model);
    if (pane->table && view_equal(&pane->table->view, &pane->view))
        return;
    if (is_wanted(model, kind) && view_needs_origins(&pane->view) && !fetch_origins(model))
        return;
    pane_show(pane, NULL);
    if (is_wanted(model, kind) && is_slow(model, &pane->view)) {
        update_slow_pane(model, pane);
        return;
    }
    cancel_table(&model->tables[kind]);
    struct table *table = NULL;
    struct error err;
    if (is_wanted(model, kind) && !make_table(&model->sides, &pane->view, NULL, &table, &err))
        fail(model, &err);
    pane_show(pane, table);
}

static void update_distribution(struct model *model)
{
    struct distribution_job *spread = &model->spread;
    const uint32_t kernel = model_current_kernel(model);
    const uint32_t side = model_current_side(model);
    if (spread->kernel != kernel || spread->selection != model->sides.selections[side])
        job_cancel(&spread->job);
    if (job_collect(&spread->job, false)) {
        model->distribution_kernel = kernel;
        model->distribution_side = side;
        model->distribution = spread->job.succeeded ? spread->result : (struct distribution){0};
        if (!spread->job.succeeded)
            fail(model, &spread->job.err);
    }
    const bool is_known = kernel == model->distribution_kernel && side == model->distribution_side;
    if (kernel == NO_KERNEL || is_known || spread->job.is_active || model->query.job.is_active)
        return;
    spread->selection = model->sides.selections[side];
    spread->kernel = kernel;
    job_start(&spread->job, run_distribution, spread, model->notify);
}

void model_update(struct model *model)
{
    collect_query(model);
    if (model->shows_details && (model->focus == VIEW_KERNELS || model->focus == VIEW_DISPATCHES))
        fetch_origins(model);
    /* In this order, since each pane's scope is the row under the cursor of the one before. */
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        update_pane(model, &model->panes[kind]);
    update_distribution(model);
}

bool model_is_working(const struct model *model)
{
    bool is_working = model->query.job.is_active || model->origins.job.is_active || model->spread.job.is_active;
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        is_working |= model->tables[kind].job.is_active;
    return is_working;
}

void model_await_query(struct model *model, int64_t patience_ns)
{
    const struct timespec pause = {.tv_nsec = 200000};
    const int64_t began = clock_now_ns();
    collect_query(model);
    while ((model->query.job.is_active || model->query.awaits_origins) && clock_now_ns() - began < patience_ns) {
        nanosleep(&pause, NULL);
        collect_query(model);
    }
    model_update(model);
}
