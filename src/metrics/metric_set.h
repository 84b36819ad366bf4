/* The definitions applied to one profile: each formula evaluated once, for every row of its counters. Immutable. */
#pragma once

#include "base/text.h"
#include "metrics/definitions.h"
#include "metrics/expression.h"
#include "profile/profile.h"

/* In a metric's value, the duration of the dispatch in nanoseconds. */
#define DURATION_NAME "duration"

#define MOSTLY "mostly "

enum { MAX_WORDS = 16 };

struct metric {
    const struct definition *definition;
    const struct definition *table; /* NULL unless a DEFINE_METRIC */
    char *name;
    char *id; /* the vendor's counter, if it is just that; else NULL */

    struct series values, peaks;
    struct series weights[MAX_ALTERNATIVES];
    bool is_text;           /* the values are ids in the counters' texts */
    char *words[MAX_WORDS]; /* if any, the values are places in this list. Each starts with MOSTLY. */

    /* A formula that uses the duration cannot be evaluated ahead. `values` then only says which rows can have one. */
    struct expression formula;
    struct series *inputs; /* like formula.names; NULL unless it is such a formula */
    uint32_t duration_input;
};

struct metric_set {
    const struct profile *profile; /* borrowed */
    struct definitions definitions;
    struct metric *list; /* in the order defined, but without tables */
    size_t count, capacity;
};

/* Takes over the definitions, also when it fails. Without a profile, patterns stay as they are and nothing has a value.
 */
bool metric_set_new(const struct profile *profile, struct definitions *definitions, struct metric_set **out,
                    struct error *err);
void metric_set_free(struct metric_set *set);

/* Appends `ncu --section ... -k ...`, which would collect `sections` (separated by blanks) for `kernel`. */
void write_ncu_command(const char *sections, const struct kernel *kernel, struct text *out);
