#include "runs/command_line.h"

#include "names/name_level.h"
#include "query/filter_type.h"

#include <string.h>
#include <sys/stat.h>

static void add_option(struct text *out, const char *flag, const char *value)
{
    if (value)
        text_add_shell_option(out, flag, value);
    else
        text_printf(out, " %s", flag);
}

static void add_loading(const struct load_options *loading, struct text *out)
{
    if (loading->nsys_command)
        add_option(out, "--nsys_cmd", loading->nsys_command);
    if (loading->no_cache)
        add_option(out, "--no-cache", NULL);
    if (loading->join_type != JOIN_AS_RECORDED)
        add_option(out, "--join-type", loading->join_type == JOIN_BY_KERNEL ? "kernel" : "grid");
    if (loading->specs_correction)
        add_option(out, "--specs-correction", loading->specs_correction);
    if (loading->nodes)
        add_option(out, "--nodes", *loading->nodes ? loading->nodes : NULL);
    if (loading->spatial_multiplexing)
        add_option(out, "--spatial-multiplexing", NULL);
}

/* Of the runs from `first` to `end` - 1. */
static void add_input(const struct run_request *request, const struct settings *settings, size_t first, size_t end,
                      struct text *out)
{
    /* The second demo exists only beside the first. */
    for (size_t i = 0; i < MIN(request->demo_count, end); i++)
        add_option(out, "--demo", NULL);
    for (size_t i = first; i < (request->merges ? request->path_count : MIN(end, request->path_count)); i++) {
        text_add(out, request->paths[i][0] == '-' && request->paths[i][1] ? " ./" : " ");
        text_add_shell_word(out, request->paths[i]);
    }
    for (size_t i = first; i < end && request->workloads[0]; i++)
        add_option(out, "--workload", request->workloads[i] ? request->workloads[i] : request->workloads[0]);
    if (request->merges)
        add_option(out, "--merge", NULL);
    if (request->lender)
        add_option(out, "--shapes-from", request->lender);
    if (request->counters)
        add_option(out, "--counters", request->counters);
    add_loading(&request->loading, out);
    if (strcmp(request->rules, DEFAULT_RULES) != 0)
        add_option(out, "--rules", request->rules);
    if (settings->name_level != FULL_NAME_LEVEL)
        add_option(out, "--kernel-verbose", number_scaled(settings->name_level, 0, 0).text);
    if (settings->normal_unit != PER_KERNEL)
        add_option(out, "-n", normal_unit_name(settings->normal_unit));
    if (settings->config_dir)
        add_option(out, "--config-dir", settings->config_dir);
}

static void add_sort(const struct view *view, const struct profile *profile, size_t run_count, struct text *out)
{
    struct compared_layout compared;
    const struct view_layout *layout = layout_for_runs(&compared, view->type, run_count);
    if (view->sort_column != OWN_ORDER &&
        (view->sort_column != compared_default_sort(view->type, profile, run_count) || view->type == &samples_view)) {
        const struct column *column = &layout->columns[view->sort_column];
        add_option(out, "--sort", strchr(column->id, '#') ? column_id(column, TIME_NS).text : column->id);
    }
    if (view->sort_column == OWN_ORDER && view->type == &metrics_view && run_count > 1)
        add_option(out, "--sort", "id");
    if (view->reversed)
        add_option(out, "--reverse", NULL);
}

static void add_view(const struct view *view, const struct selection *selection, size_t run_count, struct text *out)
{
    if (view->type != &categories_view || profile_is_of_amd(selection->profile))
        add_option(out, "--view", view->type->name);
    if (view->scope.kind == SCOPE_CATEGORY)
        add_option(out, "--within", selection->categories->rules->categories[view->scope.index]);
    else if (view->scope.kind == SCOPE_KERNEL)
        add_option(out, "--within", number_scaled(selection->profile->kernels[view->scope.index].id, 0, 0).text);
    else if (view->scope.kind == SCOPE_DISPATCH)
        add_option(out, "-d", number_scaled(profile_dispatch_id(selection->profile, view->scope.index), 0, 0).text);
    if (view->type->traits & VIEW_SEARCHES && *view->search)
        add_option(out, view->type == &counters_view ? "--counter-regex" : "--search", view->search);
    if (view->type->spell)
        view->type->spell(view, out);
    if (view->baseline.kind == SCOPE_KERNEL && view_takes_baseline(view))
        add_option(out, "--baseline", number_scaled(selection->profile->kernels[view->baseline.index].id, 0, 0).text);
    else if (view->baseline.kind == SCOPE_DISPATCH && view_takes_baseline(view))
        add_option(out, "--baseline-dispatch",
                   number_scaled(profile_dispatch_id(selection->profile, view->baseline.index), 0, 0).text);
    add_sort(view, selection->profile, view_side_count(view, run_count), out);
    if (view->type->traits & VIEW_HAS_FORMS && run_count == 1)
        add_option(out, view->form == FORM_FLAT ? "--flat" : "--tree", NULL);
    if (view->per_step)
        add_option(out, "--per-step", NULL);
    if (!view->shows_idle || !view_takes_idle(view))
        return;
    if (view->wall_ns != NO_VALUE)
        add_option(out, "--wall", number_scaled(view->wall_ns, time_unit_scale(TIME_S), ALL_DECIMALS).text);
    else
        add_option(out, "--idle", NULL);
}

void command_line_write(const struct run_request *request, const struct settings *settings,
                        const struct selection *selection, const struct export *export, struct text *out)
{
    text_add(out, "gpuscope analyze");
    add_input(request, settings, 0, request_run_count(request), out);
    add_view(&export->view, selection, request_run_count(request), out);
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        for (size_t run_index = 0;
             !export->filter->values[kind] && run_index < MAX_RUNS && request->own_filters[run_index].values[kind];
             run_index++)
            add_option(out, filter_flag(kind).text, request->own_filters[run_index].values[kind]);
    }
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        if (export->filter->values[kind] && !(kind == FILTER_DISPATCHES && export->view.scope.kind == SCOPE_DISPATCH))
            add_option(out, filter_flag(kind).text, export->filter->values[kind]);
    }
    if (selection->overlap == OVERLAP_MERGED)
        add_option(out, "--overlap", "merged");
    if (export->choices.more_columns)
        add_option(out, "--include-cols", export->choices.more_columns);
    if (export->format.unit != TIME_AUTO)
        add_option(out, "-t", time_unit_name(export->format.unit));
    if (export->format.decimals != ALL_DECIMALS)
        add_option(out, "--decimal", number_scaled(export->format.decimals, 0, 0).text);
    if (export->format.full_names)
        add_option(out, "--full-names", NULL);
}

char *command_line_input(const struct run_request *request, const struct settings *settings, size_t run_index)
{
    struct text words = {0};
    add_input(request, settings, run_index, run_index + 1, &words);
    return text_take(&words);
}

const char *command_line_piped_run(const struct run_request *request)
{
    for (size_t i = 0; i < request->path_count; i++) {
        const char *run = request->paths[i];
        struct stat status;
        if (strcmp(run, "-") == 0 || strcmp(run, "/dev/stdin") == 0 || string_starts_with(run, "/dev/fd/") ||
            (stat(run, &status) == 0 && S_ISFIFO(status.st_mode)))
            return run;
    }
    return NULL;
}
