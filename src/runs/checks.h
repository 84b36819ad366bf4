/* Holds a request against the runs that it opened. */
#pragma once

#include "runs/runs.h"

/* Finishes `runs->view`. False for a fault of usage. `warnings` gets a line for each of the runs' warnings, and for
 * whatever was asked for and is not there. With `is_verbose` it gets their remarks too. */
bool runs_settle(struct runs *runs, bool is_verbose, struct text *warnings, struct error *err);
