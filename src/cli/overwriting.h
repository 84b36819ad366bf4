/* Keeps outputs off inputs and profiles. */
#pragma once

#include "cli/options.h"

/* False if writing to `path` would harm a profile, a library, or what the options read. "-" is standard output. */
bool may_overwrite(const struct options *options, const char *path, struct error *err);
