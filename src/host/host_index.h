/* Every call and range of a profile, thread by thread and on the profile's clock, each tied to the work that it
 * launched. Threads and processes are numbered as in the launch contexts. Times are plausible, so any two can be
 * subtracted. */
#pragma once

#include "host/derivation.h"

#define NO_INSTANCE UINT32_MAX

enum {
    RANGE_LEVELS = 32, /* deeper ranges are not drawn */
    FULL_QUEUE = 1000, /* kernels waiting on one stream; near 1,024 the driver makes the next launch wait */
};

/* What ties a call or range to GPU work, so that the filters apply to it even if it launches nothing. */
struct surroundings {
    uint32_t instance;    /* of the innermost range around it that holds a launch, itself included; or NO_INSTANCE */
    uint32_t last_launch; /* the first dispatch of its thread's latest launch by then, or NO_DISPATCH */
};

struct indexed_call {
    int64_t start, end;
    struct surroundings around;
    uint32_t name;
    bool launches; /* then `last_launch` is its own */
    bool waits_for_queue;
};

struct indexed_range {
    int64_t start, end;
    struct surroundings around;
    uint32_t node;
    uint32_t process : 24;
    uint32_t level : 7; /* those of one thread and level do not overlap; RANGE_LEVELS if it has none */
    uint32_t holds_launch : 1;
};

/* Places from `first` to `end` - 1 in one of the index's arrays. */
struct extent_in {
    uint32_t first, end;
};

struct indexed_thread {
    struct extent_in calls, ranges;    /* each by start, and the outer first */
    uint32_t first_level, level_count; /* in `levels` */
    uint32_t gpu;                      /* of its first dispatch; only if it launches */
    bool launches, has_several_gpus;
};

struct host_index {
    const struct launch_contexts *contexts;
    /* Both start with those of the launch contexts, and go on with what concerns no launch. */
    struct interner texts;
    struct range_node *nodes;
    size_t node_count, node_capacity;

    struct indexed_thread *threads;
    struct indexed_call *calls;
    size_t call_count, call_capacity;
    struct indexed_range *ranges;
    size_t range_count, range_capacity;
    struct host_interruption *interruptions; /* in no order, with the index's threads and texts */
    size_t interruption_count, interruption_capacity;

    uint32_t *call_of_dispatch; /* or NO_CALL */
    uint32_t *ranges_by_time;   /* by process and start */
    uint32_t *ranges_by_level;  /* by thread, level and start */
    struct extent_in *levels;   /* of those */

    uint32_t process_count;
    struct extent_in *process_gpus; /* by process, in `gpus`: those that it launches work on */
    uint32_t *gpus;

    bool has_python_frames;
    struct text pruning; /* if an old library lacks calls and ranges: a sentence that says how to get them */
};

extern const struct derivation host_index_derivation;
void host_index_release(void *built);

static inline const char *index_text(const struct host_index *index, uint32_t id)
{
    return interner_key(&index->texts, id);
}

/* NULL if the dispatch has no launch call. */
static inline const struct indexed_call *index_call_of(const struct host_index *index, uint32_t dispatch)
{
    return index->call_of_dispatch[dispatch] == NO_CALL ? NULL : &index->calls[index->call_of_dispatch[dispatch]];
}

/* It looks at every thread. */
uint32_t index_thread_of_call(const struct host_index *index, uint32_t call);

/* A new array by thread of a source's events: its number in the launch contexts, or NO_THREAD if they lack it or its
 * times are invented. `next` is where the threads of that source begin, and is moved past them. */
uint32_t *index_map_threads(const struct launch_contexts *contexts, const struct host_events *events, uint32_t source,
                            uint32_t *next);
/* Moves both times to the profile's clock. False if they do not fit it. */
bool index_move_times(int64_t shift, int64_t *start, int64_t *end);

/* The second half of the derivation, once the calls and ranges are in. False when memory runs out. */
bool index_link_launches(struct host_index *index, const struct profile *profile);
bool index_order_ranges(struct host_index *index);
