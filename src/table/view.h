/* What a table is asked to show: a kind of view, drilled down and sorted. */
#pragma once

#include "metrics/readings.h"
#include "query/dispatch_list.h"
#include "table/columns.h"

enum view_kind {
    VIEW_CATEGORIES,
    VIEW_KERNELS,
    VIEW_DISPATCHES,
    VIEW_GPUS,
    VIEW_RANGES,
    VIEW_OPERATORS,
    VIEW_STEPS,
    VIEW_TIMELINE,
    VIEW_GAPS,
    VIEW_RANKS,
    VIEW_COLLECTIVES,
    VIEW_METRICS,
    VIEW_COUNTERS,
    VIEW_ROOFLINE,
    VIEW_SAMPLES,
    VIEW_SYSTEM,
    VIEW_KIND_COUNT
};

/* These show counters, and the others times. */
static inline bool view_is_of_counters(enum view_kind kind)
{
    return kind >= VIEW_METRICS;
}

/* These look at when work ran and what launched it. Each takes a pass over the dispatches. */
static inline bool view_is_of_trace(enum view_kind kind)
{
    return kind > VIEW_GPUS && kind < VIEW_METRICS;
}

/* These two of the views of counters show the profile's annex, and no readings. */
static inline bool view_is_of_annex(enum view_kind kind)
{
    return kind == VIEW_SAMPLES || kind == VIEW_SYSTEM;
}

/* These have a row for each of a profile's many kernels, dispatches or ranges, under long names. */
static inline bool view_can_be_long(enum view_kind kind)
{
    return kind == VIEW_KERNELS || kind == VIEW_DISPATCHES || kind == VIEW_RANGES || kind == VIEW_OPERATORS ||
           kind == VIEW_COLLECTIVES;
}

/* Whether it can be drilled into a category or a kernel. */
static inline bool view_has_scope(enum view_kind kind)
{
    return kind != VIEW_CATEGORIES && kind != VIEW_GPUS && kind != VIEW_SYSTEM &&
           (kind < VIEW_STEPS || kind > VIEW_COLLECTIVES);
}

enum { VIEW_TEXT_BYTES = 256 };

struct view {
    enum view_kind kind;
    struct scope scope;
    size_t sort_column;
    bool reversed;    /* against the column's usual direction */
    bool shows_idle;  /* adds the row IDLE_NAME to all categories or all kernels */
    int64_t wall_ns;  /* for that row; NO_VALUE to go by the span */
    bool has_medians; /* they cost a pass over the dispatches */
    bool has_origins; /* likewise for the dispatches' columns of operators, ranges and steps */
    bool per_step;    /* divides sums by the number of steps, if the filter keeps to them */
    bool is_compared; /* it is one run's part of a comparison */
    enum range_form {
        RANGES_AS_FITS,
        RANGES_AS_TREE,
        RANGES_FLAT
    } range_form;       /* the first is a tree, except in files */
    size_t gap_limit;   /* for each GPU; 0 for none */
    bool opens_streams; /* of the timeline */

    /* For the views of counters. The strings are arrays so that a view can be copied to another thread. */
    const struct metric_set *metrics;
    enum average average;
    unsigned blocks;
    char metric_ids[VIEW_TEXT_BYTES]; /* listed beside those blocks */
    bool keeps_empty;                 /* see struct metric_choice */
    bool explains;                    /* fills the columns of formulas and inputs */
    enum time_unit metric_time_unit;
    char search[VIEW_TEXT_BYTES];                              /* among the counters' names; "" for all */
    char data_types[VIEW_TEXT_BYTES], levels[VIEW_TEXT_BYTES]; /* of the roofline; "" for all */
    bool per_dispatch;
    bool per_instruction; /* of the PC samples */
};

const struct view_layout *view_layout(enum view_kind kind);
bool view_find(const char *name, enum view_kind *kind);
/* The order to start in. Dispatches are in time order, which is not always that of their ids. */
size_t view_default_sort(enum view_kind kind, const struct profile *profile);

bool view_equal(const struct view *a, const struct view *b);
/* True if making the table takes a pass over the dispatches or launches. */
bool view_is_slow(const struct view *view, const struct profile *profile);
bool view_needs_medians(const struct view *view);
bool view_needs_origins(const struct view *view);
/* The blocks of metrics that it shows, a bit for each. */
unsigned view_blocks(const struct view *view);

/* Appends "Kernels in gemm". */
void view_describe(const struct view *view, const struct selection *selection, struct text *out);
/* Appends " in gemm", or nothing for everything. */
void scope_describe(struct scope scope, const struct selection *selection, struct text *out);
