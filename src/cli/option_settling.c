/* Checks and completes the options once all of them have been read. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/option_parser.h"
#include "os/folder.h"
#include "os/paths.h"
#include "runs/load_folder.h"
#include "runs/run_loading.h"
#include "store/library.h"

static view_set implied_views(const struct parser *parser)
{
    const struct view *view = &parser->options->request.view;
    view_set views = parser->numbered_views;
    views |= view->counters.blocks || *view->counters.metric_ids ? VIEW_BIT(VIEW_METRICS) : 0;
    views |= parser->counts[OPTION_LIST_STATS] ? VIEW_BIT(VIEW_KERNELS) | VIEW_BIT(VIEW_DISPATCHES) : 0;
    views |= views && *view->counters.data_types && !view->counters.blocks ? VIEW_BIT(VIEW_ROOFLINE) : 0;
    return views | (parser->counts[OPTION_SPECS] ? VIEW_BIT(VIEW_SYSTEM) : 0);
}

/* Whether the command asks for metrics without naming any, as a command of rocprof-compute does. */
static bool implies_metrics(const struct parser *parser)
{
    const struct options *options = parser->options;
    if (parser->counts[OPTION_DEBUG] ||
        (options->request.settings.config_dir && !options->wants_explorer && options->command == COMMAND_ANALYZE))
        return true;
    return options->command == COMMAND_ANALYZE && !options->wants_explorer && options->request.path_count > 0 &&
           path_is_folder(options->request.paths[0]) && folder_has_workload(options->request.paths[0]);
}

static bool take_named_view(const char *name, struct view *view, struct error *err)
{
    if (view_find(name)) {
        view->type = view_find(name);
        return true;
    }
    struct text names = {0};
    view_list_names("", &names);
    option_wrong_value(OPTION_VIEW, name, text_string(&names), err);
    text_free(&names);
    return false;
}

/* What is named is compared with the baseline in full, and else everything in brief. */
static const struct view_type *view_against_baseline(const struct options *options)
{
    const struct run_request *request = &options->request;
    if (request->within || request->filter.values[FILTER_KERNELS] || request->filter.values[FILTER_DISPATCHES])
        return &metrics_view;
    return request->view.baseline.kind == SCOPE_KERNEL ? &kernels_view : &dispatches_view;
}

static bool settle_baseline(const struct parser *parser, struct error *err)
{
    struct run_request *request = &parser->options->request;
    if (!request->baseline)
        return true;
    if (parser->counts[OPTION_BASELINE] + parser->counts[OPTION_BASELINE_DISPATCH] > 1)
        return error_set(err, "give one baseline");
    request->view.baseline.kind = parser->counts[OPTION_BASELINE] ? SCOPE_KERNEL : SCOPE_DISPATCH;
    return request_run_count(request) == 1 ||
           error_set(err, "of several runs the first is the baseline; -k once for each run chooses their kernels");
}

static bool choose_view(const struct parser *parser, struct error *err)
{
    struct options *options = parser->options;
    struct view *view = &options->request.view;
    const view_set views = implied_views(parser);
    int64_t kernel_id = 0;
    if (parser->view)
        return take_named_view(parser->view, view, err);
    if (views) {
        const enum view_kind kind =
            views & VIEW_BIT(VIEW_METRICS) ? VIEW_METRICS : (enum view_kind)__builtin_ctzll(views);
        view->type = view_types[kind];
        options->choices.other_views = views & ~VIEW_BIT(kind);
    } else if (parser->counts[OPTION_SEARCH]) {
        view->type = &counters_view;
    } else if (*view->counters.data_types || *view->counters.levels) {
        view->type = &roofline_view;
    } else if (view->counters.source_folder && !options->wants_explorer && options->command == COMMAND_ANALYZE) {
        view->type = &source_view;
    } else if (parser->sample_order) {
        view->type = &samples_view;
    } else if (view->form != FORM_AS_FITS || *view->search) {
        view->type = &ranges_view;
    } else if (options->request.baseline && options->command == COMMAND_ANALYZE && !options->wants_explorer) {
        view->type = view_against_baseline(options);
    } else if (options->request.within) {
        view->type = number_parse_integer(options->request.within, &kernel_id) ? &dispatches_view : &kernels_view;
    } else if (implies_metrics(parser)) {
        view->type = &metrics_view;
        options->choices.other_views = VIEW_BIT(VIEW_KERNELS);
        options->choices.limits_other_views = options->choices.ends_with_findings = true;
    } else {
        options->request.has_default_view = !parser->sort;
        options->choices.ends_with_findings = true;
    }
    return true;
}

