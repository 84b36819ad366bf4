/* Applies the readers' current corrections to a workload that an older release stored. */
#pragma once

#include "profile/profile.h"

/* The profile must be validated, and not yet shared with another thread. False when memory runs out. */
bool stored_profile_correct(struct profile *profile);
