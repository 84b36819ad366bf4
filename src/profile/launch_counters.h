/* Gives the launches of a trace their rows of counters: what their shapes say, and what a counter profile measured. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/* Replaces the counters of `trace`, before any other thread has seen it. `report` may be NULL; otherwise its launches
 * are matched by kernel name, and by grid and block where both sides know them. */
bool launch_counters_attach(struct profile *trace, const struct profile *report, struct error *err);
/* For a profile with counters of its own: adds what the shapes say, in a new row where a launch has none. */
bool launch_counters_complete(struct profile *profile, struct error *err);
/* Works out the occupancy of each row of `counters`, which are the profile's or are about to be. */
void launch_counters_derive_occupancy(const struct profile *profile, struct counters *counters);
/* For a profile from a library, which keeps the SMs of a launch in its row and not in its shape. */
void launch_counters_recall_sms(struct profile *profile);
