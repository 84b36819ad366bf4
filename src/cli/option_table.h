/* What options there are. Shared by the parser and the help. */
#pragma once

#include <stddef.h>

enum option_id {
    OPTION_PATH,
    OPTION_DEMO,
    OPTION_NSYS,
    OPTION_NO_CACHE,
    OPTION_RULES,
    OPTION_COUNTERS,
    OPTION_REGEX,
    OPTION_EXCLUDE,
    OPTION_CATEGORY,
    OPTION_KERNEL,
    OPTION_GPU,
    OPTION_STREAM,
    OPTION_DISPATCH,
    OPTION_VIEW,
    OPTION_WITHIN,
    OPTION_OVERLAP,
    OPTION_IDLE,
    OPTION_WALL,
    OPTION_SORT,
    OPTION_REVERSE,
    OPTION_UNIT,
    OPTION_DECIMAL,
    OPTION_FULL_NAMES,
    OPTION_BLOCK,
    OPTION_AVERAGE,
    OPTION_SEARCH,
    OPTION_DATA_TYPE,
    OPTION_LEVEL,
    OPTION_LIST_METRICS,
    OPTION_OUTPUT_FORMAT,
    OPTION_OUTPUT_NAME,
    OPTION_TUI,
    OPTION_THEME,
    OPTION_ASCII,
    OPTION_CLASSIFY,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT,
};

enum option_use { FOR_PROFILES = 1, FOR_RULES = 2, FOR_ALL = FOR_PROFILES | FOR_RULES };

struct option_spec {
    const char *name;
    char letter;          /* or 0 */
    const char *argument; /* or NULL */
    enum option_use use;
    const char *help;
    const char *heading; /* starts a group in the help */
};

extern const struct option_spec option_specs[OPTION_COUNT];
