/* Writes the man page and the shells' completions from the tables of commands and keys. It runs during the build, and
 * is no part of gpuscope. Each `add_` function appends the lines that stand for one mark of a template. */
#pragma once

#include "base/text.h"
#include "cli/command_spec.h"

/* Appends the words that may be offered, with blanks between them. `option` is NULL for a command's plain words. */
void values_list(enum value_kind kind, const struct option_spec *option, struct text *out);

void add_man_title(struct text *out);
void add_man_synopsis(struct text *out);
void add_man_commands(struct text *out);
void add_man_keys(struct text *out);

/* Both shells read these. */
void add_shell_commands(struct text *out);
void add_shell_options(struct text *out);
void add_shell_values(struct text *out);
