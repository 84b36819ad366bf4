/* The open runs, loaded and sorted into categories: where `analyze` and the explorer both start. Nothing here prints.
 */
#pragma once

#include "runs/profile_cache.h"
#include "runs/request.h"
#include "table/comparison.h"

struct run {
    const char *name; /* as the user gave it */
    struct profile *profile;
    struct profile *unshortened; /* what `profile` was made from, if its names are cut; else NULL */
    struct categories *categories;
    struct metric_set *metrics;
    struct settings settings;
    struct cached_profile cached;
};

struct runs {
    const struct run_request *request; /* borrowed */
    struct run list[MAX_RUNS];         /* the later ones are compared with the first */
    size_t count;
    struct view view; /* to start with: see runs_settle */
};

/* Free the runs whatever this returns. */
bool runs_open(const struct run_request *request, struct progress *progress, struct runs *runs, struct error *err);
void runs_free(struct runs *runs);

/* Works out each run's launch contexts and, unless it is NULL, that derivation. From any thread. */
bool runs_read_hosts(const struct runs *runs, const struct derivation *derivation, struct progress *progress,
                     struct error *err);
bool runs_have_hosts(const struct runs *runs, const struct derivation *derivation);

/* Starts caching the runs that were slow to load. runs_free waits for that, unless it has been abandoned. */
void runs_start_saving(struct runs *runs);
void runs_abandon_saving(struct runs *runs);

/* The filter of one run: `common`, with what the request gives that run alone. Free it whatever this returns. */
bool runs_filter(const struct runs *runs, const struct filter *common, size_t run_index, struct filter *out,
                 struct error *err);

/* A selection of each run. Start from {0}. */
struct selected_runs {
    struct selection *selections[MAX_RUNS];
    char *inputs[MAX_RUNS];
    struct selected_run list[MAX_RUNS];
    size_t count;
};

/* Free the selected runs whatever this returns. */
bool runs_select(const struct runs *runs, const struct filter *filter, enum overlap overlap,
                 const struct progress *progress, struct selected_runs *out, struct error *err);
void selected_runs_free(struct selected_runs *selected);

/* Builds in `fresh` the parts of a run that change under other rules or settings. The other parts are NULL there. */
bool run_prepare(const struct run *run, const char *rules, const struct settings *settings, struct progress *progress,
                 struct run *fresh, struct error *err);
/* Swaps those parts into the run. `fresh` gets the old ones, for run_free. */
void run_exchange(struct run *run, struct run *fresh);
void run_free(struct run *run);
