/* %r and %h in a path, so that one command line serves every task of a job. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

/* Sets `out` to a new string, which must be freed even on failure. Sets `rank` if the pattern has %r. A percent sign is
 * kept unless r, h or another percent sign follows it. */
bool placeholders_fill(const char *pattern, char **out, int64_t *rank, struct error *err);
