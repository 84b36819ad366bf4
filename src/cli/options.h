/* The command line of the explorer, `analyze` and `rules`. One table drives both parsing and --help. */
#pragma once

#include <stdio.h>

#include "output/export.h"
#include "query/filter.h"
#include "table/table.h"

enum command { COMMAND_EXPLORE, COMMAND_ANALYZE, COMMAND_RULES };

/* Strings point into argv. */
struct options {
    enum command command;
    bool wants_help, wants_version, lists_metrics;

    const char *run; /* the profile's path; for `rules`, a set to print */
    bool demo;
    const char *nsys_command;
    bool no_cache;
    const char *rules;
    const char *counters; /* a counter profile to join */

    struct filter filter;
    enum overlap overlap;
    struct view view;   /* its scope waits for the profile: see `within` */
    const char *within; /* a category or a kernel id */
    struct format format;

    bool wants_output; /* an output option was given */
    enum output_format output_format;
    const char *output_name;
    bool wants_explorer; /* --tui */
    const char *theme;
    bool classify;
};

/* Every error is one of usage. Free the options whatever this returns. */
bool options_parse(int argc, char **argv, struct options *options, struct error *err);
void options_free(struct options *options);
void options_print_help(enum command command, FILE *out);
