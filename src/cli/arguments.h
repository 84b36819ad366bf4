/* Splits a command line into options and plain words. The command decides what they mean. */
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

/* Skips argv[0]. Every error is a usage error. Free `values` even on failure. */
bool arguments_scan(const struct command_spec *command, int argc, char **argv, struct arguments *out,
                    struct error *err);

bool arguments_have(const struct arguments *arguments, size_t option);
/* The last value given for the option, or NULL. */
const char *arguments_value(const struct arguments *arguments, size_t option);

/* Prints a usage error, and returns its exit status. */
int arguments_refuse(const struct arguments *arguments, const struct error *err);