static bool settle_sort(const struct parser *parser, const struct view_layout *layout, struct error *err)
{
    struct options *options = parser->options;
    struct view *view = &options->request.view;
    const char *sort = parser->sort;
    int64_t kernel_id = 0;
    view->counters.per_instruction = options->request.filter.values[FILTER_KERNELS] &&
                                     number_parse_integer(options->request.filter.values[FILTER_KERNELS], &kernel_id);
    view->counters.per_instruction |=
        options->request.within && number_parse_integer(options->request.within, &kernel_id);
    if (parser->sample_order && strcasecmp(parser->sample_order, "offset") != 0 &&
        strcasecmp(parser->sample_order, "count") != 0)
        return option_wrong_value(OPTION_SAMPLE_ORDER, parser->sample_order, "offset or count", err);
    view->counters.per_instruction |= parser->sample_order && strcasecmp(parser->sample_order, "offset") == 0;
    if (view->counters.per_instruction)
        options->choices.sample_order = parser->sample_order ? parser->sample_order : "offset";
    if (!sort && view->type == &samples_view)
        sort = options->choices.sample_order;
    view->sort_column = layout_column_with(layout, COLUMN_SORTS);
    options->request.has_default_sort = !sort;
    view->counters.per_dispatch = sort && strcasecmp(sort, "dispatches") == 0;
    if (sort && view->type->group == GROUP_COUNTERS &&
        (view->counters.per_dispatch || strcasecmp(sort, "kernels") == 0))
        return true;
    if (sort && strcasecmp(sort, "speedup") == 0 && !options->request.baseline)
        return error_set(err, "--sort speedup needs --baseline or --baseline-dispatch");
    if (!sort || layout_find_column(layout, sort, &view->sort_column))
        return true;
    struct text ids = {0};
    text_printf(&ids, "a column of the %s view (", view->type->name);
    for (size_t i = 0; i < layout->column_count; i++)
        text_printf(&ids, "%s%s",
                    strchr(layout->columns[i].id, '#') ? column_id(&layout->columns[i], TIME_NS).text
                                                       : layout->columns[i].id,
                    i + 1 < layout->column_count ? ", " : ")");
    option_wrong_value(OPTION_SORT, sort, text_string(&ids), err);
    text_free(&ids);
    return false;
}

static bool settle_view(const struct parser *parser, struct error *err)
{
    struct options *options = parser->options;
    struct view *view = &options->request.view;
    if (!settle_baseline(parser, err) || !choose_view(parser, err))
        return false;
    if (view->counters.source_folder && !path_is_folder(view->counters.source_folder))
        return option_wrong_value(OPTION_SOURCE_DIR, view->counters.source_folder, "a folder", err);
    if (options->request.within && !(view->type->traits & VIEW_TAKES_SCOPE) && view->type->group != GROUP_COUNTERS)
        return error_set(err, "--within does not go with the %s view", view->type->name);
    view->counters.blocks = view->counters.blocks || *view->counters.metric_ids ? view->counters.blocks : ALL_BLOCKS;
    if (parser->counts[OPTION_DEBUG])
        text_add(&options->more_columns, ",formula,inputs");
    options->choices.columns = options->columns.data;
    options->choices.more_columns = options->more_columns.data;

    struct compared_layout *compared = malloc(sizeof *compared);
    if (!compared)
        return error_no_memory(err);
    const struct view_layout *layout =
        layout_for_runs(compared, view->type, view_side_count(view, request_run_count(&options->request)));
    const bool ok = settle_sort(parser, layout, err) &&
                    export_check_columns(view->type, layout, options->choices.columns, err) &&
                    (export_check_columns(&metrics_view, &metrics_view.layout, options->choices.more_columns, err) ||
                     export_check_columns(view->type, layout, options->choices.more_columns, err));
    free(compared);
    return ok;
}

