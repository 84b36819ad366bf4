/* What the user asks of either front end: which runs to open, and what to show of them first. */
#pragma once

#include "read/reader.h"
#include "views/views.h"

/* What can change while a run is open, without reading it again. */
struct settings {
    int name_level;
    enum normal_unit normal_unit;
    const char *config_dir; /* may be NULL */
};

/* The strings are borrowed. */
struct run_request {
    const char **paths; /* of the profiles */
    size_t path_count;
    bool merges;                     /* they are the ranks of one run */
    size_t demo_count;               /* replaces the paths; the second demo is a changed copy of the first */
    struct load_options loading;     /* without its workload */
    const char *workloads[MAX_RUNS]; /* by run: which one of its database; NULL if not said */
    const char *counters;            /* a counter profile to join, or NULL */
    const char *lender;              /* the trace of --shapes-from, or NULL */
    const char *rules;
    struct settings settings;

    struct filter filter;
    struct filter own_filters[MAX_RUNS]; /* of compared runs, where an option was given once for each */
    enum overlap overlap;
    struct view view;                        /* its scope is set from `within` once the profile is loaded */
    const char *within;                      /* a category or a kernel id, or NULL */
    const char *baseline;                    /* the id that the view's baseline is set from then, or NULL */
    bool has_default_view, has_default_sort; /* not chosen by the user, so the profile may change them */
    bool is_batch;                           /* the command is `analyze` */
    bool needs_host;                         /* read the host events even if no view or filter needs them */
    struct format format;
    const char *theme; /* or NULL */
};

/* How many runs are compared; 1 if none are. */
static inline size_t request_run_count(const struct run_request *request)
{
    if (request->demo_count > 0)
        return request->demo_count;
    return request->merges || request->path_count == 0 ? 1 : request->path_count;
}
