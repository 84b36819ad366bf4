/* Which communication kernel of one GPU is which of another. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_PARTNER UINT32_MAX

enum {
    CLOCK_TOLERANCE_NS = 2000, /* some traces count whole microseconds */
    END_SPREAD_NS = 20000,     /* on one clock, ends lie a few microseconds apart */
    /* A broadcast's root returns at once, and a kernel's name need not say what it is. But on two clocks hardly any
     * kernels end together, so one collective in so many shows that there is one. */
    COLLECTIVES_FOR_ONE_PROOF = 10,
};

struct interval {
    int64_t start, end;
};

/* The kernels of one GPU, by start. Not empty. */
struct sequence {
    const struct interval *list;
    uint32_t count;
};

struct pairing {
    uint32_t count; /* of pairs; 0 if neither order nor time shows which belong together */
    /* How much later the other GPU's kernels end, if by so steady an amount that it must be its clock. Else 0. */
    int64_t clock_offset;
};

/* Gives each kernel of `other` its place in `reference`, or NO_PARTNER. `end_together` is false for kernels
 * that are known not to, whose times then say nothing. False when memory runs out. */
bool pair_kernels(struct sequence reference, struct sequence other, bool end_together, uint32_t *partners,
                  struct pairing *out);
