/* The few figures that say what limits a launch: those of the metrics that name a `column`. */
#pragma once

#include "metrics/readings.h"

enum overview_column {
    OVERVIEW_VERDICT,
    OVERVIEW_COMPUTE,
    OVERVIEW_MEMORY,
    OVERVIEW_ACHIEVED,
    OVERVIEW_STALL,
    OVERVIEW_COUNT
};

struct overview {
    double values[OVERVIEW_COUNT];
    const char *verdict, *stall; /* may be NULL */
};

/* The metrics that fill it. Start from {0}, and free the list. */
struct overview_sources {
    struct overview_source {
        uint32_t place;
        enum overview_column column;
    } * list;
    size_t count;
};

bool overview_find_sources(const struct metric_set *set, struct overview_sources *out, struct error *err);
/* Of several metrics for one column, the highest counts. */
bool overview_read(const struct reading_request *request, const struct metric_set *set,
                   const struct overview_sources *sources, const struct sample *sample, struct overview *out,
                   struct error *err);
