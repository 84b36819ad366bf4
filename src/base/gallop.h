#pragma once

#include "base/array.h"

/* As BISECT from `first` to `end`, but it starts wherever the size_t `place` is, and costs by how far that has to move.
 */
#define GALLOP(place, first, end, is_before)                                                                     \
    do {                                                                                                         \
        size_t gallop_low = MIN(MAX((place), (size_t)(first)), (size_t)(end));                                   \
        size_t gallop_high = gallop_low;                                                                         \
        for (size_t stride = 1; gallop_low > (first) && ((place) = gallop_low - 1, !(is_before)); stride *= 2) { \
            gallop_high = (place);                                                                               \
            gallop_low -= MIN(stride, gallop_low - (first));                                                     \
        }                                                                                                        \
        for (size_t stride = 1; gallop_high < (end) && ((place) = gallop_high, (is_before)); stride *= 2) {      \
            gallop_low = (place) + 1;                                                                            \
            gallop_high += MIN(stride, (end)-gallop_high);                                                       \
        }                                                                                                        \
        (place) = gallop_low;                                                                                    \
        BISECT(place, gallop_high, is_before);                                                                   \
    } while (false)
