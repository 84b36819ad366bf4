/* What the options add up to, once all are known. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/paths.h"
#include "cli/option_parser.h"
#include "cli/run_loading.h"
#include "read/load_folder.h"
#include "store/library.h"

static unsigned implied_views(const struct parser *parser)
{
    const struct view *view = &parser->options->view;
    unsigned views = parser->numbered_views;
    views |= view->blocks || *view->metric_ids ? 1U << VIEW_METRICS : 0;
    views |= parser->counts[OPTION_LIST_STATS] ? 1U << VIEW_KERNELS | 1U << VIEW_DISPATCHES : 0;
    views |= views && *view->data_types && !view->blocks ? 1U << VIEW_ROOFLINE : 0;
    return views | (parser->counts[OPTION_SPECS] ? 1U << VIEW_SYSTEM : 0);
}

/* Whether the command asks for metrics without naming any, as a command of rocprof-compute does. */
static bool implies_metrics(const struct parser *parser)
{
    const struct options *options = parser->options;
    if (parser->counts[OPTION_DEBUG] ||
        (options->settings.config_dir && !options->wants_explorer && options->command == COMMAND_ANALYZE))
        return true;
    return options->command == COMMAND_ANALYZE && !options->wants_explorer && options->run_count > 0 &&
           path_is_folder(options->runs[0]) && folder_has_workload(options->runs[0]);
}

static bool choose_view(const struct parser *parser, struct error *err)
{
    struct options *options = parser->options;
    struct view *view = &options->view;
    const unsigned views = implied_views(parser);
    int64_t kernel_id = 0;
    if (parser->view)
        return view_find(parser->view, &view->kind) ||
               option_wrong_value(OPTION_VIEW, parser->view,
                                  "categories, kernels, dispatches, gpus, ranges, operators, steps, timeline, gaps, "
                                  "ranks, collectives, metrics, counters, roofline, samples or system",
                                  err);
    if (views) {
        view->kind = views >> VIEW_METRICS & 1 ? VIEW_METRICS : (enum view_kind)__builtin_ctz(views);
        options->choices.other_views = views & ~(1U << view->kind);
    } else if (*view->search || *view->data_types || *view->levels || parser->sample_order) {
        view->kind = *view->search ? VIEW_COUNTERS : *view->data_types || *view->levels ? VIEW_ROOFLINE : VIEW_SAMPLES;
    } else if (view->range_form != RANGES_AS_FITS) {
        view->kind = VIEW_RANGES;
    } else if (options->within) {
        view->kind = number_parse_integer(options->within, &kernel_id) ? VIEW_DISPATCHES : VIEW_KERNELS;
    } else if (implies_metrics(parser)) {
        view->kind = VIEW_METRICS;
        options->choices.other_views = 1U << VIEW_KERNELS;
        options->choices.limits_other_views = true;
    } else {
        options->has_default_view = !parser->sort;
    }
    return true;
}

static bool settle_sort(const struct parser *parser, const struct view_layout *layout, struct error *err)
{
    struct options *options = parser->options;
    struct view *view = &options->view;
    const char *sort = parser->sort;
    int64_t kernel_id = 0;
    view->per_instruction = options->filter.values[FILTER_KERNELS] &&
                            number_parse_integer(options->filter.values[FILTER_KERNELS], &kernel_id);
    view->per_instruction |= options->within && number_parse_integer(options->within, &kernel_id);
    if (parser->sample_order && strcasecmp(parser->sample_order, "offset") != 0 &&
        strcasecmp(parser->sample_order, "count") != 0)
        return option_wrong_value(OPTION_SAMPLE_ORDER, parser->sample_order, "offset or count", err);
    view->per_instruction |= parser->sample_order && strcasecmp(parser->sample_order, "offset") == 0;
    if (view->per_instruction)
        options->choices.sample_order = parser->sample_order ? parser->sample_order : "offset";
    if (!sort && view->kind == VIEW_SAMPLES)
        sort = options->choices.sample_order;
    view->sort_column = layout->default_sort;
    options->has_default_sort = !sort;
    view->per_dispatch = sort && strcasecmp(sort, "dispatches") == 0;
    if (sort && view_is_of_counters(view->kind) && (view->per_dispatch || strcasecmp(sort, "kernels") == 0))
        return true;
    if (!sort || layout_find_column(layout, sort, &view->sort_column))
        return true;
    struct text ids = {0};
    text_printf(&ids, "a column of the %s view (", layout->name);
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
    struct view *view = &options->view;
    if (!choose_view(parser, err))
        return false;
    if (options->within && !view_has_scope(view->kind) && view->kind != VIEW_SYSTEM)
        return error_set(err, "--within does not go with the %s view", view_layout(view->kind)->name);
    view->blocks = view->blocks || *view->metric_ids ? view->blocks : ALL_BLOCKS;
    if (parser->counts[OPTION_DEBUG])
        text_add(&options->more_columns, ",formula,inputs");
    options->choices.columns = options->columns.data;
    options->choices.more_columns = options->more_columns.data;

    struct compared_layout *compared = malloc(sizeof *compared);
    if (!compared)
        return error_no_memory(err);
    compared_layout_init(compared, view->kind, options_side_count(options));
    const struct view_layout *layout = options_side_count(options) > 1 ? &compared->layout : view_layout(view->kind);
    const bool ok =
        settle_sort(parser, layout, err) && export_check_columns(view->kind, layout, options->choices.columns, err) &&
        (export_check_columns(VIEW_METRICS, view_layout(VIEW_METRICS), options->choices.more_columns, err) ||
         export_check_columns(view->kind, layout, options->choices.more_columns, err));
    free(compared);
    return ok;
}

