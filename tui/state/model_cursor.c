/* What the cursor and the focus are on. Nothing here changes the model. */
#include "state/model.h"
#include "views/contents.h"

enum view_kind model_subject_pane(const struct model *model)
{
    return view_types[model->focus]->group != GROUP_MAIN ? model->anchor : model->focus;
}

static bool current_row(const struct model *model, struct table_row *row)
{
    if (model_subject_pane(model) == VIEW_DISPATCHES && pane_current_row(&model->panes[VIEW_DISPATCHES], row))
        return true;
    return pane_current_row(&model->panes[VIEW_KERNELS], row) && row->index != IDLE_ROW;
}

uint32_t model_current_run_index(const struct model *model)
{
    struct table_row row;
    return current_row(model, &row) ? row.run_index : 0;
}

const struct run *model_current_run(const struct model *model)
{
    return &model->runs->list[model_current_run_index(model)];
}

uint32_t model_current_kernel(const struct model *model)
{
    struct table_row row;
    return current_row(model, &row) ? row.kernel : NO_KERNEL;
}

const struct roof_point *model_current_point(const struct model *model)
{
    const struct table *table = model->panes[VIEW_ROOFLINE].table;
    table = table ? table_of_run(table, model_current_run_index(model)) : NULL;
    const uint32_t kernel = model_current_kernel(model);
    const struct scope subject = model->panes[VIEW_METRICS].view.scope;
    const struct roof_point *best = NULL;
    for (size_t i = 0; table && i < table_roofline(table)->count; i++) {
        const struct roof_point *point = &table_roofline(table)->points[i];
        const bool is_meant =
            point->kernel == kernel &&
            (point->dispatch == NO_DISPATCH ||
             (subject.kind == SCOPE_DISPATCH ? point->dispatch == subject.index : table->view.counters.per_dispatch));
        if (is_meant && (!best || point->traffic < best->traffic ||
                         (point->traffic == best->traffic && point->flops > best->flops)))
            best = point;
    }
    return best;
}

enum view_kind view_of_tab(int tab)
{
    if (tab >= BLOCK_COUNT)
        return (enum view_kind)(tab - BLOCK_COUNT);
    return tab == BLOCK_ROOFLINE ? VIEW_ROOFLINE : VIEW_METRICS;
}

bool model_has_tab(const struct model *model, int tab)
{
    const struct view_type *type = view_types[view_of_tab(tab)];
    return tab < BLOCK_COUNT || (type->group == GROUP_COUNTERS && type != &metrics_view && type != &roofline_view &&
                                 !(type->lacks && type->lacks(model->runs->list[0].profile)));
}

bool model_goes_back_to_findings(const struct model *model)
{
    const struct view_type *evidence = view_types[model->evidence.view];
    const struct view_type *focus = view_types[model->focus];
    /* Any tab of the same screen is as good, but a timeline that a row led to goes back to that row. */
    return model->evidence.is_shown && (focus == evidence || (focus->group == evidence->group &&
                                                              focus->group != GROUP_MAIN && focus != &timeline_view));
}

bool model_can_fill(const struct model *model, enum view_kind kind)
{
    bool can = false;
    for (const struct run *run = model->runs->list; run < model->runs->list + model->runs->count; run++)
        can |= view_can_be_filled(view_types[kind], run->profile, model->contents);
    return can && (kind != VIEW_ROOFLINE || model_can_fill_tab(model, BLOCK_ROOFLINE));
}

bool model_can_fill_tab(const struct model *model, int tab)
{
    bool can = tab >= BLOCK_COUNT && model_has_tab(model, tab) && model_can_fill(model, view_of_tab(tab));
    for (size_t run_index = 0; !can && tab < BLOCK_COUNT && run_index < model->runs->count; run_index++)
        can = block_can_be_filled((enum metric_block)tab, model->runs->list[run_index].metrics, model->contents);
    return can;
}

int model_inspected_tab(const struct model *model)
{
    const unsigned blocks = model->panes[VIEW_METRICS].view.counters.blocks;
    if (model->focus == VIEW_METRICS)
        return blocks ? __builtin_ctz(blocks) : 0;
    return model->focus == VIEW_ROOFLINE ? BLOCK_ROOFLINE : TAB_OF_VIEW(model->focus);
}
