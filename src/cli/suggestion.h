/* Suggests the option or command that a mistyped word was meant to be. */
#pragma once

#include "cli/command_spec.h"

/* `word` has its dashes, and may go on with "=VALUE". NULL if no option is like it. */
const struct option_spec *suggest_option(const struct command_spec *command, const char *word);
/* Among `commands`, which end in NULL. NULL if none is like it. */
const struct command_spec *suggest_command(const struct command_spec *const *commands, const char *word);
