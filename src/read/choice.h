/* --workload N: the N-th of several traces or reports in one file, or of several runs in one folder. */
#pragma once

#include "profile/builder.h"

/* From 1; 0 if `wanted` is NULL or no such number. */
int64_t choice_number(const char *wanted);

struct choice {
    const char *things; /* "traces" */
    int64_t taken, count;
    bool is_plain; /* the others are only less detailed reports of the same run */
};

/* Fails if `wanted` is not the one that was read, and otherwise notes how to open the others. With only one to choose
 * from, `wanted` is ignored, since it may be meant for another run. */
bool choice_settle(const char *wanted, struct choice choice, struct builder *out, struct error *err);
