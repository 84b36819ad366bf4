/* The profile that the options name, loaded and sorted into categories: where `analyze` and the explorer both start. */
#pragma once

#include "cli/options.h"
#include "profile/profile.h"
#include "query/categories.h"

struct workload {
    struct profile *profile;
    struct categories *categories;
    struct metric_set *metrics;
    struct view view; /* the options' view, with its scope and metrics */
};

/* Shows progress, and prints warnings and errors. Returns an exit status. Free the workload whatever it returns. */
int workload_open(const struct options *options, struct workload *workload);
void workload_free(struct workload *workload);

/* False if writing to `path` would destroy an input. */
bool workload_may_overwrite(const struct options *options, const char *path, struct error *err);
