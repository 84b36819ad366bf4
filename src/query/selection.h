/* The dispatches that pass a filter, and every sum over them. Immutable once computed, so any thread may read it. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/progress.h"
#include "profile/index_blocks.h"
#include "profile/overlaps.h"
#include "profile/profile.h"
#include "query/categories.h"
#include "query/filter.h"
#include "query/id_set.h"

/* To get elapsed time, walk the dispatches in order and credit each with its part after the latest end so far. */
struct sums {
    struct tally tally;
    int64_t elapsed;
};

struct category_sums {
    struct sums sums;
    int64_t exposed; /* time in which this category runs and no other does */
    uint32_t kernel_count;
};

/* The state that a walk carries from the dispatches that it has passed. */
struct frontier {
    int64_t end;       /* the latest end */
    int64_t other_end; /* the latest end of any other category */
    uint32_t category; /* of the dispatch with the latest end */
};

/* What sums per step are divided by, and what they leave out. */
struct step_census {
    int64_t count;                       /* steps that have work left after the filters on single dispatches */
    int64_t partial;                     /* of those, how many the window cuts */
    int64_t wall;                        /* their total wall time */
    int64_t pace;                        /* the median time from one step to the next; 0 if none are consecutive */
    int64_t outside_calls, outside_busy; /* of the work in no step that the other filters let through */
};

struct selection {
    const struct profile *profile; /* both borrowed */
    const struct categories *categories;
    struct filter filter;
    enum overlap overlap;

    struct sums all;                     /* its elapsed time is the busy time */
    struct sums *kernels;                /* indexed like profile->kernels */
    struct sums *gpus;                   /* indexed like profile->gpus; on each GPU's own clock in both modes */
    struct category_sums *category_sums; /* indexed like rules->categories */
    /* The time between captures that lies within the selection: by GPU, then on the merged clock. */
    int64_t *unrecorded;

    uint8_t *group_selected; /* by group: 1 or 0 */
    /* The result of the filters on single dispatches: a bit for each dispatch, and an enum coverage for each block.
     * NULL if all pass. */
    uint64_t *row_bits;
    uint8_t *coverages;
    uint64_t *uncut_bits;       /* the bits as they would be without the window; NULL if there is none */
    struct step_census steps;   /* zero unless the filter keeps to steps */
    int64_t from, to;           /* the time window on the profile's clock, to which dispatches are cut */
    struct frontier *frontiers; /* see selection_frontiers */
};

bool selection_compute(const struct profile *profile, const struct categories *categories, const struct filter *filter,
                       enum overlap overlap, const struct progress *progress, struct selection **out,
                       struct error *err);
bool selection_without_filters(const struct selection *selection, const struct progress *progress,
                               struct selection **out, struct error *err);
void selection_free(struct selection *selection);

/* From the first start to the last end of the work of one GPU, less the time between its captures. */
int64_t selection_gpu_span(const struct selection *selection, uint32_t gpu);
/* The time that busy time is a share of: the spans of the clocks, added. NO_VALUE without start times. */
int64_t selection_span(const struct selection *selection);

/* The span minus the busy time. Given a wall time, that replaces the span of each clock. NO_VALUE if unknown. */
int64_t selection_idle(const struct selection *selection, int64_t wall_ns);

/* The state of each clock as the walk enters a block: one per GPU, then the merged one. */
static inline struct frontier *selection_frontiers(const struct selection *selection, size_t block)
{
    return selection->frontiers + block * (selection->profile->gpu_count + 1);
}

enum coverage { COVERS_NONE, COVERS_PART, COVERS_ALL };

/* How much of a block passes the filters on single dispatches. It is COVERS_PART if the window cuts a dispatch. */
static inline enum coverage selection_coverage(const struct selection *selection, const struct index_block *block)
{
    return selection->coverages ? (enum coverage)selection->coverages[block - selection->profile->blocks] : COVERS_ALL;
}

/* Whether the block's tallies of groups can stand in for its rows. */
static inline bool selection_covers_tallies(const struct selection *selection, const struct index_block *block)
{
    return block->group_count > 0 && selection_coverage(selection, block) == COVERS_ALL;
}

enum { ROWS_PER_WORD = 64 }; /* of `row_bits` and `uncut_bits` */

static inline bool row_bit(const uint64_t *bits, uint32_t row)
{
    return bits[row / ROWS_PER_WORD] >> row % ROWS_PER_WORD & 1;
}

/* Whether the row passes the filters on single dispatches. It ignores the filters on groups. */
static inline bool selection_passes(const struct selection *selection, uint32_t row)
{
    return !selection->row_bits || row_bit(selection->row_bits, row);
}

static inline bool selection_has(const struct selection *selection, uint32_t row)
{
    return selection->group_selected[dispatch_group(selection->profile, row)] && selection_passes(selection, row);
}

/* Whether it passes every filter but the time window. */
static inline bool selection_has_but_for_window(const struct selection *selection, uint32_t row)
{
    if (!selection->uncut_bits)
        return selection_has(selection, row);
    return selection->group_selected[dispatch_group(selection->profile, row)] && row_bit(selection->uncut_bits, row);
}

static inline uint32_t selection_category_of(const struct selection *selection, uint32_t row)
{
    return selection->categories->verdicts[profile_group_of(selection->profile, row)->kernel].category;
}

/* A dispatch's times within the window. */
static inline int64_t selection_start(const struct selection *selection, uint32_t row)
{
    return MAX(dispatch_start(selection->profile, row), selection->from);
}

static inline int64_t selection_end(const struct selection *selection, uint32_t row)
{
    return MIN(dispatch_start(selection->profile, row) + dispatch_duration(selection->profile, row), selection->to);
}

static inline int64_t selection_duration(const struct selection *selection, uint32_t row)
{
    return selection_end(selection, row) - selection_start(selection, row);
}

/* What a loop over many dispatches needs of each, which is quicker to get at once. */
struct selected_row {
    int64_t start, end; /* within the window */
    uint32_t group;
};

/* For a block that has its rows. */
static inline struct selected_row selection_row(const struct selection *selection, const struct index_block *block,
                                                uint32_t row)
{
    const int64_t start = block_start_at(block, row - block->first);
    return (struct selected_row){MAX(start, selection->from),
                                 MIN(start + block_duration_at(block, row - block->first), selection->to),
                                 selection->profile->launch_groups[block_launch_at(block, row - block->first)]};
}

/* A new array by GPU: whether the filters on kernels, GPUs and streams leave it any. NULL when memory runs out. */
bool *selection_kept_gpus(const struct selection *selection);

/* Consecutive dispatches of a block that pass the filters on single dispatches. Start from {0}. */
struct stretch {
    uint32_t first, end;
};

/* Moves to the block's next stretch; false after the last. Where there is one, the block has its rows. */
bool selection_next_stretch(const struct selection *selection, const struct index_block *block,
                            struct stretch *stretch);

/* Whether it is all of the run, on each GPU's own clock and under the built-in default rules. */
bool selection_is_plain(const struct selection *selection);
