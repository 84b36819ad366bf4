/* What the user asked to see, kept as they wrote it: flags and prompts share one syntax. Start from {0}. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

#define RANGE_PATH_SEPARATOR " > "
#define RUN_SEPARATOR " vs " /* between the steps of runs that are compared */

/* The registry of filters, in the order of the help. query/filter_type.h says what each declares. */
#define EACH_FILTER(X)                      \
    X(FILTER_REGEX, regex_filter)           \
    X(FILTER_EXCLUDE, exclude_filter)       \
    X(FILTER_CATEGORIES, category_filter)   \
    X(FILTER_KERNELS, kernel_filter)        \
    X(FILTER_GPUS, gpu_filter)              \
    X(FILTER_RANKS, rank_filter)            \
    X(FILTER_STREAMS, stream_filter)        \
    X(FILTER_DISPATCHES, dispatch_filter)   \
    X(FILTER_RANGE, range_filter)           \
    X(FILTER_RANGE_PATH, range_path_filter) \
    X(FILTER_MODULE, module_filter)         \
    X(FILTER_PHASES, phase_filter)          \
    X(FILTER_STEPS, step_filter)            \
    X(FILTER_FROM, from_filter)             \
    X(FILTER_TO, to_filter)

#define NAME_FILTER(kind, type) kind,
enum filter_kind { EACH_FILTER(NAME_FILTER) FILTER_KIND_COUNT };
#undef NAME_FILTER

struct filter {
    char *values[FILTER_KIND_COUNT]; /* NULL where that kind filters nothing */
    bool keeps_to_steps;             /* drops the work in no step, for sums per step; filter_free leaves it set */
};

/* Replaces a value; NULL or "" removes it. A value of the wrong form is refused and changes nothing. */
bool filter_set(struct filter *filter, enum filter_kind kind, const char *value, struct error *err);

/* Adds an alternative to a value. */
bool filter_add(struct filter *filter, enum filter_kind kind, const char *value, struct error *err);
bool filter_copy(const struct filter *filter, struct filter *copy, struct error *err);
/* Reduces steps such as "4 vs 9" to those of one run. The last list also applies to any further runs. */
void filter_narrow_to_run(struct filter *filter, size_t run);
bool filter_is_empty(const struct filter *filter);
/* Whether it drops part of a step's work on a GPU. The step's wall time then does not describe the work that is
 * left. */
bool filter_splits_steps(const struct filter *filter);
bool filter_needs_host(const struct filter *filter);
/* Whether it removes some kernels or streams from a GPU. */
bool filter_drops_kernels(const struct filter *filter);
/* Whether the two select the same dispatches of any kernel that both keep. */
bool filters_agree_within_kernels(const struct filter *a, const struct filter *b);
void filter_free(struct filter *filter);

/* Appends "kernel gemm, gpu 0-1". */
void filter_describe(const struct filter *filter, struct text *out);
