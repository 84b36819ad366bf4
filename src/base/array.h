/* Allocation of plain arrays. Release them with free(). */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* -1, 0 or 1, as qsort wants it. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A binary search. Advances the variable `place` to the first index below `end` at which `is_before` is false, or to
 * `end`. `is_before` is an expression that uses `place`. */
#define BISECT(place, end, is_before)                                            \
    do {                                                                         \
        __typeof__(place) bisect_low = (place);                                  \
        for (__typeof__(place) bisect_high = (end); bisect_low < bisect_high;) { \
            (place) = bisect_low + (bisect_high - bisect_low) / 2;               \
            if (is_before)                                                       \
                bisect_low = (place) + 1;                                        \
            else                                                                 \
                bisect_high = (place);                                           \
        }                                                                        \
        (place) = bisect_low;                                                    \
    } while (false)

/* Zeroed. NULL only when memory runs out, even for a count of 0. */
void *array_new(size_t count, size_t item_size);

/* Zeroed, and sharing no cache line with the next allocation: for what one thread writes while others run. */
void *array_new_unshared(size_t count, size_t item_size);

/* Not zeroed, and on huge pages when large: for columns of millions of rows. */
void *array_new_bulk(size_t count, size_t item_size);

/* Makes room for `needed` items. `array` is the address of the pointer, which stays valid on failure. */
bool array_reserve(void *array, size_t *capacity, size_t needed, size_t item_size);
