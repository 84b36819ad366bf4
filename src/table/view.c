#include "table/view.h"

#include <string.h>
#include <strings.h>

#include "table/annex_columns.h"
#include "table/metric_columns.h"
#include "table/time_columns.h"
#include "table/trace_columns.h"

const struct view_layout *view_layout(enum view_kind kind)
{
    static const struct view_layout *const layouts[VIEW_KIND_COUNT] = {
        [VIEW_CATEGORIES] = &categories_layout,
        [VIEW_KERNELS] = &kernels_layout,
        [VIEW_DISPATCHES] = &dispatches_layout,
        [VIEW_GPUS] = &gpus_layout,
        [VIEW_RANGES] = &ranges_layout,
        [VIEW_OPERATORS] = &operators_layout,
        [VIEW_STEPS] = &steps_layout,
        [VIEW_TIMELINE] = &timeline_layout,
        [VIEW_GAPS] = &gaps_layout,
        [VIEW_RANKS] = &ranks_layout,
        [VIEW_COLLECTIVES] = &collectives_layout,
        [VIEW_METRICS] = &metrics_layout,
        [VIEW_COUNTERS] = &counters_layout,
        [VIEW_ROOFLINE] = &roofline_layout,
        [VIEW_SAMPLES] = &samples_layout,
        [VIEW_SYSTEM] = &system_layout,
    };
    return layouts[kind];
}

bool view_find(const char *name, enum view_kind *kind)
{
    for (enum view_kind candidate = 0; candidate < VIEW_KIND_COUNT; candidate++) {
        if (strcasecmp(view_layout(candidate)->name, name) == 0) {
            *kind = candidate;
            return true;
        }
    }
    return false;
}

size_t view_default_sort(enum view_kind kind, const struct profile *profile)
{
    size_t column = view_layout(kind)->default_sort;
    if (kind == VIEW_DISPATCHES && profile->ids_are_shuffled)
        layout_find_column(view_layout(kind), "start", &column);
    return column;
}

bool view_equal(const struct view *a, const struct view *b)
{
    return a->kind == b->kind && a->scope.kind == b->scope.kind && a->scope.index == b->scope.index &&
           a->scope.side == b->scope.side && a->per_step == b->per_step && a->has_origins == b->has_origins &&
           a->range_form == b->range_form && a->gap_limit == b->gap_limit && a->opens_streams == b->opens_streams &&
           a->sort_column == b->sort_column && a->reversed == b->reversed && a->shows_idle == b->shows_idle &&
           a->wall_ns == b->wall_ns && a->average == b->average && a->blocks == b->blocks &&
           a->per_dispatch == b->per_dispatch && a->per_instruction == b->per_instruction && a->metrics == b->metrics &&
           strcmp(a->metric_ids, b->metric_ids) == 0 && strcmp(a->search, b->search) == 0 &&
           strcmp(a->data_types, b->data_types) == 0 && strcmp(a->levels, b->levels) == 0;
}

bool view_is_slow(const struct view *view, const struct profile *profile)
{
    if (view->kind > VIEW_GPUS || view_needs_medians(view))
        return true;
    if (view->kind != VIEW_DISPATCHES || view->sort_column == OWN_ORDER)
        return false;
    const enum quantity quantity = view_layout(view->kind)->columns[view->sort_column].quantity;
    return view->reversed ||
           !(view->sort_column == view_default_sort(view->kind, profile) || quantity == QUANTITY_INSTANT);
}

bool view_needs_medians(const struct view *view)
{
    return view->kind == VIEW_KERNELS &&
           (view->has_medians || (view->sort_column != OWN_ORDER &&
                                  strcmp(view_layout(view->kind)->columns[view->sort_column].id, "median") == 0));
}

bool view_needs_origins(const struct view *view)
{
    return view->per_step || (view->kind == VIEW_DISPATCHES && view->has_origins) ||
           (view->kind >= VIEW_RANGES && view->kind <= VIEW_STEPS) || view->kind == VIEW_GAPS;
}

unsigned view_blocks(const struct view *view)
{
    if (view->kind == VIEW_ROOFLINE)
        return 1U << BLOCK_ROOFLINE;
    return view->kind == VIEW_METRICS ? view->blocks : 0;
}

void view_describe(const struct view *view, const struct selection *selection, struct text *out)
{
    text_add(out, view_layout(view->kind)->title);
    if (view_has_scope(view->kind))
        scope_describe(view->scope, selection, out);
}

void scope_describe(struct scope scope, const struct selection *selection, struct text *out)
{
    if (scope.kind == SCOPE_CATEGORY)
        text_printf(out, " in %s", selection->categories->rules->categories[scope.index]);
    else if (scope.kind == SCOPE_KERNEL)
        text_printf(out, " of %s", selection->profile->kernels[scope.index].short_name);
    else if (scope.kind == SCOPE_DISPATCH)
        text_printf(out, " of dispatch %lld", (long long)profile_dispatch_id(selection->profile, scope.index));
}
