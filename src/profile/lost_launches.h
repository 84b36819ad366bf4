/* Launches whose work the profiler lost, as it does when its buffers overflow. The time of that work looks idle. */
#pragma once

#include "profile/host_events.h"

/* For host_events_match, once `events` has only the calls that launched something. `calls` are all that it had, and
 * `has_work` says which those are. Fills `lost`. False when memory runs out. */
bool lost_launches_find(struct host_events *events, const struct host_call *calls, size_t count, const bool *has_work);

/* About how many kernels they were. */
uint64_t lost_launches_weigh(const struct host_events *events);
/* Whether so many are lost that sums mislead. A launch may also fail, or be of an empty graph. */
bool lost_launches_matter(uint64_t weight, uint64_t recorded);
