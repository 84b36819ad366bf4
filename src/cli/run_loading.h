/* From the options to the profile of one run. */
#pragma once

#include "cli/options.h"
#include "read/profile_cache.h"

/* Prints its warnings under that name, and with `is_verbose` its remarks too. */
void run_print_notes(const char *name, const struct profile *profile, bool is_verbose);

/* Reads it, or takes it from the cache, and joins --counters to it. `cached` is NULL to do without cached profiles;
 * else close it whatever this returns. */
bool run_load(const struct options *options, size_t side, struct progress *progress, struct cached_profile *cached,
              struct profile **out, struct error *err);

/* False, as a fault of usage, unless "-" can be read that many times. */
bool run_check_standard_input(size_t uses, struct error *err);

/* Warns if --workload had nothing to choose from in that run. */
void run_check_workload(const struct options *options, size_t side, const struct profile *profile);
