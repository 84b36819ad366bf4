/* Opens runs for a command, and prints what there is to say of them. */
#include "cli/commands.h"
#include "cli/console.h"
#include "runs/checks.h"
#include "runs/run_loading.h"

static void print_and_free(struct text *warnings)
{
    console_warn_lines(text_string(warnings));
    text_free(warnings);
}

int open_runs(const struct options *options, const struct run_request *request, struct runs *runs)
{
    struct error err;
    const bool is_open = runs_open(request, console_begin_task(!options->is_quiet), runs, &err);
    console_end_task();
    if (!is_open)
        return console_fail(&err);
    struct text warnings = {0};
    const bool is_settled = runs_settle(runs, options->is_verbose, &warnings, &err);
    print_and_free(&warnings);
    if (!is_settled)
        console_say("%s", err.message);
    return is_settled ? STATUS_DONE : STATUS_USAGE;
}

void warn_of_workload(const struct run_request *request, const struct profile *profile)
{
    struct text warnings = {0};
    run_check_workload(request, 0, profile, &warnings);
    print_and_free(&warnings);
}

void warn_of_notes(const char *name, const struct profile *profile, bool is_verbose)
{
    struct text warnings = {0};
    run_list_notes(name, profile, is_verbose, &warnings);
    print_and_free(&warnings);
}
