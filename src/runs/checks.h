/* Checks a request against the runs that it opened. */
#pragma once

#include "runs/runs.h"

/* Completes `runs->view`. Returns false for a usage error. Adds a line to `warnings` for each of the runs' warnings,
 * and for each requested thing that the runs lack. With `is_verbose`, adds their remarks too. */
bool runs_settle(struct runs *runs, bool is_verbose, struct text *warnings, struct error *err);
