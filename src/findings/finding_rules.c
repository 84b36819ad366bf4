#include "findings/finding_rules.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/list.h"
#include "base/number.h"
#include "base/utf8.h"
#include "config/ini_file.h"
#include "metrics/definitions.h"
#include "metrics/expression.h"

#define PATTERN_KEYS "match unless ncu gpus_without"
#define SETTINGS "all edge first_use changes counters" /* sections that are no findings */
#define FORMULA_KEYS "when saves"
#define COMMON_KEYS "title hint advice least_pct evidence gpus block row line needs_estimate ncu " FORMULA_KEYS

enum { LONGEST_KEY = 128 };

struct loader {
    struct finding_rules *rules;
    bool is_built_in; /* a test checks those, so that no start pays for it */
};

/* `length` is that of the section's name. */
static struct rule_value *find_value(const struct finding_rules *rules, const char *section, size_t length,
                                     const char *key)
{
    char joined[2 * LONGEST_KEY];
    uint32_t id = 0;
    const int size = snprintf(joined, sizeof joined, "%.*s%c%s", (int)length, section, '\0', key);
    return size < (int)sizeof joined && interner_find(&rules->keys, joined, (size_t)size + 1, &id) ? &rules->values[id]
                                                                                                   : NULL;
}

static struct rule_value *inherited_value(const struct finding_rules *rules, const char *section, const char *key)
{
    struct rule_value *value = find_value(rules, section, strlen(section), key);
    value = value ? value : find_value(rules, section, strcspn(section, " "), key);
    return value ? value : find_value(rules, "all", strlen("all"), key);
}

static bool is_among(const char *list, const char *word)
{
    return list_has(list, " ", word, strlen(word));
}

static bool check_formula(const char *formula, struct error *err)
{
    struct expression expression = {0};
    const bool ok = expression_compile(&expression, formula, err) &&
                    (!expression_has(&expression, OP_AVG, OP_QUANTILE) ||
                     error_set(err, "a test is of one launch, so it cannot add up or average"));
    expression_free(&expression);
    return ok;
}

bool evidence_next_formula(const char **rest, struct text *words, struct text *formula)
{
    const char *open = strchr(*rest, '{');
    const char *close = open ? strchr(open, '}') : NULL;
    text_append(words, *rest, close ? (size_t)(open - *rest) : strlen(*rest));
    if (!close)
        return false;
    text_truncate(formula, 0);
    text_append(formula, open + 1, (size_t)(close - open - 1));
    *rest = close + 1;
    return true;
}

static bool check_evidence(const char *evidence, struct error *err)
{
    struct text words = {0};
    struct text formula = {0};
    bool ok = true;
    while (ok && evidence_next_formula(&evidence, &words, &formula))
        ok = check_formula(text_string(&formula), err);
    text_free(&words);
    text_free(&formula);
    return ok;
}

