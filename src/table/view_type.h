/* All that the program knows of one view. Each is defined in a file of views/ and listed in views/views.h. Any member
 * that a view has no use for is left out. */
#pragma once

#include "base/binding.h"
#include "base/progress.h"
#include "host/derivation.h"
#include "query/dispatch_list.h"
#include "table/columns.h"
#include "table/details.h"

struct view;

enum { MOST_DRAWN = 2 };

/* Where the explorer shows it. */
enum view_group {
    GROUP_MAIN,     /* a pane of the main screen */
    GROUP_TRACE,    /* a full-screen tab about when work ran and what launched it */
    GROUP_COUNTERS, /* a full-screen tab about the row under the cursor */
};

/* The groups of the explorer's tab strip, in its order. */
enum view_tab { TAB_TIME, TAB_FINDINGS, TAB_HOST, TAB_MODEL, TAB_TIMELINE, TAB_RANKS, TAB_KERNEL, VIEW_TAB_COUNT };

/* What a profile may have to fill a view with. See views/contents.h. */
enum content {
    HAS_STARTS = 1 << 0,
    HAS_CALLS = 1 << 1,
    HAS_RANGES = 1 << 2,
    HAS_OPERATORS = 1 << 3,
    HAS_SHAPES = 1 << 4,
    HAS_MODULES = 1 << 5,
    HAS_STEPS = 1 << 6,
    HAS_COPIES = 1 << 7,
    HAS_COMMUNICATION = 1 << 8,
    HAS_SEVERAL_GPUS = 1 << 9,
    HAS_ALLOCATIONS = 1 << 10,
    HAS_COUNTERS = 1 << 11,
    HAS_PHASES = 1 << 12,
};

enum view_trait {
    VIEW_NEEDS_HOST = 1 << 0,     /* its table gets the profile's launch contexts */
    VIEW_NEEDS_STARTS = 1 << 1,   /* it has nothing to say of a profile without start times */
    VIEW_IS_OF_SUMS = 1 << 2,     /* it only lists the selection's sums, so its table is made at once */
    VIEW_TAKES_SCOPE = 1 << 3,    /* it can be drilled into a category or a kernel */
    VIEW_HAS_FORMS = 1 << 4,      /* it is a tree or a flat list, as the user chooses */
    VIEW_HAS_READINGS = 1 << 5,   /* its result is a struct counter_result */
    VIEW_HAS_MANY_ROWS = 1 << 6,  /* --max-stat-num cuts it */
    VIEW_HAS_LONG_NAMES = 1 << 7, /* text prints them last, where they push nothing out of sight */
    VIEW_IS_BY_KERNEL = 1 << 8,   /* each row is about one kernel */
    VIEW_IS_BY_STEP = 1 << 9,
    VIEW_IS_TIMELINE = 1 << 10, /* the explorer draws it for one run at a time, and databases leave it out */
    VIEW_SEARCHES = 1 << 11,    /* its `search` keeps the rows whose name matches, and / sets that */

    /* Without one of these, Enter opens the view's child, or else the row's details. */
    VIEW_ENTER_CHOOSES = 1 << 12, /* it filters to the row, and returns to the main screen */
    VIEW_ENTER_LOCATES = 1 << 13, /* it unfolds a row that has children, and shows any other in the timeline */

    VIEW_ENTER_LEADS = 1 << 17,    /* it goes to the row's evidence, in another view */
    VIEW_MEETS_BASELINE = 1 << 20, /* with a baseline, it is a comparison of that and its scope */

    VIEW_HAS_GROUPINGS = 1 << 14, /* its rows go by the view's `grouping`, among its `groupings` */
    VIEW_HAS_HOT_ROWS = 1 << 15,  /* it has `heat` */

    VIEW_DRAWS_FOR_TREE = 1 << 16, /* only FORM_TREE shows what it `draws_on`, so no other export waits for that */
};

/* Where a table is going. */
enum medium {
    MEDIUM_SCREEN,
    MEDIUM_TEXT,
    MEDIUM_PAGE,
    MEDIUM_FILE,    /* CSV, JSON or a database, which have no place for sentences: those go to standard error */
    MEDIUM_CONSOLE, /* standard error, whatever else is written */
};

/* The filter that keeps only one row's work. Without a value there is none, and `problem` may say why. */
struct row_choice {
    enum filter_kind kind;
    struct text value, problem;
};

/* Where a row lies in the timeline, on the profile's clock. */
struct row_place {
    int64_t from, to;
    double margin;                             /* to show on either side, in lengths of the row */
    int64_t cursor;                            /* NO_VALUE for the middle */
    uint32_t dispatch;                         /* whose lane gets the cursor, or NO_DISPATCH */
    enum { ON_GPU, ON_STREAM, ON_CALLS } lane; /* the last is that of the dispatch's launching thread */
};

struct tree_node {
    uint32_t parent; /* an item, or NO_PARENT */
    uint32_t depth;
    bool has_children, starts_open;
};

