/* The rows of nvtx_kern_sum. It credits a kernel to every range around it, and does not say which ranges nest. */
#pragma once

#include "base/interner.h"
#include "profile/builder.h"

struct range_tally {
    uint32_t range;  /* its name and thread, numbered from 0 */
    uint32_t kernel; /* its name and thread, likewise */
    uint32_t group;  /* the builder's */
    struct tally tally;
};

/* Start from {0}, and free the list. */
struct range_tallies {
    struct range_tally *list;
    size_t count, capacity;
    bool has_repeats; /* some total had to be recomputed from its mean */
};

/* Gives the builder the rows of the ranges that do not fit inside another. If a kernel is listed under several ranges,
 * this is only an estimate, and the profile is marked as having no known total. */
bool nested_ranges_add(struct range_tallies *rows, struct builder *out, struct error *err);
