/* Which call launched which dispatch. */
#pragma once

#include "host/host_events.h"

/* For host_events_match. Gives each link its call, and puts the calls that launched something first, by thread and
 * start. False when memory runs out. */
bool launches_join(struct host_events *events);
