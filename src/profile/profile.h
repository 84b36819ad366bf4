/* One run, as a reader left it. Immutable once built, so any thread may read it. Times are nanoseconds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/number.h"
#include "profile/tally.h"

/* Every distinct name of GPU work: copies, memsets and graph launches are "kernels" here too. */
struct kernel {
    char *name;       /* full, demangled, valid UTF-8 */
    char *short_name; /* for the screen; unique within the run */
    uint32_t id;      /* what the user sees: its rank by total over the whole run */
};

struct gpu {
    int64_t number; /* NO_VALUE when the file gives none */
    char *label;    /* the number as text, or what the file calls it; NULL when unknown */
    char *model;    /* NULL when unknown */
};

/* The dispatches of one kernel on one stream. Most filters keep or drop a group whole. */
struct group {
    uint32_t kernel, gpu;
    int64_t stream; /* NO_VALUE when unknown */
};

enum note_level {
    NOTE_REMARK,  /* explains a profile that was read whole */
    NOTE_WARNING, /* something was dropped, cut or doubted */
};

struct note {
    enum note_level level;
    char *text;
};

struct profile {
    char *title;        /* what to call it on screen */
    const char *format; /* what it was read as */

    /* A summary has figures per kernel but no dispatches, so no overlap, GPUs or streams. */
    bool is_summary;
    int64_t calls; /* of the whole run; equals dispatch_count unless a summary */

    /* The dispatches, by start; on a tie the longer first, then by name. A dispatch's id is its index. */
    uint32_t dispatch_count;
    int64_t *starts;
    int64_t *durations;
    uint32_t *dispatch_groups;

    uint32_t kernel_count;
    struct kernel *kernels; /* by name */
    uint32_t *kernels_by_id;

    uint32_t gpu_count;
    struct gpu *gpus; /* by number */

    uint32_t group_count;
    struct group *groups; /* by kernel, then GPU, then stream */

    /* See profile/blocks.h. */
    uint32_t block_count;
    struct block *blocks;

    size_t note_count;
    struct note *notes;
};

void profile_free(struct profile *profile);

/* The model without its maker: a tail of `model`. */
const char *gpu_short_model(const char *model);

static inline const struct group *profile_group_of(const struct profile *profile, uint32_t dispatch)
{
    return &profile->groups[profile->dispatch_groups[dispatch]];
}
