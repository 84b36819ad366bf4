/* Communication on each GPU, and who keeps the others waiting in a collective. */
#pragma once

#include "base/text.h"
#include "query/selection.h"

#define COMMUNICATION_CATEGORY "comm"
#define ENGINES_COMMUNICATION_CATEGORY "nccl_and_custom_ar" /* gputrc2graph's name for it */

struct rank_sums {
    int64_t communication;   /* the union of that category's work */
    int64_t exposed;         /* the part of it with no other selected work running */
    int64_t collectives;     /* that were matched */
    int64_t last;            /* in how many it arrived last */
    int64_t late;            /* in those: how long after the first, added */
    int64_t middle_two_late; /* the middle two of those, added: twice their median */
    int64_t waited;          /* for the last, in all of them */
};

struct collective {
    uint32_t first, last; /* the dispatches that arrived so */
    uint32_t number;      /* its place among the communication kernels of the last one's GPU, from 0 */
    uint32_t members;
    int64_t skew;   /* from the first arrival to the last */
    int64_t margin; /* from the one before the last */
};

/* Start from {0}. */
struct ranks {
    struct rank_sums *gpus;         /* like the profile's */
    struct collective *collectives; /* by the last one's start */
    size_t collective_count, collective_capacity;
    bool has_overflowed;  /* some `late` or `waited` has, and is NO_VALUE */
    bool has_category;    /* else the rules name no communication, and nothing here is known */
    struct text warnings; /* a line each */
};

/* A collective counts if any of its kernels is selected, and is then judged on all of them. Free the result whatever
 * this returns. */
bool ranks_compute(const struct selection *selection, const struct progress *progress, struct ranks *out,
                   struct error *err);
void ranks_free(struct ranks *ranks);
