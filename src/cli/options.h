/* What the arguments of the explorer, analyze, rules and database ask for. */
#pragma once

#include "cli/arguments.h"
#include "output/export.h"
#include "query/filter.h"
#include "read/reader.h"
#include "table/table.h"

enum { GROWTH_DECIMALS = 6 };

enum command { COMMAND_EXPLORE, COMMAND_ANALYZE, COMMAND_RULES, COMMAND_DATABASE };

/* Strings point into argv. */
struct options {
    enum command command;
    bool wants_version, lists_libraries, lists_metrics, lists_nodes;
    const char *architecture; /* whose metrics to list; NULL for NVIDIA's, or the run's */
    bool is_verbose, is_quiet;

    const char **runs; /* the profiles' paths; for `rules`, a set to print */
    size_t run_count, run_capacity;
    bool merges; /* they are the ranks of one run */
    bool demo;
    size_t demo_count;               /* the second is the first after some changes, to compare with */
    struct load_options loading;     /* without its workload */
    const char *workloads[MAX_RUNS]; /* by run: which one of its database; NULL if not said */
    char *library;                   /* the user's, when it is the run because none was named */
    struct settings {
        int name_level;
        enum normal_unit normal_unit;
        const char *config_dir; /* may be NULL */
    } settings;
    const char *rules;
    const char *counters; /* a counter profile to join */

    struct filter filter;
    struct filter own_filters[MAX_RUNS]; /* of compared runs, where a flag was given once for each */
    enum overlap overlap;
    struct view view;                        /* its scope waits for the profile: see `within` */
    const char *within;                      /* a category or a kernel id */
    bool has_default_view, has_default_sort; /* so the profile may have a better one */
    struct format format;

    int64_t most_growth; /* of busy time, in millionths of a percent; NO_VALUE for no limit */

    bool wants_output; /* an output option was given */
    enum output_format output_format;
    const char *output_name; /* NULL for a database or --gui that was given none */
    bool prints_path;
    struct export_choices choices;
    struct text nodes, columns, more_columns; /* what those strings point into */
    bool wants_explorer;                      /* --tui */
    const char *theme;
    bool classify;

    struct database_options {
        bool imports, lists, removes;
        const char *subject, *name, *team, *path; /* each may be NULL */
    } database;
};

/* Every error is one of usage. Free the options whatever this returns. */
bool options_read(const struct arguments *arguments, struct options *options, struct error *err);
void options_free(struct options *options);
/* How many runs are compared; 1 if none are. */
size_t options_side_count(const struct options *options);
