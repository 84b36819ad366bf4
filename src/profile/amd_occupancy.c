#include <math.h>

#include "profile/amd_gfx.h"
#include "profile/counter_names.h"
#include "profile/occupancy.h"
#include "profile/occupancy_columns.h"

enum { WAVE_ITEMS = 64, SIMDS = 4, SGPR_FILE = 800, SGPR_GRANULE = 16, BARRIERS = 16 };

/* What one CU holds. */
static const struct architecture {
    double waves_per_simd, vgpr_file, vgpr_granule, lds_bytes, lds_granule;
    bool has_one_file; /* for ordinary and accumulation registers */
} architectures[FAMILY_UNKNOWN] = {
    [FAMILY_MI100] = {10, 256, 4, 65536, 512, false},
    [FAMILY_MI200] = {8, 512, 8, 65536, 512, true},
    [FAMILY_MI300] = {8, 512, 8, 65536, 512, true},
    [FAMILY_MI350] = {8, 512, 8, 163840, 1280, true},
};

static const struct occupancy_limit limit_names[OCCUPANCY_LIMIT_COUNT] = {
    {"occupancy__limit_warps", "workgroup size"}, {"occupancy__limit_registers", "VGPRs"},
    {"occupancy__limit_sgprs", "SGPRs"},          {"occupancy__limit_shared_mem", "LDS"},
    {"occupancy__limit_barriers", "barriers"},
};

enum input { GFX, ITEMS, VGPRS, AGPRS, SGPRS, LDS, LDS_IS_STATIC, INPUT_COUNT };

static void derive_row(struct counters *counters, const struct occupancy_columns *columns, uint32_t row,
                       const struct architecture *cu, const double *in)
{
    /* Profilers that do not list accumulation registers are taken to have found none. */
    const double agprs = isnan(in[AGPRS]) ? 0 : in[AGPRS];
    const double vgprs = cu->has_one_file ? round_up(in[VGPRS], 4) + agprs : fmax(in[VGPRS], agprs);
    const double waves = ceil(in[ITEMS] / WAVE_ITEMS);
    /* In the order of limit_names. */
    const double limits[OCCUPANCY_LIMIT_COUNT] = {
        floor(SIMDS * cu->waves_per_simd / waves),
        floor(SIMDS * floor(cu->vgpr_file / round_up(vgprs, cu->vgpr_granule)) / waves),
        floor(SIMDS * floor(SGPR_FILE / round_up(in[SGPRS], SGPR_GRANULE)) / waves),
        floor(cu->lds_bytes / round_up(in[LDS], cu->lds_granule)),
        waves > 1 ? BARRIERS : HUGE_VAL,
    };
    const double resident = occupancy_blocks(limits) * waves;
    const double most = SIMDS * cu->waves_per_simd;
    const char *caveat = in[LDS_IS_STATIC] == 1 && in[LDS] < cu->lds_bytes ? "dynamic LDS unknown" : NULL;
    occupancy_columns_set(counters, columns, row,
                          (struct occupancy){100 * resident / most, resident, most, limits, 0, caveat});
}

void amd_occupancy_derive(struct counters *counters)
{
    static const char *const input_names[INPUT_COUNT] = {AMD_GFX, AMD_WORKGROUP_SIZE, AMD_VGPRS, AMD_AGPRS, AMD_SGPRS,
                                                         AMD_LDS, AMD_LDS_IS_STATIC};
    uint32_t inputs[INPUT_COUNT];
    for (int i = 0; i < INPUT_COUNT; i++)
        inputs[i] = counters_find(counters, input_names[i]);
    const struct occupancy_columns columns = occupancy_columns_add(counters, limit_names);
    for (uint32_t row = 0; row < counters->row_count && !counters->failed; row++) {
        double in[INPUT_COUNT];
        for (int i = 0; i < INPUT_COUNT; i++)
            in[i] = counters_get(counters, inputs[i], row);
        const bool is_known = in[GFX] > 0 && in[GFX] < GFX_FIRST_RDNA && in[ITEMS] > 0 && in[VGPRS] >= 0 &&
                              in[SGPRS] >= 0 && in[LDS] >= 0;
        const enum amd_family family = is_known ? amd_family_of((int64_t)in[GFX]) : FAMILY_UNKNOWN;
        if (family != FAMILY_UNKNOWN)
            derive_row(counters, &columns, row, &architectures[family], in);
    }
}
