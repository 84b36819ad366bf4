/* The thresholds and the words of the findings, from the files under rules/findings. docs/findings.md has the keys. */
#pragma once

#include "base/interner.h"
#include "base/pattern.h"
#include "base/text.h"
#include "config/resource.h"

#define FINDING_RULES "rules/findings"

/* For one thread at a time, since its patterns are. Start from {0}. */
struct finding_rules {
    struct interner sections; /* "host_bound", or one form of it such as "host_bound long" */
    struct interner keys;     /* a section's name and a key, each with its NUL */
    struct rule_value {
        char *text;
        struct pattern *pattern; /* NULL until it is needed */
    } * values;                  /* indexed like `keys` */
    size_t capacity;
};

/* The user's files change single keys of the built-in ones, or add sections. Free the rules whatever this returns. */
bool finding_rules_load(struct finding_rules *rules, struct error *err);
/* Adds one file. */
bool finding_rules_parse(struct finding_rules *rules, const struct resource *file, struct error *err);
void finding_rules_free(struct finding_rules *rules);

/* The value in that very section; NULL if it has none. */
const char *rule_own_text(const struct finding_rules *rules, const char *section, const char *key);
/* These look in the section, then in the finding that it is a form of, then in [all]. */
const char *rule_text(const struct finding_rules *rules, const char *section, const char *key);
double rule_number(const struct finding_rules *rules, const char *section, const char *key);
/* A key that ends in _pct, as a share from 0 to 1. */
static inline double rule_share(const struct finding_rules *rules, const char *section, const char *key)
{
    return rule_number(rules, section, key) / 100;
}
/* False without such a pattern, and where the search gives up. */
bool rule_matches(struct finding_rules *rules, const char *section, const char *key, const char *subject);

/* Finds the next {formula} of a test's evidence, and moves `*rest` past it. The words before it go to `words`, as do
 * those after the last, for which it is false. */
bool evidence_next_formula(const char **rest, struct text *words, struct text *formula);
