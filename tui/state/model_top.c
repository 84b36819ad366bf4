/* Works out the top findings in the background. */
#include "findings/findings.h"
#include "os/memory_limit.h"
#include "state/model.h"
#include "table/compared_layout.h"
#include "views/contents.h"

/* Reading the host can take gigabytes. Unless someone asks, that may not endanger a job with little memory. */
enum {
    MOST_UNASKED_DISPATCHES = 20000000,
    BYTES_FOR_A_DISPATCH = 100,
    BYTES_FOR_A_BYTE_OF_FILE = 2,
    PARTS_OF_MEMORY = 4, /* of which it may take one */
};

unsigned selected_contents(const struct selected_runs *selected)
{
    unsigned contents = 0;
    for (size_t run_index = 0; run_index < selected->count; run_index++)
        contents |= profile_contents(selected->selections[run_index]);
    return contents;
}

static bool is_too_costly(const struct selected_runs *selected, const struct progress *progress)
{
    const struct selected_run *first = selected->list;
    if (selected->count == 1 &&
        findings_are_kept(&(struct findings_request){first->selection, first->metrics, .progress = progress}))
        return false;
    struct findings_cost cost = {0};
    for (size_t run_index = 0; run_index < selected->count; run_index++)
        findings_add_cost(selected->selections[run_index]->profile, &cost);
    return cost.dispatches > MOST_UNASKED_DISPATCHES ||
           cost.dispatches * BYTES_FOR_A_DISPATCH + cost.file_bytes * BYTES_FOR_A_BYTE_OF_FILE >
               memory_limit() / PARTS_OF_MEMORY;
}

/* It succeeds without a result if that would cost too much. */
static bool run_top(void *context, struct progress *progress, struct error *err)
{
    struct top_job *top = context;
    const struct runs *runs = top->runs;
    if (top->selected.count == 0 && !runs_select(runs, &(struct filter){0}, OVERLAP_GPU, progress, &top->selected, err))
        return false;
    if (!top->is_asked_for && is_too_costly(&top->selected, progress))
        return true;
    const struct view view = {.type = &findings_view,
                              .sort_column = compared_default_sort(&findings_view, runs->list[0].profile, runs->count),
                              .wall_ns = NO_VALUE,
                              .counters.metrics = runs->list[0].metrics,
                              .reading = progress};
    const bool ok = table_compare(top->selected.list, top->selected.count, &view, progress, &top->result, err);
    for (size_t run_index = 0; ok && run_index < runs->count; run_index++)
        profile_learn_contents(runs->list[run_index].profile, progress);
    top->contents = ok ? selected_contents(&top->selected) : 0;
    return ok;
}

void model_start_top(struct model *model)
{
    struct top_job *top = &model->top;
    const bool is_asked_for = model->focus == VIEW_FINDINGS;
    if (model->change.job.is_active || (top->state != TOP_UNSTARTED && !(top->state == TOP_TOO_COSTLY && is_asked_for)))
        return;
    top->runs = model->runs;
    top->is_asked_for = is_asked_for;
    top->state = TOP_WORKING;
    job_start(&top->job, run_top, top, model->notify);
}

void model_collect_top(struct model *model)
{
    struct top_job *top = &model->top;
    if (!job_collect(&top->job, false))
        return;
    if (top->job.progress.cancelled) {
        model_cancel_top(model);
        return;
    }
    top->state = !top->job.succeeded ? TOP_FAILED : top->result ? TOP_DONE : TOP_TOO_COSTLY;
    model->contents = top->state == TOP_DONE ? top->contents : model->contents;
}

void model_cancel_top(struct model *model)
{
    struct top_job *top = &model->top;
    job_cancel(&top->job);
    table_free(top->result);
    selected_runs_free(&top->selected);
    top->result = NULL;
    top->state = TOP_UNSTARTED;
}
