/* Finds dispatches that enclose many others on their own stream. A stream runs its work in order, so their times must
 * be wrong. */
#pragma once

#include "profile/profile.h"

/* Gives the profile a warning if it has such dispatches. False when memory runs out. */
bool enclosures_check(struct profile *profile);
