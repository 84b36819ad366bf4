/* Metrics as the files under rules/metrics define them, before they meet a profile. The keys are in docs/metrics.md. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"
#include "config/statistic.h"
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

/* The ordinary roofline sections of ncu know only DRAM. */
#define CACHE_ROOF_SECTIONS                                                                      \
    "SpeedOfLight_HierarchicalDoubleRooflineChart SpeedOfLight_HierarchicalSingleRooflineChart " \
    "SpeedOfLight_HierarchicalHalfRooflineChart"

/* Stands in a definition for each word that its `each` pattern finds among the profile's counters. */
#define PLACEHOLDER "{}"

enum definition_kind {
    DEFINE_TABLE, /* heads the metrics that follow it */
    DEFINE_METRIC,
    DEFINE_SYMBOL,  /* $name */
    DEFINE_WORK,    /* a data type of the roofline */
    DEFINE_TRAFFIC, /* a memory level of the roofline */
    DEFINE_FLOW,    /* a figure of the memory chart */
};

enum text_key {
    KEY_UNIT,
    KEY_HELP,
    KEY_PANE,
    KEY_WORDS,
    KEY_EACH,
    KEY_COLLECT,
    KEY_ID,
    KEY_LEVEL,
    KEY_PANEL,
    KEY_ALIAS,
    KEY_COLUMN,
    TEXT_KEY_COUNT
};

enum formula_key {
    KEY_VALUE,
    KEY_PEAK,
    KEY_WEIGHT,
    KEY_PER,
    KEY_PER_UNLESS_ZERO,
    KEY_PER_OR_ZERO,
    KEY_SUMMARY, /* one for each statistic: a formula of a whole selection */
    FORMULA_KEY_COUNT = KEY_SUMMARY + STATISTIC_COUNT,
};

/* A definition's vendor is given by the prefix of its file's name. */
enum vendor { ANY_VENDOR, VENDOR_NVIDIA, VENDOR_AMD };

/* Which line of AMD GPUs a definition is for. The two lines use the same counter names for different things. */
enum gpu_line { LINE_ANY, LINE_INSTINCT, LINE_RDNA, LINE_GFX115X /* a part of RDNA */, LINE_COUNT };

/* What the formulas of a table read: the counters of each launch, or else totals over the whole selection. */
enum metric_source { SOURCE_COUNTERS, SOURCE_SHAPES, SOURCE_SAMPLES, SOURCE_COUNT };

enum { MAX_ALTERNATIVES = 8 };

struct definition {
    enum definition_kind kind;
    char *name;
    char *texts[TEXT_KEY_COUNT];                             /* NULL where not given */
    char *formulas[FORMULA_KEY_COUNT][MAX_ALTERNATIVES + 1]; /* best first, ending in NULL */
    enum combination combination;
    enum vendor vendor;
    enum gpu_line line;      /* a metric starts with its table's */
    bool is_replaced;        /* by panels or stored results */
    size_t table;            /* of a metric: the place of its table's definition */
    enum metric_block block; /* of a table; of a metric, BLOCK_COUNT unless it is not its table's */

    enum metric_source source; /* of a table */
    bool is_ranked;            /* of a table: largest first, each as a share of their sum */
    bool has_quartiles;        /* of a table */
    bool is_rounded;           /* of a table: its values are whole numbers */
    bool has_channels;         /* a table's metrics repeat for each channel of L2; a symbol is the sum over them */
    bool is_unlisted;          /* a data type is shown only when asked for, and a table is in no single block */
};

struct definitions {
    struct definition *list;
    size_t count, capacity;
    bool are_built_in; /* all so far, while they load. A test checks those, so that no start pays for it */
};

/* What definitions are needed for. */
struct definitions_use {
    enum vendor vendor;
    bool is_trace;
};

#define FOR_ANY_USE ((struct definitions_use){ANY_VENDOR, false})

/* Loads the built-in files that the use needs, and then the user's. A user's file replaces the built-in one of the same
 * name. Free the definitions even on failure. */
bool definitions_load(struct definitions *definitions, struct definitions_use use, struct error *err);
/* Only looks for mistakes in the user's files. */
bool definitions_check(struct error *err);
/* Adds INI text whose metrics replace all those defined so far. Its tables need no block, which follows from their
 * ids. */
bool definitions_replace_metrics(struct definitions *definitions, const char *origin, const char *ini,
                                 struct error *err);
void definitions_free(struct definitions *definitions);

/* A new string: `text` with `word` for each placeholder. */
char *fill_placeholders(const char *text, const char *word);
/* The key by which a metric gives its divisor; KEY_PER if it has none. */
enum formula_key divisor_key(const struct definition *definition);
