/* Starts the explorer, after asking which workloads of a library to open. */
#include "cli/commands.h"
#include "cli/console.h"

/* The request, with the workloads that the user picked. */
struct choice {
    struct run_request request;
    const char *paths[MAX_RUNS];
    struct library libraries[MAX_RUNS];
    bool is_given_up;
    int signal;
};

/* Asks about each run that is a library of several, and about the user's own library. */
static bool choose_workloads(const struct options *options, const struct front_end *explorer, struct choice *choice,
                             struct error *err)
{
    struct run_request *request = &choice->request;
    const size_t count = request->merges ? 0 : request->path_count;
    for (size_t run_index = 0; run_index < count && !choice->is_given_up; run_index++) {
        const char *path = request->paths[run_index];
        struct library *library = &choice->libraries[run_index];
        /* A sort column is valid either for one run or for a comparison, so it fixes the number of runs. */
        struct workload_question question = {path, library,
                                             .most = count == 1 && request->has_default_view ? MAX_RUNS : 1};
        if (request->workloads[run_index] || !store_probe(path))
            continue;
        if (!library_read_file(path, library, err))
            return false;
        if (library->count < (options->library ? 1 : 2))
            continue;
        if (!explorer->ask(request, &question, &choice->signal, err))
            return false;
        choice->is_given_up = question.chosen_count == 0;
        for (size_t i = 0; i < question.chosen_count; i++) {
            request->workloads[run_index + i] = library->entries[question.chosen[i]].label;
            choice->paths[i] = path;
        }
        if (question.chosen_count > 1) {
            request->paths = choice->paths;
            request->path_count = question.chosen_count;
            request->view.sort_column = compared_default_sort(request->view.type, NULL, question.chosen_count);
        }
    }
    return true;
}

int explore_command(const struct options *options, const struct front_end *explorer)
{
    if (!explorer->is_usable()) {
        if (options->wants_explorer)
            console_warn("--tui: this terminal has no full screen or no keyboard, so the view is printed");
        return analyze_command(options);
    }
    struct runs runs = {0};
    struct error err;
    struct choice choice = {.request = options->request};
    int status = explorer->begin(&choice.request, &err) && choose_workloads(options, explorer, &choice, &err)
                     ? STATUS_DONE
                     : console_fail(&err);
    if (status == STATUS_DONE && !choice.is_given_up)
        status = open_runs(options, &choice.request, &runs);
    if (status == STATUS_DONE && !choice.is_given_up && !explorer->explore(&runs, &choice.signal, &err))
        status = console_fail(&err);
    if (choice.signal)
        runs_abandon_saving(&runs);
    explorer->end();
    runs_free(&runs);
    for (size_t run_index = 0; run_index < MAX_RUNS; run_index++)
        library_free(&choice.libraries[run_index]);
    return choice.signal ? STATUS_SIGNAL_BASE + choice.signal : status;
}
