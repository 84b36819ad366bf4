/* What the arguments of the explorer, analyze, rules and database ask for. */
#pragma once

#include "cli/arguments.h"
#include "output/export.h"
#include "runs/request.h"

enum { GROWTH_DECIMALS = 6 };

enum command { COMMAND_EXPLORE, COMMAND_ANALYZE, COMMAND_RULES, COMMAND_DATABASE };

/* Strings point into argv. */
struct options {
    enum command command;
    bool wants_version, lists_libraries, lists_metrics, lists_blocks, lists_nodes;
    const char *architecture; /* whose metrics or blocks to list; NULL for NVIDIA's, or the run's */
    bool is_verbose, is_quiet;

    struct run_request request; /* for `rules`, its one path is a set to print */
    size_t path_capacity;
    char *library; /* the default library's path, if no run was named */

    int64_t most_growth; /* --fail-over's limit, in millionths of a percent; NO_VALUE for none */

    bool wants_output; /* an output option was given */
    enum output_format output_format;
    const char *output_name; /* NULL if db output or --gui was given no name */
    bool prints_path;
    struct export_choices choices;
    struct text nodes, columns, more_columns; /* storage for the comma-separated lists of those options */
    bool wants_explorer;                      /* --tui */
    bool classify;

    struct database_options {
        bool imports, lists, removes;
        const char *subject, *name, *team, *path; /* each may be NULL */
    } database;
};

/* Every error is a usage error. Free the options even on failure. */
bool options_read(const struct arguments *arguments, struct options *options, struct error *err);
void options_free(struct options *options);
