/* On gfx950, rocprofiler-sdk before mid-2026 reports (VGPRs + AGPRs) / 2 as the VGPRs, and no AGPRs. A file does not
 * say whether it has this bug, but its register counts usually reveal it. */
#pragma once

#include "profile/notes.h"
#include "profile/shape.h"
#include "profile/system_info.h"

/* The system fact that says what the recorded counts were multiplied by. */
#define VGPR_SCALE "vgpr_scale"

/* Start from {0}. */
struct vgpr_evidence {
    bool has_counts;
    bool has_whole;      /* some count cannot come from the bug */
    bool has_halved;     /* some count can come only from the bug */
    bool has_too_many;   /* a workgroup that would not fit a CU with twice its registers */
    bool bears_on_waves; /* some count would limit occupancy if it were doubled */
};

/* `work_items` are those of a workgroup, or NaN. */
void vgpr_evidence_add(struct vgpr_evidence *evidence, int64_t vgprs, int64_t agprs, double work_items);
void vgpr_evidence_merge(struct vgpr_evidence *evidence, const struct vgpr_evidence *other);

/* Whether the counts are halved. It judges by the kernels `launched` on gfx950, then by all that were `loaded`, then by
 * the ROCm version. Sets VGPR_SCALE unless the user has, and adds a note if it cannot tell. */
bool vgprs_are_halved(const struct vgpr_evidence *launched, const struct vgpr_evidence *loaded,
                      struct system_info *system, struct notes *notes);
/* Doubles a shape's halved register count. The share that is AGPRs cannot be recovered. */
void vgprs_restore(struct shape *shape);
