/* The options whose values add up, whether they are repeated or followed by plain words. */
#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "cli/option_parser.h"

enum filter_kind option_filter(enum option_id id)
{
    static const enum option_id options[FILTER_KIND_COUNT] = {
        [FILTER_REGEX] = OPTION_REGEX,
        [FILTER_EXCLUDE] = OPTION_EXCLUDE,
        [FILTER_CATEGORIES] = OPTION_CATEGORY,
        [FILTER_KERNELS] = OPTION_KERNEL,
        [FILTER_GPUS] = OPTION_GPU,
        [FILTER_RANKS] = OPTION_RANK,
        [FILTER_STREAMS] = OPTION_STREAM,
        [FILTER_DISPATCHES] = OPTION_DISPATCH,
        [FILTER_RANGE] = OPTION_RANGE,
        [FILTER_RANGE_PATH] = OPTION_RANGE_PATH,
        [FILTER_STEPS] = OPTION_STEP,
        [FILTER_FROM] = OPTION_FROM,
        [FILTER_TO] = OPTION_TO,
    };
    enum filter_kind kind = 0;
    while (kind < FILTER_KIND_COUNT && options[kind] != id)
        kind++;
    return kind;
}

static bool add_to_text(char *text, const char *separator, enum option_id id, const char *value, struct error *err)
{
    const size_t used = strlen(text);
    return snprintf(text + used, VIEW_TEXT_BYTES - used, "%s%s", used > 0 ? separator : "", value) <
               (int)(VIEW_TEXT_BYTES - used) ||
           error_set(err, "--%s takes at most %d bytes", option_specs[id].name, VIEW_TEXT_BYTES - 1);
}

static bool is_metric_id(const char *word)
{
    return isdigit((unsigned char)*word) && !word[strspn(word, "0123456789.,")];
}

/* Some of AMD's blocks are views of their own here. */
static unsigned views_of_block(const char *id)
{
    static const struct {
        const char *id;
        unsigned views;
    } blocks[] = {
        {"0", 1U << VIEW_KERNELS | 1U << VIEW_DISPATCHES},
        {"0.1", 1U << VIEW_KERNELS},
        {"0.2", 1U << VIEW_DISPATCHES},
        {"1", 1U << VIEW_SYSTEM},
        {"1.1", 1U << VIEW_SYSTEM},
        {"4", 1U << VIEW_ROOFLINE},
        {"4.1", 1U << VIEW_ROOFLINE},
        {"4.2", 1U << VIEW_ROOFLINE},
        {"21", 1U << VIEW_SAMPLES},
        {"21.1", 1U << VIEW_SAMPLES},
    };
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        if (strcmp(blocks[i].id, id) == 0)
            return blocks[i].views;
    }
    return 0;
}

static bool add_blocks(struct parser *parser, const char *names, struct error *err)
{
    struct view *view = &parser->options->view;
    for (const char *at = names + strspn(names, ", "); *at; at += strspn(at, ", ")) {
        char name[32];
        enum metric_block block = BLOCK_COUNT;
        snprintf(name, sizeof name, "%.*s", (int)strcspn(at, ", "), at);
        at += strcspn(at, ", ");
        if (block_find(name, &block))
            view->blocks |= 1U << block;
        else if (!is_metric_id(name))
            return option_wrong_value(
                OPTION_BLOCK, name,
                "compute, memory, roofline, occupancy, instruction, scheduler, branch or an id such as 17.1", err);
        else if (views_of_block(name))
            parser->numbered_views |= views_of_block(name);
        else if (!add_to_text(view->metric_ids, ",", OPTION_BLOCK, name, err))
            return false;
    }
    return true;
}

/* Also keeps what each use of the flag said, in case it turns out that there is one for each run. */
static bool add_filter(struct parser *parser, enum option_id id, const char *value, struct error *err)
{
    struct options *options = parser->options;
    const bool is_per_run = (id == OPTION_KERNEL || id == OPTION_DISPATCH || id == OPTION_GPU || id == OPTION_STEP) &&
                            parser->counts[id] <= MAX_RUNS;
    return filter_add(&options->filter, option_filter(id), value, err) &&
           (!is_per_run || filter_add(&options->own_filters[parser->counts[id] - 1], option_filter(id), value, err));
}

