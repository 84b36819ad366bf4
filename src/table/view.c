#include "table/view.h"

#include <string.h>

static bool counter_choices_equal(const struct counter_choices *a, const struct counter_choices *b)
{
    return a->metrics == b->metrics && a->average == b->average && a->blocks == b->blocks &&
           a->per_dispatch == b->per_dispatch && a->per_instruction == b->per_instruction &&
           strcmp(a->metric_ids, b->metric_ids) == 0 && strcmp(a->data_types, b->data_types) == 0 &&
           strcmp(a->levels, b->levels) == 0;
}

bool view_equal(const struct view *a, const struct view *b)
{
    return a->type == b->type && a->scope.kind == b->scope.kind && a->scope.index == b->scope.index &&
           a->scope.run_index == b->scope.run_index && a->baseline.kind == b->baseline.kind &&
           a->baseline.index == b->baseline.index && a->sort_column == b->sort_column && a->reversed == b->reversed &&
           a->shows_idle == b->shows_idle && a->wall_ns == b->wall_ns && a->per_step == b->per_step &&
           a->extras == b->extras && a->has_gains == b->has_gains && a->is_early == b->is_early && a->form == b->form &&
           a->grouping == b->grouping && a->row_limit == b->row_limit && a->is_unfolded == b->is_unfolded &&
           a->is_by_layer == b->is_by_layer && strcmp(a->search, b->search) == 0 &&
           counter_choices_equal(&a->counters, &b->counters);
}

size_t view_side_count(const struct view *view, size_t run_count)
{
    return view->baseline.kind != SCOPE_ALL && view->type->traits & VIEW_MEETS_BASELINE ? 2 : run_count;
}

size_t view_default_sort(const struct view_type *type, const struct profile *profile)
{
    size_t column = layout_column_with(&type->layout, COLUMN_SORTS);
    const char *id = type->first_sort ? type->first_sort(profile) : NULL;
    if (id)
        layout_find_column(&type->layout, id, &column);
    return column;
}

bool view_wants(const struct view *view, enum column_trait extra)
{
    /* In a comparison the sorted column may lie beyond the view's own. table_compare adds its extras. */
    const struct view_layout *layout = &view->type->layout;
    return (view->extras | (view->sort_column < layout->column_count ? layout->columns[view->sort_column].traits : 0)) &
           extra;
}

bool view_needs_host(const struct view *view)
{
    return view->per_step || view->type->needs || view->type->traits & VIEW_NEEDS_HOST ||
           view_wants(view, COLUMN_NEEDS_HOST);
}

bool view_has_many_kernels(const struct view *view, const struct profile *profile)
{
    enum { MOST_AT_ONCE = 5000 }; /* a few milliseconds' work in a comparison */
    return view->type->traits & VIEW_IS_BY_KERNEL && profile->kernel_count > MOST_AT_ONCE;
}

bool view_is_slow(const struct view *view, const struct profile *profile)
{
    const struct view_type *type = view->type;
    const bool is_quick = type->traits & VIEW_IS_OF_SUMS || (type->is_in_order && type->is_in_order(view, profile));
    return !is_quick || view_wants(view, COLUMN_COSTLY) || view_has_many_kernels(view, profile);
}

void view_retype(struct view *view, const struct view_type *type)
{
    if (type != view->type && (view->type->traits & VIEW_SEARCHES || type->group != GROUP_COUNTERS))
        view->search[0] = '\0';
    view->type = type;
}

bool view_takes_idle(const struct view *view)
{
    size_t column = 0;
    return layout_find_column(&view->type->layout, "elapsed_pct", &column);
}

bool view_takes_baseline(const struct view *view)
{
    size_t column = 0;
    return view->type->traits & (VIEW_MEETS_BASELINE | VIEW_HAS_READINGS) ||
           layout_find_column(&view->type->layout, "speedup", &column);
}

bool view_is_tree(const struct view *view)
{
    return view->type->node && !(view->type->traits & VIEW_HAS_FORMS && view->form == FORM_FLAT);
}

enum view_grouping view_grouping(const struct view *view, bool is_compared)
{
    if (view->type->groupings >> view->grouping & 1)
        return view->grouping;
    if (view->type->groupings >> GROUPING_AS_FITS & 1)
        return GROUPING_AS_FITS;
    return is_compared ? GROUPING_SHAPES : GROUPING_KERNEL;
}

const char *grouping_name(enum view_grouping grouping)
{
    static const char *const names[GROUPING_COUNT] = {"", "operator", "shapes", "kernel", "module"};
    return names[grouping];
}

void view_describe(const struct view *view, const struct selection *selection, struct text *out)
{
    text_add(out, view->type->title);
    if (view->type->traits & VIEW_TAKES_SCOPE)
        scope_describe(view->scope, selection, out);
    if (view->type->traits & VIEW_SEARCHES && *view->search)
        text_printf(out, " matching /%s/", view->search);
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

void baseline_describe(struct scope baseline, const struct profile *profile, struct text *out)
{
    const bool is_dispatch = baseline.kind == SCOPE_DISPATCH;
    const struct kernel *kernel =
        &profile->kernels[is_dispatch ? profile_group_of(profile, baseline.index)->kernel : baseline.index];
    if (is_dispatch)
        text_printf(out, "dispatch %lld of ", (long long)profile_dispatch_id(profile, baseline.index));
    text_add(out, kernel->short_name);
}
