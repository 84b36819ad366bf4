#include "profile/occupancy.h"

#include "base/array.h"
#include "base/text.h"
#include "profile/counter_names.h"

enum { WARP_THREADS = 32, REGISTER_PARTITIONS = 4, REGISTER_UNIT = 256, KIB = 1024 };

/* What one SM holds. */
static const struct architecture {
    int capability; /* 86 for 8.6 */
    double warps, blocks, barriers, shared_kib;
} architectures[] = {
    {70, 64, 32, NO_READING, 96},  {72, 64, 32, NO_READING, 96},  {75, 32, 16, NO_READING, 64},
    {80, 64, 32, NO_READING, 164}, {86, 48, 16, NO_READING, 100}, {87, 48, 16, NO_READING, 164},
    {89, 48, 24, NO_READING, 100}, {90, 64, 32, 64, 228},         {100, 64, 32, 64, 228},
    {103, 64, 32, 64, 228},        {110, 48, 24, 24, 228},        {120, 48, 24, 24, 100},
    {121, 48, 24, 24, 100},
};

enum limit { LIMIT_BLOCKS, LIMIT_WARPS, LIMIT_REGISTERS, LIMIT_SHARED, LIMIT_BARRIERS, LIMIT_COUNT };

static const struct {
    const char *stored, *derived, *words;
} limit_names[LIMIT_COUNT] = {
    {"launch__occupancy_limit_blocks", "occupancy__limit_blocks", "blocks per SM"},
    {"launch__occupancy_limit_warps", "occupancy__limit_warps", "block size"},
    {"launch__occupancy_limit_registers", "occupancy__limit_registers", "registers"},
    {"launch__occupancy_limit_shared_mem", "occupancy__limit_shared_mem", "shared memory"},
    {"launch__occupancy_limit_barriers", "occupancy__limit_barriers", "barriers"},
};

enum input {
    THREADS,
    REGISTERS,
    STATIC_SHARED,
    DYNAMIC_SHARED,
    SHARED_CONFIG,
    BARRIERS,
    GRID,
    MAJOR,
    MINOR,
    SMS,
    MAX_WARPS,
    MAX_BLOCKS,
    MAX_REGISTERS,
    MAX_SHARED,
    STORED_PCT,
    FIRST_STORED_LIMIT,
    INPUT_COUNT = FIRST_STORED_LIMIT + LIMIT_COUNT,
};

static const char *const input_names[FIRST_STORED_LIMIT] = {
    COUNTER_BLOCK_SIZE,
    COUNTER_REGISTERS,
    COUNTER_STATIC_SHARED,
    COUNTER_DYNAMIC_SHARED,
    COUNTER_SHARED_CONFIG,
    COUNTER_BARRIERS,
    COUNTER_GRID_SIZE,
    COUNTER_MAJOR,
    COUNTER_MINOR,
    COUNTER_SMS,
    COUNTER_MAX_WARPS,
    COUNTER_MAX_BLOCKS,
    COUNTER_MAX_REGISTERS,
    COUNTER_MAX_SHARED,
    "sm__maximum_warps_per_active_cycle_pct",
};

static double or_else(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

static double round_up(double value, double unit)
{
    return ceil(value / unit) * unit;
}

/* What the file says of its GPU, completed from the table. */
static struct architecture architecture_of(const double *in)
{
    struct architecture found = {0, NO_READING, NO_READING, NO_READING, NO_READING};
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        if (architectures[i].capability == in[MAJOR] * 10 + in[MINOR])
            found = architectures[i];
    }
    found.warps = or_else(in[MAX_WARPS], found.warps);
    found.blocks = or_else(in[MAX_BLOCKS], found.blocks);
    /* The driver's choice for this launch, else the most there is. A CSV rounds it, and it is always whole KiB. */
    found.shared_kib = round(or_else(in[SHARED_CONFIG], or_else(in[MAX_SHARED], found.shared_kib * KIB)) / KIB);
    return found;
}

