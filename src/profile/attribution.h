/* From the host events of each file to a profile's origins. */
#pragma once

#include "profile/origins.h"

struct attribution {
    const struct profile *profile;
    struct origins *origins;
    struct interner node_keys, step_numbers, processes;
    size_t source_count;
    bool has_plausible_times; /* the dispatches have */
};

/* Each of these three is false when memory runs out. Free the attribution whatever they return. */
bool attribution_begin(struct attribution *attribution, const struct profile *profile, struct origins *origins);
bool attribution_add(struct attribution *attribution, struct host_source *source, struct progress *progress,
                     struct error *err);
bool attribution_finish(struct attribution *attribution);
void attribution_free(struct attribution *attribution);

/* The parts of attribution_add. Each fills an array like the events' matched calls, and is false when memory runs out.
 */
bool find_frames(struct attribution *attribution, const struct host_events *events, const struct progress *progress,
                 uint32_t *frames);
/* With ids in `step_numbers`, or NO_STEP. */
bool find_steps(struct attribution *attribution, const struct host_events *events, uint32_t *steps);
