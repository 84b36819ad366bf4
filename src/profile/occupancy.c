#include "profile/occupancy.h"

#include "base/array.h"
#include "profile/counter_names.h"
#include "profile/occupancy_columns.h"

enum { WARP_THREADS = 32, REGISTER_PARTITIONS = 4, REGISTER_UNIT = 256, USUAL_REGISTERS = 65536, KIB = 1024 };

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

enum limit { LIMIT_BLOCKS, LIMIT_WARPS, LIMIT_REGISTERS, LIMIT_SHARED, LIMIT_BARRIERS };

static const struct occupancy_limit limit_names[OCCUPANCY_LIMIT_COUNT] = {
    {"occupancy__limit_blocks", "blocks per SM"}, {"occupancy__limit_warps", "block size"},
    {"occupancy__limit_registers", "registers"},  {"occupancy__limit_shared_mem", "shared memory"},
    {"occupancy__limit_barriers", "barriers"},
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
    LAUNCH_SMS,
    MAX_WARPS,
    MAX_BLOCKS,
    MAX_REGISTERS,
    MAX_SHARED,
    STORED_PCT,
    FIRST_STORED_LIMIT,
    INPUT_COUNT = FIRST_STORED_LIMIT + OCCUPANCY_LIMIT_COUNT,
};

static const char *const input_names[INPUT_COUNT] = {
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
    COUNTER_LAUNCH_SMS,
    COUNTER_MAX_WARPS,
    COUNTER_MAX_BLOCKS,
    COUNTER_MAX_REGISTERS,
    COUNTER_MAX_SHARED,
    "sm__maximum_warps_per_active_cycle_pct",
    "launch__occupancy_limit_blocks",
    "launch__occupancy_limit_warps",
    "launch__occupancy_limit_registers",
    "launch__occupancy_limit_shared_mem",
    "launch__occupancy_limit_barriers",
};

static double or_else(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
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
    const double partition = or_else(in[MAX_REGISTERS], USUAL_REGISTERS) / REGISTER_PARTITIONS;
    /* From compute capability 8.0 the driver keeps 1 KiB of each block, and hands shared memory out more finely. */
    const bool has_reserve = in[MAJOR] >= 8;
    const double shared =
        round_up(in[STATIC_SHARED] + in[DYNAMIC_SHARED] + (has_reserve ? KIB : 0), has_reserve ? 128 : 256);
    limits[LIMIT_BLOCKS] = sm->blocks;
    limits[LIMIT_WARPS] = floor(sm->warps / warps);
    limits[LIMIT_REGISTERS] =
        floor(floor(partition / round_up(WARP_THREADS * in[REGISTERS], REGISTER_UNIT)) * REGISTER_PARTITIONS / warps);
    limits[LIMIT_SHARED] = shared == 0 ? HUGE_VAL : floor(sm->shared_kib * KIB / shared);
    limits[LIMIT_BARRIERS] = or_else(floor(sm->barriers / in[BARRIERS]), HUGE_VAL);
    for (int limit = 0; limit < OCCUPANCY_LIMIT_COUNT; limit++)
        limits[limit] = or_else(in[FIRST_STORED_LIMIT + limit], limits[limit]);
}

void occupancy_derive(struct counters *counters)
{
    uint32_t inputs[INPUT_COUNT];
    for (int i = 0; i < INPUT_COUNT; i++)
        inputs[i] = counters_find(counters, input_names[i]);
    const struct occupancy_columns columns = occupancy_columns_add(counters, limit_names);
    const uint32_t waves = counters_internal_column(counters, "occupancy__waves");
    for (uint32_t row = 0; row < counters->row_count && !counters->failed; row++) {
        double in[INPUT_COUNT];
        for (int i = 0; i < INPUT_COUNT; i++)
            in[i] = counters_get(counters, inputs[i], row);
        const struct architecture sm = architecture_of(in);
        double limits[OCCUPANCY_LIMIT_COUNT];
        find_limits(in, &sm, limits);
        const double blocks = occupancy_blocks(limits);
        if (isnan(blocks)) {
            counters_set(counters, columns.pct, row, in[STORED_PCT]);
            continue;
        }
        const double warps = blocks * ceil(in[THREADS] / WARP_THREADS);
        const double pct = or_else(in[STORED_PCT], 100 * warps / sm.warps);
        /* Without shared memory, ncu repeats another limit as that of shared memory. */
        const unsigned unused = in[STATIC_SHARED] + in[DYNAMIC_SHARED] == 0 ? 1U << LIMIT_SHARED : 0;
        occupancy_columns_set(counters, &columns, row, (struct occupancy){pct, warps, sm.warps, limits, unused, NULL});
        counters_set(counters, waves, row, in[GRID] / (blocks * or_else(in[LAUNCH_SMS], in[SMS])));
    }
}

static double warps_of(const double *in)
{
    const struct architecture sm = architecture_of(in);
    double limits[OCCUPANCY_LIMIT_COUNT];
    find_limits(in, &sm, limits);
    return occupancy_blocks(limits) * ceil(in[THREADS] / WARP_THREADS);
}

void occupancy_curve_of(const struct counters *counters, uint32_t row, enum occupancy_resource resource,
                        struct occupancy_curve *out)
{
    enum { MOST_REGISTERS = 255, MOST_THREADS = 1024, SHARED_STEP = 128, MOST_SHARED_KIB = 1024 };
    double in[INPUT_COUNT];
    for (int i = 0; i < INPUT_COUNT; i++)
        in[i] = i < FIRST_STORED_LIMIT ? counters_number(counters, input_names[i], row) : NO_READING;
    in[DYNAMIC_SHARED] += in[STATIC_SHARED];
    in[STATIC_SHARED] = 0;
    /* The driver would set more shared memory aside for a launch that needs it, unless its choice is the limit now. */
    const double config = in[SHARED_CONFIG];
    const double own_warps = warps_of(in);
    in[SHARED_CONFIG] = NO_READING;
    in[SHARED_CONFIG] = warps_of(in) == own_warps ? NO_READING : config;
    const struct architecture sm = architecture_of(in);
    const struct {
        enum input input;
        double first, step, last;
    } axes[RESOURCE_COUNT] = {
        {REGISTERS, 1, 1, MOST_REGISTERS},
        {THREADS, WARP_THREADS, WARP_THREADS, MOST_THREADS},
        {DYNAMIC_SHARED, 0, SHARED_STEP, KIB * (fmin(sm.shared_kib, MOST_SHARED_KIB) - (in[MAJOR] >= 8))},
    };
    double *amount = &in[axes[resource].input];
    *out = (struct occupancy_curve){.own = *amount, .max_warps = sm.warps};
    for (*amount = axes[resource].first; own_warps >= 0 && *amount <= axes[resource].last;
         *amount += axes[resource].step)
        occupancy_curve_extend(out, fmin(*amount, 1), *amount, warps_of(in));
}
