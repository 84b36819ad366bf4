/* The times in which a GPU ran none of the selection, between its first and its last work, and why. A time
 * window cuts them as it cuts dispatches. */
#pragma once

#include "host/launch_context.h"
#include "query/selection.h"

enum gap_cause {
    GAP_UNKNOWN,
    GAP_LATE_LAUNCH,
    GAP_SYNCHRONISATION,
    GAP_STREAM_WAIT,
    GAP_FILTERED,    /* the GPU was busy for most of it, with work that the filters hide */
    GAP_LAUNCH_CALL, /* the launch began in time, and the call itself took long */
    GAP_LOST_WORK,   /* work was launched for it, which the profiler did not record */
    GAP_CAUSE_COUNT,
};

struct gap {
    int64_t start, duration;
    uint32_t before, after; /* dispatches */
    enum gap_cause cause;
    uint32_t call; /* that synchronised: an id in the launch contexts' texts, or NO_TEXT */
};

/* Start from {0}. */
struct gaps {
    struct gap *list; /* by start */
    size_t count, capacity;
    /* Of them all, listed or not. */
    int64_t whole_count;
    int64_t by_cause[GAP_CAUSE_COUNT];
};

enum gap_bounds {
    BETWEEN_SELECTED_WORK,
    BETWEEN_ANY_WORK, /* of the GPUs that the filters leave: these are the times in which they are really idle */
};

/* How much a walk works out of a gap's cause. */
enum gap_detail {
    GAPS_UNEXPLAINED,
    GAPS_BUT_FOR_SYNCHRONISATION, /* which counts as a late launch */
    GAPS_EXPLAINED,
};

/* Hands over each gap, by its end. With OVERLAP_MERGED they are the times in which no GPU ran any of the selection.
 * `take` is false when memory runs out. */
bool gaps_walk(const struct selection *selection, enum overlap overlap, enum gap_bounds bounds, enum gap_detail detail,
               const struct progress *progress, bool (*take)(void *context, struct gap gap), void *context,
               struct error *err);

/* Lists the `limit` longest of each GPU, or with 0 all. Free the list whatever this returns. */
bool gaps_compute(const struct selection *selection, size_t limit, const struct progress *progress, struct gaps *out,
                  struct error *err);
const char *gap_cause_name(enum gap_cause cause);
