#include "config/engine_rules.h"

#include "base/array.h"
#include "base/text.h"
#include "format/json.h"
#include "format/source.h"
#include "os/folder.h"
#include "os/paths.h"

#include <stdlib.h>
#include <string.h>

#define SHAPE "rules in JSON look like {\"ENGINE\": {\"MODEL\": {\"PATTERN\": \"CATEGORY\"}}}"

struct parser {
    struct engine_rules *rules;
    size_t first; /* the index of this file's first rule */
    const char *path;
    struct json json;
    const char *counted; /* how far `line` has been counted */
    uint32_t line;
};

static uint32_t current_line(struct parser *parser)
{
    for (; parser->counted < parser->json.at; parser->counted++)
        parser->line += *parser->counted == '\n';
    return parser->line;
}

/* As in Python, a key that is repeated keeps its first place and takes its last value. */
static struct engine_rule *rule_for(struct parser *parser, const char *set)
{
    struct engine_rules *rules = parser->rules;
    for (struct engine_rule *rule = rules->list + parser->first; rule < rules->list + rules->count; rule++) {
        if (strcmp(rule->set, set) == 0 && json_is(&parser->json, rule->pattern))
            return rule;
    }
    struct engine_rule *rule = &rules->list[rules->count++];
    *rule = (struct engine_rule){string_copy(set), string_copy_part(parser->json.text, parser->json.length), NULL,
                                 string_copy(parser->path), current_line(parser)};
    return rule->set && rule->pattern && rule->origin ? rule : NULL;
}

static bool read_model(struct parser *parser, const char *set, struct error *err)
{
    struct json *json = &parser->json;
    struct engine_rules *rules = parser->rules;
    if (!json_enter_object(json))
        return error_set(err, SHAPE);
    while (json_next_key(json)) {
        if (rules->count - parser->first == MAX_RULES)
            return error_set(err, TOO_MANY_RULES);
        struct engine_rule *rule = array_reserve(&rules->list, &rules->capacity, rules->count + 1, sizeof *rule)
                                       ? rule_for(parser, set)
                                       : NULL;
        if (!rule)
            return error_no_memory(err);
        if (json_peek(json) != '"' || !json_scalar(json) || json->length == 0)
            return error_set(err, "the pattern \"%s\" has no category; " SHAPE, rule->pattern);
        free(rule->category);
        rule->category = string_copy_part(json->text, json->length);
        if (!rule->category)
            return error_no_memory(err);
    }
    return true;
}

static bool read_engines(struct parser *parser, struct error *err)
{
    struct json *json = &parser->json;
    struct text set = {0};
    bool ok = json_enter_object(json) || error_set(err, SHAPE);
    while (ok && json_next_key(json)) {
        const size_t engine_length = json->length + 1;
        text_truncate(&set, 0);
        text_printf(&set, "%.*s/", (int)json->length, json->text);
        ok = json_enter_object(json) || error_set(err, SHAPE);
        while (ok && json_next_key(json)) {
            text_truncate(&set, engine_length);
            text_append(&set, json->text, json->length);
            ok = set.failed ? error_no_memory(err) : read_model(parser, text_string(&set), err);
        }
    }
    text_free(&set);
    if (json->state != JSON_READING)
        return error_set(err, json->state == JSON_CUT_SHORT ? "its JSON is cut short" : "its JSON is malformed");
    return ok && (json_peek(json) == 0 || error_set(err, "something follows the end of its JSON"));
}

bool engine_rules_read(struct engine_rules *rules, const char *path, struct error *err)
{
    char *content = NULL;
    struct error unused;
    bool ok = source_read_text(path, &content, err);
    if (ok) {
        struct parser parser = {rules, rules->count, path, .counted = content, .line = 1};
        json_open_string(&parser.json, content + json_preamble_length(content), &unused);
        ok = read_engines(&parser, err) && (rules->count > parser.first || error_set(err, "it holds no rules; " SHAPE));
        if (!ok)
            error_prefix(err, "%s:%u: ", path, current_line(&parser));
        json_free(&parser.json);
    } else {
        error_prefix(err, "%s: ", path);
    }
    free(content);
    return ok;
}

bool engine_rules_read_users(struct engine_rules *rules, struct error *err)
{
    struct folder folder = {0};
    char *path = path_in_user_folder(FOLDER_CONFIG, "rules");
    bool ok = !path || !path_is_folder(path) || folder_list(path, 0, &folder, err);
    for (size_t i = 0; ok && i < folder.count; i++)
        ok =
            !name_find_ending(folder.entries[i].name, ".json") || engine_rules_read(rules, folder.entries[i].path, err);
    folder_free(&folder);
    free(path);
    return ok;
}

void engine_rules_free(struct engine_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        free(rules->list[i].set);
        free(rules->list[i].pattern);
        free(rules->list[i].category);
        free(rules->list[i].origin);
    }
    free(rules->list);
    *rules = (struct engine_rules){0};
}

bool engine_rules_name_sets(const struct engine_rules *rules, struct interner *names)
{
    bool ok = true;
    uint32_t id = 0;
    for (size_t i = 0; ok && i < rules->count; i++)
        ok = interner_add(names, rules->list[i].set, strlen(rules->list[i].set), &id);
    return ok;
}
