#include "query/rules.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/array.h"
#include "base/interner.h"
#include "base/text.h"
#include "config/ini_file.h"
#include "names/name_parts.h"
#include "os/folder.h"
#include "os/paths.h"

enum { MAX_INCLUDE_DEPTH = 8, MAX_INCLUDES = 1000 };

/* Words part at anything but a letter, and where the case changes: fused_add2, FusedAdd, RMSNorm. */
#define WORD_START "(?:(?<![A-Za-z])|(?<![A-Z])(?=[A-Z])|(?=[A-Z][a-z]))"
#define WORD_END "(?:(?![A-Za-z])|(?<![A-Z])(?=[A-Z])|(?=[A-Z][a-z]))"

static const char *const keys[] = {[RULE_MATCH] = "match", [RULE_NAME] = "name", [RULE_WORD] = "word"};

struct loader {
    struct rules *rules;
    size_t include_count;
    struct interner categories; /* in order of appearance, until all are known */
};

/* One file being read, perhaps on behalf of another. */
struct rule_file {
    struct loader *loader;
    struct resource resource;
    const struct rule_file *parent;
    int depth;
};

static bool read_rule_file(struct rule_file *file, struct error *err);

static bool compile(struct rule *rule, struct error *err)
{
    struct text words = {0};
    if (rule->kind == RULE_WORD)
        text_printf(&words, WORD_START "(?i:%s)" WORD_END, rule->expression);
    if (words.failed) {
        text_free(&words);
        return error_no_memory(err);
    }
    const bool ok = pattern_compile(rule->kind == RULE_WORD ? text_string(&words) : rule->expression,
                                    PATTERN_EXACT_CASE, &rule->pattern, err);
    text_free(&words);
    /* An error's position must refer to the pattern that the user wrote. */
    if (!ok && rule->kind == RULE_WORD)
        pattern_compile(rule->expression, PATTERN_EXACT_CASE, &rule->pattern, err);
    if (!ok)
        error_prefix(err, "bad pattern: ");
    return ok;
}

static bool add_rule(struct loader *loader, enum rule_kind kind, const char *category, const char *expression,
                     const char *origin, uint32_t line, struct error *err)
{
    struct rules *rules = loader->rules;
    if (rules->count == MAX_RULES)
        return error_set(err, TOO_MANY_RULES);
    if (!array_reserve(&rules->list, &rules->capacity, rules->count + 1, sizeof *rules->list))
        return error_no_memory(err);
    struct rule *rule = &rules->list[rules->count++];
    *rule =
        (struct rule){.kind = kind, .expression = string_copy(expression), .origin = string_copy(origin), .line = line};
    if (!rule->expression || !rule->origin ||
        !interner_add(&loader->categories, category, strlen(category), &rule->category))
        return error_no_memory(err);
    return compile(rule, err);
}

static bool add_entry(const struct rule_file *file, enum rule_kind kind, const struct ini_entry *entry,
                      struct error *err)
{
    if (!*entry->section)
        return error_set(err, "`%s` needs a [category] line above it", keys[kind]);
    if (!*entry->value)
        return error_set(err, "the pattern is empty");
    return add_rule(file->loader, kind, entry->section, entry->value, file->resource.origin, entry->line, err);
}

static bool is_being_read(const struct rule_file *file, const struct resource *resource)
{
    for (; file; file = file->parent) {
        if (!file->resource.built_in && !resource->built_in && path_same_file(file->resource.origin, resource->origin))
            return true;
    }
    return false;
}

