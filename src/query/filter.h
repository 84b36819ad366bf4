/* What the user asked to see, kept as they wrote it: flags and prompts share one syntax. Start from {0}. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

#define RUN_SEPARATOR " vs " /* between the steps of runs that are compared */

enum filter_kind {
    FILTER_REGEX,
    FILTER_EXCLUDE,
    FILTER_CATEGORIES,
    FILTER_KERNELS,
    FILTER_GPUS,
    FILTER_RANKS,
    FILTER_STREAMS,
    /* The rest keep or drop single dispatches. */
    FILTER_DISPATCHES,
    FILTER_RANGE,
    FILTER_RANGE_PATH,
    FILTER_STEPS,
    FILTER_FROM,
    FILTER_TO,
    FILTER_KIND_COUNT,
};

struct filter {
    char *values[FILTER_KIND_COUNT]; /* NULL where that kind filters nothing */
    bool keeps_to_steps;             /* drops the work in no step, for sums per step. It outlasts filter_free */
};

struct filter_spelling {
    const char *flag;  /* "--gpu-id" */
    const char *label; /* "gpu" */
};

const struct filter_spelling *filter_spelling(enum filter_kind kind);

/* Replaces a value; NULL or "" removes it. A value of the wrong form is refused and changes nothing. */
bool filter_set(struct filter *filter, enum filter_kind kind, const char *value, struct error *err);

/* Adds an alternative to a value. */
bool filter_add(struct filter *filter, enum filter_kind kind, const char *value, struct error *err);
bool filter_copy(const struct filter *filter, struct filter *copy, struct error *err);
/* Leaves of steps such as "4 vs 9" those of one run. The last list goes for any further runs. */
void filter_narrow_to_run(struct filter *filter, size_t run);
bool filter_is_empty(const struct filter *filter);
/* Whether it leaves out some of the work of a step on a GPU. The time of the step then says nothing of what is left. */
bool filter_splits_steps(const struct filter *filter);
bool filter_needs_origins(const struct filter *filter);
/* "1.5s", "200 ms", or a bare number of seconds. */
bool filter_parse_time(const char *text, int64_t *ns, struct error *err);
void filter_free(struct filter *filter);

/* Appends "kernel gemm, gpu 0-1". */
void filter_describe(const struct filter *filter, struct text *out);
