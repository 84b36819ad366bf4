/* Metrics as the files under rules/metrics define them, before they meet a profile. The keys are in docs/metrics.md. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "profile/counter_names.h"

enum metric_block {
    BLOCK_COMPUTE,
    BLOCK_MEMORY,
    BLOCK_ROOFLINE,
    BLOCK_OCCUPANCY,
    BLOCK_INSTRUCTION,
    BLOCK_SCHEDULER,
    BLOCK_BRANCH,
    BLOCK_COUNT,
};

/* A set of blocks is a mask of bits. */
enum { ALL_BLOCKS = (1 << BLOCK_COUNT) - 1 };

const char *block_name(enum metric_block block);
bool block_find(const char *name, enum metric_block *block);

/* Stands in a definition for each word that its `each` pattern finds among the profile's counters. */
#define PLACEHOLDER "{}"

enum definition_kind {
    DEFINE_TABLE, /* heads the metrics that follow it */
    DEFINE_METRIC,
    DEFINE_SYMBOL,  /* $name */
    DEFINE_WORK,    /* a data type of the roofline */
    DEFINE_TRAFFIC, /* a memory level of the roofline */
};

enum text_key { KEY_UNIT, KEY_HELP, KEY_PANE, KEY_WORDS, KEY_EACH, KEY_COLLECT, TEXT_KEY_COUNT };
enum formula_key { KEY_VALUE, KEY_PEAK, KEY_WEIGHT, FORMULA_KEY_COUNT };
enum { MAX_ALTERNATIVES = 8 };

struct definition {
    enum definition_kind kind;
    char *name;
    char *texts[TEXT_KEY_COUNT];                             /* NULL where not given */
    char *formulas[FORMULA_KEY_COUNT][MAX_ALTERNATIVES + 1]; /* best first, ending in NULL */
    enum combination combination;
    size_t table; /* of a metric: the place of its table's definition */

    /* Of a table. */
    enum metric_block block;
    bool is_ranked; /* largest first, each as a share of their sum */
};

struct definitions {
    struct definition *list;
    size_t count, capacity;
};

/* The built-in files, then the user's, of which one with a built-in's name replaces it. Free them whatever this
 * returns. */
bool definitions_load(struct definitions *definitions, struct error *err);
void definitions_free(struct definitions *definitions);

/* A new string: `text` with `word` for each placeholder. */
char *fill_placeholders(const char *text, const char *word);
