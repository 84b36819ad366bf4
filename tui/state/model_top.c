/* Works out the top findings in the background. */
#include "findings/findings.h"
#include "state/model.h"
#include "table/compared_layout.h"
#include "views/contents.h"

/* Reading the host of a larger run takes gigabytes of memory, so that waits until someone asks. */
#define MOST_UNASKED_DISPATCHES 20000000
#define MOST_UNASKED_FILE_BYTES (INT64_C(8) << 30)

unsigned selected_contents(const struct selected_runs *selected)
{
    unsigned contents = 0;
    for (size_t run_index = 0; run_index < selected->count; run_index++)
        contents |= profile_contents(selected->selections[run_index]);
    return contents;
}

/* It succeeds without a result if that would cost too much. */
static bool run_top(void *context, struct progress *progress, struct error *err)
{
    struct top_job *top = context;
    const struct runs *runs = top->runs;
    struct findings_cost cost = {0};
    for (size_t run_index = 0; !top->is_asked_for && run_index < runs->count; run_index++)
        findings_add_cost(runs->list[run_index].profile, &cost);
    if (cost.dispatches > MOST_UNASKED_DISPATCHES || cost.file_bytes > MOST_UNASKED_FILE_BYTES)
        return true;
    const struct view view = {.type = &findings_view,
                              .sort_column = compared_default_sort(&findings_view, runs->list[0].profile, runs->count),
                              .wall_ns = NO_VALUE,
                              .counters.metrics = runs->list[0].metrics,
                              .reading = progress};
    const bool ok = runs_select(runs, &(struct filter){0}, OVERLAP_GPU, progress, &top->selected, err) &&
                    table_compare(top->selected.list, top->selected.count, &view, progress, &top->result, err);
    top->contents = ok ? selected_contents(&top->selected) : 0;
    return ok;
}

void model_start_top(struct model *model)
{
    struct top_job *top = &model->top;
    const bool is_asked_for = model->focus == VIEW_FINDINGS;
    if (top->state != TOP_UNSTARTED && !(top->state == TOP_TOO_COSTLY && is_asked_for))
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
