/* The options that the user passes on to a collector. They replace ours, since nsys and ncu refuse one given twice. */
#pragma once

#include "os/invocation.h"

struct option_name {
    const char *word; /* without its dashes */
    char letter;      /* or 0 */
};

/* The option's value among `words`, however it is spelled: --trace=X, --trace X, -t X, -tX, or with a shortened word.
 * "" if nothing follows it, and NULL if it is not there. `words` ends in NULL, and may be NULL. */
const char *given_value(char *const *words, struct option_name name);

/* Adds the user's words, and those in the file that nsys's --command-file names. The command line takes precedence. */
void given_gather(char *const *words, struct invocation *out);
