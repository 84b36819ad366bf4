/* Launches whose work the profiler lost, as it does when its buffers overflow. The time of that work looks idle. */
#pragma once

#include "host/host_events.h"

/* For host_events_match, once the launches come first. Fills `lost`. False when memory runs out. */
bool lost_launches_find(struct host_events *events);

/* About how many kernels they were. */
uint64_t lost_launches_weigh(const struct host_events *events);
/* Whether so many are lost that sums mislead. A launch may also fail, or be of an empty graph. */
bool lost_launches_matter(uint64_t weight, uint64_t recorded);
