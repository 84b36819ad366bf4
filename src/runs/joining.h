/* A counter profile joined to a trace, with notes on how well the two fit. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/* Gives `trace` the counters of `report`, which `title` names in the notes. */
bool profile_join(struct profile *trace, const struct profile *report, const char *title, struct error *err);
