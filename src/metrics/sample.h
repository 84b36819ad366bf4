/* The counter rows that represent some selected dispatches, each with its weight. */
#pragma once

#include "query/dispatch_list.h"

enum average {
    AVERAGE_WEIGHTED, /* as each metric asks: sums, and ratios of sums */
    AVERAGE_MEAN,     /* the plain mean of each dispatch's value */
};

struct sample_item {
    uint32_t row, kernel;
    double calls; /* fractional if several rows share the dispatches; 0 for a minimum or maximum row */
    double ns;    /* their time in this profile; without durations, their number */
};

/* Start from {0}. */
struct sample {
    struct sample_item *items; /* those of one kernel are together */
    size_t count, capacity;
    int64_t calls;                 /* of all the dispatches */
    int64_t total, measured_total; /* their time, and that of those with hardware counters */
};

/* Free the sample whatever this returns. */
bool sample_gather(const struct selection *selection, struct scope scope, const struct progress *progress,
                   struct sample *sample, struct error *err);

/* Appends the items for `calls` dispatches of one launch config. False when memory runs out. */
bool sample_add(struct sample *sample, const struct profile *profile, uint32_t launch, int64_t calls, int64_t total);
void sample_free(struct sample *sample);

typedef bool dispatch_visitor(void *context, uint32_t dispatch, struct error *err);

/* Visits the selected dispatches in the scope whose group is marked in `wanted_groups`, in no particular order. */
bool visit_dispatches(const struct selection *selection, struct scope scope, const uint8_t *wanted_groups,
                      const struct progress *progress, dispatch_visitor *visit, void *context, struct error *err);
