/* What is known of AMD's chips, and with it the completing and mending of a profile's system facts. */
#pragma once

#include "profile/annex.h"
#include "profile/notes.h"

/* "MI300X"; NULL if the chip is unknown. */
const char *amd_chip_name(const struct system *system);
/* Assumes what is absent and follows from the chip. */
void amd_specs_complete(struct system *system);
/* Completes the facts, and replaces those that contradict the chip, unless the user has corrected them. Where there are
 * counters, a note says which. */
void amd_specs_settle(struct annex *annex, bool has_counters, struct notes *notes);
