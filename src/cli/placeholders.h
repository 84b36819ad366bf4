/* Placeholders in a path, so that one command line serves every task of a job. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>

#define RANK_PLACEHOLDER "%rank%"

/* For %r and %h. Sets `out` to a new string, which must be freed even on failure. Sets `rank` if the pattern has %r. A
 * percent sign is kept unless r, h or another percent sign follows it. */
bool placeholders_fill(const char *pattern, char **out, int64_t *rank, struct error *err);
/* Appends the pattern with rocprof-compute's %hostname%, %gpumodel%, %rank% and %env{NAME}% filled in. One that has no
 * value is an error, since the folders of different runs would then be one. Other percent signs are kept. */
bool placeholders_fill_named(const char *pattern, const char *gpu_model, struct text *out, struct error *err);
/* This task's rank, if it is one of several that were started together; else NO_VALUE. */
int64_t rank_among_several(void);
