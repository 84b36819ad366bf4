/* Finds the stretch of a sequence that repeats, in linear time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct repeats {
    uint32_t first, length; /* of the stretch, which may end with part of a repeat */
    uint32_t period;        /* 0 if nothing repeats */
};

/* The longest stretch around a quartile of the sequence that holds at least three repeats and half of the sequence; of
 * equal ones, that with the shortest period. One value over and over does not count, since any cut would fit it. False
 * when memory runs out. */
bool repeats_find(const uint32_t *values, uint32_t count, struct repeats *out);
