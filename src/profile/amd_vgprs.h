/* On gfx950, rocprofiler-sdk before mid-2026 reports half of a kernel's vector registers, ordinary and accumulation
 * ones together, as VGPRs, and no AGPRs. A file does not say whether it has that fault, but its counts mostly show. */
#pragma once

#include "profile/notes.h"
#include "profile/shape.h"
#include "profile/system_info.h"

/* The system fact that says what the recorded counts were multiplied by. */
#define VGPR_SCALE "vgpr_scale"

/* Start from {0}. */
struct vgpr_evidence {
    bool has_counts;
    bool has_whole;      /* a count that the fault cannot give */
    bool has_halved;     /* one that only the fault gives */
    bool has_too_many;   /* a workgroup that would not fit a CU with twice its registers */
    bool bears_on_waves; /* twice some count would limit occupancy */
};

/* `work_items` are those of a workgroup, or NaN. */
void vgpr_evidence_add(struct vgpr_evidence *evidence, int64_t vgprs, int64_t agprs, double work_items);
void vgpr_evidence_merge(struct vgpr_evidence *evidence, const struct vgpr_evidence *other);

/* Whether the counts are halved, by those of the kernels `launched` on gfx950, else by those of all that were `loaded`.
 * Sets VGPR_SCALE, unless the user has, and notes a doubt. */
bool vgprs_are_halved(const struct vgpr_evidence *launched, const struct vgpr_evidence *loaded,
                      struct system_info *system, struct notes *notes);
/* Gives a shape that has halved counts its whole allocation. How much of that is AGPRs is lost. */
void vgprs_restore(struct shape *shape);
