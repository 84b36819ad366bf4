/* The runs that the options name, loaded and sorted into categories: where `analyze` and the explorer both start. */
#pragma once

#include "cli/options.h"
#include "read/profile_cache.h"
#include "table/comparison.h"

struct workload {
    const char *name; /* as the user gave it */
    struct profile *profile;
    struct profile *unshortened; /* what `profile` was made from, if its names are cut; else NULL */
    struct categories *categories;
    struct metric_set *metrics;
    struct settings settings;
    struct cached_profile cached;

    /* Only in the first. */
    struct view view;        /* the options' view, with its scope and metrics */
    struct workload *others; /* the runs that are compared with it */
    size_t other_count;
};

/* Shows progress, and prints warnings and errors. Returns an exit status. Free the workload whatever it returns. */
int workload_open(const struct options *options, struct workload *workload);
/* Starts putting the runs that were slow to load in the cache. workload_free waits for that, unless it has been ended.
 */
void workload_save(struct workload *workload);
void workload_end_saving(struct workload *workload, bool waits);
void workload_free(struct workload *workload);
/* 0 is the workload itself. */
struct workload *workload_side(struct workload *workload, size_t side);
/* The filter of one run: `common`, with what the options give that run alone. Free it whatever this returns. */
bool workload_filter(const struct options *options, const struct filter *common, size_t side, struct filter *out,
                     struct error *err);

/* Start from {0}. */
struct sides {
    struct selection *selections[MAX_RUNS];
    struct side list[MAX_RUNS];
    size_t count;
};

/* Of the workload and the runs that it is compared with. Free the sides whatever this returns. */
bool sides_compute(struct workload *workload, const struct options *options, const struct filter *filter,
                   enum overlap overlap, const struct progress *progress, struct sides *out, struct error *err);
void sides_free(struct sides *sides);

/* Makes in `fresh` what one run needs under other settings. That is NULL for each part that can stay. */
bool workload_prepare(const struct workload *workload, const struct options *options, const struct settings *settings,
                      struct workload *fresh, struct error *err);
/* Puts those parts in, and leaves in `fresh` what they replace, for workload_free. */
void workload_exchange(struct workload *workload, struct workload *fresh);
