/* A library is not trusted, so every reference in a stored profile is checked before it is followed. */
#pragma once

#include "profile/profile.h"

/* The part that is damaged, or NULL. The dispatches are not looked at: they are checked as they are indexed. */
const char *stored_profile_damage(const struct profile *profile);
