/* A stream runs its work in order. Neighbours may overlap, but one dispatch around many others has a wrong time. */
#pragma once

#include "profile/profile.h"

/* Gives the profile a warning if it has such dispatches. False when memory runs out. */
bool enclosures_check(struct profile *profile);
