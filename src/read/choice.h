/* --workload N: the N-th of several traces or reports in one file, or of several runs in one folder. */
#pragma once

#include "profile/builder.h"

/* From 1; 0 if `wanted` is NULL or no such number. */
int64_t choice_number(const char *wanted);

/* For a file with `count` of `things`, of which the one numbered `taken` was read. Fails if another was wanted, and
 * says how to choose if none was. With only one, `wanted` may be meant for another run. */
bool choice_settle(const char *wanted, int64_t taken, int64_t count, const char *things, struct builder *out,
                   struct error *err);
