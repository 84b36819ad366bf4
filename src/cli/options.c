#include "cli/options.h"

#include <getopt.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cli/option_table.h"

enum { PLAIN_WORD = 1, FIRST_LONG_VALUE = 256 };

#define NO_LIST OPTION_COUNT

struct parser {
    struct options *options;
    enum option_id open_list; /* the option that following words may add to */
    const char *held_word;    /* the last such word, which may yet turn out to be the run */
    enum option_id held_for;
    const char *view, *sort, *output_format;
};

/* FILTER_KIND_COUNT if the option is no filter. */
static enum filter_kind filter_of(enum option_id id)
{
    static const enum option_id options[FILTER_KIND_COUNT] = {
        [FILTER_REGEX] = OPTION_REGEX,         [FILTER_EXCLUDE] = OPTION_EXCLUDE, [FILTER_CATEGORIES] = OPTION_CATEGORY,
        [FILTER_KERNELS] = OPTION_KERNEL,      [FILTER_GPUS] = OPTION_GPU,        [FILTER_STREAMS] = OPTION_STREAM,
        [FILTER_DISPATCHES] = OPTION_DISPATCH,
    };
    enum filter_kind kind = 0;
    while (kind < FILTER_KIND_COUNT && options[kind] != id)
        kind++;
    return kind;
}

static bool takes_names(enum option_id id)
{
    return id == OPTION_CATEGORY || id == OPTION_BLOCK || id == OPTION_DATA_TYPE || id == OPTION_LEVEL;
}

static bool wrong_value(enum option_id id, const char *value, const char *expected, struct error *err)
{
    return error_set(err, "--%s takes %s, not \"%s\"", option_specs[id].name, expected, value);
}

static bool add_blocks(struct view *view, const char *names, struct error *err)
{
    for (const char *at = names; *at; at += strspn(at, ", ")) {
        char name[32];
        enum metric_block block = BLOCK_COUNT;
        snprintf(name, sizeof name, "%.*s", (int)strcspn(at, ", "), at);
        if (!block_find(name, &block))
            return wrong_value(OPTION_BLOCK, name,
                               "compute, memory, roofline, occupancy, instruction, scheduler or branch", err);
        view->blocks |= 1U << block;
        at += strcspn(at, ", ");
    }
    return true;
}

static bool add_to_text(char *text, const char *separator, enum option_id id, const char *value, struct error *err)
{
    const size_t used = strlen(text);
    return snprintf(text + used, VIEW_TEXT_BYTES - used, "%s%s", used > 0 ? separator : "", value) <
               (int)(VIEW_TEXT_BYTES - used) ||
           error_set(err, "--%s takes at most %d bytes", option_specs[id].name, VIEW_TEXT_BYTES - 1);
}

/* For the options that may be repeated. */
static bool add_value(struct options *options, enum option_id id, const char *value, struct error *err)
{
    struct view *view = &options->view;
    /* Most likely a shell variable that was not set. */
    if (id != OPTION_REGEX && id != OPTION_EXCLUDE && !value[strspn(value, ", ")])
        return error_set(err, "--%s needs a value that is not empty", option_specs[id].name);
    if (id == OPTION_BLOCK)
        return add_blocks(view, value, err);
    if (id == OPTION_DATA_TYPE || id == OPTION_LEVEL)
        return add_to_text(id == OPTION_LEVEL ? view->levels : view->data_types, ",", id, value, err);
    struct pattern *pattern = NULL;
    const bool ok = id == OPTION_SEARCH ? pattern_compile(value, PATTERN_SMART_CASE, &pattern, err) &&
                                              add_to_text(view->search, "|", id, value, err)
                                        : filter_add(&options->filter, filter_of(id), value, err);
    pattern_free(pattern);
    if (!ok)
        error_prefix(err, "%s: ", id == OPTION_SEARCH ? "--counter-regex" : filter_spelling(filter_of(id))->flag);
    return ok;
}

static bool release_held_word(struct parser *parser, struct error *err)
{
    const char *word = parser->held_word;
    parser->held_word = NULL;
    return !word || add_value(parser->options, parser->held_for, word, err);
}

static bool set_run(struct options *options, const char *path, struct error *err)
{
    if (options->run)
        return error_set(err, "give one profile at a time, not \"%s\" and \"%s\"", options->run, path);
    options->run = path;
    return true;
}

/* A list such as `-k 0 1 run.sqlite` ends at the first word of another form. */
static bool take_word(struct parser *parser, const char *word, struct error *err)
{
    const bool fits =
        takes_names(parser->open_list) ? !strpbrk(word, "./") : word[strspn(word, "0123456789-,<>= ")] == '\0';
    if (parser->open_list == NO_LIST || !fits) {
        parser->open_list = NO_LIST;
        return set_run(parser->options, word, err);
    }
    const bool ok = release_held_word(parser, err);
    parser->held_word = word;
    parser->held_for = parser->open_list;
    return ok;
}

