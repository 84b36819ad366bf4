/* A library may be anybody's, so no reference in a stored profile is followed before it has been checked. */
#pragma once

#include "profile/profile.h"

/* The part that is damaged, or NULL. The dispatches are not looked at: they are checked as they are indexed. */
const char *stored_profile_damage(const struct profile *profile);