static bool settle_output(const struct parser *parser, struct error *err)
{
    struct options *options = parser->options;
    const char *format = parser->output_format;
    const bool is_limited = options->most_growth != NO_VALUE;
    if (is_limited && (request_run_count(&options->request) < 2 || options->wants_explorer))
        return error_set(err, "--fail-over takes two runs or more, and no --tui");
    options->prints_path = parser->counts[OPTION_GUI] || parser->counts[OPTION_RANDOM_PORT];
    options->wants_output = format || options->output_name || is_limited || options->prints_path;
    if (options->wants_output && options->wants_explorer)
        return error_set(err, "--tui writes no output; press e in the explorer to export");
    if (options->prints_path) {
        options->output_format = OUTPUT_HTML;
        return !format || strcasecmp(format, "html") == 0 || error_set(err, "--gui writes html, not %s", format);
    }
    if (format && !options->output_name && strcasecmp(format, "db") == 0) {
        options->output_format = OUTPUT_DATABASE;
        return true;
    }
    if (!options->output_name)
        options->output_name = "-";
    options->output_format = format ? OUTPUT_TEXT : output_format_of_path(options->output_name, OUTPUT_TEXT);
    if (format && strcasecmp(format, "stdout") == 0)
        return strcmp(options->output_name, "-") == 0 ||
               error_set(err, "--output-format stdout writes no file; use txt with --output-name");
    return !format || output_format_parse(format, &options->output_format) ||
           option_wrong_value(OPTION_OUTPUT_FORMAT, format, "stdout, txt, csv, json, html or db", err);
}

/* `-p A -k 0 -p B -k 3` filters each run in its own way, as in rocprof-compute. */
static bool settle_filters(const struct parser *parser, struct error *err)
{
    struct options *options = parser->options;
    const size_t count = request_run_count(&options->request);
    bool ok = true;
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const enum filter_kind kind = option_filter(id);
        const bool is_own = kind != FILTER_KIND_COUNT && count > 1 && parser->counts[id] == count &&
                            options->request.own_filters[0].values[kind];
        for (size_t run_index = 0; ok && kind != FILTER_KIND_COUNT && !is_own && run_index < MAX_RUNS; run_index++)
            ok = filter_set(&options->request.own_filters[run_index], kind, NULL, err);
        ok = ok && (!is_own || filter_set(&options->request.filter, kind, NULL, err));
    }
    return ok;
}

static bool settle_database(const struct options *options, struct error *err)
{
    const struct database_options *database = &options->database;
    if (database->imports + database->lists + database->removes != 1)
        return error_set(err, "give one of --import, --list and --remove");
    if (options->request.path_count > 0)
        return error_set(err, "\"%s\" has no flag; -w names the workload, and --db the database",
                         options->request.paths[0]);
    if (database->lists == (database->subject != NULL))
        return error_set(err, database->lists ? "--list takes no -w" : "name the workload with -w");
    return !database->name || database->imports || error_set(err, "--name goes with --import");
}

