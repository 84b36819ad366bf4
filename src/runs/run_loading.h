/* From a request to the profile of one run. */
#pragma once

#include "runs/profile_cache.h"
#include "runs/request.h"

/* Appends one line. A newline in a name becomes harmless, as other control codes do when they are printed. */
void add_warning(struct text *warnings, const char *format, ...) PRINTF_LIKE(2, 3);
/* Appends its warnings under that name, and with `is_verbose` its remarks too. */
void run_list_notes(const char *name, const struct profile *profile, bool is_verbose, struct text *warnings);

/* Loads the run, or takes it from the cache, and joins --counters to it. Pass NULL for `cached` to bypass the cache.
 * Otherwise close it, even on failure. */
bool run_load(const struct run_request *request, size_t run_index, struct progress *progress,
              struct cached_profile *cached, struct profile **out, struct error *err);

/* Fails with a usage error unless standard input can be read that many times. */
bool run_check_standard_input(size_t uses, struct error *err);

/* Warns if --workload had nothing to choose from in that run. */
void run_check_workload(const struct run_request *request, size_t run_index, const struct profile *profile,
                        struct text *warnings);