static bool take_value_to_check(struct options *options, enum option_id id, const char *value, struct error *err)
{
    int64_t number = 0;
    switch (id) {
    case OPTION_OVERLAP:
        options->overlap = strcasecmp(value, "merged") == 0 ? OVERLAP_MERGED : OVERLAP_GPU;
        return options->overlap == OVERLAP_MERGED || strcasecmp(value, "gpu") == 0 ||
               wrong_value(id, value, "gpu or merged", err);
    case OPTION_AVERAGE:
        options->view.average = strcasecmp(value, "mean") == 0 ? AVERAGE_MEAN : AVERAGE_WEIGHTED;
        return options->view.average == AVERAGE_MEAN || strcasecmp(value, "weighted") == 0 ||
               wrong_value(id, value, "weighted or mean", err);
    case OPTION_WALL:
        options->view.shows_idle = true;
        return (number_parse_scaled(value, time_unit_scale(TIME_S), &options->view.wall_ns) &&
                options->view.wall_ns >= 0) ||
               wrong_value(id, value, "a number of seconds", err);
    case OPTION_UNIT:
        return time_unit_parse(value, &options->format.unit) || wrong_value(id, value, "s, ms, us or ns", err);
    default:
        if (!number_parse_integer(value, &number) || number < 0 || number > NUMBER_MAX_DECIMALS)
            return wrong_value(id, value, "a number from 0 to 18", err);
        options->format.decimals = (int)number;
        return true;
    }
}

static bool take_option(struct parser *parser, enum option_id id, const char *value, struct error *err)
{
    struct options *options = parser->options;
    const char **const strings[OPTION_COUNT] = {
        [OPTION_NSYS] = &options->nsys_command,
        [OPTION_RULES] = &options->rules,
        [OPTION_COUNTERS] = &options->counters,
        [OPTION_VIEW] = &parser->view,
        [OPTION_WITHIN] = &options->within,
        [OPTION_SORT] = &parser->sort,
        [OPTION_OUTPUT_FORMAT] = &parser->output_format,
        [OPTION_OUTPUT_NAME] = &options->output_name,
        [OPTION_THEME] = &options->theme,
    };
    bool *const switches[OPTION_COUNT] = {
        [OPTION_DEMO] = &options->demo,
        [OPTION_NO_CACHE] = &options->no_cache,
        [OPTION_IDLE] = &options->view.shows_idle,
        [OPTION_REVERSE] = &options->view.reversed,
        [OPTION_FULL_NAMES] = &options->format.full_names,
        [OPTION_TUI] = &options->wants_explorer,
        [OPTION_ASCII] = &options->format.ascii,
        [OPTION_CLASSIFY] = &options->classify,
        [OPTION_LIST_METRICS] = &options->lists_metrics,
        [OPTION_HELP] = &options->wants_help,
        [OPTION_VERSION] = &options->wants_version,
    };
    parser->open_list = NO_LIST;
    if (switches[id]) {
        *switches[id] = true;
        return true;
    }
    if (strings[id]) {
        *strings[id] = value;
        return *value || error_set(err, "--%s needs a value that is not empty", option_specs[id].name);
    }
    if (id == OPTION_PATH)
        return set_run(options, value, err);
    if (id == OPTION_REGEX || id == OPTION_EXCLUDE || id == OPTION_SEARCH)
        return add_value(options, id, value, err);
    if (filter_of(id) == FILTER_KIND_COUNT && !takes_names(id))
        return take_value_to_check(options, id, value, err);
    parser->open_list = id;
    return release_held_word(parser, err) && add_value(options, id, value, err);
}

/* The option table in the two forms that getopt_long reads. */
struct getopt_tables {
    char letters[2 * OPTION_COUNT + 3];
    struct option names[OPTION_COUNT + 1];
};

static void fill_getopt_tables(enum option_use use, struct getopt_tables *tables)
{
    /* "-" hands over plain words in order; ":" tells a missing value from an unknown option. */
    *tables = (struct getopt_tables){.letters = "-:"};
    char *letter = tables->letters + 2;
    struct option *name = tables->names;
    for (int id = 0; id < OPTION_COUNT; id++) {
        const struct option_spec *spec = &option_specs[id];
        if (!(spec->use & use))
            continue;
        *name++ =
            (struct option){spec->name, spec->argument ? required_argument : no_argument, NULL, FIRST_LONG_VALUE + id};
        if (spec->letter)
            *letter++ = spec->letter;
        if (spec->letter && spec->argument)
            *letter++ = ':';
    }
}

/* Abbreviations are refused: each would break the day that a new option began with the same letters. */
static bool identify_option(int result, const char *word, enum option_id *id, struct error *err)
{
    const int length = (int)strcspn(word, "=");
    if (result == ':')
        return error_set(err, "%s needs a value", word);
    for (*id = 0; *id < OPTION_COUNT; ++*id) {
        const struct option_spec *spec = &option_specs[*id];
        if (result == spec->letter ||
            (result == FIRST_LONG_VALUE + (int)*id && (size_t)length == strlen(spec->name) + 2))
            return true;
    }
    return error_set(err, "unknown option %.*s", optopt >= FIRST_LONG_VALUE ? (int)strlen(word) : length, word);
}

