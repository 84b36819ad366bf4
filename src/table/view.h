/* What a table is asked to show: a type of view, drilled down and sorted. */
#pragma once

#include "metrics/readings.h"
#include "table/view_type.h"

enum { VIEW_TEXT_BYTES = 256 };

struct kept_order;

enum view_form { FORM_AS_FITS, FORM_TREE, FORM_FLAT }; /* the first is a tree, except in files */

/* How far operators or allocations are broken down. See view_grouping for the first. */
enum view_grouping {
    GROUPING_AS_FITS,
    GROUPING_OPERATOR,
    GROUPING_SHAPES,
    GROUPING_KERNEL,
    GROUPING_MODULE,
    GROUPING_COUNT
};

/* What the views of counters are asked. One command may write several of them, so they share this. */
struct counter_choices {
    const struct metric_set *metrics;
    enum average average;
    unsigned blocks;
    char metric_ids[VIEW_TEXT_BYTES]; /* listed beside those blocks */
    bool skips_channels; /* in files too, the metrics of single channels are listed only by their tables' ids */
    bool keeps_empty;    /* see struct metric_choice */
    enum time_unit time_unit;
    char data_types[VIEW_TEXT_BYTES], levels[VIEW_TEXT_BYTES]; /* of the roofline; "" for all */
    bool per_dispatch;                                         /* of the roofline */
    bool per_instruction;                                      /* of the PC samples */
    const char *source_folder;                                 /* borrowed from the command line; may be NULL */
    bool is_passed_on; /* the table goes to a file, so it takes no source text from outside that folder */
};

/* The longest gaps or calls that the explorer lists. */
enum { SCREEN_ROW_LIMIT = 1000 };

/* Its strings are arrays, so that it can be copied to another thread. */
struct view {
    const struct view_type *type;
    struct scope scope;
    struct scope baseline; /* a kernel or dispatch to judge by, which no filter touches; SCOPE_ALL for none */
    size_t sort_column;
    bool reversed;    /* against the column's usual direction */
    bool shows_idle;  /* adds the row IDLE_NAME to all categories or all kernels */
    int64_t wall_ns;  /* for that row; NO_VALUE to go by the span */
    bool per_step;    /* divides sums by the number of steps, if the filter keeps to them */
    bool is_compared; /* it is one run's part of a comparison */
    unsigned extras;  /* of COLUMN_EXTRAS, those to fill. The sorted column is always filled */
    bool has_gains;   /* the profile has what the type gains by */
    bool is_early;    /* the table does without what the type draws on, where that is not there yet */

    /* Each view that has a use for one of these says what it means there. */
    enum view_form form;
    enum view_grouping grouping;
    size_t row_limit; /* 0 for none */
    bool is_unfolded;
    bool is_by_layer;
    char search[VIEW_TEXT_BYTES]; /* a pattern; "" for all */
    struct counter_choices counters;
    const char *input;             /* see struct selected_run */
    struct progress *reading;      /* for a view that reads the host by itself; may be NULL */
    struct kept_order *kept_order; /* borrowed by one table at a time while it is made; may be NULL */
};

bool view_equal(const struct view *a, const struct view *b);
/* How many tables of `run_count` runs it puts side by side. */
size_t view_side_count(const struct view *view, size_t run_count);
/* The order to start in. */
size_t view_default_sort(const struct view_type *type, const struct profile *profile);
/* Whether the columns with that trait of COLUMN_EXTRAS are to be filled. */
bool view_wants(const struct view *view, enum column_trait extra);
bool view_needs_host(const struct view *view);
bool view_has_many_kernels(const struct view *view, const struct profile *profile);
/* True if making the table takes a pass over the dispatches or launches, or over very many kernels. */
bool view_is_slow(const struct view *view, const struct profile *profile);
/* Makes it a view of another type. A search is for the view that it was given with, or else for the raw counters. */
void view_retype(struct view *view, const struct view_type *type);
/* Whether `shows_idle` changes anything in it. */
bool view_takes_idle(const struct view *view);
/* Whether a baseline changes anything in it. */
bool view_takes_baseline(const struct view *view);
bool view_is_tree(const struct view *view);
/* Unless the user chose, runs are compared by shapes, since other GPUs and releases run other kernels. It stays
 * GROUPING_AS_FITS in a view that has that among its groupings. */
enum view_grouping view_grouping(const struct view *view, bool is_compared);
/* As --group-by spells it. Not for GROUPING_AS_FITS. */
const char *grouping_name(enum view_grouping grouping);

/* Appends "Kernels in gemm". */
void view_describe(const struct view *view, const struct selection *selection, struct text *out);
/* Appends " in gemm", or nothing for everything. */
void scope_describe(struct scope scope, const struct selection *selection, struct text *out);
/* Appends "gemm", or "dispatch 3 of gemm". */
void baseline_describe(struct scope baseline, const struct profile *profile, struct text *out);
