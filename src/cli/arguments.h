/* A command line, cut into the options and words of its command. What they mean is the command's business. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "cli/command_spec.h"

#define PLAIN_WORD SIZE_MAX

/* Strings point into argv. */
struct argument {
    size_t option;    /* its place in the command's table, or PLAIN_WORD */
    const char *text; /* NULL for an option without a value */
};

struct arguments {
    const struct command_spec *command;
    struct argument *values; /* as they were given */
    size_t count;
    char **rest; /* what follows "--", up to a NULL; NULL without one */
    bool wants_help;
};

/* argv[0] is skipped. Every error is one of usage. Free `values` whatever this returns. */
bool arguments_scan(const struct command_spec *command, int argc, char **argv, struct arguments *out,
                    struct error *err);

bool arguments_have(const struct arguments *arguments, size_t option);
/* The last that was given, or NULL. */
const char *arguments_value(const struct arguments *arguments, size_t option);

/* Prints an error of usage, and returns the exit status for it. */
int arguments_refuse(const struct arguments *arguments, const struct error *err);
