/* The known specifications of AMD's chips, which are used to complete and correct a profile's system info. */
#pragma once

#include "profile/notes.h"
#include "profile/system_info.h"

/* "MI300X"; NULL if the chip is unknown. */
const char *amd_chip_name(const struct system_info *system);
/* Fills in the missing facts that follow from the chip. */
void amd_specs_complete(struct system_info *system);
/* Completes the facts, and replaces those that contradict the chip unless the user has set them. With `has_counters`, a
 * note lists the corrections. */
void amd_specs_settle(struct system_info *system, bool has_counters, struct notes *notes);
