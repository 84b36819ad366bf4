/* The sink that every reader fills. Dispatches may come in any order, and before their groups are declared.
 * Only builder_add_batch may be called from several threads. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/progress.h"
#include "profile/profile.h"

struct builder;

struct dispatch {
    int64_t start;
    int64_t duration; /* 0 or more */
    uint32_t group;   /* as builder_add_group numbers them */
    uint32_t tag;     /* the reader's own number for it: see builder_take_ids */
};

struct group_description {
    const char *kernel;
    int64_t gpu_number;    /* NO_VALUE when unknown */
    const char *gpu_model; /* NULL when unknown; names the GPU if it has no number */
    int64_t stream;        /* NO_VALUE when unknown */

    const struct shape *shape;       /* NULL when unknown; one group is declared again for each shape */
    const struct gpu_limits *limits; /* NULL when unknown */
    bool model_tells_gpus_apart;     /* set if the number is unique only within its process */
    uint32_t first_row, row_count;   /* its rows in the counters of builder_take_measurements */
};

bool builder_new(struct builder **out, struct error *err);
void builder_free(struct builder *builder);

/* Forgets everything added so far. After a failure the builder can only be freed. */
bool builder_reset(struct builder *builder, struct error *err);

void builder_set_format(struct builder *builder, enum source_format format);

/* Small blocks let tests reach every block boundary with few dispatches. */
void builder_set_block_bits(struct builder *builder, unsigned bits);

/* Groups are numbered 0, 1, 2... in the order of these calls, and equal ones are merged later. Each must get some
 * work. */
bool builder_add_group(struct builder *builder, const struct group_description *group, struct error *err);

bool builder_add_dispatch(struct builder *builder, struct dispatch dispatch, struct error *err);

/* Copies the dispatches. `sequence` should grow with the batch's place in the file, which makes sorting cheap. */
bool builder_add_batch(struct builder *builder, uint64_t sequence, const struct dispatch *dispatches, size_t count,
                       struct error *err);

/* For files with figures but no dispatches. Not to be mixed with dispatches. */
bool builder_add_summary(struct builder *builder, uint32_t group, const struct tally *tally, struct error *err);

/* Takes over `counters`, leaving it empty. Groups that name no rows of them get one from their shape. */
void builder_take_measurements(struct builder *builder, struct counters *counters);
/* Takes over the file's own ids, which are indexed by tag and may be NULL. They are kept only if all are 0 or more, and
 * unique. */
void builder_take_ids(struct builder *builder, int64_t *ids);
/* Takes over both, leaving them empty. */
void builder_take_system_and_samples(struct builder *builder, struct system_info *system,
                                     struct pc_samples *pc_samples);
/* Takes it over, leaving it empty. */
void builder_take_code(struct builder *builder, struct code *code);
enum timing {
    TIMING_REAL,
    TIMING_DURATIONS, /* the start times give only the order */
    TIMING_NONE,
};
void builder_set_timing(struct builder *builder, enum timing timing);
/* Skips the checks for wrong times. For dispatches from other profiles, which have been checked already. */
void builder_skip_checks(struct builder *builder);
/* Sets the rank of the groups that are added from now on. */
void builder_set_rank(struct builder *builder, int64_t rank);
/* See struct profile. */
void builder_set_clock(struct builder *builder, int64_t epoch, int64_t own_rank);
struct recording *builder_recording(struct builder *builder);
/* Where a reader leaves what it knows of launches and ranges. */
struct host_sources *builder_host_sources(struct builder *builder);
/* Makes builder_finish store in `*tags` a new array with the tag of each dispatch. */
void builder_keep_tags(struct builder *builder, uint32_t **tags);
/* Counts dispatches that were left out for want of usable times; the profile gets a warning. */
void builder_count_lost(struct builder *builder, uint64_t count);
/* Counts barriers and markers, which were left out since they are no work; the profile gets a warning. */
void builder_count_barriers(struct builder *builder, int64_t count);
void builder_note(struct builder *builder, enum note_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);
struct notes *builder_notes(struct builder *builder);

/* True until some dispatch, summary or loss has been added. */
bool builder_is_empty(const struct builder *builder);

/* After this the builder can only be freed. */
bool builder_finish(struct builder *builder, const char *title, struct progress *progress, struct profile **out,
                    struct error *err);
