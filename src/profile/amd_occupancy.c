#include <math.h>

#include "profile/amd_gfx.h"
#include "profile/counter_names.h"
#include "profile/occupancy_columns.h"

enum { SIMDS = 4, SGPR_FILE = 800, SGPR_GRANULE = 16, GROUP_LDS = 65536 };

/* What one CU holds. On RDNA it is a pair of CUs, with waves of 32: the files do not say if a kernel was built
 * otherwise. */
struct architecture {
    double wave_items, waves_per_simd, barriers, vgpr_file, vgpr_granule, lds_bytes, lds_granule;
    bool has_one_file; /* for ordinary and accumulation registers */
    bool is_rdna;
};

static const struct occupancy_limit limit_names[OCCUPANCY_LIMIT_COUNT] = {
    {"occupancy__limit_warps", "workgroup size"}, {"occupancy__limit_registers", "VGPRs"},
    {"occupancy__limit_sgprs", "SGPRs"},          {"occupancy__limit_shared_mem", "LDS"},
    {"occupancy__limit_barriers", "barriers"},
};

enum input { GFX, ITEMS, VGPRS, AGPRS, SGPRS, LDS, LDS_IS_STATIC, INPUT_COUNT };

static const char *const input_names[INPUT_COUNT] = {AMD_GFX, AMD_WORKGROUP_SIZE, AMD_VGPRS, AMD_AGPRS, AMD_SGPRS,
                                                     AMD_LDS, AMD_LDS_IS_STATIC};

/* NULL if too little is known of the launch or its GPU. */
static const struct architecture *architecture_of(const double *in)
{
    static const struct architecture instinct[FAMILY_UNKNOWN] = {
        [FAMILY_MI100] = {64, 10, 16, 256, 4, 65536, 512, false, false},
        [FAMILY_MI200] = {64, 8, 16, 512, 8, 65536, 512, true, false},
        [FAMILY_MI300] = {64, 8, 16, 512, 8, 65536, 512, true, false},
        [FAMILY_MI350] = {64, 8, 16, 512, 8, 163840, 1280, true, false},
    };
    static const struct architecture gfx1151 = {32, 16, 32, 1536, 24, 131072, 512, false, true};
    static const struct architecture gfx115x = {32, 16, 32, 1024, 16, 131072, 512, false, true};
    if (!(in[GFX] > 0 && in[GFX] <= UINT16_MAX && in[ITEMS] > 0 && in[VGPRS] >= 0 && in[SGPRS] >= 0 && in[LDS] >= 0))
        return NULL;
    const int64_t gfx = (int64_t)in[GFX];
    if (amd_is_gfx115x(gfx))
        return gfx == GFX_STRIX_HALO ? &gfx1151 : &gfx115x;
    return amd_family_of(gfx) != FAMILY_UNKNOWN ? &instinct[amd_family_of(gfx)] : NULL;
}

/* Profilers that do not list accumulation registers are taken to have found none. */
static double vector_registers(const struct architecture *cu, const double *in)
{
    const double agprs = isnan(in[AGPRS]) ? 0 : in[AGPRS];
    return cu->has_one_file ? round_up(in[VGPRS], 4) + agprs : fmax(in[VGPRS], agprs);
}

/* Fills `limits` in the order of limit_names, and returns the waves that they allow. */
static double find_limits(const struct architecture *cu, const double *in, double *limits)
{
    const double waves = ceil(in[ITEMS] / cu->wave_items);
    *limits++ = floor(SIMDS * cu->waves_per_simd / waves);
    *limits++ = floor(SIMDS * floor(cu->vgpr_file / round_up(vector_registers(cu, in), cu->vgpr_granule)) / waves);
    *limits++ = cu->is_rdna ? HUGE_VAL : floor(SIMDS * floor(SGPR_FILE / round_up(in[SGPRS], SGPR_GRANULE)) / waves);
    *limits++ = floor(cu->lds_bytes / round_up(in[LDS], cu->lds_granule));
    *limits++ = waves > 1 ? cu->barriers : HUGE_VAL;
    return occupancy_blocks(limits - OCCUPANCY_LIMIT_COUNT) * waves;
}

void amd_occupancy_derive(struct counters *counters)
{
    uint32_t inputs[INPUT_COUNT];
    for (int i = 0; i < INPUT_COUNT; i++)
        inputs[i] = counters_find(counters, input_names[i]);
    const struct occupancy_columns columns = occupancy_columns_add(counters, limit_names);
    for (uint32_t row = 0; row < counters->row_count && !counters->failed; row++) {
        double in[INPUT_COUNT];
        for (int i = 0; i < INPUT_COUNT; i++)
            in[i] = counters_get(counters, inputs[i], row);
        const struct architecture *cu = architecture_of(in);
        if (!cu)
            continue;
        double limits[OCCUPANCY_LIMIT_COUNT];
        const double resident = find_limits(cu, in, limits);
        const double most = SIMDS * cu->waves_per_simd;
        const char *caveat = in[LDS_IS_STATIC] == 1 && in[LDS] < cu->lds_bytes ? "dynamic LDS unknown" : NULL;
        occupancy_columns_set(counters, &columns, row,
                              (struct occupancy){100 * resident / most, resident, most, limits, 0, caveat});
    }
}

void amd_occupancy_curve_of(const struct counters *counters, uint32_t row, enum occupancy_resource resource,
                            struct occupancy_curve *out)
{
    enum { MOST_ITEMS = 1024 };
    double in[INPUT_COUNT];
    for (int i = 0; i < INPUT_COUNT; i++)
        in[i] = counters_number(counters, input_names[i], row);
    const struct architecture *cu = architecture_of(in);
    *out = (struct occupancy_curve){0};
    if (!cu)
        return;
    in[VGPRS] = vector_registers(cu, in);
    in[AGPRS] = 0;
    const struct {
        enum input input;
        double first, step, last;
    } axes[RESOURCE_COUNT] = {
        {VGPRS, 1, 1, cu->has_one_file ? 512 : 256},
        {ITEMS, cu->wave_items, cu->wave_items, MOST_ITEMS},
        {LDS, 0, cu->lds_granule, cu->is_rdna ? GROUP_LDS : cu->lds_bytes},
    };
    double limits[OCCUPANCY_LIMIT_COUNT];
    double *amount = &in[axes[resource].input];
    *out = (struct occupancy_curve){.own = *amount, .max_warps = SIMDS * cu->waves_per_simd};
    for (*amount = axes[resource].first; *amount <= axes[resource].last; *amount += axes[resource].step)
        occupancy_curve_extend(out, fmin(*amount, 1), *amount, find_limits(cu, in, limits));
}
