/* Joins passes into one run. A pass is one execution of the program, with one set of counters. */
#pragma once

#include "read/amd/run.h"

struct amd_pass {
    struct amd_run run;
    char *title;        /* for messages */
    char *level;        /* a level file's counter; its columns are then also kept as LEVEL.COUNTER */
    bool is_only_level; /* the joined file has its other counters and its times already */
};

/* Matches the n-th launch of a name, or with JOIN_BY_GRID of a name and grid size, across the passes, and frees their
 * runs. A dispatch that some passes lack is kept, and reported. `out` is empty. */
bool amd_join_passes(struct amd_pass *passes, size_t count, enum join_type join_type, struct amd_run *out,
                     struct error *err);
/* Gives the dispatches the times of `timed`, a pass without counters. */
bool amd_take_times(struct amd_run *run, const struct amd_pass *timed, enum join_type join_type, struct error *err);
/* If `counted` comes from the same execution as `trace`, moves its counters there and frees it. Otherwise changes
 * nothing. */
bool amd_attach_by_id(struct amd_run *trace, struct amd_run *counted, bool *is_attached, struct error *err);
void amd_pass_free(struct amd_pass *pass);
