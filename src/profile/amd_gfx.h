/* AMD's architectures, by the hexadecimal number in their names: 0x90a for gfx90a. Later ones have higher numbers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    GFX_UNKNOWN = 0,
    GFX_MI100 = 0x908,
    GFX_MI200 = 0x90a,
    GFX_FIRST_MI300 = 0x940, /* from here on, a GPU consists of XCDs */
    GFX_LAST_MI300 = 0x942,
    GFX_MI350 = 0x950,
    GFX_FIRST_RDNA = 0x1000,
    GFX_STRIX_HALO = 0x1151,
};

enum { ENGINES_PER_XCD = 4, L2_CHANNELS_PER_XCD = 16, RDNA_SGPRS = 128 };

/* Those whose counters are known, in the order in which a metric's `id` lists them. */
enum amd_family { FAMILY_MI100, FAMILY_MI200, FAMILY_MI300, FAMILY_MI350, FAMILY_UNKNOWN };

static inline enum amd_family amd_family_of(int64_t gfx)
{
    if (gfx >= GFX_FIRST_MI300 && gfx <= GFX_LAST_MI300)
        return FAMILY_MI300;
    return gfx == GFX_MI100   ? FAMILY_MI100
           : gfx == GFX_MI200 ? FAMILY_MI200
           : gfx == GFX_MI350 ? FAMILY_MI350
                              : FAMILY_UNKNOWN;
}

/* RDNA 3.5, the only part of RDNA whose counters are known. */
static inline bool amd_is_gfx115x(int64_t gfx)
{
    return gfx >> 4 == GFX_STRIX_HALO >> 4;
}
