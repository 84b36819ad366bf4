/* What a command takes. The scanner, the help, the man page and the completions all read this. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* What a shell may offer for a value. */
enum value_kind {
    VALUE_TEXT, /* nothing */
    VALUE_FILE,
    VALUE_FOLDER,
    VALUE_PROGRAM,
    VALUE_CHOICE, /* the words between bars in the option's `choices`, or else its `argument` */
    VALUE_VIEW,
    VALUE_BLOCK,
    VALUE_COLUMN,
    VALUE_EXTRA_COLUMN, /* one that is left out unless it is asked for */
    VALUE_CATEGORY,
    VALUE_RULE_SET,
    VALUE_THEME,
    VALUE_COLLECTOR,
    VALUE_METRIC_SET,
};

struct option_spec {
    const char *name;
    char letter;          /* or 0 */
    const char *argument; /* NULL for a flag; "..." if following words are values too; in brackets if optional */
    const char *help;     /* it is wrapped, and a newline starts another line; NULL to leave the option unlisted */
    const char *heading;  /* starts a group in the help */
    enum value_kind kind;
    const char *choices;
    unsigned use;        /* in a shared table, a bit for each command that takes it */
    const char *refusal; /* replaces `help` for another tool's option: why gpuscope refuses it */
    const char *synonym; /* replaces `help` for another tool's spelling: the name of the option that it stands for */
};

/* The members of the entry that every command's table has. */
#define HELP_OPTION "help", 'h', NULL, .help = "show this help"

struct arguments;

struct command_spec {
    const char *name;     /* "" for the explorer */
    const char *synopsis; /* what follows the name */
    const char *summary;
    const char *usage;   /* above the options; indented lines are laid out by hand */
    const char *closing; /* below them, or NULL */
    const struct option_spec *options;
    size_t option_count;
    unsigned use;              /* its bit in a shared table; 0 if the table is its own */
    bool has_explorers_help;   /* it shares the explorer's help and options */
    enum value_kind word_kind; /* of its plain words */
    bool runs_program;         /* the one that follows "--" */
    /* It replaces a Python tool, and parses like it: every plain word belongs to an option, and no value may look like
     * a flag. */
    bool is_stand_in;
    /* Prints its own messages, and returns an exit status. NULL if its arguments become `struct options`. */
    int (*run)(const struct arguments *arguments);
};

bool command_accepts(const struct command_spec *command, const struct option_spec *option);
/* Iterates over the options that are shown to users. Pass NULL for the first; returns NULL after the last. */
const struct option_spec *command_next_option(const struct command_spec *command, const struct option_spec *option);
bool option_takes_list(const struct option_spec *option);
bool option_value_is_optional(const struct option_spec *option);

void command_print_help(const struct command_spec *command, FILE *out);