static bool check_value(const struct ini_entry *entry, struct error *err)
{
    static const char *const choices[][2] = {
        {"gpus", "nvidia amd instinct gfx115x"}, {"line", "shared global samples"}, {"needs_estimate", "yes no"}};
    static const char *const number_endings[] = {"_pct", "_ms", "_us", "_bytes", "_gbps", "_factor", "_count"};
    double number = 0;
    enum metric_block block = 0;
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (strcmp(entry->key, choices[i][0]) == 0 && !is_among(choices[i][1], entry->value))
            return error_set(err, "%s is one of: %s", entry->key, choices[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(number_endings); i++) {
        if (string_ends_with(entry->key, number_endings[i]))
            return (number_parse_real(entry->value, &number) && number >= 0) ||
                   error_set(err, "%s takes a number, 0 or more, and not \"%s\"", entry->key, entry->value);
    }
    if (strcmp(entry->key, "title") == 0 && !*entry->value)
        return error_set(err, "the title is empty");
    if (strcmp(entry->key, "block") == 0)
        return block_find(entry->value, &block) || error_set(err, "there is no block \"%s\"", entry->value);
    if (strcmp(entry->key, "evidence") == 0)
        return check_evidence(entry->value, err);
    if (is_among(FORMULA_KEYS, entry->key))
        return check_formula(entry->value, err);
    struct pattern *pattern = NULL;
    const bool ok =
        !is_among(PATTERN_KEYS, entry->key) || pattern_compile(entry->value, PATTERN_EXACT_CASE, &pattern, err);
    pattern_free(pattern);
    return ok;
}

/* A section of the user's own can only be a test of counters, or a home for ncu's advice. */
static bool check_entry(const struct finding_rules *rules, const struct ini_entry *entry, struct error *err)
{
    if (!*entry->section || strlen(entry->section) >= LONGEST_KEY)
        return error_set(err, "this needs a section above it, such as [host_bound]");
    if (strcmp(entry->key, "view") == 0 ||
        (!is_among(COMMON_KEYS, entry->key) && !inherited_value(rules, entry->section, entry->key)))
        return error_set(err, "[%s] has no key \"%s\"", entry->section, entry->key);
    const size_t id_length = strcspn(entry->section, " ");
    if (strcmp(entry->key, "least_pct") == 0 && entry->section[id_length])
        return error_set(err, "least_pct holds for all forms of a finding, so it belongs in [%.*s]", (int)id_length,
                         entry->section);
    if (is_among(SETTINGS, entry->section) && strcmp(entry->key, "least_pct") != 0 && is_among(COMMON_KEYS, entry->key))
        return error_set(err, "[%s] is no finding, so it has no key \"%s\"", entry->section, entry->key);
    return check_value(entry, err);
}

static bool take_entry(void *context, const struct ini_entry *entry, struct error *err)
{
    const struct loader *loader = context;
    struct finding_rules *rules = loader->rules;
    if (!loader->is_built_in && !check_entry(rules, entry, err))
        return false;
    struct text scratch = {0};
    const uint32_t count = rules->keys.count;
    uint32_t id = 0;
    const bool ok =
        array_reserve(&rules->values, &rules->capacity, (size_t)count + 1, sizeof *rules->values) &&
        interner_add(&rules->sections, entry->section, strlen(entry->section), &id) &&
        interner_add_strings(&rules->keys, (const char *const[]){entry->section, entry->key}, 2, &scratch, &id);
    text_free(&scratch);
    if (!ok)
        return error_no_memory(err);
    if (id < count)
        free(rules->values[id].text);
    rules->values[id] = (struct rule_value){utf8_valid_copy(entry->value), NULL};
    return rules->values[id].text || error_no_memory(err);
}

bool finding_rules_parse(struct finding_rules *rules, const struct resource *file, struct error *err)
{
    return ini_file_parse(file, take_entry, &(struct loader){rules, file->built_in}, err);
}

static bool load_users_file(void *rules, const char *name, const struct resource *file, struct error *err)
{
    (void)name;
    return file->built_in || finding_rules_parse(rules, file, err);
}

/* A misspelt section would otherwise change nothing, and say nothing. */
static bool check_new_sections(const struct finding_rules *rules, uint32_t first, struct error *err)
{
    for (uint32_t id = first; id < rules->sections.count; id++) {
        const char *section = interner_key(&rules->sections, id);
        if (!rule_text(rules, section, "title") ||
            (!rule_own_text(rules, section, "when") && !rule_own_text(rules, section, "ncu")))
            return error_set(
                err, "in your " FINDING_RULES ", [%s] is not built in, so it needs a title, and when or ncu", section);
    }
    return true;
}

bool finding_rules_load(struct finding_rules *rules, struct error *err)
{
    bool ok = true;
    for (const struct builtin_file *builtin = builtin_files; ok && builtin->kind; builtin++) {
        struct resource file = {0};
        ok =
            strcmp(builtin->kind, FINDING_RULES) != 0 ||
            (resource_load_builtin(FINDING_RULES, builtin->name, &file, err) && finding_rules_parse(rules, &file, err));
        resource_free(&file);
    }
    const uint32_t built_in_count = rules->sections.count;
    return ok && (!resource_has_users_files(FINDING_RULES) ||
                  (resource_each(FINDING_RULES, BUILT_IN_FIRST, load_users_file, rules, err) &&
                   check_new_sections(rules, built_in_count, err)));
}

void finding_rules_free(struct finding_rules *rules)
{
    for (uint32_t id = 0; id < rules->keys.count; id++) {
        free(rules->values[id].text);
        pattern_free(rules->values[id].pattern);
    }
    free(rules->values);
    interner_free(&rules->keys);
    interner_free(&rules->sections);
    *rules = (struct finding_rules){0};
}

const char *rule_own_text(const struct finding_rules *rules, const char *section, const char *key)
{
    const struct rule_value *value = find_value(rules, section, strlen(section), key);
    return value ? value->text : NULL;
}

const char *rule_text(const struct finding_rules *rules, const char *section, const char *key)
{
    const struct rule_value *value = inherited_value(rules, section, key);
    return value ? value->text : NULL;
}

double rule_number(const struct finding_rules *rules, const char *section, const char *key)
{
    const char *text = rule_text(rules, section, key);
    double number = 0;
    return text && number_parse_real(text, &number) ? number : (double)NAN;
}

bool rule_matches(struct finding_rules *rules, const char *section, const char *key, const char *subject)
{
    struct rule_value *value = inherited_value(rules, section, key);
    struct pattern_match match = {0};
    struct error ignored; /* the patterns were checked, and memory that ran out leaves its mark */
    return value && *value->text &&
           (value->pattern || pattern_compile(value->text, PATTERN_EXACT_CASE, &value->pattern, &ignored)) &&
           pattern_search(value->pattern, subject, &match, &ignored) && match.found;
}