static bool read_arguments(struct parser *parser, int argc, char **argv, struct error *err)
{
    struct getopt_tables tables;
    fill_getopt_tables(parser->options->command == COMMAND_RULES ? FOR_RULES : FOR_PROFILES, &tables);
    optind = 0; /* starts afresh */
    bool ok = true;
    for (int at = 1, result = 0; ok && (result = getopt_long(argc, argv, tables.letters, tables.names, NULL)) != -1;
         at = optind) {
        enum option_id id = OPTION_COUNT;
        ok = result == PLAIN_WORD ? take_word(parser, optarg, err)
                                  : identify_option(result, argv[at], &id, err) && take_option(parser, id, optarg, err);
    }
    for (int at = optind; ok && at < argc; at++) /* after "--" */
        ok = set_run(parser->options, argv[at], err);

    struct options *options = parser->options;
    if (ok && parser->held_word && !options->run && !options->demo && access(parser->held_word, F_OK) == 0)
        return set_run(options, parser->held_word, err);
    return ok && release_held_word(parser, err);
}

static bool settle_view(const struct parser *parser, struct error *err)
{
    struct view *view = &parser->options->view;
    const char *within = parser->options->within;
    int64_t kernel_id = 0;
    if (parser->view && !view_find(parser->view, &view->kind))
        return wrong_value(OPTION_VIEW, parser->view,
                           "categories, kernels, dispatches, gpus, metrics, counters or roofline", err);
    if (!parser->view && (view->blocks || *view->search || *view->data_types || *view->levels))
        view->kind = view->blocks ? VIEW_METRICS : *view->search ? VIEW_COUNTERS : VIEW_ROOFLINE;
    else if (!parser->view && within)
        view->kind = number_parse_integer(within, &kernel_id) ? VIEW_DISPATCHES : VIEW_KERNELS;
    if (within && (view->kind == VIEW_CATEGORIES || view->kind == VIEW_GPUS))
        return error_set(err, "--within does not go with the %s view", view_layout(view->kind)->name);
    view->blocks = view->blocks ? view->blocks : ALL_BLOCKS;

    const struct view_layout *layout = view_layout(view->kind);
    view->sort_column = layout->default_sort;
    view->per_dispatch = view->kind == VIEW_ROOFLINE && parser->sort && strcasecmp(parser->sort, "dispatches") == 0;
    if (view->per_dispatch || (view->kind == VIEW_ROOFLINE && parser->sort && strcasecmp(parser->sort, "kernels") == 0))
        return true;
    if (!parser->sort || view_find_column(view->kind, parser->sort, &view->sort_column))
        return true;
    struct text ids = {0};
    text_printf(&ids, "a column of the %s view (", layout->name);
    for (size_t i = 0; i < layout->column_count; i++)
        text_printf(&ids, "%s%s", layout->columns[i].id, i + 1 < layout->column_count ? ", " : ")");
    wrong_value(OPTION_SORT, parser->sort, text_string(&ids), err);
    text_free(&ids);
    return false;
}

static bool settle_output(const struct parser *parser, struct error *err)
{
    struct options *options = parser->options;
    const char *format = parser->output_format;
    options->wants_output = format || options->output_name;
    if (options->wants_output && options->wants_explorer)
        return error_set(err, "--tui writes no output; press e in the explorer to export");
    if (!options->output_name)
        options->output_name = "-";
    options->output_format = format ? OUTPUT_TEXT : output_format_of_path(options->output_name, OUTPUT_TEXT);
    if (format && strcasecmp(format, "stdout") == 0)
        return strcmp(options->output_name, "-") == 0 ||
               error_set(err, "--output-format stdout writes no file; use txt with --output-name");
    return !format || output_format_parse(format, &options->output_format) ||
           wrong_value(OPTION_OUTPUT_FORMAT, format, "stdout, txt, csv or json", err);
}

bool options_parse(int argc, char **argv, struct options *options, struct error *err)
{
    *options =
        (struct options){.rules = DEFAULT_RULES, .view = {.wall_ns = NO_VALUE}, .format = {.decimals = ALL_DECIMALS}};
    if (argc > 1 && strcmp(argv[1], "analyze") == 0)
        options->command = COMMAND_ANALYZE;
    else if (argc > 1 && strcmp(argv[1], "rules") == 0)
        options->command = COMMAND_RULES;
    const int skipped = options->command != COMMAND_EXPLORE;

    struct parser parser = {.options = options, .open_list = NO_LIST};
    if (!read_arguments(&parser, argc - skipped, argv + skipped, err))
        return false;
    if (options->wants_help || options->wants_version || options->lists_metrics || options->command == COMMAND_RULES)
        return true;
    if (options->run && options->demo)
        return error_set(err, "give either --demo or a profile, not both (\"%s\" is no command)", options->run);
    if (!options->run && !options->demo)
        return error_set(err, "name a profile, or try --demo");
    return settle_view(&parser, err) && settle_output(&parser, err);
}

void options_free(struct options *options)
{
    filter_free(&options->filter);
}
