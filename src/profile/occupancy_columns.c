#include "profile/occupancy_columns.h"

#include "base/array.h"
#include "base/text.h"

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

/* Names each limit that ties for the lowest. A resource that the launch does not use is named only if it is the sole
 * limit. */
static void write_limiter(const struct occupancy_columns *columns, const struct occupancy *occupancy, struct text *out)
{
    const double blocks = occupancy_blocks(occupancy->limits);
    unsigned lowest = 0;
    for (int limit = 0; !(occupancy->pct >= 100) && limit < OCCUPANCY_LIMIT_COUNT; limit++)
        lowest |= (unsigned)(occupancy->limits[limit] == blocks) << limit;
    const unsigned causes = lowest & ~occupancy->unused ? lowest & ~occupancy->unused : lowest;
    for (int limit = 0; limit < OCCUPANCY_LIMIT_COUNT; limit++) {
        if (causes >> limit & 1)
            text_printf(out, "%s%s", out->length > 0 ? ", " : "", columns->limit_names[limit].words);
    }
    text_add(out, causes ? "" : "nothing");
    if (occupancy->caveat)
        text_printf(out, " (%s)", occupancy->caveat);
}

void occupancy_columns_set(struct counters *counters, const struct occupancy_columns *columns, uint32_t row,
                           struct occupancy occupancy)
{
    counters_set(counters, columns->pct, row, occupancy.pct);
    counters_set(counters, columns->warps, row, occupancy.warps);
    counters_set(counters, columns->max_warps, row, occupancy.max_warps);
    for (int limit = 0; limit < OCCUPANCY_LIMIT_COUNT; limit++)
        counters_set(counters, columns->limits[limit], row, occupancy.limits[limit]);
    struct text limiter = {0};
    write_limiter(columns, &occupancy, &limiter);
    counters_set_text(counters, columns->limiter, row, text_string(&limiter));
    text_free(&limiter);
}

void occupancy_curve_extend(struct occupancy_curve *curve, double from, double to, double warps)
{
    struct occupancy_step *last = curve->step_count > 0 ? &curve->steps[curve->step_count - 1] : NULL;
    if (last && last->warps == warps)
        last->to = to;
    else if (!isnan(warps) && curve->step_count < COUNT_OF(curve->steps))
        curve->steps[curve->step_count++] = (struct occupancy_step){last ? last->to + 1 : from, to, warps};
}
