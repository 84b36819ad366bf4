/* The intermediate form in which AMD's files are concatenated and joined before they become a profile. Start from {0}.
 * If memory runs out, `counters.failed` is set and later changes do nothing. */
#pragma once

#include "base/text.h"
#include "host/launch_context.h"
#include "profile/amd_vgprs.h"
#include "profile/builder.h"
#include "profile/pc_samples.h"
#include "profile/system_info.h"
#include "read/reader.h"

#define NO_ROW UINT32_MAX
#define NO_AMD_DISPATCH UINT32_MAX

/* The fields that identify a dispatch's group and shape. It is hashed, so it must have no padding. */
struct amd_launch {
    int64_t name;  /* an id in the run's `names` */
    int64_t agent; /* as the file labels it */
    int64_t gpu;   /* the index among the GPUs, where the file tells it */
    int64_t stream;
    struct shape shape;
};

#define UNKNOWN_AMD_LAUNCH ((struct amd_launch){0, NO_VALUE, NO_VALUE, NO_VALUE, UNKNOWN_SHAPE})

struct amd_dispatch {
    int64_t id, start, end; /* each may be NO_VALUE */
    uint32_t launch;        /* an id in the run's `launches` */
    uint32_t row;           /* of its counters, or NO_ROW */
};

/* The duration that one pass measured for a dispatch. In the long form, a pass counts once for each of its counters. */
struct pass_duration {
    uint32_t dispatch, count;
    int64_t duration;
};

struct amd_agent {
    int64_t key; /* what dispatches call it */
    int64_t gpu; /* its index among the GPUs */
    struct system_info facts;
};

/* A sample of the program counter before its dispatch is looked up. It is hashed, so it has no padding. */
struct amd_site {
    int64_t dispatch_id, code_object, offset;
    int64_t issued;                      /* 1, 0 or NO_VALUE */
    int64_t source, instruction, reason; /* ids in the PC samples' texts */
};

struct amd_run {
    enum source_format format;
    bool is_trace;     /* its dispatches were traced, whether or not counters were added */
    bool is_long;      /* it has a row for each counter, so a duration is the median of the passes, not the mean */
    bool is_synthetic; /* its start times, if any, do not come from a single execution */
    bool is_summary;   /* each dispatch then stands for the tally with the same index */

    struct interner spellings; /* of names, as the files have them */
    uint32_t *name_of_spelling;
    size_t spelling_capacity;
    struct interner names;
    struct interner launches;

    struct amd_dispatch *dispatches;
    size_t dispatch_count, dispatch_capacity;
    struct tally *tallies;
    size_t tally_capacity;
    struct pass_duration *pass_durations;
    size_t pass_duration_count, pass_duration_capacity;
    struct counters counters;

    struct amd_agent *agents; /* only GPUs */
    size_t agent_count, agent_capacity;
    struct vgpr_evidence loaded_vgprs; /* of all the kernels that the files list, launched or not */

    struct interner sites;
    int64_t *site_counts;
    size_t site_capacity;
    struct system_info system;
    struct pc_samples pc_samples;
    struct host_sources hosts;

    struct notes notes;
};

/* The id in `names` of its amd_plain_name. */
uint32_t amd_run_name(struct amd_run *run, const char *spelling);
uint32_t amd_run_launch(struct amd_run *run, const struct amd_launch *launch);
/* Calls `revise` to change each launch, and merges those that become equal. */
typedef void amd_launch_reviser(void *context, struct amd_run *run, struct amd_launch *launch);
void amd_run_revise_launches(struct amd_run *run, amd_launch_reviser *revise, void *context);
/* Returns its place, or NO_AMD_DISPATCH after a failure. */
uint32_t amd_run_add(struct amd_run *run, int64_t id, int64_t start, int64_t end, const struct amd_launch *launch);
/* Gives the dispatch a row of counters if it has none. */
uint32_t amd_run_row(struct amd_run *run, uint32_t dispatch);
/* Adds to what the row has of that counter, as for each instance of a hardware block. */
void amd_run_add_to_counter(struct amd_run *run, uint32_t column, uint32_t row, double value);

/* Returns a launch of `other`, translated to the ids of `run`. */
struct amd_launch amd_run_adopt_launch(struct amd_run *run, const struct amd_run *other, uint32_t launch);
/* Takes the agents, samples, facts and notes of `other`. */
void amd_run_adopt_machine_and_samples(struct amd_run *run, struct amd_run *other);
/* Appends all of `other`, as of another process, and frees it. */
void amd_run_append(struct amd_run *run, struct amd_run *other);
void amd_run_note(struct amd_run *run, enum note_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);
void amd_run_free(struct amd_run *run);

/* Sizes are in work-items, as all of AMD's tools give them. */
void amd_shape_set_sizes(struct shape *shape, struct extent grid, struct extent workgroup);
static inline const struct amd_launch *amd_launch_of(const struct amd_run *run, const struct amd_dispatch *dispatch)
{
    return interner_key(&run->launches, dispatch->launch);
}

static inline const char *amd_name_of(const struct amd_run *run, const struct amd_dispatch *dispatch)
{
    return interner_key(&run->names, (uint32_t)amd_launch_of(run, dispatch)->name);
}

/* NO_VALUE if its times are missing or backwards. */
static inline int64_t amd_duration(int64_t start, int64_t end)
{
    return start >= 0 && end >= start ? end - start : NO_VALUE;
}
