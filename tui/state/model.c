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
    return selection_compute(query->workload->profile, query->workload->categories, &query->filter, query->overlap,
                             progress, &query->result, err);
}

static bool run_sort(void *context, struct progress *progress, struct error *err)
{
    struct sort_job *sort = context;
    return table_new(sort->selection, &sort->view, progress, &sort->result, err);
}

static bool run_spread(void *context, struct progress *progress, struct error *err)
{
    struct distribution_job *spread = context;
    return distribution_compute(spread->selection, spread->kernel, progress, &spread->result, err);
}

static void cancel_sort(struct model *model)
{
    job_cancel(&model->sort.job);
    table_free(model->sort.result);
    model->sort.result = NULL;
}

static void cancel_jobs(struct model *model)
{
    cancel_sort(model);
    job_cancel(&model->spread.job);
    job_cancel(&model->query.job);
    selection_free(model->query.result);
    model->query.result = NULL;
    filter_free(&model->query.filter);
}

void model_query(struct model *model)
{
    struct error err;
    cancel_jobs(model);
    model->query.overlap = model->overlap;
    if (filter_copy(&model->filter, &model->query.filter, &err))
        job_start(&model->query.job, run_query, &model->query, model->notify);
    else
        fail(model, &err);
}

/* Filters on kernels keep or drop a kernel whole, so they leave its distribution as it was. */
static bool selects_same_dispatches_of_a_kernel(const struct filter *a, const struct filter *b)
{
    static const enum filter_kind kinds[] = {FILTER_GPUS, FILTER_STREAMS, FILTER_DISPATCHES};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *first = a->values[kinds[i]];
        const char *second = b->values[kinds[i]];
        if (strcmp(first ? first : "", second ? second : "") != 0)
            return false;
    }
    return true;
}

/* Takes over the selection and its filter. No job may be running. */
static void adopt_selection(struct model *model, struct selection *selection, struct filter *filter)
{
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        pane_show(&model->panes[kind], NULL);
    if (!selects_same_dispatches_of_a_kernel(filter, &model->selection_filter))
        model->distribution_kernel = NO_KERNEL;
    selection_free(model->selection);
    model->selection = selection;
    filter_free(&model->selection_filter);
    model->selection_filter = *filter;
    *filter = (struct filter){0};
}

static void collect_query(struct model *model)
{
    struct query_job *query = &model->query;
    if (!job_collect(&query->job, false))
        return;
    if (query->job.succeeded) {
        adopt_selection(model, query->result, &query->filter);
        query->result = NULL;
        return;
    }
    /* Go back to asking for what is shown, so that the screen does not name a filter that it has not applied. */
    struct error ignored;
    fail(model, &query->job.err);
    filter_free(&model->filter);
    filter_copy(&model->selection_filter, &model->filter, &ignored);
    model->overlap = model->selection->overlap;
}

static struct scope scope_of(const struct model *model, enum view_kind kind)
{
    const struct scope everything = {SCOPE_ALL, 0};
    struct table_row parent;
    if (kind == VIEW_CATEGORIES || kind == VIEW_GPUS)
        return everything;
    if (model->panes[kind].lists_all)
        return kind == VIEW_DISPATCHES ? scope_of(model, VIEW_KERNELS) : everything;
    if (!pane_current_row(&model->panes[kind - 1], &parent))
        return model->selection->all.tally.calls == 0 ? everything : (struct scope){SCOPE_NOTHING, 0};
    if (parent.index == IDLE_ROW)
        return (struct scope){SCOPE_NOTHING, 0};
    return (struct scope){kind == VIEW_KERNELS ? SCOPE_CATEGORY : SCOPE_KERNEL, parent.index};
}

static void update_sorted_dispatches(struct model *model, struct pane *pane)
{
    struct sort_job *sort = &model->sort;
    if (sort->job.is_active && !view_equal(&sort->view, &pane->view))
        cancel_sort(model);
    if (job_collect(&sort->job, false)) {
        pane_show(pane, sort->result);
        sort->result = NULL;
        if (!sort->job.succeeded) {
            fail(model, &sort->job.err);
            pane->view.sort_column = view_layout(pane->view.kind)->default_sort;
            pane->view.reversed = false;
        }
    } else if (!sort->job.is_active && !model->query.job.is_active) {
        sort->selection = model->selection;
        sort->view = pane->view;
        job_start(&sort->job, run_sort, sort, model->notify);
    }
}

static void update_pane(struct model *model, struct pane *pane)
{
    pane->view.scope = scope_of(model, pane->view.kind);
    if (pane->table && view_equal(&pane->table->view, &pane->view))
        return;
    pane_show(pane, NULL);
    if (view_is_slow(&pane->view))
        update_sorted_dispatches(model, pane);
    if (view_is_slow(&pane->view))
        return;
    if (pane->view.kind == VIEW_DISPATCHES)
        cancel_sort(model);
    struct table *table = NULL;
    struct error err;
    if (table_new(model->selection, &pane->view, NULL, &table, &err))
        pane_show(pane, table);
    else
        fail(model, &err);
}

