/* All that the program knows of one kind of filter. Each is defined in query/filters and listed in query/filter.h. */
#pragma once

#include "base/binding.h"
#include "host/derivation.h"
#include "query/selection.h"

enum filter_trait {
    FILTER_IS_PATTERN = 1 << 0,        /* its value is a regular expression */
    FILTER_IS_SINGLE = 1 << 1,         /* a second value replaces the first, instead of adding to it */
    FILTER_IS_PER_RUN = 1 << 2,        /* given once for each compared run, it filters each in its own way */
    FILTER_NEEDS_HOST = 1 << 3,        /* it needs the launch contexts */
    FILTER_ON_KERNELS = 1 << 4,        /* it keeps or drops all the dispatches of a kernel */
    FILTER_KEEPS_STEPS_WHOLE = 1 << 5, /* the time of a step still describes the work that is left */
};

/* The groups of a profile while filters are being applied to them. */
struct group_choice {
    enum filter_kind kind; /* of the filter in hand */
    const struct profile *profile;
    const struct categories *categories;
    const struct progress *progress;
    uint8_t *selected; /* by group: 1 or 0 */
};

/* One value of a filter, and the run that it is meant for. */
struct filter_check {
    const struct filter *filter;
    enum filter_kind kind;
    const struct profile *profile;
    const struct categories *categories;
};

struct filter_type {
    const char *option;          /* without dashes */
    char letter;                 /* of its short option, or 0 */
    const char *argument, *help; /* for --help. With "..." in the first, plain words after the option are values too */
    const char *word_characters; /* that such words consist of; NULL if they are names */
    const char *choices;         /* the names that a shell may offer, between bars; or NULL */
    const char *label;           /* in the headline */
    struct binding binding;
    const char *prompt, *hint;
    unsigned traits;
    const struct derivation *needs; /* the profile has this before the filter is applied; or NULL */

    /* Whether a value is well formed. NULL if any is. */
    bool (*check_form)(const char *value, struct error *err);
    /* Whether the run has what the value names. If not, the value is probably a typo. May be NULL. */
    bool (*check_names)(const struct filter_check *check, struct error *err);
    /* A filter sets exactly one of these two. Each deselects what the value excludes, and may use all cores. */
    bool (*keep_groups)(const char *value, const struct group_choice *groups, struct error *err);
    bool (*keep_rows)(const char *value, struct selection *selection, const struct progress *progress,
                      struct error *err);
};

#define DECLARE_FILTER(kind, type) extern const struct filter_type type;
EACH_FILTER(DECLARE_FILTER)
#undef DECLARE_FILTER

extern const struct filter_type *const filter_types[FILTER_KIND_COUNT];

struct filter_flag {
    char text[32];
};

/* "-k", or "--gpu-id" where there is no short option. */
struct filter_flag filter_flag(enum filter_kind kind);

/* False, with an explanation, if part of the value names nothing in the run. */
bool filter_check_names(const struct filter_check *check, struct error *err);
/* The first thing that the filter needs and the profile lacks; NULL if there is none. */
const struct derivation *filter_lacks(const struct filter *filter, const struct profile *profile);
/* Works those out, and the launch contexts if they are needed. */
bool filter_prepare(const struct filter *filter, const struct profile *profile, struct progress *progress,
                    struct error *err);
/* Sets selected[group] to 1 or 0. */
bool filter_groups(const struct filter *filter, const struct profile *profile, const struct categories *categories,
                   const struct progress *progress, uint8_t *selected, struct error *err);
