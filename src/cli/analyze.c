#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/workload.h"

static int write_view(const struct options *options, const struct workload *workload, const char *path)
{
    const struct export export = {path, options->output_format, workload->view, options->format, &options->filter};
    struct selection *selection = NULL;
    struct error err;
    struct export_outcome outcome = {0};
    /* A bar would be mixed into whatever standard output, or the pager behind it, puts on the terminal. */
    struct progress *progress = console_begin_task(strcmp(path, "-") != 0);
    const bool ok = selection_compute(workload->profile, workload->categories, &options->filter, options->overlap,
                                      progress, &selection, &err) &&
                    export_write(selection, &export, progress, &outcome, &err);
    console_end_task();
    const int64_t wall_ns = workload->view.wall_ns;
    if (ok && wall_ns > 0 && selection_idle(selection, wall_ns) == 0)
        console_say("--wall: that is no more than the busy time, so idle time is 0");
    for (char *rest = outcome.notes.data, *line = NULL; (line = strsep(&rest, "\n")) && *line;)
        console_say("%s", line);
    text_free(&outcome.notes);
    selection_free(selection);
    return ok ? STATUS_DONE : console_fail(&err);
}

int analyze_command(const struct options *options)
{
    struct error err;
    struct workload workload = {0};
    char *path = export_path(options->output_name, options->output_format);
    const bool may_write = path ? workload_may_overwrite(options, path, &err) : error_no_memory(&err);
    int status = may_write ? workload_open(options, &workload) : console_fail(&err);
    if (may_write && status == STATUS_DONE)
        status = write_view(options, &workload, path);
    workload_free(&workload);
    free(path);
    return status;
}
