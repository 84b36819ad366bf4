/* A folder is one run: the output of one profiler run, or else a file or subfolder for each rank. */
#pragma once

#include "base/text.h"
#include "profile/profile.h"
#include "read/reader.h"

/* Errors name the folder, or the file in it. */
bool folder_load(const char *path, const struct load_options *options, struct profile **out, struct error *err);
/* Appends the names of the subfolders that hold profiles, a line each. */
bool folder_list_nodes(const char *path, struct text *out, struct error *err);
/* Whether opening it would read rocprof-compute's workloads. */
bool folder_has_workload(const char *path);