static bool load_included(const struct rule_file *file, const char *wanted, struct resource *out, struct error *err)
{
    const char *origin = file->resource.origin;
    char *beside = wanted[0] == '/' ? string_copy(wanted) : path_beside(origin, wanted);
    if (!beside)
        return error_no_memory(err);
    const bool is_a_file =
        !file->resource.built_in && (resource_is_path(wanted) || (strchr(wanted, '/') && access(beside, F_OK) == 0));
    const bool is_loaded = is_a_file && resource_load("rules", beside, out, err);
    free(beside);
    if (is_a_file)
        return is_loaded;
    if (file->resource.built_in)
        return resource_load_builtin("rules", wanted, out, err);
    if (!resource_load("rules", wanted, out, err))
        return false;
    if (resource_is_path(wanted) || !is_being_read(file, out))
        return true;
    /* The user's default.ini that includes "default" means the one that it replaces. */
    resource_free(out);
    return resource_load_builtin("rules", wanted, out, err);
}

static bool include(const struct rule_file *file, const char *wanted, struct error *err)
{
    struct rule_file included = {.loader = file->loader, .parent = file, .depth = file->depth + 1};
    if (++file->loader->include_count > MAX_INCLUDES)
        return error_set(err, "there are more than %d includes", MAX_INCLUDES);
    bool ok = load_included(file, wanted, &included.resource, err);
    if (ok && (is_being_read(file, &included.resource) || included.depth > MAX_INCLUDE_DEPTH))
        ok = error_set(err, "%s includes itself, or includes go more than %d deep", wanted, MAX_INCLUDE_DEPTH);
    ok = ok && read_rule_file(&included, err);
    resource_free(&included.resource);
    return ok;
}

static bool take_entry(void *file, const struct ini_entry *entry, struct error *err)
{
    for (size_t kind = 0; kind < COUNT_OF(keys); kind++) {
        if (strcmp(entry->key, keys[kind]) == 0)
            return add_entry(file, (enum rule_kind)kind, entry, err);
    }
    if (strcmp(entry->key, "include") == 0)
        return include(file, entry->value, err);
    return error_set(err, "unknown key \"%s\"; write `match = PATTERN` (or `name`, or `word`) or `include = RULES`",
                     entry->key);
}

static bool read_rule_file(struct rule_file *file, struct error *err)
{
    return ini_file_parse(&file->resource, take_entry, file, err);
}

/* Renumbers the categories by name, so that comparing numbers compares names. */
static bool sort_categories(struct loader *loader)
{
    struct rules *rules = loader->rules;
    struct interner *names = &loader->categories;
    if (!interner_add(names, FALLBACK_CATEGORY, strlen(FALLBACK_CATEGORY), &rules->fallback))
        return false;
    uint32_t *sorted = interner_sorted(names);
    uint32_t *final = array_new(names->count, sizeof *final);
    rules->categories = array_new(names->count, sizeof *rules->categories);
    bool ok = sorted && final && rules->categories;
    for (uint32_t i = 0; ok && i < names->count; i++) {
        final[sorted[i]] = i;
        rules->categories[rules->category_count++] = string_copy(interner_key(names, sorted[i]));
        ok = rules->categories[i] != NULL;
    }
    if (ok) {
        rules->fallback = final[rules->fallback];
        for (size_t i = 0; i < rules->count; i++)
            rules->list[i].category = final[rules->list[i].category];
    }
    free(sorted);
    free(final);
    return ok;
}

static bool read_named(struct loader *loader, const char *wanted, struct error *err)
{
    struct rule_file file = {.loader = loader};
    const bool ok = resource_load("rules", wanted, &file.resource, err) && read_rule_file(&file, err) &&
                    (loader->rules->count > 0 ||
                     error_set(err, "%s: it holds no rules; write `[category]` and below it `match = PATTERN`",
                               file.resource.origin));
    resource_free(&file.resource);
    return ok;
}

/* Where two files have the set, the first one's closing ".*" must not hide the second one's patterns. */
static bool add_engine_rules(struct loader *loader, const struct engine_rules *known, const char *set,
                             struct error *err)
{
    const char *last_origin = "";
    for (size_t i = 0; i < known->count; i++)
        last_origin = strcmp(known->list[i].set, set) == 0 ? known->list[i].origin : last_origin;
    for (int is_late = 0; is_late <= 1; is_late++) {
        for (size_t i = 0; i < known->count; i++) {
            const struct engine_rule *rule = &known->list[i];
            const bool must_wait = strcmp(rule->pattern, ".*") == 0 && strcmp(rule->origin, last_origin) != 0;
            if (strcmp(rule->set, set) != 0 || must_wait != is_late)
                continue;
            if (!add_rule(loader, RULE_MATCH, rule->category, rule->pattern, rule->origin, rule->line, err)) {
                error_prefix(err, "%s:%u: ", rule->origin, rule->line);
                return false;
            }
        }
    }
    return true;
}

