#pragma once

#include "base/text.h"
#include "output/export.h"
#include "runs/request.h"

/* Appends the `gpuscope analyze` command that shows `export`'s view of `selection`, quoted for a shell.
 * Only the input and the rules are taken from `request`. */
void command_line_write(const struct run_request *request, const struct settings *settings,
                        const struct selection *selection, const struct export *export, struct text *out);

/* The first run that the command could not open again by its name; NULL if there is none. */
const char *command_line_piped_run(const struct run_request *request);
/* A new string: the words of that command which open one of the runs, each after a blank. */
char *command_line_input(const struct run_request *request, const struct settings *settings, size_t run_index);
