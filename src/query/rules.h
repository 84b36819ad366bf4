/* Category rules: patterns in order, of which the first that is found in a name wins. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/pattern.h"
#include "config/engine_rules.h"

#define DEFAULT_RULES "default"
#define FALLBACK_CATEGORY "misc"

/* Consecutive rules other than RULE_MATCH are all tried on a kernel's own name before any is tried on its arguments. */
enum rule_kind {
    RULE_MATCH, /* anywhere in the full name */
    RULE_NAME,  /* in the own name, then with the template arguments, then with the parameter types */
    RULE_WORD,  /* whole words of the own name, in any letter case */
};

struct rule {
    enum rule_kind kind;
    char *expression;
    char *origin; /* the file it is in */
    uint32_t line;
    uint32_t category;
    struct pattern *pattern;
};

struct rules {
    struct rule *list;
    size_t count, capacity;
    char **categories; /* by name, FALLBACK_CATEGORY among them */
    uint32_t category_count;
    uint32_t fallback;
    bool is_built_in_default;
};

struct verdict {
    uint32_t category;
    const struct rule *rule;    /* NULL when none matched */
    struct pattern_match match; /* the part of the name that matched */
};

/* `wanted` is the name of a set, such as "default" or "vllm/llama", a path, or FILE.json:ENGINE/MODEL. */
bool rules_load(const char *wanted, struct rules **out, struct error *err);
/* Looks among `given`, which may be NULL, before anywhere else. */
bool rules_load_among(const char *wanted, const struct engine_rules *given, struct rules **out, struct error *err);
/* Adds the name of every set there is. */
bool rules_name_sets(const struct engine_rules *given, struct interner *names, struct error *err);
void rules_free(struct rules *rules);

/* A copy that can only classify, for another thread. Its verdicts point to its own rules. */
bool rules_copy(const struct rules *rules, struct rules **out, struct error *err);

/* For one thread at a time. */
bool rules_classify(const struct rules *rules, const char *name, struct verdict *verdict, struct error *err);

/* Ignores letter case, unless that is needed to tell two categories apart. */
bool rules_find_category(const struct rules *rules, const char *name, uint32_t *category);

/* Always false: sets an error that lists the categories there are. */
bool rules_no_such_category(const struct rules *rules, const char *name, struct error *err);