/* FILE.json:ENGINE/MODEL, or FILE.json if it has one set. */
static bool read_json_file(struct loader *loader, const char *wanted, const char *ending, struct error *err)
{
    struct engine_rules known = {0};
    struct interner sets = {0};
    struct text names = {0};
    char *path = string_copy_part(wanted, (size_t)(ending - wanted));
    bool ok = (path || error_no_memory(err)) && engine_rules_read(&known, path, err) &&
              (engine_rules_name_sets(&known, &sets) || error_no_memory(err));
    resource_join_names(&sets, ", ", &names);
    const char *only_set = ok && sets.count == 1 ? known.list->set : "";
    ok = ok && add_engine_rules(loader, &known, *ending ? ending + 1 : only_set, err) &&
         (loader->rules->count > 0 ||
          error_set(err, "%s: name one of its sets after a colon: %s", wanted, text_string(&names)));
    free(path);
    text_free(&names);
    interner_free(&sets);
    engine_rules_free(&known);
    return ok;
}

static bool read_wanted(struct loader *loader, const char *wanted, const struct engine_rules *given, struct error *err)
{

    if (name_find_ending(wanted, ".json"))
        return read_json_file(loader, wanted, wanted + strlen(wanted), err);
    for (const char *json = wanted; (json = strcasestr(json, ".json")); json++) {
        const char *end = json + strcspn(json, ":/");
        if (*end == ':')
            return read_json_file(loader, wanted, end, err);
    }
    struct engine_rules users = {0};
    bool ok = !given || add_engine_rules(loader, given, wanted, err);
    if (ok && loader->rules->count == 0 && strchr(wanted, '/') && !resource_is_path(wanted))
        ok = engine_rules_read_users(&users, err) && add_engine_rules(loader, &users, wanted, err);
    engine_rules_free(&users);
    return ok && (loader->rules->count > 0 || read_named(loader, wanted, err));
}

bool rules_load_among(const char *wanted, const struct engine_rules *given, struct rules **out, struct error *err)
{
    struct loader loader = {.rules = calloc(1, sizeof *loader.rules)};
    const bool ok = (loader.rules || error_no_memory(err)) && read_wanted(&loader, wanted, given, err) &&
                    (sort_categories(&loader) || error_no_memory(err));
    if (ok) {
        loader.rules->is_built_in_default = loader.rules->count > 0;
        for (const struct rule *rule = loader.rules->list; rule < loader.rules->list + loader.rules->count; rule++)
            loader.rules->is_built_in_default &=
                strcmp(wanted, DEFAULT_RULES) == 0 && strcmp(rule->origin, DEFAULT_RULES ".ini") == 0;
        *out = loader.rules;
    } else {
        rules_free(loader.rules);
    }
    interner_free(&loader.categories);
    return ok;
}

bool rules_load(const char *wanted, struct rules **out, struct error *err)
{
    return rules_load_among(wanted, NULL, out, err);
}

bool rules_name_sets(const struct engine_rules *given, struct interner *names, struct error *err)
{
    struct engine_rules users = {0};
    const bool ok = engine_rules_read_users(&users, err) &&
                    ((resource_names("rules", names) && engine_rules_name_sets(&users, names) &&
                      (!given || engine_rules_name_sets(given, names))) ||
                     error_no_memory(err));
    engine_rules_free(&users);
    return ok;
}

