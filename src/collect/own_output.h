/* Finds a collector's report when the user chose its name, which may contain placeholders such as %p. */
#pragma once

#include "base/interner.h"
#include "os/invocation.h"

/* Start from {0}. */
struct own_output {
    const char *const *suffixes; /* best first, ending in NULL */
    struct text stem;            /* a pattern for glob */
    struct interner earlier;     /* the files that matched before the run, with their times of change */
};

/* Call it before the collector runs, to record which matching files already exist. */
void own_output_watch(const char *name, const char *const *suffixes, struct own_output *out);
/* Adds the path of a report that has been written since. False if there is none. */
bool own_output_offer(struct own_output *output, struct invocation *opening);
void own_output_free(struct own_output *output);