uint32_t model_current_kernel(const struct model *model)
{
    struct table_row row;
    if (model->focus == VIEW_DISPATCHES && pane_current_row(&model->panes[VIEW_DISPATCHES], &row))
        return row.kernel;
    return pane_current_row(&model->panes[VIEW_KERNELS], &row) && row.index != IDLE_ROW ? row.kernel : NO_KERNEL;
}

static void update_distribution(struct model *model)
{
    struct distribution_job *spread = &model->spread;
    const uint32_t kernel = model_current_kernel(model);
    if (spread->kernel != kernel)
        job_cancel(&spread->job);
    if (job_collect(&spread->job, false)) {
        model->distribution_kernel = kernel;
        model->distribution = spread->job.succeeded ? spread->result : (struct distribution){0};
        if (!spread->job.succeeded)
            fail(model, &spread->job.err);
    }
    if (kernel == NO_KERNEL || kernel == model->distribution_kernel || spread->job.is_active ||
        model->query.job.is_active)
        return;
    spread->selection = model->selection;
    spread->kernel = kernel;
    job_start(&spread->job, run_spread, spread, model->notify);
}

void model_update(struct model *model)
{
    collect_query(model);
    /* In this order, since each pane's scope is the row under the cursor of the one before. */
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        update_pane(model, &model->panes[kind]);
    update_distribution(model);
}

bool model_is_working(const struct model *model)
{
    return model->query.job.is_active || model->sort.job.is_active || model->spread.job.is_active;
}

void model_await_query(struct model *model, int64_t patience_ns)
{
    const int64_t began = clock_now_ns();
    while (model->query.job.is_active && !model->query.job.is_finished && clock_now_ns() - began < patience_ns)
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    model_update(model);
}

static void pin(struct pane *pane, uint32_t index)
{
    pane->is_pinned = true;
    pane->pinned_index = index;
}

/* Puts the cursors where they make the focused pane show the workload's view. */
static void enter_view(struct model *model)
{
    const struct view *view = &model->workload->view;
    struct pane *panes = model->panes;
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++) {
        panes[kind].view = (struct view){.kind = kind,
                                         .sort_column = view_layout(kind)->default_sort,
                                         .shows_idle = view->shows_idle,
                                         .wall_ns = view->wall_ns};
    }
    model->focus = view->kind;
    panes[view->kind].view = *view;
    const bool is_drilled = view->kind == VIEW_KERNELS || view->kind == VIEW_DISPATCHES;
    panes[VIEW_KERNELS].lists_all = is_drilled && view->scope.kind == SCOPE_ALL;
    panes[VIEW_DISPATCHES].lists_all = view->kind == VIEW_DISPATCHES && view->scope.kind != SCOPE_KERNEL;
    if (view->scope.kind == SCOPE_CATEGORY)
        pin(&panes[VIEW_CATEGORIES], view->scope.index);
    if (view->scope.kind == SCOPE_KERNEL) {
        pin(&panes[VIEW_CATEGORIES], model->workload->categories->verdicts[view->scope.index].category);
        pin(&panes[VIEW_KERNELS], view->scope.index);
    }
}

/* Works out the sums on this thread, under `categories`. */
static bool query_now(struct model *model, const struct categories *categories, struct error *err)
{
    struct filter filter;
    struct selection *selection = NULL;
    if (!filter_copy(&model->filter, &filter, err))
        return false;
    if (!selection_compute(model->workload->profile, categories, &filter, model->overlap, NULL, &selection, err)) {
        filter_free(&filter);
        return false;
    }
    cancel_jobs(model);
    adopt_selection(model, selection, &filter);
    return true;
}

bool model_init(struct model *model, struct workload *workload, const struct options *options, void (*notify)(void),
                struct error *err)
{
    *model = (struct model){
        .workload = workload, .notify = notify, .overlap = options->overlap, .distribution_kernel = NO_KERNEL};
    model->query.workload = workload;
    enter_view(model);
    return filter_copy(&options->filter, &model->filter, err) && query_now(model, workload->categories, err);
}

void model_free(struct model *model)
{
    cancel_jobs(model);
    adopt_selection(model, NULL, &model->filter);
    filter_free(&model->selection_filter);
}

bool model_reload_rules(struct model *model, const char *wanted, struct error *err)
{
    struct workload *workload = model->workload;
    struct rules *rules = NULL;
    struct categories *categories = NULL;
    if (!rules_load(wanted, &rules, err) || !categories_new(workload->profile, rules, NULL, &categories, err))
        return false;
    if (!query_now(model, categories, err)) {
        categories_free(categories);
        return false;
    }
    /* Categories have new numbers now, so the cursor goes by name. */
    struct pane *pane = &model->panes[VIEW_CATEGORIES];
    if (pane->is_pinned && pane->pinned_index != IDLE_ROW)
        pane->is_pinned = rules_find_category(rules, workload->categories->rules->categories[pane->pinned_index],
                                              &pane->pinned_index);
    categories_free(workload->categories);
    workload->categories = categories;
    return true;
}
