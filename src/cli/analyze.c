#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/list.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/verdict.h"
#include "runs/overwriting.h"
#include "runs/runs.h"

/* A column of step numbers has no place to say that they are inferred. */
static void warn_of_step_column(const struct options *options, const struct runs *runs)
{
    const bool is_asked_for = list_has(options->columns.data, ", ", "step", strlen("step")) ||
                              list_has(options->more_columns.data, ", ", "step", strlen("step"));
    for (size_t i = 0; is_asked_for && runs->view.type == &dispatches_view && i < runs->count; i++) {
        if (profile_infers_steps(runs->list[i].profile))
            console_warn("%s: the column step has inferred repeats, which may be layers", runs->list[i].profile->title);
    }
}

static int write_view(const struct options *options, const struct runs *runs, const char *path)
{
    struct selected_runs selected = {0};
    const struct export export = {path,
                                  options->output_format,
                                  runs->view,
                                  options->request.format,
                                  &options->request.filter,
                                  selected.list,
                                  runs->count,
                                  options->choices};
    struct error err;
    struct export_outcome outcome = {0};
    /* A bar would be mixed into whatever standard output, or the pager behind it, puts on the terminal. */
    struct progress *progress = console_begin_task(strcmp(path, "-") != 0 && !options->is_quiet);
    const bool ok = runs_select(runs, &options->request.filter, options->request.overlap, progress, &selected, &err) &&
                    export_write(selected.selections[0], &export, progress, &outcome, &err);
    console_end_task();

    const int64_t wall_ns = runs->view.wall_ns;
    const bool is_one_view = options->output_format == OUTPUT_CSV || options->output_format == OUTPUT_JSON;
    if (ok && wall_ns > 0 && selection_idle(selected.selections[0], wall_ns) == 0)
        console_warn("--wall: that is no more than the busy time, so idle time is 0");
    if (ok && is_one_view && options->choices.other_views & ~VIEW_BIT(VIEW_DISPATCHES) &&
        !options->choices.limits_other_views)
        console_warn("a file holds one view, and this is the %s view; --view chooses another", runs->view.type->name);
    if (ok)
        warn_of_step_column(options, runs);
    char *full = ok && options->prints_path ? realpath(path, NULL) : NULL;
    if (full)
        console_print("%s\n", full);
    free(full);
    /* Tell a person about an added suffix, but stay silent for scripts. */
    const bool is_news = !options->output_name || (strcmp(path, options->output_name) != 0 && isatty(STDERR_FILENO));
    if (ok && is_news && !options->prints_path)
        console_warn("wrote %s", path);
    console_warn_lines(text_string(&outcome.notes));
    text_free(&outcome.notes);
    const int status = ok && options->most_growth != NO_VALUE
                           ? verdict_on_growth(options, selected.list, selected.count)
                           : STATUS_DONE;
    selected_runs_free(&selected);
    return ok ? status : console_fail(&err);
}

/* The first of gpuscope.db, gpuscope-2.db... that is free. */
static char *unused_path(enum output_format format)
{
    struct stat status;
    char *path = string_printf("gpuscope.%s", output_format_name(format));
    for (int number = 2; path && lstat(path, &status) == 0; number++) {
        free(path);
        path = string_printf("gpuscope-%d.%s", number, output_format_name(format));
    }
    return path;
}

/* In the explorer, these options apply to other views that can be opened. In `analyze` they would silently do
 * nothing. */
static void warn_of_idle_options(const struct options *options, const struct view *view)
{
    const bool has_many = options->output_format == OUTPUT_DATABASE || options->output_format == OUTPUT_HTML;
    const view_set views = options->choices.other_views | VIEW_BIT(view_kind_of(view->type));
    const struct counter_choices *counters = &view->counters;
    const bool has_roofline = views & VIEW_BIT(VIEW_ROOFLINE);
    const struct {
        const char *flag;
        bool is_idle;
    } uses[] = {
        {view->form == FORM_FLAT ? "--flat" : "--tree",
         view->form != FORM_AS_FITS && !(view->type->traits & VIEW_HAS_FORMS)},
        {"--layers", view->is_by_layer && !(views & VIEW_BIT(VIEW_MODULES))},
        {"--group-by", view->grouping != GROUPING_AS_FITS && !(view->type->groupings >> view->grouping & 1)},
        {view->wall_ns != NO_VALUE ? "--wall" : "--idle",
         view->shows_idle && !(views & VIEW_BIT(VIEW_KERNELS)) && !view_takes_idle(view)},
        {"-b", (counters->blocks != ALL_BLOCKS || *counters->metric_ids) && !(views & VIEW_BIT(VIEW_METRICS)) &&
                   !has_roofline},
        {"--average", counters->average == AVERAGE_MEAN && !(view->type->traits & VIEW_HAS_READINGS) && !has_roofline},
        {"--search or --counter-regex", *view->search && !(view->type->traits & VIEW_SEARCHES)},
        {"the baseline", view->baseline.kind != SCOPE_ALL && !view_takes_baseline(view)},
        {"-R", *counters->data_types && !has_roofline},
        {"-m", *counters->levels && !has_roofline},
    };
    for (size_t i = 0; !has_many && i < COUNT_OF(uses); i++) {
        if (uses[i].is_idle)
            console_warn("%s is ignored, since it does not apply to the %s view", uses[i].flag, view->type->name);
    }
    if (options->request.theme)
        console_warn("--theme is ignored, since only the explorer has colours");
    if (options->choices.reported_change > 0 && view_side_count(view, request_run_count(&options->request)) < 2)
        console_warn("--report-diff is ignored, since there is no second run to compare with");
}

int analyze_command(const struct options *options)
{
    struct error err;
    struct runs runs = {0};
    char *path = options->output_name ? export_path(options->output_name, options->output_format)
                                      : unused_path(options->output_format);
    const bool may_write = path ? may_overwrite(&options->request, path, &err) : error_no_memory(&err);
    int status = may_write ? open_runs(options, &options->request, &runs) : console_fail(&err);
    if (may_write && status == STATUS_DONE) {
        runs_start_saving(&runs);
        warn_of_idle_options(options, &runs.view);
        status = write_view(options, &runs, path);
    }
    /* After `| head` the cache is still wanted. */
    if (status > STATUS_SIGNAL_BASE && status != STATUS_SIGNAL_BASE + SIGPIPE)
        runs_abandon_saving(&runs);
    runs_free(&runs);
    free(path);
    return status;
}