bool option_list_add(struct parser *parser, enum option_id id, const char *value, struct error *err)
{
    struct options *options = parser->options;
    struct view *view = &options->view;
    /* Most likely a shell variable that was not set. */
    if (id != OPTION_REGEX && id != OPTION_EXCLUDE && !value[strspn(value, ", ")])
        return error_set(err, "--%s needs a value that is not empty", option_specs[id].name);
    if (id == OPTION_GUI)
        return true;
    if (id == OPTION_BLOCK)
        return add_blocks(parser, value, err);
    if (id == OPTION_LIST_METRICS || id == OPTION_REPORT_DIFF)
        return option_take_checked(options, id, value, err);
    struct text *list = id == OPTION_NODES          ? &options->nodes
                        : id == OPTION_COLUMNS      ? &options->columns
                        : id == OPTION_MORE_COLUMNS ? &options->more_columns
                                                    : NULL;
    if (list) {
        text_printf(list, "%s%s", list->length > 0 ? "," : "", value);
        return !list->failed || error_no_memory(err);
    }
    if (id == OPTION_DATA_TYPE || id == OPTION_LEVEL)
        return add_to_text(id == OPTION_LEVEL ? view->levels : view->data_types, ",", id, value, err);
    struct pattern *pattern = NULL;
    const bool ok = id == OPTION_SEARCH ? pattern_compile(value, PATTERN_SMART_CASE, &pattern, err) &&
                                              add_to_text(view->search, "|", id, value, err)
                                        : add_filter(parser, id, value, err);
    pattern_free(pattern);
    if (!ok && id == OPTION_KERNEL && isalpha((unsigned char)*value))
        error_write(err, "it takes ids, which --list-stats shows; --kernel-regex takes names such as \"%.40s\"", value);
    if (!ok)
        error_prefix(err, "%s: ", id == OPTION_SEARCH ? "--counter-regex" : filter_spelling(option_filter(id))->flag);
    return ok;
}

static bool release_held_word(struct parser *parser, struct error *err)
{
    const char *word = parser->held_word;
    parser->held_word = NULL;
    return !word || option_list_add(parser, parser->held_for, word, err);
}

bool option_list_open(struct parser *parser, enum option_id id, struct error *err)
{
    const bool takes_words = option_takes_list(&option_specs[id]) || option_value_is_optional(&option_specs[id]);
    parser->open_list = takes_words ? id : NO_LIST;
    /* A word that was held for this option belongs to its last use. */
    return !takes_words || release_held_word(parser, err);
}

static bool takes_names(enum option_id id)
{
    return id == OPTION_CATEGORY || id == OPTION_BLOCK || id == OPTION_DATA_TYPE || id == OPTION_LEVEL ||
           id == OPTION_COLUMNS || id == OPTION_MORE_COLUMNS || id == OPTION_NODES;
}

static bool fits_list(const struct parser *parser, const char *word)
{
    const enum option_id id = parser->open_list;
    if (id == OPTION_LIST_METRICS || id == OPTION_REPORT_DIFF)
        return id == OPTION_REPORT_DIFF ? !word[strspn(word, "0123456789.")] : !strpbrk(word, "./");
    if (id == OPTION_NODES)
        return !strchr(word, '/');
    if (takes_names(id))
        return !strpbrk(word, "./") || (id == OPTION_BLOCK && is_metric_id(word));
    return id != NO_LIST && !word[strspn(word, id == OPTION_GPU ? "0123456789-,<>= :?" : "0123456789-,<>= ")];
}

bool option_list_take_word(struct parser *parser, const char *word, struct error *err)
{
    if (!fits_list(parser, word)) {
        parser->open_list = NO_LIST;
        return options_add_run(parser->options, word, err);
    }
    const bool ok = release_held_word(parser, err);
    parser->held_word = word;
    parser->held_for = parser->open_list;
    return ok;
}

bool option_list_finish(struct parser *parser, struct error *err)
{
    struct options *options = parser->options;
    if (parser->held_word && options->run_count == 0 && !options->demo && access(parser->held_word, F_OK) == 0)
        return options_add_run(options, parser->held_word, err);
    return release_held_word(parser, err);
}