/* Without a run, --workload means one of the user's library, and the explorer offers that. */
static bool settle_workloads(const struct parser *parser, struct error *err)
{
    struct options *options = parser->options;
    const size_t count = parser->counts[OPTION_WORKLOAD];
    const bool explores = (options->command == COMMAND_EXPLORE || options->wants_explorer) && !parser->output_format &&
                          !options->output_name && isatty(STDOUT_FILENO);
    if (options->request.path_count == 0 && !options->request.demo_count && (count > 0 || explores)) {
        options->library = path_in_user_folder(FOLDER_DATA, DEFAULT_LIBRARY);
        if (options->library && store_probe(options->library) && !options_add_run(options, options->library, err))
            return false;
    }
    if (count > MAX_RUNS)
        return error_set(err, "at most %d workloads can be compared", MAX_RUNS);
    if (count > 1 &&
        (options->request.merges || (options->request.path_count > 1 && options->request.path_count != count)))
        return error_set(err, "give --workload once, or once for each run that is compared");
    for (size_t run_index = 1; run_index < MAX_RUNS && count == 1; run_index++)
        options->request.workloads[run_index] = options->request.workloads[0];
    bool ok = true;
    while (ok && options->request.path_count > 0 && options->request.path_count < count)
        ok = options_add_run(options, options->request.paths[0], err);
    return ok;
}

static bool is_pipe(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

/* Each run that is compared is read anew with its counters, also where one file holds several. */
static bool settle_pipes(const struct options *options, struct error *err)
{
    const size_t count = request_run_count(&options->request);
    size_t uses = options->request.counters && path_is_standard_input(options->request.counters) ? count : 0;
    for (size_t i = 0; i < options->request.path_count; i++)
        uses += path_is_standard_input(options->request.paths[i]);
    const char *repeated = count > 1 && is_pipe(options->request.counters) ? options->request.counters : NULL;
    if (options->request.path_count > 1 && strcmp(options->request.paths[0], options->request.paths[1]) == 0 &&
        is_pipe(options->request.paths[0]))
        repeated = options->request.paths[0];
    return run_check_standard_input(uses, err) &&
           (!repeated || error_set(err, "%s is a pipe, which can be read only once; save it as a file", repeated));
}

bool options_settle(struct parser *parser, struct error *err)
{
    struct options *options = parser->options;
    options->request.loading.nodes = parser->counts[OPTION_NODES] ? text_string(&options->nodes) : NULL;
    options->request.demo_count = MIN(parser->counts[OPTION_DEMO], 2);
    options->request.is_batch = options->command == COMMAND_ANALYZE;
    options->request.filter.keeps_to_steps = options->request.view.per_step;
    if (options->wants_version || options->lists_libraries ||
        (options->lists_blocks && options->request.path_count == 0))
        return true;
    if (options->command == COMMAND_RULES)
        return options->request.path_count <= 1 || error_set(err, "name one rule set at a time");
    if (options->command == COMMAND_DATABASE)
        return settle_database(options, err);
    if (options->request.path_count > 0 && options->request.demo_count)
        return error_set(err, "give either --demo or a profile, not both (\"%s\" is no command)",
                         options->request.paths[0]);
    if (options->request.path_count == 0 && !options->request.workloads[0] &&
        (parser->counts[OPTION_LIST_METRICS] || (parser->counts[OPTION_SPECS] && !options->request.demo_count))) {
        options->request.view.type = parser->counts[OPTION_LIST_METRICS] ? &metrics_view : &system_view;
        return true;
    }
    if (!settle_workloads(parser, err))
        return false;
    if (options->request.path_count == 0 && (!options->request.demo_count || options->lists_nodes))
        return error_set(err, "name a profile, or try --demo");
    if (request_run_count(&options->request) > MAX_RUNS)
        return error_set(err, "at most %d runs can be compared; --merge makes them the ranks of one", MAX_RUNS);
    const bool ok = settle_pipes(options, err) && settle_filters(parser, err) && settle_view(parser, err) &&
                    settle_output(parser, err);
    options->request.needs_host = options->output_format == OUTPUT_DATABASE;
    return ok;
}
