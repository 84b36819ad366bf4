/* How long a process's GPUs were idle in any stretch of time. Only the filters on GPUs and the time window count here:
 * work that others hide is still work. For one thread at a time. Start from {0}. */
#pragma once

#include "analysis/gaps.h"
#include "host/host_index.h"

struct idle_curves {
    const struct host_index *index;
    bool is_merged; /* then the first curve is of the times in which all GPUs are idle */
    uint32_t gpu_count;
    struct idle_curve {
        struct idle_point {
            int64_t end;  /* of a gap */
            int64_t idle; /* up to there */
        } * points;
        size_t count, capacity;
        size_t hint; /* where the last search began */
    } * gpus;
};

/* Free the curves whatever this returns. */
bool idle_curves_make(const struct selection *selection, const struct host_index *index,
                      const struct progress *progress, struct idle_curves *out, struct error *err);
void idle_curves_free(struct idle_curves *curves);
/* Added over the GPUs; NO_VALUE if the process launches on none. Quickest if `from` is near that of the last call. */
int64_t idle_between(struct idle_curves *curves, uint32_t process, int64_t from, int64_t to);
