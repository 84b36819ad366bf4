/* Tells the user where the options ask for something that the loaded runs do not have. */
#pragma once

#include "cli/workload.h"

/* False, after saying why, for a fault of usage. */
bool workload_check_options(const struct options *options, struct workload *workload);
/* The notes of each run, and what the view or a filter will not find in it. */
void workload_print_warnings(const struct options *options, struct workload *workload);
