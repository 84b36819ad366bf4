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

/* In a unit, "per wave" or the like. */
#define NORMAL_UNIT_NAME "$normUnit"

/* What AMD's counts are divided by. */
enum normal_unit { PER_KERNEL, PER_WAVE, PER_CYCLE, PER_SECOND, NORMAL_UNIT_COUNT };

/* "per_wave" */
const char *normal_unit_name(enum normal_unit unit);

/* What the definitions are applied to. */
struct metric_context {
    const struct profile *profile;    /* without one, patterns stay as they are and nothing has a value */
    const struct system_info *system; /* may be NULL */
    enum vendor vendor;
    enum normal_unit normal_unit;
};

struct summary {
    struct expression formula;
    struct series *inputs; /* indexed like formula.names; NULL if it can have no value */
    bool sums;             /* it has a SUM */
    bool counts_rows;      /* its $denom is a 1 for each dispatch, not a single number */
};

struct metric {
    const struct definition *definition;
    const struct definition *table; /* NULL unless a DEFINE_METRIC */
    char *name;
    char *id;         /* AMD's number for it, or NVIDIA's counter if it is just that; else NULL */
    char *word;       /* for the placeholders of its formulas; may be NULL */
    uint32_t channel; /* where its table has channels */
    bool is_plain_counter;
    char *unit; /* never NULL */
    enum metric_block block;

    struct series values, peaks;
    struct series weights[MAX_ALTERNATIVES];
    /* Set for a ratio, in which case `values` holds the numerators. */
    struct series divisors;
    bool is_ratio;
    struct summary *summaries; /* by statistic; NULL unless it is defined by formulas of the whole selection */
    bool is_text;              /* the values are ids in the counters' texts */
    char *words[MAX_WORDS];    /* if set, the values are indexes into this list; each starts with MOSTLY */

    /* A formula that uses the duration cannot be evaluated in advance. `values` then only marks the rows that can have
     * a value. */
    struct expression formula;
    struct series *inputs; /* indexed like formula.names; NULL unless it uses the duration */
    uint32_t duration_input;
};

struct metric_set {
    struct metric_context context; /* whose profile and system are borrowed */
    enum gpu_line line;            /* LINE_ANY unless the GPU is AMD's */
    char *config_dir;              /* where its panels came from, or NULL */
    struct text warnings;          /* on formulas that can have no value, a line each */
    struct definitions definitions;
    struct metric *list; /* in the order defined, but without tables */
    size_t count, capacity;
    uint32_t *symbols; /* their places in the list */
    size_t symbol_count, symbol_capacity;
};

/* Takes over the definitions, also when it fails. */
bool metric_set_new(const struct metric_context *context, struct definitions *definitions, struct metric_set **out,
                    struct error *err);
void metric_set_free(struct metric_set *set);
struct metric_context metric_context_of(const struct profile *profile, enum normal_unit normal_unit);
/* The symbol that `name`, with its $, stands for in the formulas of `user`: the last one defined above it. Else NULL.
 */
const struct metric *metric_symbol(const struct metric_set *set, const struct metric *user, const char *name);

/* What a name in a formula of `metric` stands for; with NULL, in one below all definitions. It is borrowed. */
struct series metric_input(const struct metric_set *set, const struct metric *metric, const char *name);
/* Whether that is its id, or its id lies under that: "17.1" has "17.1.3". */
bool metric_has_id(const struct metric *metric, const char *id, size_t length);
/* The same for any of `ids`, which commas separate. */
bool metric_is_among(const struct metric *metric, const char *ids);
/* A new string: one of the metric's formulas, with its placeholders filled. */
char *metric_fill(const struct metric_set *set, const struct metric *metric, const char *formula);

static inline bool metric_is_of_channel(const struct metric *metric)
{
    return metric->table && metric->table->has_channels;
}

/* `blocks` has a bit for each. */
static inline bool metric_is_in_blocks(const struct metric *metric, unsigned blocks)
{
    return blocks == ALL_BLOCKS || (blocks >> metric->block & 1 && !metric->table->is_unlisted);
}
