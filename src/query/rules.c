#include "query/rules.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/interner.h"
#include "base/paths.h"
#include "config/ini_file.h"

enum { MAX_INCLUDE_DEPTH = 8 };

struct loader {
    struct rules *rules;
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

static bool add_rule(const struct rule_file *file, const struct ini_entry *entry, struct error *err)
{
    struct rules *rules = file->loader->rules;
    if (!*entry->section)
        return error_set(err, "`match` needs a [category] line above it");
    if (!*entry->value)
        return error_set(err, "the pattern is empty");
    if (!array_reserve(&rules->list, &rules->capacity, rules->count + 1, sizeof *rules->list))
        return error_no_memory(err);
    struct rule *rule = &rules->list[rules->count++];
    *rule =
        (struct rule){.expression = strdup(entry->value), .origin = strdup(file->resource.origin), .line = entry->line};
    if (!rule->expression || !rule->origin ||
        !interner_add(&file->loader->categories, entry->section, strlen(entry->section), &rule->category))
        return error_no_memory(err);
    if (pattern_compile(entry->value, PATTERN_EXACT_CASE, &rule->pattern, err))
        return true;
    error_prefix(err, "bad pattern: ");
    return false;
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
    if (resource_is_path(wanted) && wanted[0] != '/') {
        const char *origin = file->resource.origin;
        char *beside = string_printf("%.*s%s", (int)(path_base_name(origin) - origin), origin, wanted);
        const bool ok = beside ? resource_load("rules", beside, out, err) : error_no_memory(err);
        free(beside);
        return ok;
    }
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
    bool ok = load_included(file, wanted, &included.resource, err);
    if (ok && (is_being_read(file, &included.resource) || included.depth > MAX_INCLUDE_DEPTH))
        ok = error_set(err, "%s includes itself, or includes go more than %d deep", wanted, MAX_INCLUDE_DEPTH);
    ok = ok && read_rule_file(&included, err);
    resource_free(&included.resource);
    return ok;
}

static bool take_entry(void *file, const struct ini_entry *entry, struct error *err)
{
    if (strcmp(entry->key, "match") == 0)
        return add_rule(file, entry, err);
    if (strcmp(entry->key, "include") == 0)
        return include(file, entry->value, err);
    return error_set(err, "unknown key \"%s\"; write `match = PATTERN` or `include = RULES`", entry->key);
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
        rules->categories[rules->category_count++] = strdup(interner_key(names, sorted[i]));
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

bool rules_load(const char *wanted, struct rules **out, struct error *err)
{
    struct loader loader = {.rules = calloc(1, sizeof *loader.rules)};
    struct rule_file file = {.loader = &loader};
    bool ok = (loader.rules || error_no_memory(err)) && resource_load("rules", wanted, &file.resource, err) &&
              read_rule_file(&file, err);
    if (ok && loader.rules->count == 0)
        ok = error_set(err, "%s: it holds no rules; write `[category]` and below it `match = PATTERN`",
                       file.resource.origin);
    ok = ok && (sort_categories(&loader) || error_no_memory(err));
    if (ok)
        *out = loader.rules;
    else
        rules_free(loader.rules);
    resource_free(&file.resource);
    interner_free(&loader.categories);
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

bool rules_classify(const struct rules *rules, const char *name, struct verdict *verdict, struct error *err)
{
    *verdict = (struct verdict){.category = rules->fallback};
    for (size_t i = 0; i < rules->count; i++) {
        const struct rule *rule = &rules->list[i];
        if (!pattern_search(rule->pattern, name, &verdict->match, err)) {
            error_prefix(err, "%s:%u: ", rule->origin, rule->line);
            return false;
        }
        if (verdict->match.found) {
            verdict->category = rule->category;
            verdict->rule = rule;
            break;
        }
    }
    return true;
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
