#include "profile/occupancy_columns.h"

#include "base/text.h"
#include "profile/occupancy.h"

struct occupancy_columns occupancy_columns_add(struct counters *counters,
                                               const struct occupancy_limit limit_names[OCCUPANCY_LIMIT_COUNT])
{
    struct occupancy_columns columns = {.limit_names = limit_names};
    columns.pct = counters_internal_column(counters, COUNTER_OCCUPANCY);
    columns.warps = counters_internal_column(counters, "occupancy__warps");
    columns.max_warps = counters_internal_column(counters, "occupancy__max_warps");
    columns.limiter = counters_internal_column(counters, "occupancy__limiter");
    for (int limit = 0; limit < OCCUPANCY_LIMIT_COUNT; limit++)
        columns.limits[limit] = counters_internal_column(counters, limit_names[limit].counter);
    return columns;
}

double occupancy_blocks(const double limits[OCCUPANCY_LIMIT_COUNT])
{
    double blocks = HUGE_VAL;
    for (int limit = 0; limit < OCCUPANCY_LIMIT_COUNT; limit++) {
        if (isnan(limits[limit]))
            return NO_READING;
        blocks = fmin(blocks, limits[limit]);
    }
    return blocks;
}

void occupancy_columns_set(struct counters *counters, const struct occupancy_columns *columns, uint32_t row,
                           struct occupancy occupancy)
{
    const double blocks = occupancy_blocks(occupancy.limits);
    const bool is_full = occupancy.pct >= 100;
    counters_set(counters, columns->pct, row, occupancy.pct);
    counters_set(counters, columns->warps, row, occupancy.warps);
    counters_set(counters, columns->max_warps, row, occupancy.max_warps);
    struct text limiter = {0};
    for (int limit = 0; limit < OCCUPANCY_LIMIT_COUNT; limit++) {
        counters_set(counters, columns->limits[limit], row, occupancy.limits[limit]);
        if (occupancy.limits[limit] == blocks && !is_full) {
            text_add(&limiter, limiter.length > 0 ? ", " : "");
            text_add(&limiter, columns->limit_names[limit].words);
        }
    }
    counters_set_text(counters, columns->limiter, row, limiter.length > 0 ? text_string(&limiter) : "nothing");
    text_free(&limiter);
}
