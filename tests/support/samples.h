/* Real profiles with the vendors' answers, read in place from the folder that GPUSCOPE_SAMPLES names. */
#pragma once

#include "support/testing.h"

enum { STATUS_SKIPPED = 77 }; /* as CTest is told */

/* False, after saying so, if there are none. */
bool samples_are_there(void);

const char *sample(const char *relative_path);
struct sheet sample_sheet(const char *relative_path);

/* The same for a file separated by tabs and without quoting. */
struct sheet sample_tab_sheet(const char *relative_path);

/* The name without its suffix. */
const char *stem_of(const char *file);
