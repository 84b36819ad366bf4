/* The counter columns in which occupancy is stored, for both vendors. */
#pragma once

#include <math.h>

#include "profile/occupancy.h"

enum { OCCUPANCY_LIMIT_COUNT = 5 };

/* Something that bounds the blocks on an SM, or the workgroups on a CU. */
struct occupancy_limit {
    const char *counter;
    const char *words; /* for the limiter */
};

struct occupancy_columns {
    const struct occupancy_limit *limit_names;
    uint32_t pct, warps, max_warps, limiter, limits[OCCUPANCY_LIMIT_COUNT];
};

struct occupancy {
    double pct, warps, max_warps;
    const double *limits; /* in blocks, indexed like `limit_names`; infinite for no limit */
    unsigned unused;      /* a bit for each resource that the launch does not use */
    const char *caveat;   /* follows the limiter; may be NULL */
};

/* `limit_names` is borrowed. */
struct occupancy_columns occupancy_columns_add(struct counters *counters,
                                               const struct occupancy_limit limit_names[OCCUPANCY_LIMIT_COUNT]);

void occupancy_columns_set(struct counters *counters, const struct occupancy_columns *columns, uint32_t row,
                           struct occupancy occupancy);

/* The lowest of the limits; NaN if one is unknown. */
double occupancy_blocks(const double limits[OCCUPANCY_LIMIT_COUNT]);

/* Extends the curve up to that amount. */
void occupancy_curve_extend(struct occupancy_curve *curve, double from, double to, double warps);

static inline double round_up(double value, double unit)
{
    return ceil(value / unit) * unit;
}
