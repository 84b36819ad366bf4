/* What is known of AMD's chips, and with it the checking and mending of a profile's system facts. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"
#include "profile/amd_gfx.h"
#include "profile/system.h"

/* 0x90a for "gfx90a" or "gfx90a:sramecc+"; else GFX_UNKNOWN. */
int64_t amd_gfx_of(const char *architecture);

/* The same of its gpu_arch. */
int64_t amd_system_gfx(const struct system *system);
/* "MI300X"; NULL if the chip is unknown. */
const char *amd_chip_name(const struct system *system);
/* Today's name for a field of an old sysinfo.csv or of an agent; else `name`. */
const char *amd_fact_name(const char *name);
/* Applies "num_xcd:8,max_mclk:1300". */
bool amd_specs_correct(struct system *system, const char *corrections, struct error *err);
/* Assumes what is absent and follows from the chip. */
void amd_specs_complete(struct system *system);
/* Appends what contradicts the chip, with the correction. True if the number of XCDs does, which skews most metrics. */
bool amd_specs_check(const struct system *system, struct text *complaint);
