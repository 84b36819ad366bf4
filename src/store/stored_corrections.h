/* What the readers now put right, done to a workload that was stored before they did. */
#pragma once

#include "profile/profile.h"

/* The profile is sound, and no other thread has seen it. False when memory runs out. */
bool stored_profile_correct(struct profile *profile);
