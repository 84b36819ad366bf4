/* Sorts the runs of single processes into traces, which are concatenated, and passes, which are joined. */
#pragma once

#include "read/amd/passes.h"

/* Start from {0}. */
struct amd_sorter {
    struct amd_run traced;
    struct amd_pass *passes;
    size_t pass_count, pass_capacity;
};
/* Empties `run`. */
bool amd_sorter_add(struct amd_sorter *sorter, struct amd_run *run, const char *title, struct error *err);
/* Moves the results out, unless `ok` is false, and frees the sorter. */
bool amd_sorter_finish(struct amd_sorter *sorter, bool ok, enum join_type join_type, struct amd_run *traced,
                       struct amd_run *counted, struct error *err);
