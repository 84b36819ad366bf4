/* One run, as a reader left it. Immutable once built, so any thread may read it. Times are nanoseconds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/number.h"
#include "names/kernel.h"
#include "profile/code.h"
#include "profile/counters.h"
#include "profile/host_supply.h"
#include "profile/index_blocks.h"
#include "profile/notes.h"
#include "profile/pc_samples.h"
#include "profile/recording.h"
#include "profile/shape.h"
#include "profile/source_format.h"
#include "profile/system_info.h"
#include "profile/tally.h"

#define NO_DISPATCH UINT32_MAX
/* A later time is taken to count from 1970. */
#define YEAR_1973_NS INT64_C(100000000000000000)

struct gpu {
    int64_t rank;   /* NO_VALUE unless the run has several, or its file says */
    int64_t number; /* NO_VALUE when the file gives none */
    char *label;    /* the number or what the file calls it, after "RANK:" if it has one; NULL when unknown */
    char *model;    /* NULL when unknown */
    struct gpu_limits limits;
};

/* The dispatches of one kernel on one stream. Most filters keep or drop a group whole. */
struct group {
    uint32_t kernel, gpu;
    int64_t stream; /* NO_VALUE when unknown */
};

/* The dispatches of one group that have the same launch shape. In a counter profile, each dispatch has its own. */
struct launch_config {
    uint32_t group;
    struct shape shape;
    uint32_t grid_text, block_text; /* "128x1x1": ids in the profile's shape_texts */
    int64_t calls, total;           /* over the whole run */
    uint32_t first_row, row_count;  /* in the profile's counters */
    bool is_measured;               /* its rows hold measured counters, not only the shape */
};

/* Where the rows of a block come from when they are first wanted. */
struct row_supply {
    void (*fetch)(struct row_supply *supply, struct index_block *block, size_t number); /* from any thread */
    void (*release)(struct row_supply *supply);
};

struct profile {
    char *title; /* what to call it on screen */
    enum source_format format;

    /* A summary has figures per kernel but no dispatches, so no overlap, GPUs or streams. */
    bool is_summary;
    bool has_starts;    /* if false, dispatches are laid end to end and no start may be shown */
    bool has_durations; /* if false, all durations are 0 and no time may be shown */
    int64_t calls;      /* of the whole run; equals dispatch_count unless a summary */

    /* The dispatches are in the blocks, by start; on a tie the longer first, then by name. */
    uint32_t dispatch_count;
    int64_t *dispatch_ids; /* the file's own; NULL where a dispatch's id is its index */
    bool ids_are_shuffled; /* they do not rise with the index */

    uint32_t kernel_count;
    struct kernel *kernels; /* by name */
    uint32_t *kernels_by_id;

    uint32_t gpu_count;
    struct gpu *gpus; /* by rank, then number */

    uint32_t group_count;
    struct group *groups; /* by kernel, then GPU, then stream */

    uint32_t config_count;
    struct launch_config *configs; /* by group, then shape */
    uint32_t *launch_groups;       /* the group of each, dense so as to stay in a core's cache; NULL for a summary */
    struct interner shape_texts;
    struct counters counters;
    bool is_measured; /* some launch config is */
    bool is_joined;   /* it is a trace with the counters of another profile */
    struct system_info system;
    struct pc_samples pc_samples; /* AMD's */
    struct code code;             /* NVIDIA's */
    struct host_supply *host_supply;

    int64_t epoch;    /* when its clock read 0, in nanoseconds from 1970; NO_VALUE if unknown */
    int64_t own_rank; /* the rank that a file states when it is opened alone; else NO_VALUE */
    struct recording recording;
    uint32_t restart_count;
    struct restart *restarts; /* by GPU, then start */

    uint32_t block_count;
    unsigned block_bits; /* all but the last have 2 to this power of dispatches */
    struct index_block *blocks;
    struct arena block_memory;
    struct row_supply *row_supply; /* NULL unless it is from the cache */
    struct overlaps *overlaps;     /* NULL for a summary */

