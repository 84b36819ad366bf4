/* Where each dispatch came from: its launch call, the ranges around that, and its step. Working this out may mean
 * reading the file again, so it waits until someone asks. Immutable from then on. */
#pragma once

#include "base/progress.h"
#include "base/text.h"
#include "profile/host_sources.h"
#include "profile/pauses.h"
#include "profile/profile.h"

#define NO_PARENT UINT32_MAX
#define NO_STEP UINT32_MAX
#define UNATTRIBUTED_NAME "[unattributed]"
#define NO_RANGE_NAME "[no range]"

/* The first frames, and the first nodes: for work with no launch call, and for a call in no range. */
enum { UNATTRIBUTED, IN_NO_RANGE, FIRST_REAL_RANGE };

/* The ranges of one name within those of the parent node. A parent comes before its children. */
struct range_node {
    uint32_t parent;
    uint32_t name;   /* without counters; an id in `texts`, as is the next */
    uint32_t family; /* the name with N for its numbers, if many differ by no more; else the name */
};

/* One range, within the ranges around it. A parent comes before its children. */
struct range_frame {
    uint32_t parent, node;
    uint32_t instance;   /* the same for all frames of one range: it has several where ranges do not nest */
    uint32_t shapes;     /* an id in `texts`, or NO_TEXT */
    uint64_t label : 63; /* as the file has it: where it starts in `labels` */
    uint64_t is_operator : 1;
};

struct origin {
    int64_t launched; /* the start of the launch call; NO_VALUE if unknown */
    uint32_t call_ns; /* its length, up to 4 s */
    uint32_t thread;
    uint32_t frame; /* of the innermost range */
    uint32_t step;  /* a place in `steps`, or NO_STEP */
};

/* Only steps with launches are kept. Those of several ranks with one number are one. */
struct step {
    int64_t number;
    int64_t first_start, last_end; /* of its work; the first is the greater if it has none */
    int64_t lost;                  /* launches whose work was not recorded */
    int64_t first_lost;            /* when the first of those was made */
    int64_t longest_range;
};

/* How long a step took on one GPU: the longer of its range and of the span of its work. A span counts from no earlier
 * than the end of the steps before it. */
struct step_wall {
    uint32_t step, gpu;
    int64_t wall;
    int64_t pace; /* from the end of the step before it to its own; NO_VALUE for the first of a capture */
};

struct origins {
    struct origin *of_dispatch;
    uint32_t *process_groups; /* by dispatch: an id in `texts`, or NO_TEXT. NULL if no dispatch names one */
    uint32_t launched_count;  /* of dispatches with a launch call */
    uint64_t broken;          /* rows of calls or ranges that could not be read */

    struct interner texts;
    struct text labels;
    struct range_node *nodes;
    size_t node_count, node_capacity;
    struct range_frame *frames;
    size_t frame_count, frame_capacity;
    uint32_t instance_count;

    struct step *steps; /* by number */
    uint32_t step_count;
    struct step_wall *step_walls;
    uint32_t step_wall_count;
    uint32_t *thread_processes; /* by thread; both are numbered from 0 across all files */
    size_t thread_count, thread_capacity;
    struct pauses synchronisations, waits;
    struct pauses lost_launches; /* by process; `name` is a place in `steps`, or NO_STEP */
    uint64_t lost_weight;        /* see lost_launches_weigh */
    uint64_t launch_calls;       /* whose work was recorded */
};

/* The part of a profile that changes: from sources to origins. */
struct origin_supply *origin_supply_new(void);
void origin_supply_free(struct origin_supply *supply);
/* Only before other threads see the profile. */
struct host_sources *profile_host_sources(const struct profile *profile);
/* Working out the origins frees the sources, unless they are held. Only before other threads see the profile. */
void profile_hold_host_sources(const struct profile *profile);
/* From any thread: lends the held sources to `use`, if it is not NULL, and lets go of them. */
void profile_release_host_sources(const struct profile *profile,
                                  void (*use)(void *context, struct host_sources *sources), void *context);
/* Makes `profile` share the origins of `parent`, which must outlive it. Takes over `rows`: the parent's for each. */
void profile_inherit_origins(struct profile *profile, const struct profile *parent, uint32_t *rows);

/* From any thread. The first call does the work, and others wait for it. */
bool profile_origins(const struct profile *profile, struct progress *progress, const struct origins **out,
                     struct error *err);
/* NULL until profile_origins has succeeded. */
const struct origins *profile_known_origins(const struct profile *profile);

static inline const char *origins_text(const struct origins *origins, uint32_t id)
{
    return interner_key(&origins->texts, id);
}

static inline const char *frame_label(const struct origins *origins, uint32_t frame)
{
    return origins->labels.data + origins->frames[frame].label;
}

/* The innermost frame around a dispatch that is an operator's, or NO_PARENT. */
uint32_t origins_operator(const struct origins *origins, uint32_t dispatch);
