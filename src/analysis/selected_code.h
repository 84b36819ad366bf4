/* The counts by instruction of the selected launches, of either vendor. Start from {0}. */
#pragma once

#include "base/text.h"
#include "query/dispatch_list.h"

struct selected_code {
    const struct code *code; /* the profile's, or `converted` */
    struct code converted;   /* from AMD's PC samples */
    uint32_t *listings;      /* each launch once, however many dispatches of a trace it stands for */
    size_t count;
    uint32_t measures;    /* those that any of them has */
    bool has_mixed_rates; /* ncu samples a long launch less often */
    bool lacks_intervals;
    int64_t common_interval; /* in cycles, to which samples of mixed rates are scaled; 0 if they are not */
};

/* Free the result even on failure. */
bool selected_code_find(const struct selection *selection, struct scope scope, const struct progress *progress,
                        struct selected_code *out, struct error *err);
void selected_code_free(struct selected_code *selected);

/* What a count of that listing adds to a sum over the selected launches. */
int64_t selected_code_weigh(const struct selected_code *selected, const struct code_listing *listing,
                            const struct code_count *count);

/* Appends a line for each way in which sums over these launches can mislead. */
void selected_code_warn(const struct selection *selection, struct scope scope, const struct selected_code *selected,
                        struct text *out);
