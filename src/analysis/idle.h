/* The idle time of a selection by cause, and by what the launching thread was doing. The rows add up to the selection's
 * span less its busy time, exactly. */
#pragma once

#include "analysis/longest.h"
#include "host/activity.h"
#include "query/selection.h"

/* The call that launched the work after a gap cuts that gap into the first three. */
enum idle_cause { IDLE_HOST, IDLE_LAUNCH, IDLE_QUEUED, IDLE_UNKNOWN, IDLE_CAUSE_COUNT };

struct idle_row {
    enum idle_cause cause;
    const char *detail, *kind; /* borrowed from the profile; each may be NULL */
    int64_t idle, gaps;
    /* Its gaps, weighed by its part in them. `place` is the dispatch after the gap, and `extra` a moment in that part.
     */
    struct longest longest;
    struct instance current; /* of the gap in hand */
    int64_t longest_piece;
};

/* Start from {0}. */
struct idle_rows {
    struct idle_row *list;
    size_t count, capacity;
    int64_t by_cause[IDLE_CAUSE_COUNT], gaps_by_cause[IDLE_CAUSE_COUNT];
    int64_t total;
    /* No part of those: the waits for the first selected work of a GPU or capture, and the rest of a time window. */
    struct idle_rows *edges; /* NULL without a filter */
};

#define NOTHING_RECORDED_NAME "[nothing recorded]"
#define FILTERED_OUT_NAME "filtered out"

/* Each row keeps its `limit` heaviest gaps, or with 0 all. Free the rows whatever this returns. */
bool idle_compute(const struct selection *selection, const struct activities *activities, size_t limit,
                  const struct progress *progress, struct idle_rows *out, struct error *err);
void idle_rows_free(struct idle_rows *rows);
const char *idle_cause_name(enum idle_cause cause);
