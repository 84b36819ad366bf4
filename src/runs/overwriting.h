/* Prevents an output from overwriting an input or a profile. */
#pragma once

#include "runs/request.h"

/* False if writing to `path` would harm a profile, a library, or what the request reads. "-" is standard output. */
bool may_overwrite(const struct run_request *request, const char *path, struct error *err);