void rules_free(struct rules *rules)
{
    if (!rules)
        return;
    for (size_t i = 0; i < rules->count; i++) {
        free(rules->list[i].expression);
        free(rules->list[i].origin);
        pattern_free(rules->list[i].pattern);
    }
    for (uint32_t i = 0; i < rules->category_count; i++)
        free(rules->categories[i]);
    free(rules->list);
    free(rules->categories);
    free(rules);
}

bool rules_copy(const struct rules *rules, struct rules **out, struct error *err)
{
    struct rules *copy = calloc(1, sizeof *copy);
    if (!copy)
        return error_no_memory(err);
    copy->fallback = rules->fallback;
    copy->list = array_new(rules->count, sizeof *copy->list);
    bool ok = copy->list || error_no_memory(err);
    while (ok && copy->count < rules->count) {
        const struct rule *from = &rules->list[copy->count];
        struct rule *rule = &copy->list[copy->count++];
        *rule = (struct rule){
            from->kind, string_copy(from->expression), string_copy(from->origin), from->line, from->category, NULL};
        ok = rule->expression && rule->origin ? compile(rule, err) : error_no_memory(err);
    }
    if (ok)
        *out = copy;
    else
        rules_free(copy);
    return ok;
}

/* Tries the rules from `first` up to `end` on one part of the name, unless an earlier try has settled it. */
static bool try_rules(const struct rule *first, const struct rule *end, const char *part, size_t offset,
                      bool is_own_name, struct verdict *verdict, struct error *err)
{
    for (const struct rule *rule = first; rule < end && !verdict->rule; rule++) {
        struct pattern_match match;
        if (rule->kind == RULE_WORD && !is_own_name)
            continue;
        if (!pattern_search(rule->pattern, part, &match, err)) {
            error_prefix(err, "%s:%u: ", rule->origin, rule->line);
            return false;
        }
        match.start += offset;
        if (match.found)
            *verdict = (struct verdict){rule->category, rule, match};
    }
    return true;
}

static bool try_own_name_first(const struct rule *first, const struct rule *end, const char *name,
                               struct verdict *verdict, struct error *err)
{
    const struct own_name own = own_name_find(name);
    char *part = string_copy_part(name + own.start, own.parameters - own.start);
    if (!part)
        return error_no_memory(err);
    part[own.end - own.start] = '\0';
    bool ok = try_rules(first, end, part, own.start, true, verdict, err);
    if (ok && own.parameters > own.end) {
        part[own.end - own.start] = name[own.end];
        ok = try_rules(first, end, part, own.start, false, verdict, err);
    }
    free(part);
    return ok && (!name[own.parameters] || try_rules(first, end, name + own.start, own.start, false, verdict, err));
}

bool rules_classify(const struct rules *rules, const char *name, struct verdict *verdict, struct error *err)
{
    *verdict = (struct verdict){.category = rules->fallback};
    const struct rule *const last = rules->list + rules->count;
    bool ok = true;
    for (const struct rule *first = rules->list, *end = first; ok && first < last && !verdict->rule; first = end) {
        const bool is_match = first->kind == RULE_MATCH;
        while (end < last && (end->kind == RULE_MATCH) == is_match)
            end++;
        ok = is_match ? try_rules(first, end, name, 0, false, verdict, err)
                      : try_own_name_first(first, end, name, verdict, err);
    }
    return ok;
}

bool rules_find_category(const struct rules *rules, const char *name, uint32_t *category)
{
    bool found = false;
    for (uint32_t i = 0; i < rules->category_count; i++) {
        if (strcmp(rules->categories[i], name) == 0 || (!found && strcasecmp(rules->categories[i], name) == 0)) {
            *category = i;
            found = true;
        }
    }
    return found;
}

bool rules_no_such_category(const struct rules *rules, const char *name, struct error *err)
{
    struct text known = {0};
    for (uint32_t i = 0; i < rules->category_count; i++)
        text_printf(&known, " %s", rules->categories[i]);
    error_write(err, "no category \"%s\"; the rules have%s", name, text_string(&known));
    text_free(&known);
    return false;
}
