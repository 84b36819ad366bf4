#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/overwriting.h"
#include "cli/verdict.h"
#include "cli/workload.h"

static int write_view(const struct options *options, struct workload *workload, const char *path)
{
    struct sides sides = {0};
    const struct export export = {
        path,       options->output_format,    workload->view,  options->format, &options->filter,
        sides.list, workload->other_count + 1, options->choices};
    struct error err;
    struct export_outcome outcome = {0};
    /* A bar would be mixed into whatever standard output, or the pager behind it, puts on the terminal. */
    struct progress *progress = console_begin_task(strcmp(path, "-") != 0 && !options->is_quiet);
    const bool ok = sides_compute(workload, options, &options->filter, options->overlap, progress, &sides, &err) &&
                    export_write(sides.selections[0], &export, progress, &outcome, &err);
    console_end_task();

    const int64_t wall_ns = workload->view.wall_ns;
    const bool is_one_view = options->output_format == OUTPUT_CSV || options->output_format == OUTPUT_JSON;
    if (ok && wall_ns > 0 && selection_idle(sides.selections[0], wall_ns) == 0)
        console_warn("--wall: that is no more than the busy time, so idle time is 0");
    if (ok && is_one_view && options->choices.other_views & ~(1U << VIEW_DISPATCHES) &&
        !options->choices.limits_other_views)
        console_warn("a file holds one view, and this is the %s view; --view chooses another",
                     view_layout(workload->view.kind)->name);
    char *full = ok && options->prints_path ? realpath(path, NULL) : NULL;
    if (full)
        console_print("%s\n", full);
    free(full);
    /* A person may not have expected the suffix. Scripts rely on silence. */
    const bool is_news = !options->output_name || (strcmp(path, options->output_name) != 0 && isatty(STDERR_FILENO));
    if (ok && is_news && !options->prints_path)
        console_warn("wrote %s", path);
    console_warn_lines(text_string(&outcome.notes));
    text_free(&outcome.notes);
    const int status =
        ok && options->most_growth != NO_VALUE ? verdict_on_growth(options, sides.list, sides.count) : STATUS_DONE;
    sides_free(&sides);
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

int analyze_command(const struct options *options)
{
    struct error err;
    struct workload workload = {0};
    char *path = options->output_name ? export_path(options->output_name, options->output_format)
                                      : unused_path(options->output_format);
    const bool may_write = path ? may_overwrite(options, path, &err) : error_no_memory(&err);
    int status = may_write ? workload_open(options, &workload) : console_fail(&err);
    if (may_write && status == STATUS_DONE) {
        workload_save(&workload);
        status = write_view(options, &workload, path);
    }
    /* After `| head` the cache is still wanted. */
    if (status > STATUS_SIGNAL_BASE && status != STATUS_SIGNAL_BASE + SIGPIPE)
        workload_end_saving(&workload, false);
    workload_free(&workload);
    free(path);
    return status;
}
