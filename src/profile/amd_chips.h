/* What is known of AMD's chips, and with it the completing and mending of a profile's system facts. */
#pragma once

#include "profile/notes.h"
#include "profile/system_info.h"

/* "MI300X"; NULL if the chip is unknown. */
const char *amd_chip_name(const struct system_info *system);
/* Assumes what is absent and follows from the chip. */
void amd_specs_complete(struct system_info *system);
/* Completes the facts, and replaces those that contradict the chip, unless the user has corrected them. Where there are
 * counters, a note says which. */
void amd_specs_settle(struct system_info *system, bool has_counters, struct notes *notes);