    struct notes notes;
};

void profile_free(struct profile *profile);
/* Frees its kernels, dispatches and counters, once they have been copied. Its GPUs and its clock stay. */
void profile_shed(struct profile *profile);

/* Whether any launch has hardware counters. */
bool profile_is_measured(const struct profile *profile);
/* Call it once the launch configs have changed. */
void profile_note_measured(struct profile *profile);

/* Whether it is a counter profile, and not a trace that counters are joined to. */
bool profile_is_of_counters(const struct profile *profile);

bool profile_is_of_amd(const struct profile *profile);
/* And not metrics that AMD's tool has worked out already. */
bool profile_has_raw_amd_counters(const struct profile *profile);
/* When its last dispatch ends. Not for a summary. */
int64_t profile_last_end(const struct profile *profile);
/* How many dispatches have an id below `id`. Only where the ids are not shuffled. */
uint32_t profile_count_ids_below(const struct profile *profile, int64_t id);
/* Which capture of its GPU a dispatch is from, counting from 0. The time between two captures was not recorded. */
uint32_t profile_capture_of(const struct profile *profile, uint32_t dispatch);
/* How many different ranks its GPUs have; 1 if they have none. */
uint32_t profile_rank_count(const struct profile *profile);
/* The index of the kernel with that name; kernel_count if there is none. */
uint32_t profile_find_kernel(const struct profile *profile, const char *name);

static inline int64_t profile_dispatch_id(const struct profile *profile, uint32_t dispatch)
{
    return profile->dispatch_ids ? profile->dispatch_ids[dispatch] : dispatch;
}

/* The model's name without the vendor. It points into `model`. */
const char *gpu_short_model(const char *model);

/* Sets `launch_groups`. False when memory runs out. */
bool profile_list_launch_groups(struct profile *profile);
/* The first launch config of that kernel, or config_count for the kernel after the last. */
uint32_t profile_first_launch_of(const struct profile *profile, uint32_t kernel);

/* Places among a block's members. */
struct members_span {
    uint32_t first, end;
};

/* The dispatches of a kernel in a block. If there are any, the block has its rows afterwards. */
struct members_span profile_members_of(const struct profile *profile, size_t number, uint32_t kernel);

/* Not for a summary, like all below. */
static inline int64_t profile_first_start(const struct profile *profile)
{
    return profile->blocks->first_start;
}

/* The block, with its rows. */
static inline const struct index_block *profile_block(const struct profile *profile, size_t number)
{
    struct index_block *block = &profile->blocks[number];
    if (__builtin_expect(atomic_load_explicit(&block->lacks_rows, memory_order_acquire), false))
        profile->row_supply->fetch(profile->row_supply, block, number);
    return block;
}

static inline int64_t dispatch_start(const struct profile *profile, size_t dispatch)
{
    const struct index_block *block = profile_block(profile, dispatch >> profile->block_bits);
    return block_start_at(block, dispatch - block->first);
}

static inline int64_t dispatch_duration(const struct profile *profile, size_t dispatch)
{
    const struct index_block *block = profile_block(profile, dispatch >> profile->block_bits);
    return block_duration_at(block, dispatch - block->first);
}

/* Its launch config. */
static inline uint32_t dispatch_launch(const struct profile *profile, size_t dispatch)
{
    const struct index_block *block = profile_block(profile, dispatch >> profile->block_bits);
    return block_launch_at(block, dispatch - block->first);
}

static inline uint32_t dispatch_group(const struct profile *profile, size_t dispatch)
{
    return profile->launch_groups[dispatch_launch(profile, dispatch)];
}

static inline const struct group *profile_group_of(const struct profile *profile, uint32_t dispatch)
{
    return &profile->groups[dispatch_group(profile, dispatch)];
}
