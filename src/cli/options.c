/* Puts each argument in its place among the options. */
#include "cli/options.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "cli/option_parser.h"
#include "names/name_level.h"

bool options_add_run(struct options *options, const char *path, struct error *err)
{
    if (!array_reserve(&options->request.paths, &options->path_capacity, options->request.path_count + 1,
                       sizeof *options->request.paths))
        return error_no_memory(err);
    options->request.paths[options->request.path_count++] = path;
    return true;
}

/* Where to store the value of an option that takes one arbitrary string. NULL for any other option. */
static const char **string_of(struct parser *parser, enum option_id id)
{
    struct options *options = parser->options;
    const char **const strings[OPTION_COUNT] = {
        [OPTION_NSYS] = &options->request.loading.nsys_command,
        [OPTION_RULES] = &options->request.rules,
        [OPTION_COUNTERS] = &options->request.counters,
        [OPTION_SHAPES_FROM] = &options->request.lender,
        [OPTION_SOURCE_DIR] = &options->request.view.counters.source_folder,
        [OPTION_VIEW] = &parser->view,
        [OPTION_BASELINE] = &options->request.baseline,
        [OPTION_BASELINE_DISPATCH] = &options->request.baseline,
        [OPTION_WITHIN] = &options->request.within,
        [OPTION_SORT] = &parser->sort,
        [OPTION_OUTPUT_FORMAT] = &parser->output_format,
        [OPTION_OUTPUT_NAME] = &options->output_name,
        [OPTION_THEME] = &options->request.theme,
        [OPTION_CONFIG_DIR] = &options->request.settings.config_dir,
        [OPTION_WORKLOAD] = &options->request.workloads[MIN(parser->counts[OPTION_WORKLOAD], MAX_RUNS - 1)],
        [OPTION_SUBJECT] = &options->database.subject,
        [OPTION_NAME] = &options->database.name,
        [OPTION_TEAM] = &options->database.team,
        [OPTION_LIBRARY] = &options->database.path,
        [OPTION_SAMPLE_ORDER] = &parser->sample_order,
    };
    return strings[id];
}

static bool *switch_of(struct options *options, enum option_id id)
{
    bool *const switches[OPTION_COUNT] = {
        [OPTION_NO_CACHE] = &options->request.loading.no_cache,
        [OPTION_PER_STEP] = &options->request.view.per_step,
        [OPTION_IDLE] = &options->request.view.shows_idle,
        [OPTION_REVERSE] = &options->request.view.reversed,
        [OPTION_FULL_NAMES] = &options->request.format.full_names,
        [OPTION_TUI] = &options->wants_explorer,
        [OPTION_ASCII] = &options->request.format.ascii,
        [OPTION_CLASSIFY] = &options->classify,
        [OPTION_LIST_METRICS] = &options->lists_metrics,
        [OPTION_LIST_BLOCKS] = &options->lists_blocks,
        [OPTION_VERSION] = &options->wants_version,
        [OPTION_MERGE] = &options->request.merges,
        [OPTION_LIST_AVAILABLE] = &options->lists_metrics,
        [OPTION_LIST_NODES] = &options->lists_nodes,
        [OPTION_MULTIPLEXING] = &options->request.loading.spatial_multiplexing,
        [OPTION_VERBOSE] = &options->is_verbose,
        [OPTION_QUIET] = &options->is_quiet,
        [OPTION_DEPENDENCY] = &options->lists_libraries,
        [OPTION_IMPORT] = &options->database.imports,
        [OPTION_LIST] = &options->database.lists,
        [OPTION_REMOVE] = &options->database.removes,
    };
    return switches[id];
}

static bool take_option(struct parser *parser, enum option_id id, const char *value, struct error *err)
{
    struct options *options = parser->options;
    const char **string = string_of(parser, id);
    bool *setting = switch_of(options, id);
    if (!option_list_open(parser, id, err))
        return false;
    parser->counts[id]++;
    if (id == OPTION_TREE || id == OPTION_FLAT)
        options->request.view.form = id == OPTION_TREE ? FORM_TREE : FORM_FLAT;
    options->request.view.is_by_layer |= id == OPTION_LAYERS;
    if (setting)
        *setting = true;
    /* rocprof-compute's `--view table` asks for tables in place of charts, which is what the metrics are here. */
    if (!value || (id == OPTION_VIEW && strcmp(value, "table") == 0))
        return true;
    if (string) {
        *string = value;
        return *value || error_set(err, "--%s needs a value that is not empty", option_specs[id].name);
    }
    if (id == OPTION_PATH)
        return options_add_run(options, value, err);
    const bool adds_up = parser->open_list == id || option_filter(id) != FILTER_KIND_COUNT || id == OPTION_SEARCH ||
                         id == OPTION_ROW_SEARCH;
    return adds_up ? option_list_add(parser, id, value, err) : option_take_checked(options, id, value, err);
}

static bool take_word(struct parser *parser, const char *word, struct error *err)
{
    /* rocprof-compute takes -q and -V before its command too. */
    struct options *options = parser->options;
    if (options->command == COMMAND_EXPLORE && options->request.path_count == 0 &&
        strcmp(word, analyze_spec.name) == 0 && access(word, F_OK) != 0) {
        options->command = COMMAND_ANALYZE;
        return true;
    }
    return option_list_take_word(parser, word, err);
}

static enum command command_of(const struct command_spec *spec)
{
    return spec == &analyze_spec    ? COMMAND_ANALYZE
           : spec == &rules_spec    ? COMMAND_RULES
           : spec == &database_spec ? COMMAND_DATABASE
                                    : COMMAND_EXPLORE;
}

bool options_read(const struct arguments *arguments, struct options *options, struct error *err)
{
    *options = (struct options){.command = command_of(arguments->command),
                                .request = {.settings = {.name_level = FULL_NAME_LEVEL},
                                            .rules = DEFAULT_RULES,
                                            .view = {.type = &categories_view, .wall_ns = NO_VALUE},
                                            .format = {.decimals = ALL_DECIMALS}},
                                .most_growth = NO_VALUE};
    struct parser parser = {.options = options, .open_list = NO_LIST};
    bool ok = true;
    for (size_t i = 0; ok && i < arguments->count; i++) {
        const struct argument value = arguments->values[i];
        ok = value.option == PLAIN_WORD ? take_word(&parser, value.text, err)
                                        : take_option(&parser, (enum option_id)value.option, value.text, err);
    }
    for (char *const *word = arguments->rest; ok && word && *word; word++)
        ok = options_add_run(options, *word, err);
    return ok && option_list_finish(&parser, err) && options_settle(&parser, err);
}

void options_free(struct options *options)
{
    filter_free(&options->request.filter);
    for (size_t i = 0; i < MAX_RUNS; i++)
        filter_free(&options->request.own_filters[i]);
    free(options->request.paths);
    free(options->library);
    text_free(&options->nodes);
    text_free(&options->columns);
    text_free(&options->more_columns);
}
