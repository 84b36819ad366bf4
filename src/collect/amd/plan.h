/* The counters that a request needs, in passes that the hardware can count at once. Start from {0}. */
#pragma once

#include "collect/request.h"
#include "metrics/metric_set.h"

enum { HARDWARE_BLOCK_COUNT = 15, MAX_COUNTER_NAME = 128 };

#define ACCUMULATED "_ACCUM"

struct planned_pass {
    char name[MAX_COUNTER_NAME]; /* of its files: pmc_perf_N, or its level counter */
    struct interner counters;    /* as the collector spells them */
    struct interner slots;       /* the same without channel numbers: all channels share a slot */
    int used[HARDWARE_BLOCK_COUNT];
};

struct plan {
    struct planned_pass *passes;
    size_t count, capacity;
};

struct counter_target;

/* `set` has no profile. Free the plan whatever this returns. */
bool plan_make(const struct collect_request *request, const struct counter_target *target, const struct metric_set *set,
               struct plan *plan, struct error *err);
void plan_free(struct plan *plan);
