/* The options whose values add up, whether they are repeated or followed by plain words. */
#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/list.h"
#include "cli/amd_blocks.h"
#include "cli/option_parser.h"
#include "query/filter_type.h"

enum filter_kind option_filter(enum option_id id)
{
    return id >= OPTION_FILTERS && id < OPTION_VIEW ? (enum filter_kind)(id - OPTION_FILTERS) : FILTER_KIND_COUNT;
}

/* NULL if the option is no filter. */
static const struct filter_type *filter_of(enum option_id id)
{
    return option_filter(id) < FILTER_KIND_COUNT ? filter_types[option_filter(id)] : NULL;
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
static view_set views_of_block(const char *id)
{
    view_set views = 0;
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        views |= list_has(view_types[kind]->amd_ids, " ", id, strlen(id)) ? VIEW_BIT(kind) : 0;
    return views;
}

static bool add_blocks(struct parser *parser, const char *names, struct error *err)
{
    struct view *view = &parser->options->request.view;
    for (const char *at = names + strspn(names, ", "); *at; at += strspn(at, ", ")) {
        char word[32];
        enum metric_block block = BLOCK_COUNT;
        snprintf(word, sizeof word, "%.*s", (int)strcspn(at, ", "), at);
        const char *name = amd_block_id(word);
        at += strcspn(at, ", ");
        if (block_find(name, &block))
            view->counters.blocks |= 1U << block;
        else if (!is_metric_id(name))
            return option_wrong_value(OPTION_BLOCK, name,
                                      "compute, memory, roofline, occupancy, instruction, scheduler, branch, an id "
                                      "such as 17.1 or an alias from --list-blocks",
                                      err);
        else if (views_of_block(name))
            parser->numbered_views |= views_of_block(name);
        else if (!add_to_text(view->counters.metric_ids, ",", OPTION_BLOCK, name, err))
            return false;
    }
    return true;
}

/* Also keeps what each use of the flag said, in case it turns out that there is one for each run. */
static bool add_filter(struct parser *parser, enum option_id id, const char *value, struct error *err)
{
    struct options *options = parser->options;
    const bool is_per_run =
        filter_types[option_filter(id)]->traits & FILTER_IS_PER_RUN && parser->counts[id] <= MAX_RUNS;
    return filter_add(&options->request.filter, option_filter(id), value, err) &&
           (!is_per_run ||
            filter_add(&options->request.own_filters[parser->counts[id] - 1], option_filter(id), value, err));
}

static bool add_search(struct view *view, enum option_id id, const char *value, struct error *err)
{
    struct pattern *pattern = NULL;
    const bool ok =
        pattern_compile(value, PATTERN_SMART_CASE, &pattern, err) && add_to_text(view->search, "|", id, value, err);
    pattern_free(pattern);
    if (!ok)
        error_prefix(err, "--%s: ", option_specs[id].name);
    return ok;
}

bool option_list_add(struct parser *parser, enum option_id id, const char *value, struct error *err)
{
    struct options *options = parser->options;
    struct view *view = &options->request.view;
    /* Most likely a shell variable that was not set. */
    if (filter_of(id) != &regex_filter && filter_of(id) != &exclude_filter && !value[strspn(value, ", ")])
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
        return add_to_text(id == OPTION_LEVEL ? view->counters.levels : view->counters.data_types, ",", id, value, err);
    if (id == OPTION_SEARCH || id == OPTION_ROW_SEARCH)
        return add_search(view, id, value, err);
    const bool ok = add_filter(parser, id, value, err);
    if (!ok && filter_of(id) == &kernel_filter && isalpha((unsigned char)*value))
        error_write(err, "it takes ids, which --list-stats shows; --kernel-regex takes names such as \"%.40s\"", value);
    if (!ok)
        error_prefix(err, "%s: ", filter_flag(option_filter(id)).text);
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
    return (filter_of(id) && !filter_of(id)->word_characters) || id == OPTION_BLOCK || id == OPTION_DATA_TYPE ||
           id == OPTION_LEVEL || id == OPTION_COLUMNS || id == OPTION_MORE_COLUMNS || id == OPTION_NODES;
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
    return id != NO_LIST && !word[strspn(word, filter_of(id) ? filter_of(id)->word_characters : "0123456789-,<>= ")];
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
    if (parser->held_word && options->request.path_count == 0 && !options->request.demo_count &&
        access(parser->held_word, F_OK) == 0)
        return options_add_run(options, parser->held_word, err);
    return release_held_word(parser, err);
}
