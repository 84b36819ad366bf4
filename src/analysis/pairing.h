/* Pairs the communication kernels of one GPU with those of another. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_PARTNER UINT32_MAX

enum {
    CLOCK_TOLERANCE_NS = 2000, /* some traces count whole microseconds */
    END_SPREAD_NS = 20000,     /* on one clock, ends lie a few microseconds apart */
    /* Not every collective ends together: a broadcast's root returns at once, and its name may not say that it is one.
     * But on different clocks hardly any do, so if one in this many ends together, the clock is shared. */
    COLLECTIVES_FOR_ONE_PROOF = 10,
};

struct interval {
    int64_t start, end;
};

/* The kernels of one GPU, in order of start. Never empty. */
struct sequence {
    const struct interval *list;
    uint32_t count;
};

struct pairing {
    uint32_t count; /* of pairs; 0 if neither order nor time shows which belong together */
    /* How much later the other GPU's kernels end, if that is steady enough to be a clock offset. Otherwise 0. */
    int64_t clock_offset;
};

/* Sets `partners` to the index in `reference` of each kernel of `other`, or NO_PARTNER. Pass false for `end_together`
 * if the kernels are known to end at different times. False when memory runs out. */
bool pair_kernels(struct sequence reference, struct sequence other, bool end_together, uint32_t *partners,
                  struct pairing *out);
