/* Work against memory traffic: a point for each kernel or dispatch, data type and memory level. */
#pragma once

#include "metrics/readings.h"

#define FIRST_ESTIMATED (UINT32_C(1) << 31)
#define ESTIMATED_LEVEL "dram"

/* Rates are per second. A peak is NaN where the profile gives none. */
struct roof_point {
    uint32_t kernel;
    uint32_t dispatch; /* NO_DISPATCH for a kernel's point */
    uint32_t work,
        traffic; /* places in the metric set; for an estimate, FIRST_ESTIMATED plus an enum math, and that alone */
    double flops, intensity;
    double peak_flops, peak_bytes;
    bool is_baseline;
};

/* Start from {0}. */
struct roofline {
    struct roof_point *points; /* by kernel id or in dispatch order; then as the data types and levels are defined */
    size_t count, capacity;
};

struct roofline_choice {
    const char *data_types, *levels; /* names separated by commas, or NULL for all; "tensor" is every tensor path */
    bool per_dispatch;
};

/* Free the roofline whatever this returns. */
bool roofline_compute(const struct reading_request *request, const struct metric_set *set,
                      const struct roofline_choice *choice, struct roofline *out, struct error *err);
/* Puts the points of the request's scope first, as those of the baseline, in place of any that are the same. */
bool roofline_add_baseline(const struct reading_request *request, const struct metric_set *set,
                           struct roofline_choice choice, struct roofline *out, struct error *err);
void roofline_free(struct roofline *roofline);

static inline bool point_is_estimated(const struct roof_point *point)
{
    return point->work >= FIRST_ESTIMATED;
}

const char *point_data_type(const struct metric_set *set, const struct roof_point *point);
const char *point_level(const struct metric_set *set, const struct roof_point *point);
/* Whether a list such as that of `data_types` chooses estimates of that kind. */
bool roofline_chooses_math(const char *list, enum math math);

/* For roofline_compute: adds the points from shapes, for the kernels that have no measured one. */
bool roofline_add_estimates(const struct reading_request *request, const struct roofline_choice *choice,
                            struct roofline *out, struct error *err);

/* Whether a list such as that of `data_types` names this one. */
bool roofline_list_has(const char *list, const char *name);

/* The same for a data type or level, which may also be named by a case-sensitive alias. */
bool roofline_chooses(const char *list, const struct metric *metric);
/* Whether a benchmark gave the peaks, which a kernel can then beat. */
bool roofs_are_measured(const struct metric_set *set);
/* "measured" or "nominal" on AMD's GPUs, where a benchmark may have run; else "". */
const char *roofs_origin(const struct metric_set *set);
/* The most that the point's intensity allows; NaN without both peaks. */
double roof_of(const struct roof_point *point);
/* Whether it is above its roof by more than a rounding error. */
bool point_is_above_roof(const struct roof_point *point);
