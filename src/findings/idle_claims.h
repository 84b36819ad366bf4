/* Gives each instant of idle time to one cause at most. */
#pragma once

#include "base/keyed.h"
#include "findings/survey.h"

/* In place of an activity: the usual delay from a launch to its start. */
#define LAUNCH_LATENCY (NOTHING_RECORDED - 1)

enum claim {
    CLAIM_HOST, /* the host was late, for none of the next reasons */
    CLAIM_SYNC,
    CLAIM_DATA,
    CLAIM_LOADING,
    CLAIM_ALLOCATION,
    CLAIM_PAGEABLE,
    CLAIM_BETWEEN_KERNELS,
    CLAIM_HELD_UP,
    CLAIM_UNEXPLAINED, /* the profile has no launch calls */
    /* These are no fault of the program's. */
    CLAIM_EDGE,
    CLAIM_PROFILER,
    CLAIM_UNRECORDED,
    CLAIM_COUNT
};

struct claimed {
    int64_t idle, gaps;
    int64_t longest;              /* its part of one gap */
    int64_t long_idle, long_gaps; /* of its parts that are long for host_bound */
};

/* Start from {0}. */
struct idle_claims {
    struct claimed of[CLAIM_COUNT][PERIOD_COUNT];
    int64_t idle; /* of all gaps that were looked at */
    /* By claim, period and activity: the time that went to it. */
    struct keyed activities;
    /* The synchronising calls that drained a queue, by their name: an id in the launch contexts' texts. */
    struct keyed syncs;
};

struct activity_time {
    enum claim claim;
    enum period period;
    uint32_t activity;
    int64_t idle;
};

struct sync_count {
    uint32_t name;
    int64_t calls, blocked;
};

/* It also fills the survey's idle time by step. Free the claims whatever this returns. */
bool idle_claims_find(struct survey *survey, struct idle_claims *out, struct error *err);
void idle_claims_free(struct idle_claims *claims);
