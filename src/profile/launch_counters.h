/* Gives a trace's launch configs their counter rows: values derived from the shape, and those that a counter profile
 * measured. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/* Replaces the counters of `trace`, before any other thread has seen it. `report` may be NULL; otherwise its launches
 * are matched by kernel name, and by grid and block where both sides know them. */
bool launch_counters_attach(struct profile *trace, const struct profile *report, struct error *err);
/* For a profile with its own counters. Adds the values derived from the shapes, in a new row if a launch config has
 * none. */
bool launch_counters_complete(struct profile *profile, struct error *err);
/* Works out the occupancy of each row of `counters`, which are the profile's or are about to be. */
void launch_counters_derive_occupancy(const struct profile *profile, struct counters *counters);
/* Restores each shape's SM count after loading from a library, which stores it only in the counter rows. */
void launch_counters_recall_sms(struct profile *profile);
