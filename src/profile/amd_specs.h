/* The names of the system facts of AMD's machines, and the user's corrections to them. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "profile/amd_gfx.h"
#include "profile/system_info.h"

/* 0x90a for "gfx90a" or "gfx90a:sramecc+"; else GFX_UNKNOWN. */
int64_t amd_gfx_of(const char *architecture);

/* The same for the system's gpu_arch. */
int64_t amd_system_gfx(const struct system_info *system);
/* Today's name for a field of an old sysinfo.csv or of an agent; else `name`. */
const char *amd_fact_name(const char *name);
/* Applies "num_xcd:8,max_mclk:1300". */
bool amd_specs_correct(struct system_info *system, const char *corrections, struct error *err);