/* NaN where it is unknown, and infinity where there is no limit. */
static void find_limits(const double *in, const struct architecture *sm, double *limits)
{
    const double warps = ceil(in[THREADS] / WARP_THREADS);
    const double partition = or_else(in[MAX_REGISTERS], 65536) / REGISTER_PARTITIONS;
    const bool has_reserve = in[MAJOR] >= 8;
    const double shared =
        round_up(in[STATIC_SHARED] + in[DYNAMIC_SHARED] + (has_reserve ? KIB : 0), has_reserve ? 128 : 256);
    limits[LIMIT_BLOCKS] = sm->blocks;
    limits[LIMIT_WARPS] = floor(sm->warps / warps);
    limits[LIMIT_REGISTERS] =
        floor(floor(partition / round_up(WARP_THREADS * in[REGISTERS], REGISTER_UNIT)) * REGISTER_PARTITIONS / warps);
    limits[LIMIT_SHARED] = shared == 0 ? HUGE_VAL : floor(sm->shared_kib * KIB / shared);
    limits[LIMIT_BARRIERS] = or_else(floor(sm->barriers / in[BARRIERS]), HUGE_VAL);
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        limits[limit] = or_else(in[FIRST_STORED_LIMIT + limit], limits[limit]);
}

struct outputs {
    uint32_t pct, warps, max_warps, waves, limiter, limits[LIMIT_COUNT];
};

static void derive_row(struct counters *counters, const struct outputs *out, uint32_t row, const double *in)
{
    const struct architecture sm = architecture_of(in);
    double limits[LIMIT_COUNT];
    find_limits(in, &sm, limits);
    counters_set(counters, out->pct, row, in[STORED_PCT]);
    double blocks = HUGE_VAL;
    for (int limit = 0; limit < LIMIT_COUNT; limit++) {
        if (isnan(limits[limit]))
            return;
        blocks = fmin(blocks, limits[limit]);
    }
    const double warps = blocks * ceil(in[THREADS] / WARP_THREADS);
    const double pct = or_else(in[STORED_PCT], 100 * warps / sm.warps);
    counters_set(counters, out->pct, row, pct);
    counters_set(counters, out->warps, row, warps);
    counters_set(counters, out->max_warps, row, sm.warps);
    counters_set(counters, out->waves, row, in[GRID] / (blocks * in[SMS]));
    struct text limiter = {0};
    for (int limit = 0; limit < LIMIT_COUNT; limit++) {
        counters_set(counters, out->limits[limit], row, limits[limit]);
        if (limits[limit] == blocks && !(pct >= 100)) {
            text_add(&limiter, limiter.length > 0 ? ", " : "");
            text_add(&limiter, limit_names[limit].words);
        }
    }
    counters_set_text(counters, out->limiter, row, limiter.length > 0 ? text_string(&limiter) : "nothing");
    text_free(&limiter);
}

void occupancy_derive(struct counters *counters)
{
    uint32_t inputs[INPUT_COUNT];
    for (int i = 0; i < INPUT_COUNT; i++)
        inputs[i] = counters_find(counters,
                                  i < FIRST_STORED_LIMIT ? input_names[i] : limit_names[i - FIRST_STORED_LIMIT].stored);
    struct outputs out = {
        .pct = counters_internal_column(counters, COUNTER_OCCUPANCY),
        .warps = counters_internal_column(counters, "occupancy__warps"),
        .max_warps = counters_internal_column(counters, "occupancy__max_warps"),
        .waves = counters_internal_column(counters, "occupancy__waves"),
        .limiter = counters_internal_column(counters, "occupancy__limiter"),
    };
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        out.limits[limit] = counters_internal_column(counters, limit_names[limit].derived);
    for (uint32_t row = 0; row < counters->row_count && !counters->failed; row++) {
        double in[INPUT_COUNT];
        for (int i = 0; i < INPUT_COUNT; i++)
            in[i] = counters_get(counters, inputs[i], row);
        derive_row(counters, &out, row, in);
    }
}