/* How the explorer fits it on a screen. */
struct view_looks {
    int bar_drop_order;   /* columns with a drop order above this give way to the bar */
    bool bar_is_absolute; /* a full bar is 100%, and not the longest row */
    bool is_colorless;    /* its rows belong to no category */
    bool has_slow_rows;   /* so only those in sight are measured */
    enum { NAME_USUAL, NAME_WIDE, NAME_NARROW, NAME_NO_WIDER_THAN_ITS_TEXT } name_width;
    /* The width at which a long text starts, where several share the room; 0 for the usual one. */
    int (*text_width)(const struct table *table, const struct column *column);
    /* Whether it has so many columns of note that they stand close, and the name gives way to them. */
    bool (*is_dense)(const struct table *table);
    struct binding hints[4]; /* keys that the bottom line lists in this view */
};

/* How several runs stand side by side. Rows are matched by their keys, and the n-th of a key with the n-th. */
struct view_comparing {
    enum column_trait sorts_by; /* COLUMN_CHANGE or COLUMN_CHANGE_PCT; 0 to sort as one run does */
    bool pairs_ranks;           /* the rank of a row's GPU is part of its key */
    bool summarises_each_run;
    void (*summarise)(const struct table *of_all_runs, const struct format *format, struct text *out);
    bool keeps_keys; /* on any screen, since without one of them a row would look like a copy of another */
    int change_drop_order;
    /* The drop order of a run's own column, where it is not the usual one; else 0. */
    int (*drop_order)(const struct column *column);
    /* Where rows have no unit in common: what size of change is a large one for this row. */
    double (*scale)(const struct table *table, const struct table_row *row);
    /* A further part of a row's key, which no column shows; or NULL for none. */
    const char *(*key)(const struct table *table, const struct table_row *row);
    /* For a view whose many rows have only their kernel for a key, which is then spelled once for each kernel. */
    uint32_t (*kernel_of)(const struct table *table, uint32_t item);
    /* For a view whose rows depend on all the runs: it may change each table before they are matched. */
    bool (*meet)(struct table *const *parts, size_t count, struct error *err);
    /* For one that lists only what changed: by how much at least, going by the first run's table. */
    double (*least_change)(const struct table *first);
};

struct view_type {
    const char *name;              /* for --view, and of its table in a database */
    const char *title, *row_title; /* "Categories", "Category" */
    enum view_group group;
    enum view_tab tab;
    unsigned fed_by; /* of enum content: what it has nothing to show without */
    struct binding binding;
    unsigned traits;
    const struct derivation *needs; /* its table gets this, and the launch contexts */
    /* What its details or its picture show besides, once the explorer has worked that out in the background. */
    const struct derivation *gains[4];
    /* What it shows more with, in a profile where that is promising. A file waits for these; the explorer does not. */
    const struct derivation *draws_on[MOST_DRAWN];
    unsigned groupings; /* a bit for each that it has */
    struct view_layout layout;
    cell_getter *bar;     /* a ratio worth drawing */
    cell_getter *shading; /* the part of that bar which is shaded */

    /* Its rows. `compute` fills the table's `result`, a zeroed block of `result_size` bytes, and says which items are
     * rows. Sorting follows, and ties keep the items' order. `release` is called even if `compute` failed. */
    size_t result_size;
    bool (*compute)(struct table *table, const struct progress *progress, struct error *err);
    void (*release)(void *result);
    struct table_row (*row)(const struct table *table, uint32_t item);
    struct tree_node (*node)(const struct table *table, uint32_t item);
    /* The cursor starts on the hottest row, and a key takes it to the next. 0 for a row that is passed over. */
    int64_t (*heat)(const struct table *table, const struct table_row *row);
    /* The item with that index, or the number of items; for a view with too many rows to search. */
    size_t (*find)(const struct table *table, uint32_t index);
    /* Whether `compute` is quick with this order, and needs no sorting. */
    bool (*is_in_order)(const struct view *view, const struct profile *profile);
    /* The id of the column to start sorted by, where that depends on the profile; else NULL. */
    const char *(*first_sort)(const struct profile *profile);

    /* Its words. The first three append whole lines. */
    void (*summarise)(const struct table *table, const struct format *format, struct text *out);
    void (*warn)(const struct table *table, struct text *out);
    void (*explain)(const struct table *table, enum medium medium, struct text *out); /* what is missing, and why */
    const char *(*lacks)(const struct profile *profile);      /* why it has no rows for that profile; else NULL */
    void (*spell)(const struct view *view, struct text *out); /* appends the options that set its parameters */

    /* Its columns in each medium, beyond what their drop orders say. */
    bool (*hides)(const struct table *table, const struct column *column, enum medium medium);
    /* Appends the heading that a row stands under in text or on a page, if any. */
    void (*heading)(const struct table *table, const struct table_row *row, enum medium medium, struct text *out);

    /* What the explorer does with a row. Only `choose` is given the table of all runs; the others get the row's own. */
    const struct view_type *child; /* lists what is in the row */
    enum scope_kind row_scope;     /* what a row's index is of, for its child and the blocks */
    void (*choose)(const struct table *table, const struct table_row *row, struct row_choice *out);
    bool (*locate)(const struct table *table, const struct table_row *row, struct row_place *out);
    void (*describe)(const struct table *table, const struct table_row *row, const struct format *format,
                     struct details *out);
    struct view_looks looks;
    struct view_comparing comparing;

    /* For rocprof-compute's commands. */
    const char *amd_ids;                 /* the ids for -b that mean this view, between blanks; its own comes first */
    const char *const *numbered_columns; /* what the numbers of --cols mean, up to a NULL */
};
