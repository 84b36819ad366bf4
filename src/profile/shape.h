/* How work was launched, and on what. Every field is NO_VALUE when unknown. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/number.h"

struct extent {
    int64_t x, y, z;
};

struct shape {
    struct extent grid, block;             /* in blocks, and in threads */
    int64_t registers;                     /* per thread */
    int64_t static_shared, dynamic_shared; /* bytes per block, without the driver's reserve */
    int64_t bytes;                         /* of a copy or memset */
};

/* What one SM holds. */
struct gpu_limits {
    int64_t major, minor; /* the compute capability */
    int64_t sms;
    int64_t warps, blocks, registers, shared_bytes;
};

#define UNKNOWN_EXTENT ((struct extent){NO_VALUE, NO_VALUE, NO_VALUE})
#define UNKNOWN_SHAPE ((struct shape){UNKNOWN_EXTENT, UNKNOWN_EXTENT, NO_VALUE, NO_VALUE, NO_VALUE, NO_VALUE})
#define UNKNOWN_LIMITS ((struct gpu_limits){NO_VALUE, NO_VALUE, NO_VALUE, NO_VALUE, NO_VALUE, NO_VALUE, NO_VALUE})

static inline bool extent_is_known(const struct extent *extent)
{
    return extent->x > 0 && extent->y > 0 && extent->z > 0;
}

/* NaN when unknown. */
static inline double extent_size(const struct extent *extent)
{
    return extent_is_known(extent) ? (double)extent->x * (double)extent->y * (double)extent->z : (double)NAN;
}
