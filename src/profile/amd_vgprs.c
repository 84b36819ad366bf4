#include "profile/amd_vgprs.h"

#include <stdlib.h>

enum { GRANULE = 8, MOST_HALVED = 256, VGPR_FILE = 512, SIMDS = 4, WAVES_PER_SIMD = 8, WAVE_ITEMS = 64 };

/* The last ROCm release that is known to have the bug. */
enum { FAULTY_MAJOR = 7, LAST_FAULTY_MINOR = 12 };

void vgpr_evidence_add(struct vgpr_evidence *evidence, int64_t vgprs, int64_t agprs, double work_items)
{
    if (vgprs <= 0 || agprs < 0)
        return;
    const double doubled = 2 * (double)vgprs;
    evidence->has_counts = true;
    evidence->has_whole |= agprs > 0 || vgprs > MOST_HALVED;
    evidence->has_halved |= agprs == 0 && vgprs % GRANULE != 0;
    evidence->has_too_many |= ceil(work_items / WAVE_ITEMS) > SIMDS * floor(VGPR_FILE / doubled);
    evidence->bears_on_waves |= doubled * WAVES_PER_SIMD > VGPR_FILE;
}

void vgpr_evidence_merge(struct vgpr_evidence *evidence, const struct vgpr_evidence *other)
{
    evidence->has_counts |= other->has_counts;
    evidence->has_whole |= other->has_whole;
    evidence->has_halved |= other->has_halved;
    evidence->has_too_many |= other->has_too_many;
    evidence->bears_on_waves |= other->bears_on_waves;
}

/* 1 or 2, or 0 if the counts fit both. */
static int scale_by_counts(const struct vgpr_evidence *evidence)
{
    if (evidence->has_whole)
        return 1;
    return evidence->has_halved ? 2 : evidence->has_too_many;
}

static int scale_by_release(const char *version)
{
    char *end = NULL;
    const long major = strtol(version, &end, 10);
    const bool is_faulty =
        *end == '.' && major > 0 &&
        (major < FAULTY_MAJOR || (major == FAULTY_MAJOR && strtol(end + 1, NULL, 10) <= LAST_FAULTY_MINOR));
    return is_faulty ? 2 : 0;
}

bool vgprs_are_halved(const struct vgpr_evidence *launched, const struct vgpr_evidence *loaded,
                      struct system_info *system, struct notes *notes)
{
    if (!launched->has_counts)
        return false;
    if (*system_text(system, VGPR_SCALE))
        return system_number(system, VGPR_SCALE) == 2;
    int scale = scale_by_counts(launched);
    scale = scale > 0 ? scale : scale_by_counts(loaded);
    scale = scale > 0 ? scale : scale_by_release(system_text(system, "rocm_version"));
    system_set(system, VGPR_SCALE, scale == 2 ? "2" : "1", scale == 2 ? FACT_CORRECTED : FACT_ASSUMED);
    if (scale == 0)
        notes_add(notes, launched->bears_on_waves ? NOTE_WARNING : NOTE_REMARK,
                  "ROCm up to 7.12 reports half of gfx950's VGPRs, and these counts do not show whether they are "
                  "halved%s; --specs-correction " VGPR_SCALE ":2 doubles them, and " VGPR_SCALE ":1 keeps them",
                  launched->bears_on_waves ? ", so theoretical occupancy may be too high" : "");
    return scale == 2;
}

void vgprs_restore(struct shape *shape)
{
    if (shape->registers < 0 || shape->registers > MOST_HALVED || shape->accumulation_registers != 0)
        return;
    shape->registers *= 2;
    shape->accumulation_registers = NO_VALUE;
}