static bool settle_output(const struct parser *parser, struct error *err)
{
    struct options *options = parser->options;
    const char *format = parser->output_format;
    const bool is_limited = options->most_growth != NO_VALUE;
    if (is_limited && (options_side_count(options) < 2 || options->wants_explorer))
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
    const size_t count = options_side_count(options);
    bool ok = true;
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const enum filter_kind kind = option_filter(id);
        const bool is_own = kind != FILTER_KIND_COUNT && count > 1 && parser->counts[id] == count &&
                            options->own_filters[0].values[kind];
        for (size_t side = 0; ok && kind != FILTER_KIND_COUNT && !is_own && side < MAX_RUNS; side++)
            ok = filter_set(&options->own_filters[side], kind, NULL, err);
        ok = ok && (!is_own || filter_set(&options->filter, kind, NULL, err));
    }
    return ok;
}

static bool settle_database(const struct options *options, struct error *err)
{
    const struct database_options *database = &options->database;
    if (database->imports + database->lists + database->removes != 1)
        return error_set(err, "give one of --import, --list and --remove");
    if (options->run_count > 0)
        return error_set(err, "\"%s\" has no flag; -w names the workload, and --db the database", options->runs[0]);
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
    if (options->run_count == 0 && !options->demo && (count > 0 || explores)) {
        options->library = path_in_user_folder(FOLDER_DATA, DEFAULT_LIBRARY);
        if (options->library && store_probe(options->library) && !options_add_run(options, options->library, err))
            return false;
    }
    if (count > MAX_RUNS)
        return error_set(err, "at most %d workloads can be compared", MAX_RUNS);
    if (count > 1 && (options->merges || (options->run_count > 1 && options->run_count != count)))
        return error_set(err, "give --workload once, or once for each run that is compared");
    for (size_t side = 1; side < MAX_RUNS && count == 1; side++)
        options->workloads[side] = options->workloads[0];
    bool ok = true;
    while (ok && options->run_count > 0 && options->run_count < count)
        ok = options_add_run(options, options->runs[0], err);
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
    const size_t count = options_side_count(options);
    size_t uses = options->counters && path_is_standard_input(options->counters) ? count : 0;
    for (size_t i = 0; i < options->run_count; i++)
        uses += path_is_standard_input(options->runs[i]);
    const char *repeated = count > 1 && is_pipe(options->counters) ? options->counters : NULL;
    if (options->run_count > 1 && strcmp(options->runs[0], options->runs[1]) == 0 && is_pipe(options->runs[0]))
        repeated = options->runs[0];
    return run_check_standard_input(uses, err) &&
           (!repeated || error_set(err, "%s is a pipe, which can be read only once; save it as a file", repeated));
}

bool options_settle(struct parser *parser, struct error *err)
{
    struct options *options = parser->options;
    options->loading.nodes = parser->counts[OPTION_NODES] ? text_string(&options->nodes) : NULL;
    options->demo_count = MIN(parser->counts[OPTION_DEMO], 2);
    options->filter.keeps_to_steps = options->view.per_step;
    if (options->wants_version || options->lists_libraries)
        return true;
    if (options->command == COMMAND_RULES)
        return options->run_count <= 1 || error_set(err, "name one rule set at a time");
    if (options->command == COMMAND_DATABASE)
        return settle_database(options, err);
    if (options->run_count > 0 && options->demo)
        return error_set(err, "give either --demo or a profile, not both (\"%s\" is no command)", options->runs[0]);
    if (options->run_count == 0 && !options->workloads[0] &&
        (parser->counts[OPTION_LIST_METRICS] || (parser->counts[OPTION_SPECS] && !options->demo))) {
        options->view.kind = parser->counts[OPTION_LIST_METRICS] ? VIEW_METRICS : VIEW_SYSTEM;
        return true;
    }
    if (!settle_workloads(parser, err))
        return false;
    if (options->run_count == 0 && (!options->demo || options->lists_nodes))
        return error_set(err, "name a profile, or try --demo");
    if (options_side_count(options) > MAX_RUNS)
        return error_set(err, "at most %d runs can be compared; --merge makes them the ranks of one", MAX_RUNS);
    return settle_pipes(options, err) && settle_filters(parser, err) && settle_view(parser, err) &&
           settle_output(parser, err);
}
