/* Whole workloads into and out of a library. Errors name its file. */
#pragma once

#include "store/library.h"

/* `wanted` is as for library_find. */
bool workloads_load(const char *path, const char *wanted, struct progress *progress, struct profile **out,
                    struct error *err);

struct import {
    const char *path; /* of the library, which is made if it is not there */
    const char *team, *name, *source;
};

/* Checks whether the import is possible, so that it can fail before a long load. Changes nothing. */
bool workloads_may_import(const struct import *import, struct progress *progress, struct error *err);
/* Imports in one transaction. The profile's host events must be loaded. */
bool workloads_import(const struct import *import, const struct profile *profile, struct progress *progress,
                      struct error *err);
/* One transaction. `team` and `wanted` are as for library_find. `label` gets the workload's. */
bool workloads_remove(const char *path, const char *team, const char *wanted, struct progress *progress,
                      struct text *label, struct error *err);
