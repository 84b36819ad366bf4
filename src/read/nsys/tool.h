/* Finding and running NVIDIA's nsys. */
#pragma once

#include "base/error.h"
#include "base/progress.h"

/* A new string: `preferred` if given, else nsys from PATH or a usual install folder. NULL if there is none. */
char *nsys_find(const char *preferred, struct error *err);

/* Runs `nsys export`, with no shell. Both paths are absolute. On failure `output` may be left half written. */
bool nsys_export(const char *nsys, const char *report, const char *output, struct progress *progress,
                 struct error *err);
