/* Keeps outputs off inputs. */
#pragma once

#include "cli/options.h"

/* False if writing to `path` would harm a library, or anything that the options read. "-" is standard output. */
bool may_overwrite(const struct options *options, const char *path, struct error *err);
